// Tells the person things, and keeps text from files, settings and agents from turning into markup.
import * as vscode from "vscode";
import { isRefusal, type NoticeParams } from "./protocol";

const briefMs = 5000;

/** Notifications make a link of `[label](command:...)`. A zero-width space breaks the pattern. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Code lenses, quick picks and the status bar make an icon of `$(name)`. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** Markdown makes links of addresses even in escaped text, but not in a code span. */
export function codeSpan(text: string): string {
  const fence = "`".repeat(longestBacktickRun(text) + 1);
  return `${fence} ${text.replace(/\s/g, " ")} ${fence}`;
}

export function codeBlock(text: string, language: string): string {
  const fence = "`".repeat(longestBacktickRun(text) + 3);
  return `\n${fence}${language}\n${text}\n${fence}\n`;
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function sayBriefly(message: string): void {
  vscode.window.setStatusBarMessage(withoutIcons(message.trim()), briefMs);
}

/** What went well is only mentioned in the status bar. What needs the person gets a notification. */
export async function showNotice({ uri, kind, message }: NoticeParams): Promise<void> {
  if (kind === "merged" || kind === "renamed") {
    sayBriefly(message);
    return;
  }
  const actions = kind === "conflict" ? ["Show Conflict"] : [];
  if (await vscode.window.showWarningMessage(withoutLinks(message), ...actions)) {
    await vscode.commands.executeCommand("hashline.showConflict", vscode.Uri.parse(uri));
  }
}

/** Registers a command whose failure is shown to the person. */
export function registerCommand(id: string, run: (...args: unknown[]) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: unknown[]) => {
    try {
      await run(...args);
    } catch (error) {
      void report(error);
    }
  });
}

/** A notification has room for a refusal's opening. The whole of it is what the patch's author needs to retry. */
async function report(error: unknown): Promise<void> {
  const message = messageOf(error);
  const summary = withoutLinks(`Hashline: ${message.split("\n", 2).join(" ")}`);
  const actions = isRefusal(error) ? ["Copy Details"] : [];
  if (await vscode.window.showErrorMessage(summary, ...actions)) await vscode.env.clipboard.writeText(message);
}

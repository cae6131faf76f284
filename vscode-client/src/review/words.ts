// How a hunk is described to the person.
import * as vscode from "vscode";
import { codeBlock, codeSpan } from "../messages";
import type { Hunk } from "../protocol";

const longestLabel = 100;
const longestHover = 40;

/** Who made the change and why, on one line. */
export function credit({ kind, author, why }: Hunk): string {
  if (kind === "conflict") return "Changed on disk too";
  return oneLine(why ? `${author}: ${why}` : author);
}

/** What happened to the file, or how many lines came and went. */
export function extent({ file, added, removed }: Hunk): string {
  const counts = [added.length > 0 && `+${added.length}`, removed.length > 0 && `−${removed.length}`];
  return file ? `file ${file}` : counts.filter(Boolean).join(" ");
}

export function oneLine(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > longestLabel ? `${line.slice(0, longestLabel)}…` : line;
}

/** The credit, the time, and the lines before and after. */
export function details(hunk: Hunk): vscode.MarkdownString {
  const block = (lines: string[], language: string) => {
    const rest = lines.length > longestHover ? [`… ${lines.length - longestHover} more`] : [];
    return codeBlock([...lines.slice(0, longestHover), ...rest].join("\n"), language);
  };
  const version = (lines: string[]) => (lines.length > 0 ? block(lines, "text") : " no lines\n");
  if (hunk.kind === "conflict") {
    return new vscode.MarkdownString(`Yours:${version(hunk.removed)}\nOn disk:${version(hunk.added)}`);
  }
  const diff = [...hunk.removed.map((line) => `-${line}`), ...hunk.added.map((line) => `+${line}`)];
  const heading = `${codeSpan(credit(hunk))} ${new Date(hunk.time).toLocaleString()}\n`;
  return new vscode.MarkdownString(heading + (diff.length > 0 ? block(diff, "diff") : ""));
}

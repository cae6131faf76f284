// Keeping, reverting and visiting hunks. A command takes hunks, a file, or nothing for the hunks at the cursor.
import * as vscode from "vscode";
import { findDocument, isDirty } from "../documents";
import { counted, registerCommand, sayBriefly } from "../messages";
import { type Hunk, Keep, Revert } from "../protocol";
import type { Server } from "../server";
import { Diffs } from "./diff";
import type { Hunks } from "./hunks";

export function registerReviewCommands(server: Server, hunks: Hunks): vscode.Disposable {
  const diffs = new Diffs(server, hunks);

  /** The server keeps a conflict by taking the disk's version, and reverts it by dropping that. */
  const decide = async (verdict: typeof Keep, chosen: Hunk[], reason?: string) => {
    if (chosen.length === 0) throw new Error("There is no pending change here.");
    try {
      sayBriefly((await server.request(verdict, { ids: chosen.map(({ id }) => id), reason })).text);
    } finally {
      await hunks.refresh([...new Set(chosen.map(({ uri }) => uri))]);
    }
  };
  const settleConflicts = async (verdict: typeof Keep, target: unknown) => {
    const chosen = (await choose(hunks, target)).filter(isConflict);
    await decide(verdict, chosen);
    await resumeAutoSave(hunks, findDocument(chosen[0]?.uri ?? ""));
  };
  // A conflict has commands of its own, so that no sweeping Keep or Revert decides one.
  const changesAt = async (target: unknown) => (await choose(hunks, target)).filter((hunk) => !isConflict(hunk));
  const activeFile = () => vscode.window.activeTextEditor?.document.uri ?? [];

  return vscode.Disposable.from(
    diffs,
    registerCommand("hashline.keep", async (target) => decide(Keep, await changesAt(target))),
    registerCommand("hashline.revert", async (target) => decide(Revert, await changesAt(target))),
    registerCommand("hashline.revertWithReason", async (target) => {
      const chosen = await changesAt(target);
      const prompt = "The agent reads this with its next reply";
      const reason = chosen.length > 0 ? await vscode.window.showInputBox({ title: "Revert: Why?", prompt }) : "";
      if (reason !== undefined) await decide(Revert, chosen, reason);
    }),
    registerCommand("hashline.keepFile", async () => decide(Keep, await changesAt(activeFile()))),
    registerCommand("hashline.revertFile", async () => decide(Revert, await changesAt(activeFile()))),
    // These two name the hunks that the person has been shown, and leave one that lands meanwhile pending.
    registerCommand("hashline.keepAll", async () => decide(Keep, await changesAt(hunks.all()))),
    registerCommand("hashline.revertAll", async () => {
      const chosen = await changesAt(hunks.all());
      const files = new Set(chosen.map(({ uri }) => uri)).size;
      const question = `Revert ${counted(chosen.length, "change")} in ${counted(files, "file")}?`;
      if (await vscode.window.showWarningMessage(question, { modal: true }, "Revert")) await decide(Revert, chosen);
    }),
    registerCommand("hashline.takeDisk", (target) => settleConflicts(Keep, target)),
    registerCommand("hashline.dropDisk", (target) => settleConflicts(Revert, target)),
    registerCommand("hashline.showDiff", async (target) => {
      const hunk = (await choose(hunks, target))[0] ?? (await choose(hunks, activeFile()))[0];
      if (!hunk) throw new Error("This file has no pending change.");
      await diffs.show(hunk);
    }),
    registerCommand("hashline.goToChange", (hunk) => goTo(diffs, hunk as Hunk)),
    registerCommand("hashline.showConflict", async (uri) => goTo(diffs, (await choose(hunks, uri)).find(isConflict))),
    registerCommand("hashline.nextChange", async () => goTo(diffs, await neighbour(hunks, 1))),
    registerCommand("hashline.previousChange", async () => goTo(diffs, await neighbour(hunks, -1))),
  );
}

function isConflict({ kind }: Hunk): boolean {
  return kind === "conflict";
}

/** The hunks that a command's argument stands for. */
async function choose(hunks: Hunks, target: unknown): Promise<Hunk[]> {
  if (target instanceof vscode.Uri) {
    await hunks.refresh([target.toString()]);
    return hunks.of(target);
  }
  if (target) return [target as Hunk | Hunk[]].flat();
  const editor = vscode.window.activeTextEditor;
  if (!editor) return [];
  const isSelected = ({ from, to }: Hunk) =>
    editor.selections.some(({ start, end }) => {
      // A selection of whole lines ends at the start of the next one.
      const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
      return Math.min(from, editor.document.lineCount - 1) <= last && start.line < Math.max(to, from + 1);
    });
  return (await choose(hunks, editor.document.uri)).filter(isSelected);
}

/** The hunk after or before the cursor, going on through the other files and round again. */
async function neighbour(hunks: Hunks, direction: 1 | -1): Promise<Hunk | undefined> {
  const editor = vscode.window.activeTextEditor;
  const file = editor?.document.uri.toString() ?? "";
  if (editor && !hunks.isCurrent(editor.document)) await hunks.refresh([file]);
  const sideOf = ({ uri, from }: Hunk) => {
    if (!editor || uri !== file) return uri > file ? 1 : -1;
    return Math.sign(Math.min(from, editor.document.lineCount - 1) - editor.selection.active.line);
  };
  // A deleted file has no place for a cursor, from which to go on.
  const all = hunks.all().filter((hunk) => hunk.file !== "deleted");
  if (direction < 0) all.reverse();
  return all.find((hunk) => sideOf(hunk) === direction) ?? all[0];
}

async function goTo(diffs: Diffs, hunk: Hunk | undefined): Promise<void> {
  if (!hunk) {
    sayBriefly("No change is waiting for review.");
  } else if (hunk.file === "deleted") {
    await diffs.show(hunk);
  } else {
    const selection = new vscode.Range(hunk.from, 0, hunk.from, 0);
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(hunk.uri), { selection });
  }
}

/** Once a save has met a conflict, VS Code stops saving that file by itself until a save succeeds. */
async function resumeAutoSave(hunks: Hunks, document: vscode.TextDocument | undefined): Promise<void> {
  if (!document || !isDirty(document) || hunks.of(document.uri).some(isConflict)) return;
  if (vscode.workspace.getConfiguration("files", document).get("autoSave") !== "off") await document.save();
}

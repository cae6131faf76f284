// Gives a buffer the new name of its file. VS Code can do that only for a file that it moves itself, so the text
// goes into a document of the new file, and the old one is closed.
import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { editorsOf, findDocument, isActiveTab, isDirty, tabsOf } from "./documents";
import { roundTrip } from "./presence";
import type { RenameParams, RenameResult } from "./protocol";
import { metadata } from "./push";

/** Tabs change places for a moment, and a key would go to the wrong one. So a rename waits for a pause this long. */
const pauseMs = 400;
const longestWaitMs = 2000;
/** A save that began before the old document was closed can end this much later. */
const lateSaveMs = 3000;

export async function followRename({ uri, newUri }: RenameParams): Promise<RenameResult> {
  const old = findDocument(uri);
  if (!old) return { renamed: false, reason: "the file is no longer open" };
  // Auto-save can come in between and make the old file again. Its text goes to the new name, and that file is removed.
  const file = old.uri.fsPath;
  const modified = () => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  const wasGone = modified() === undefined;
  let state: { savedAt?: number; moved: boolean } = { moved: false };
  const update = (news: Partial<typeof state>) => {
    state = { ...state, ...news };
    if (wasGone && state.moved && state.savedAt === modified()) fs.rmSync(file, { force: true });
  };
  const listener = vscode.workspace.onDidSaveTextDocument((document) => {
    // Once the old tab is closed, a save from a new one is the person's own wish.
    if (document === old && !(state.moved && tabsOf(old.uri).length > 0)) update({ savedAt: modified() });
  });
  try {
    await pauseInTyping();
    const reason = await move(old, vscode.Uri.parse(newUri), () => state.savedAt !== undefined || isDirty(old));
    update({ moved: reason === undefined });
    return { renamed: state.moved, reason };
  } finally {
    void setTimeout(lateSaveMs).then(() => void listener.dispose());
  }
}

/** Returns why the document could not be moved, if it could not. */
async function move(old: vscode.TextDocument, target: vscode.Uri, hasWork: () => boolean): Promise<string | undefined> {
  if (old.isClosed) return "the file is no longer open";
  const tabs = tabsOf(old.uri);
  if (tabs.length === 0 && !hasWork()) return undefined;

  const renamed = await vscode.workspace.openTextDocument(target, { encoding: old.encoding });
  if (isDirty(renamed)) return "the new file is open with unsaved work of its own";
  const front = vscode.window.activeTextEditor;
  const shown = editorsOf(old);
  // A tab that opens in the background is the next to come forward when the old one closes.
  for (const { group } of tabs) {
    const options = { viewColumn: group.viewColumn, background: true, preserveFocus: true, preview: false };
    await vscode.commands.executeCommand("vscode.open", target, options);
  }

  if (hasWork() && !(await discardAfterCopy(old, renamed))) return "the editor would not take the text";
  await vscode.window.tabGroups.close(tabsOf(old.uri), true);
  for (const { viewColumn, selections } of shown) {
    const editor = await vscode.window.showTextDocument(renamed, { viewColumn, preserveFocus: true });
    editor.selections = selections;
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
  if (front?.viewColumn !== undefined) {
    await vscode.window.showTextDocument(front.document === old ? renamed : front.document, front.viewColumn);
  }
  await roundTrip();
  return undefined;
}

async function pauseInTyping(): Promise<void> {
  const giveUp = Date.now() + longestWaitMs;
  const version = () => vscode.window.activeTextEditor?.document.version;
  let before;
  do {
    before = version();
    await setTimeout(pauseMs);
  } while (version() !== before && Date.now() < giveUp);
}

/** The old document is given up only once the new one has its text. */
async function discardAfterCopy(old: vscode.TextDocument, renamed: vscode.TextDocument): Promise<boolean> {
  let text = old.getText();
  // The person may still be typing. Reverting can change the text too, but leaves the document clean.
  const listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    if (document === old && old.isDirty) text = old.getText();
  });
  try {
    const copied = text;
    if (!(await change(renamed, renamed.getText(), copied))) return false;
    // The only command that closes unsaved work without a question takes the active tab.
    if (!isActiveTab(old.uri)) await vscode.window.showTextDocument(old, tabsOf(old.uri)[0]?.group.viewColumn);
    await roundTrip();
    if (!isActiveTab(old.uri)) return false;
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    return await change(renamed, copied, text);
  } finally {
    listener.dispose();
  }
}

/** Makes the edit that leads from `before` to `after`, leaving their common start and end alone. */
async function change(document: vscode.TextDocument, before: string, after: string): Promise<boolean> {
  if (before === after) return true;
  // Whole lines, so that the edit splits neither a CRLF nor a surrogate pair.
  const [from, to] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const shorter = Math.min(from.length, to.length);
  let start = 0;
  while (start < shorter && from[start] === to[start]) start++;
  let end = 0;
  while (end < shorter - start && from.at(-1 - end) === to.at(-1 - end)) end++;
  const range = document.validateRange(new vscode.Range(start, 0, from.length - end, 0));
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, range, to.slice(start, to.length - end).join(""), metadata);
  return vscode.workspace.applyEdit(edit);
}

// Applies the edits that the server pushes: to the exact version they were made for, or not at all.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { Cursors } from "./cursors";
import { findDocument } from "./documents";
import type { Flash } from "./flash";
import type { PushParams } from "./protocol";

// VS Code minimises an edit without metadata in a worker, and forgets its version on the way,
// so that it can land on the wrong line while the person types.
export const metadata = { label: "Hashline", needsConfirmation: false };

export async function applyPush(
  params: PushParams,
  cursors: Cursors,
  flash: Flash,
): Promise<lsp.ApplyWorkspaceEditResult> {
  const refuse = (failureReason: string) => ({ applied: false, failureReason });
  if (params.deadline && Date.now() > params.deadline) return refuse("the edit reached the editor too late");
  if (!params.edit.documentChanges) return refuse("the edit names no version");

  // Nothing may be awaited between these checks and applyEdit, which pins the versions that it finds.
  const workspaceEdit = new vscode.WorkspaceEdit();
  const targets = [];
  for (const change of params.edit.documentChanges) {
    if (!lsp.TextDocumentEdit.is(change)) return refuse("only text edits can be pushed");
    const document = findDocument(change.textDocument.uri);
    if (!document) return refuse("the file is no longer open");
    if (document.version !== change.textDocument.version) return refuse("the file has changed");
    const edits = textEdits(change);
    for (const { range, newText } of edits) workspaceEdit.replace(document.uri, range, newText, metadata);
    const moves = params.changed?.find(({ uri }) => uri === change.textDocument.uri)?.moved ?? [];
    targets.push({ document, version: document.version, restore: cursors.hold(document, edits, moves) });
  }
  if (!(await vscode.workspace.applyEdit(workspaceEdit))) return refuse("the file has changed");

  for (const { document, version, restore } of targets) {
    if (document.version === version + 1) restore();
  }
  flash.show(params.changed ?? []);
  return { applied: true };
}

/** A document's edits, first to last. */
export function textEdits(change: lsp.TextDocumentEdit): vscode.TextEdit[] {
  return change.edits
    .filter((edit) => "newText" in edit)
    .map(({ range: { start, end }, newText }) =>
      vscode.TextEdit.replace(new vscode.Range(start.line, start.character, end.line, end.character), newText),
    )
    .sort((a, b) => a.range.start.compareTo(b.range.start));
}

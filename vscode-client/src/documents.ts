import * as vscode from "vscode";

/** The documents that the server follows. */
export const selector = [{ scheme: "file" }, { scheme: "untitled" }];

export function isFollowed(document: vscode.TextDocument): boolean {
  return selector.some(({ scheme }) => scheme === document.uri.scheme);
}

/** The open document that the server means by `uri`, however either side escapes it. */
export function findDocument(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === wanted);
}

export function editorsOf(document: vscode.TextDocument): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => editor.document === document);
}

/** The plain tabs that show `uri`, visible or not. */
export function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString());
}

/** A document that was typed into during a save passes for clean until the next key, but its tab knows better. */
export function isDirty(document: vscode.TextDocument): boolean {
  return document.isDirty || tabsOf(document.uri).some((tab) => tab.isDirty);
}

export function isActiveTab(uri: vscode.Uri): boolean {
  return tabsOf(uri).some((tab) => tab.isActive && tab.group.isActive);
}

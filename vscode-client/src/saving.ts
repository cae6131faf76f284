// Saves a document exactly as it is. VS Code has a command for that, but it takes no argument: it saves the active tab.
import * as vscode from "vscode";
import { isActiveTab } from "./documents";

/** A hidden language, for which package.json turns off every edit on save and no extension has code actions. */
const verbatim = "hashline-verbatim";
const switching = new Set<vscode.TextDocument>();

/** A change of language looks like a close and an open, which the server need not hear about. */
export function isSavingVerbatim(document: vscode.TextDocument): boolean {
  return switching.has(document) && !document.isClosed;
}

export async function saveVerbatim(document: vscode.TextDocument): Promise<boolean> {
  if (isActiveTab(document.uri)) {
    await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
    return !document.isDirty;
  }
  if (!editsOnSave(document)) return document.save();

  // Bringing the tab to the front instead would send the person's keystrokes into it.
  const language = document.languageId;
  switching.add(document);
  try {
    await vscode.languages.setTextDocumentLanguage(document, verbatim);
    return await document.save();
  } finally {
    await Promise.resolve(vscode.languages.setTextDocumentLanguage(document, language)).finally(() =>
      switching.delete(document),
    );
  }
}

function editsOnSave(document: vscode.TextDocument): boolean {
  const config = vscode.workspace.getConfiguration(undefined, document);
  const switches = [
    "editor.formatOnSave",
    "files.trimTrailingWhitespace",
    "files.insertFinalNewline",
    "files.trimFinalNewlines",
  ];
  const actions = Object.values(config.get<object | null>("editor.codeActionsOnSave") ?? {});
  return switches.some((key) => config.get(key)) || actions.some((when) => when !== false && when !== "never");
}

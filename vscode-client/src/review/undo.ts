// Undo works on one document. When it takes back part of a patch to several files, the person is offered the rest.
import * as vscode from "vscode";
import { withoutLinks } from "../messages";
import type { Hunk } from "../protocol";
import type { Hunks } from "./hunks";

/** VS Code can undo in several open files at once, and each of them is reported by itself. */
const settleMs = 500;
const namesShown = 5;

export function watchUndo(hunks: Hunks): vscode.Disposable {
  /** The hunks that the documents had before the present run of undos. */
  const before = new Set<Hunk>();
  let timer: NodeJS.Timeout | undefined;

  const check = async () => {
    const earlier = [...before];
    before.clear();
    await hunks.refresh();
    const all = hunks.all();
    const place = ({ patch, uri }: Hunk) => `${patch} ${uri}`;
    const pending = new Set(all.map(place));
    const undone = new Set(earlier.filter((hunk) => !pending.has(place(hunk))).map(({ patch }) => patch));
    const left = all.filter(({ patch, kind }) => kind === "patch" && undone.has(patch));
    if (left.length === 0) return;
    const message = `Undo did not take back the same patch in ${listed([...new Set(left.map(({ path }) => path))])}.`;
    if (await vscode.window.showInformationMessage(withoutLinks(message), "Revert There Too")) {
      await vscode.commands.executeCommand("hashline.revert", left);
    }
  };

  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, reason }) => {
      if (reason !== vscode.TextDocumentChangeReason.Undo) return;
      for (const hunk of hunks.of(document.uri)) before.add(hunk);
      clearTimeout(timer);
      if (before.size > 0) timer = setTimeout(() => void check(), settleMs);
    }),
    new vscode.Disposable(() => clearTimeout(timer)),
  );
}

function listed(names: string[]): string {
  const rest = names.length > namesShown ? [`${names.length - namesShown} more`] : [];
  return new Intl.ListFormat("en").format([...names.slice(0, namesShown), ...rest]);
}

// Opens the editor's own diff for a hunk: the file before its pending changes, or the disk's side of a conflict.
import path from "node:path";
import * as vscode from "vscode";
import { type Hunk, Original } from "../protocol";
import type { Server } from "../server";
import type { Hunks } from "./hunks";

const scheme = "hashline-review";

/** What a read-only side of a diff shows. It is the query of that side's URI. */
interface Side {
  file: string;
  text: "before" | "disk" | "nothing";
}

export class Diffs implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly registrations: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly hunks: Hunks,
  ) {
    this.registrations = vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.textOf(JSON.parse(uri.query) as Side),
      }),
      hunks.onDidChange(() => {
        for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === scheme) this.changed.fire(uri);
      }),
    );
  }

  async show(hunk: Hunk): Promise<void> {
    const file = vscode.Uri.parse(hunk.uri);
    const side = (text: Side["text"]) =>
      vscode.Uri.from({ scheme, path: file.path, query: JSON.stringify({ file: hunk.uri, text }) });
    const isConflict = hunk.kind === "conflict";
    const title = `${path.posix.basename(file.path)} (${isConflict ? "on disk ↔ yours" : "agent changes"})`;
    const left = side(isConflict ? "disk" : "before");
    const right = hunk.file === "deleted" ? side("nothing") : file;
    const selection = new vscode.Range(hunk.from, 0, hunk.from, 0);
    await vscode.commands.executeCommand("vscode.diff", left, right, title, { selection, preview: true });
  }

  private async textOf({ file, text }: Side): Promise<string> {
    if (text === "nothing") return "";
    if (text === "before") return (await this.server.request(Original, { textDocument: { uri: file } })).text;
    // The person's text with the disk's lines in each conflict, so that the diff shows the conflicts alone.
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(file));
    let lines = document.getText().split(/\r?\n/);
    for (const { kind, from, to, added } of this.hunks.of(document.uri).toReversed()) {
      if (kind === "conflict") lines = [...lines.slice(0, from), ...added, ...lines.slice(to)];
    }
    return lines.join("\n");
  }

  dispose(): void {
    this.registrations.dispose();
  }
}

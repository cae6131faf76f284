// Shows a patch as a read-only diff, and asks whether to apply it.
import path from "node:path";
import * as vscode from "vscode";
import { TextDocumentEdit } from "vscode-languageclient/node";
import { findDocument } from "./documents";
import { withoutIcons } from "./messages";
import type { ApplyResult } from "./protocol";
import { textEdits } from "./push";

const scheme = "hashline-preview";

export class Preview implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private answer?: (apply: boolean) => void;
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    }),
    vscode.commands.registerCommand("hashline.acceptPatch", () => this.answer?.(true)),
  );

  /** `plan` is a dry run against the document as it is now. Closing the diff, or opening another, declines. */
  async confirm(document: vscode.TextDocument, plan: ApplyResult): Promise<boolean> {
    this.answer?.(false);
    const uri = await this.open(document, plan);
    const warnings = plan.warnings.map(({ message }) => `Warning: ${message}`).join(" ");
    // Unlike a notification, a quick pick can be taken down when the answer comes by another way.
    const question = new vscode.CancellationTokenSource();
    const choices = [{ label: "Apply", detail: withoutIcons(warnings) }, { label: "Cancel" }];
    let listener: vscode.Disposable | undefined;
    const apply = await new Promise<boolean>((resolve) => {
      this.answer = resolve;
      listener = vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.length > 0 && !tabOf(uri)) resolve(false);
      });
      void vscode.window
        .showQuickPick(choices, { placeHolder: "Apply this patch?", ignoreFocusOut: true }, question.token)
        .then((choice) => resolve(choice?.label === "Apply"));
    });
    question.cancel();
    listener?.dispose();
    const tab = tabOf(uri);
    if (tab) await vscode.window.tabGroups.close(tab);
    return apply;
  }

  private async open(document: vscode.TextDocument, plan: ApplyResult): Promise<vscode.Uri> {
    this.texts.clear();
    const name = path.posix.basename(document.uri.path);
    const after = patched(document, plan);
    // A preview tab would replace the document's own, if that is one too.
    const options = { preview: false };
    if (after === undefined) {
      const uri = this.add("patch.diff", plan.diff ?? "");
      await vscode.window.showTextDocument(uri, options);
      return uri;
    }
    const [left, right] = [this.add(name, document.getText()), this.add(name, after)];
    await vscode.commands.executeCommand("vscode.diff", left, right, `${name} (patch preview)`, options);
    return right;
  }

  private add(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme, path: `/${++this.count}/${name}` });
    this.texts.set(uri.toString(), text);
    return uri;
  }

  dispose(): void {
    this.answer?.(false);
    this.registrations.dispose();
  }
}

/** The document's text after the patch, or undefined if the patch touches any other file. */
function patched(document: vscode.TextDocument, plan: ApplyResult): string | undefined {
  const [change, ...others] = plan.documentChanges ?? [];
  const filesInDiff = plan.diff?.match(/^--- .*\n\+\+\+ .*\n@@ /gm)?.length ?? 0;
  if (!TextDocumentEdit.is(change) || others.length > 0 || filesInDiff > 1) return undefined;
  if (findDocument(change.textDocument.uri) !== document) return undefined;
  const before = document.getText();
  let after = "";
  let offset = 0;
  for (const { range, newText } of textEdits(change)) {
    after += before.slice(offset, document.offsetAt(range.start)) + newText;
    offset = document.offsetAt(range.end);
  }
  return after + before.slice(offset);
}

function tabOf(uri: vscode.Uri): vscode.Tab | undefined {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .find(({ input }) => {
      if (input instanceof vscode.TabInputTextDiff) return input.modified.toString() === uri.toString();
      return input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
    });
}

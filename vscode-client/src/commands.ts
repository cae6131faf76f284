// The commands that work on the active editor.
import * as vscode from "vscode";
import { isFollowed } from "./documents";
import { registerCommand } from "./messages";
import { Preview } from "./preview";
import { Apply, Locate, Read } from "./protocol";
import type { Server } from "./server";

/** Copied rows go to a model and come back as a patch, so copying and applying are one reader. */
const session = "vscode-clipboard";

export function registerCommands(server: Server): vscode.Disposable {
  const preview = new Preview();
  return vscode.Disposable.from(
    preview,
    register("hashline.copyWithAnchors", (editor) => copyWithAnchors(server, editor)),
    register("hashline.goToAnchor", (editor, anchor) => goToAnchor(server, editor, anchor)),
    register("hashline.applyPatch", (editor) => applyPatch(server, preview, editor.document)),
  );
}

function register(id: string, run: (editor: vscode.TextEditor, argument: unknown) => Promise<void>): vscode.Disposable {
  return registerCommand(id, (argument) => {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !isFollowed(editor.document)) throw new Error("Open a text file first.");
    return run(editor, argument);
  });
}

async function copyWithAnchors(server: Server, { document, selections }: vscode.TextEditor): Promise<void> {
  const textDocument = { uri: document.uri.toString() };
  const rows: string[] = [];
  let next = 0;
  for (const { start, end } of selections.toSorted((a, b) => a.start.compareTo(b.start))) {
    const from = Math.max(start.line, next);
    // A selection of whole lines ends at the start of the next one.
    next = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
    // The blank after a final newline is no line, and has no anchor.
    if (next === document.lineCount && document.lineAt(next - 1).text === "") next--;
    if (next <= from) continue;
    const { text } = await server.request(Read, { textDocument, offset: from + 1, limit: next - from, session });
    rows.push(...text.replace(/\n$/, "").split("\n"));
  }
  if (rows.length === 0) throw new Error("There is no line here to copy.");
  await vscode.env.clipboard.writeText(rows.join("\n") + "\n");
  vscode.window.setStatusBarMessage(`Copied ${rows.length} ${rows.length === 1 ? "line" : "lines"} with anchors`, 3000);
}

async function goToAnchor(server: Server, editor: vscode.TextEditor, given: unknown): Promise<void> {
  const anchor =
    typeof given === "string"
      ? given
      : await vscode.window.showInputBox({ title: "Go to Anchor", prompt: "An anchor such as 42sr, or a whole row" });
  if (!anchor?.trim()) return;
  const { line } = await server.request(Locate, {
    textDocument: { uri: editor.document.uri.toString() },
    anchor,
    session,
  });
  const position = new vscode.Position(line, editor.document.lineAt(line).firstNonWhitespaceCharacterIndex);
  editor.selection = new vscode.Selection(position, position);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

async function applyPatch(server: Server, preview: Preview, document: vscode.TextDocument): Promise<void> {
  const patch = unfenced(await vscode.env.clipboard.readText());
  if (patch.trim() === "") throw new Error("The clipboard holds no patch.");
  const textDocument = { uri: document.uri.toString(), version: document.version };
  const dryRun = () => server.request(Apply, { textDocument, patch, session, dryRun: true });
  const changedMeanwhile = new Error(
    "The text changed during the preview, so nothing was applied. Run the command again.",
  );

  const plan = await dryRun();
  if (!plan.diff) throw new Error("The patch changes nothing.");
  if (document.version !== textDocument.version) throw changedMeanwhile;
  if (!(await preview.confirm(document, plan))) return;
  // The version pins this document only, and a patch can name others.
  if (document.version !== textDocument.version || (await dryRun()).diff !== plan.diff) throw changedMeanwhile;
  await server.request(Apply, { textDocument, patch, session, author: "Clipboard", push: true });
}

/** A chat puts a patch in a code fence, with words around it. No line of a patch starts with a backtick. */
function unfenced(text: string): string {
  const blocks = [...text.matchAll(/^( *)(`{3,}).*\r?\n([^]*?)^ *\2/gm)];
  if (blocks.length > 1) throw new Error("The clipboard holds several code blocks. Copy only the patch.");
  const [, indentation = "", , body = text] = blocks[0] ?? [];
  return body.replace(new RegExp(`^${indentation}`, "gm"), "");
}

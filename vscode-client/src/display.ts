// Shows anchors in each visible editor in the way that the settings ask for.
import * as vscode from "vscode";
import { isFollowed, selector } from "./documents";
import { Overlay } from "./overlay";
import type { Server } from "./server";
import { display } from "./settings";

export function showAnchors(server: Server): vscode.Disposable {
  const overlays = new Map<vscode.TextEditor, Overlay>();
  // Registered only while it is needed, since the editor asks a provider again after every keystroke.
  let provider: vscode.Disposable | undefined;

  let groups = 0;

  const update = () => {
    // An overlay's column depends on how many groups share the window.
    const regrouped = groups !== vscode.window.tabGroups.all.length;
    groups = vscode.window.tabGroups.all.length;
    const editors = vscode.window.visibleTextEditors.filter(({ document }) => isFollowed(document));
    // An editor with no column is part of a diff, a peek or a chat, which have no room to spare.
    const overlaid = editors.filter((e) => e.viewColumn !== undefined && display() === "overlay");
    for (const [editor, overlay] of overlays) {
      if (overlaid.includes(editor) && !regrouped) continue;
      overlay.dispose();
      overlays.delete(editor);
    }
    for (const editor of overlaid) if (!overlays.has(editor)) overlays.set(editor, new Overlay(editor, server));

    provider?.dispose();
    provider = display() === "inlayHints" ? inlayHints(server) : undefined;
  };
  update();

  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidChangeConfiguration(update),
    vscode.window.tabGroups.onDidChangeTabGroups(({ opened, closed }) => {
      if (opened.length + closed.length > 0) update();
    }),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => overlays.get(textEditor)?.scrolled()),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length === 0) return;
      for (const [editor, overlay] of overlays) if (editor.document === document) overlay.edited(contentChanges);
    }),
    server.onDidChange(() => {
      for (const overlay of overlays.values()) overlay.schedule(0);
    }),
    new vscode.Disposable(() => {
      provider?.dispose();
      for (const overlay of overlays.values()) overlay.dispose();
    }),
  );
}

function inlayHints(server: Server): vscode.Disposable {
  return vscode.languages.registerInlayHintsProvider(selector, {
    onDidChangeInlayHints: server.onDidChange,
    async provideInlayHints(document, range) {
      const hints = await server.hints(document, range.start.line, range.end.line + 1).catch(() => []);
      return hints.map(({ line, label }) => new vscode.InlayHint(new vscode.Position(line, 0), label));
    },
  });
}

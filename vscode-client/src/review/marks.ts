// Marks pending hunks in the text, with their buttons above them. The gutter is left to git and to breakpoints.
import * as vscode from "vscode";
import { selector } from "../documents";
import { withoutIcons } from "../messages";
import type { Hunk, Lines } from "../protocol";
import { settings } from "../settings";
import type { Hunks } from "./hunks";
import { credit, details, extent, oneLine } from "./words";

type Style = "added" | "removed" | "conflict" | "diskVersion";

export function showMarks(hunks: Hunks): vscode.Disposable {
  const types = createTypes();
  const marked = new WeakSet<vscode.TextEditor>();
  // Registered only while there are hunks, since the editor asks a provider again after every keystroke.
  let provider: vscode.Disposable | undefined;

  const update = () => {
    const enabled = settings().get("markChanges");
    // An editor with no column is part of a diff, which has colours of its own.
    for (const editor of vscode.window.visibleTextEditors.filter(({ viewColumn }) => viewColumn !== undefined)) {
      const own = enabled ? hunks.of(editor.document.uri) : [];
      // The marks that the editor has moved along with the typing are better than ones from an older text.
      if (own.length > 0 ? !hunks.isCurrent(editor.document) : !marked.has(editor)) continue;
      const marks = marksOf(editor.document, own);
      for (const style of Object.keys(types) as Style[]) editor.setDecorations(types[style], marks[style]);
      if (own.length > 0) marked.add(editor);
      else marked.delete(editor);
    }
    if (enabled && hunks.all().length > 0) {
      provider ??= registerLenses(hunks);
    } else {
      provider?.dispose();
      provider = undefined;
    }
  };

  return vscode.Disposable.from(
    ...Object.values(types),
    hunks.onDidChange(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidChangeConfiguration(update),
    new vscode.Disposable(() => void provider?.dispose()),
  );
}

function createTypes(): Record<Style, vscode.TextEditorDecorationType> {
  const color = (id: string) => new vscode.ThemeColor(id);
  const create = (options: vscode.DecorationRenderOptions) =>
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
      overviewRulerLane: vscode.OverviewRulerLane.Center,
      ...options,
    });
  return {
    added: create({
      backgroundColor: color("hashline.pendingBackground"),
      overviewRulerColor: color("editorOverviewRuler.addedForeground"),
    }),
    removed: create({
      borderColor: color("hashline.removedBorder"),
      borderStyle: "dashed",
      borderWidth: "1px 0 0 0",
      overviewRulerColor: color("editorOverviewRuler.deletedForeground"),
    }),
    conflict: create({
      backgroundColor: color("hashline.conflictBackground"),
      overviewRulerColor: color("editorOverviewRuler.warningForeground"),
    }),
    diskVersion: create({
      after: { color: color("editorCodeLens.foreground"), fontStyle: "italic", margin: "0 0 0 3ch" },
    }),
  };
}

function marksOf(document: vscode.TextDocument, hunks: Hunk[]): Record<Style, vscode.DecorationOptions[]> {
  const marks: ReturnType<typeof marksOf> = { added: [], removed: [], conflict: [], diskVersion: [] };
  const range = ([from, to]: Lines) =>
    document.validateRange(new vscode.Range(from, 0, Math.max(from, to - 1), Number.MAX_SAFE_INTEGER));
  for (const hunk of hunks) {
    const { kind, from, to, lines } = hunk;
    if (kind === "conflict") {
      marks.conflict.push({ range: range([from, to]), hoverMessage: details(hunk) });
      for (const [i, text] of diskVersion(hunk).entries()) {
        const renderOptions = { after: { contentText: text } };
        marks.diskVersion.push({ range: range([from + i, from + i]), renderOptions });
      }
    } else if (from === to) {
      if (!hunk.file) marks.removed.push({ range: range([from, to]) });
    } else {
      for (const span of lines) marks.added.push({ range: range(span) });
    }
  }
  return marks;
}

/** The disk's lines, one to stand after each of the person's. The last says how many did not fit. */
function diskVersion({ from, to, added }: Hunk): string[] {
  if (added.length === 0) return ["deleted on disk"];
  const shown = added.slice(0, Math.max(1, to - from));
  const rest = added.length > shown.length ? ` (and ${added.length - shown.length} more)` : "";
  return shown.map((line, i) => `on disk: ${oneLine(line)}${i === shown.length - 1 ? rest : ""}`);
}

function registerLenses(hunks: Hunks): vscode.Disposable {
  return vscode.languages.registerCodeLensProvider(selector, {
    onDidChangeCodeLenses: hunks.onDidChange,
    async provideCodeLenses(document) {
      const own = hunks.isCurrent(document) ? hunks.of(document.uri) : await hunks.fetch(document.uri.toString());
      return own?.flatMap((hunk) => lensesOf(document, hunk));
    },
  });
}

function lensesOf(document: vscode.TextDocument, hunk: Hunk): vscode.CodeLens[] {
  const range = document.validateRange(new vscode.Range(hunk.from, 0, hunk.from, 0));
  const lens = (title: string, command: string, tooltip: string) =>
    new vscode.CodeLens(range, { title: withoutIcons(title), command, tooltip, arguments: [hunk] });
  if (hunk.kind === "conflict") {
    return [
      lens("Keep Mine", "hashline.dropDisk", "Drop the disk's version of these lines"),
      lens("Take the Disk's", "hashline.takeDisk", "Put the disk's version in place of these lines"),
      lens("Compare", "hashline.showDiff", "Show both versions"),
    ];
  }
  return [
    lens("Keep", "hashline.keep", "Keep this change"),
    lens("Revert", "hashline.revert", "Take this change back, and leave what you typed in it"),
    lens(`${extent(hunk)} · ${credit(hunk)}`, "hashline.showDiff", "Compare with the text before"),
  ];
}

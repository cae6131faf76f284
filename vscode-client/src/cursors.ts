// Keeps cursors, selections and folds on their text where VS Code does not.
//
// In a visible editor it throws a cursor that an edit touches to the edit's end, and knows nothing of moved lines.
// For a background tab it stores line numbers, which no edit updates.
import * as vscode from "vscode";
import { editorsOf } from "./documents";
import { type Mapped, mapPoint, type Replacement } from "./positions";
import { roundTrip } from "./presence";
import type { Move } from "./protocol";

/** Where the person is in one tab. */
interface View {
  selections: readonly vscode.Selection[];
  /** The first line of each fold that has been on screen. Extensions cannot see the others. */
  folds: number[];
  /** The line in the middle of the screen. */
  middle: number;
}

interface HiddenTab {
  document: vscode.TextDocument;
  column: vscode.ViewColumn | undefined;
  /** What VS Code has stored, and what it should have become. */
  stored: View;
  view: View;
}

export class Cursors implements vscode.Disposable {
  /** The known folds of every visible editor. */
  private readonly folds = new Map<vscode.TextEditor, number[]>();
  private hidden: HiddenTab[] = [];
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(() => this.editorsChanged()),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.noteFolds(textEditor)),
    vscode.workspace.onDidChangeTextDocument((event) => this.textChanged(event)),
  );

  constructor() {
    this.editorsChanged();
  }

  /** Call before applying `edits` (sorted), and call the result if they were the document's very next change. */
  hold(document: vscode.TextDocument, edits: Replacement[], moves: Move[]): () => void {
    const visible = editorsOf(document).map((editor) => ({ editor, before: this.viewOf(editor) }));
    const hidden = this.hidden.filter((tab) => tab.document === document).map((tab) => ({ tab, before: tab.view }));
    return () => {
      for (const { tab, before } of hidden) tab.view = mapView(before, edits, moves);
      for (const { editor, before } of visible) {
        const { selections, folds } = mapView(before, edits, moves);
        // Setting a selection that is right already could undo a cursor key that is on its way.
        const touched = before.selections.some((selection) => mapSelection(selection, edits, moves).touched);
        if (touched && !isAt(editor, selections)) editor.selections = selections;
        // When a fold's lines go, VS Code can close the block that takes their place.
        const vacated = before.folds
          .map((line) => mapPoint({ line, character: 0 }, edits).line)
          .filter((line) => !folds.includes(line));
        if (vacated.length > 0) void fold(editor, "unfold", vacated).then(() => fold(editor, "fold", folds));
      }
    };
  }

  private viewOf(editor: vscode.TextEditor): View {
    const lines = editor.visibleRanges.flatMap(({ start, end }) =>
      Array.from({ length: end.line - start.line + 1 }, (_, i) => start.line + i),
    );
    const middle = lines[lines.length >> 1] ?? 0;
    return { selections: editor.selections, folds: this.folds.get(editor) ?? [], middle };
  }

  /** A fold shows as a gap between two visible ranges. */
  private noteFolds(editor: vscode.TextEditor): void {
    const known = this.folds.get(editor);
    const ranges = editor.visibleRanges;
    const [first, last] = [ranges[0], ranges.at(-1)];
    if (!known || !first || !last) return;
    const offScreen = known.filter((line) => line < first.start.line || line >= last.end.line);
    this.folds.set(editor, [...offScreen, ...ranges.slice(0, -1).map(({ end }) => end.line)]);
  }

  private textChanged({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0) return;
    const edits = contentChanges
      .map(({ range, text }) => ({ range, newText: text }))
      .reverse()
      .sort((a, b) => a.range.start.compareTo(b.range.start));
    for (const tab of this.hidden) if (tab.document === document) tab.view = mapView(tab.view, edits, []);
    for (const [editor, folds] of this.folds) {
      if (editor.document === document) this.folds.set(editor, mapLines(folds, edits, []));
    }
  }

  private editorsChanged(): void {
    const editors = vscode.window.visibleTextEditors.filter(({ viewColumn }) => viewColumn !== undefined);
    for (const editor of this.folds.keys()) {
      if (editors.includes(editor)) continue;
      const view = this.viewOf(editor);
      this.hidden.push({ document: editor.document, column: editor.viewColumn, stored: view, view });
      this.folds.delete(editor);
    }
    for (const editor of editors.filter((editor) => !this.folds.has(editor))) {
      const isItsTab = (tab: HiddenTab) => tab.document === editor.document && tab.column === editor.viewColumn;
      const tab = this.hidden.findLast(isItsTab);
      this.hidden = this.hidden.filter((other) => !isItsTab(other));
      this.folds.set(editor, tab?.view.folds ?? []);
      if (tab && tab.view !== tab.stored) void restore(editor, tab);
    }
    this.hidden = this.hidden.filter(({ document }) => !document.isClosed);
  }

  dispose(): void {
    this.listeners.dispose();
  }
}

/** Corrects a tab that has just come to the front. */
async function restore(editor: vscode.TextEditor, { document, stored, view }: HiddenTab): Promise<void> {
  const { version } = document;
  // VS Code announces the editor first, and puts the stored view into it afterwards.
  await roundTrip();
  // A tab that was opened at a definition or a search result is where the person wants it.
  const resumed = document.version === version && isAt(editor, stored.selections);
  if (resumed) editor.selections = view.selections;
  await fold(editor, "fold", view.folds);
  const middle = new vscode.Range(view.middle, 0, view.middle, 0);
  if (resumed && view.middle !== stored.middle) editor.revealRange(middle, vscode.TextEditorRevealType.InCenter);
}

/** The commands work only on the active editor. With these arguments they leave the blocks around a fold alone. */
async function fold(editor: vscode.TextEditor, action: "fold" | "unfold", lines: number[]): Promise<void> {
  if (lines.length === 0 || editor !== vscode.window.activeTextEditor) return;
  await vscode.commands.executeCommand(`editor.${action}`, { selectionLines: lines, levels: 1, direction: "down" });
}

function isAt({ document, selections }: vscode.TextEditor, wanted: readonly vscode.Selection[]): boolean {
  return (
    selections.length === wanted.length &&
    wanted.every((selection, i) => selections[i]?.isEqual(document.validateRange(selection)))
  );
}

function mapView({ selections, folds, middle }: View, edits: Replacement[], moves: Move[]): View {
  return {
    selections: selections.map((selection) => mapSelection(selection, edits, moves).selection),
    folds: mapLines(folds, edits, moves),
    middle: mapPoint({ line: middle, character: 0 }, edits).line,
  };
}

/** Leaves out the lines that were deleted, since a fold there would close the block around them. */
function mapLines(lines: number[], edits: Replacement[], moves: Move[]): number[] {
  return lines.flatMap((line) => {
    const start = mapPoint({ line, character: 0 }, edits, moves);
    const end = mapPoint({ line: line + 1, character: 0 }, edits, moves, true);
    return end.line > start.line ? [start.line] : [];
  });
}

function mapSelection(
  { start, end, isEmpty, isReversed }: vscode.Selection,
  edits: Replacement[],
  moves: Move[],
): { selection: vscode.Selection; touched: boolean } {
  const position = ({ line, character }: Mapped) => new vscode.Position(line, character);
  const first = mapPoint(start, edits, moves);
  const last = isEmpty ? first : mapPoint(end, edits, moves, true);
  const [anchor, active] = isReversed ? [last, first] : [first, last];
  return {
    selection: new vscode.Selection(position(anchor), position(active)),
    touched: first.touched || last.touched,
  };
}

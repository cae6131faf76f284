// Draws one editor's anchors in a column to the right of its text. A keystroke within a line only resets a timer.
//
// No other place is free. Anything before the text shifts it away from rulers and past the point where it wraps,
// and VS Code ignores a click for a breakpoint on a line that has a gutter image.
import * as vscode from "vscode";
import type { Server } from "./server";

/** Labels are redrawn when typing pauses this long. */
const pauseMs = 300;
/** The longest that they wait for a pause: when lines have moved, and when only a line's text has changed. */
const movedMs = 1000;
const typedMs = 10_000;
const scrollMs = 30;
/** How many lines beyond the viewport get a label. */
const margin = 10;

type Span = [from: number, to: number];

export class Overlay implements vscode.Disposable {
  private readonly type = vscode.window.createTextEditorDecorationType(labelStyle());
  private labelled: Span[] = [];
  private timer?: NodeJS.Timeout;
  private due = Infinity;
  /** Counts requests, so that an overtaken answer is dropped. */
  private generation = 0;

  constructor(
    private readonly editor: vscode.TextEditor,
    private readonly server: Server,
  ) {
    void this.draw();
  }

  edited(changes: readonly vscode.TextDocumentContentChangeEvent[]): void {
    const joins = changes.some(({ range }) => !range.isSingleLine);
    const splits = changes.some(({ text }) => text.includes("\n"));
    // Joined lines have their labels on top of each other, which should not wait for a pause.
    if (joins) this.schedule(scrollMs);
    else this.schedule(pauseMs, splits ? movedMs : typedMs);
  }

  scrolled(): void {
    const isLabelled = ([from, to]: Span) => this.labelled.some((span) => span[0] <= from && to <= span[1]);
    if (!this.spans(0).every(isLabelled)) this.schedule(scrollMs);
  }

  /** Draws after `delay`, unless called again before then; but within `limit` of the first call. */
  schedule(delay: number, limit = delay): void {
    const now = Date.now();
    this.due = Math.min(this.due, now + limit);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.draw(), Math.max(0, Math.min(delay, this.due - now)));
  }

  private async draw(): Promise<void> {
    const { document } = this.editor;
    const { version } = document;
    const generation = ++this.generation;
    const spans = this.spans(margin);
    this.due = Infinity;
    // If the server is down the status item says so, and anchors that nobody answers for are better gone.
    const hints = await Promise.all(spans.map(([from, to]) => this.server.hints(document, from, to))).catch(() => []);
    if (generation !== this.generation) return;
    if (document.version !== version) {
      this.schedule(scrollMs);
      return;
    }
    this.labelled = spans;
    const labels = hints.flat().map(({ line, label }) => ({
      range: new vscode.Range(line, 0, line, 0),
      renderOptions: { after: { contentText: label.trim() } },
    }));
    this.editor.setDecorations(this.type, labels);
  }

  /** The visible lines and `extra` more above and below. Folded lines are left out. */
  private spans(extra: number): Span[] {
    return this.editor.visibleRanges.map(({ start, end }, i, all) => [
      Math.max(0, start.line - (i === 0 ? extra : 0)),
      end.line + 1 + (i === all.length - 1 ? extra : 0),
    ]);
  }

  dispose(): void {
    this.generation++;
    clearTimeout(this.timer);
    this.type.dispose();
  }
}

/** A label is out of the line's flow, so it takes no room. A line that reaches the column pushes its label along. */
function labelStyle(): vscode.DecorationRenderOptions {
  // Extensions cannot measure an editor. This allows for a side bar, and for each group's gutter and minimap.
  const column = `min(140ch, 0.88 * (100vw - 350px) / ${vscode.window.tabGroups.all.length} - 110px)`;
  return {
    isWholeLine: true,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    after: {
      color: new vscode.ThemeColor("hashline.anchorForeground"),
      fontStyle: "normal",
      fontWeight: "normal",
      // The API has no fields for these properties. 100% is the width of the line's text.
      // Small letters are not mistaken for code.
      textDecoration: `none; position: absolute; left: max(100% + 4ch, ${column}); font-size: 0.75em; pointer-events: none`,
    },
  };
}

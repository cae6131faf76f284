// Where a place in a document is after an edit. Nothing here needs VS Code.
import type { Move } from "./protocol";

export interface Point {
  line: number;
  character: number;
}

export interface Replacement {
  range: { start: Point; end: Point };
  newText: string;
}

export interface Mapped extends Point {
  /** Whether the edit replaced, moved or bordered on the place. VS Code gets every other place right by itself. */
  touched: boolean;
}

/**
 * Follows `point` through `edits`, which are sorted and all address the old text.
 * The end of a selection belongs to the text before it, so it does not follow the line that starts there.
 */
export function mapPoint(point: Point, edits: Replacement[], moves: Move[] = [], endsSelection = false): Mapped {
  const owner = endsSelection && point.character === 0 ? point.line - 1 : point.line;
  const move = moves.find(({ from, to }) => from <= owner && owner < to);
  if (move) return { line: move.at + point.line - move.from, character: point.character, touched: true };

  // The old and the new place of the end of the last edit that lies before the point.
  let oldEnd: Point = { line: 0, character: 0 };
  let newEnd = oldEnd;
  let touched = false;
  const shift = ({ line, character }: Point): Point => ({
    line: line + newEnd.line - oldEnd.line,
    character: line === oldEnd.line ? character + newEnd.character - oldEnd.character : character,
  });
  for (const { range, newText } of edits) {
    if (compare(point, range.start) < 0) break;
    const start = shift(range.start);
    const end = endOf(start, newText);
    const beyond = compare(point, range.end);
    const atStart = compare(point, range.start) === 0;
    if (atStart && (beyond < 0 || endsSelection || staysBefore(point, newText))) return { ...start, touched: true };
    if (beyond < 0) return { ...inside(point, range.start, start, end), touched: true };
    touched = beyond === 0;
    oldEnd = range.end;
    newEnd = end;
  }
  return { ...shift(point), touched };
}

/** A cursor stays with the text that was typed before it. Indentation, and whole lines above, push it along. */
function staysBefore(point: Point, inserted: string): boolean {
  if (point.character > 0) return /[^ \t]/.test(inserted);
  return /^\r?\n/.test(inserted) && !inserted.endsWith("\n");
}

/** A point in replaced text keeps its row and column there, as far as the new text from `start` to `end` reaches. */
function inside(point: Point, oldStart: Point, start: Point, end: Point): Point {
  const lastLine = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  const row = point.line - oldStart.line;
  const character = row === 0 ? start.character + point.character - oldStart.character : point.character;
  const kept = { line: Math.min(start.line + row, lastLine), character };
  if (compare(kept, start) < 0) return start;
  return compare(kept, end) > 0 ? end : kept;
}

function endOf(start: Point, text: string): Point {
  const rows = text.split("\n");
  const last = rows.at(-1)?.length ?? 0;
  return { line: start.line + rows.length - 1, character: rows.length === 1 ? start.character + last : last };
}

function compare(a: Point, b: Point): number {
  return a.line - b.line || a.character - b.character;
}

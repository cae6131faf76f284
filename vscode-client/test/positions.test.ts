import assert from "node:assert/strict";
import { it } from "node:test";
import { mapPoint, type Replacement } from "../src/positions";

type Pair = [line: number, character: number];
const point = ([line, character]: Pair) => ({ line, character });
const edit = (start: Pair, end: Pair, newText: string): Replacement => ({
  range: { start: point(start), end: point(end) },
  newText,
});

const cases: [name: string, from: Pair, edits: Replacement[], to: Pair][] = [
  ["an edit after it", [1, 2], [edit([1, 3], [4, 0], "")], [1, 2]],
  ["two edits before it on its line", [1, 9], [edit([1, 0], [1, 0], "  "), edit([1, 3], [1, 6], "x")], [1, 9]],
  ["a split before it", [1, 9], [edit([1, 4], [1, 5], "\n\t")], [2, 5]],
  ["a join before it", [2, 3], [edit([1, 4], [2, 1], " ")], [1, 7]],
  ["lines and indentation at the start of its line", [1, 0], [edit([1, 0], [1, 0], "try:\n  ")], [2, 2]],
  ["more indentation at it", [1, 4], [edit([1, 4], [1, 4], "    ")], [1, 8]],
  ["text appended at it", [1, 4], [edit([1, 4], [1, 4], " # note")], [1, 4]],
  ["lines appended to its empty last line", [1, 0], [edit([1, 0], [1, 0], "\nx")], [1, 0]],
  ["a word replaced up to it", [1, 4], [edit([1, 1], [1, 4], "longer")], [1, 7]],
  ["a shorter word around it", [1, 5], [edit([1, 1], [1, 7], "ab")], [1, 3]],
  ["fewer lines in place of its own", [3, 2], [edit([1, 0], [4, 0], "one\r\n")], [1, 2]],
  ["its line deleted", [2, 2], [edit([1, 0], [4, 0], "")], [1, 0]],
];
for (const [name, from, edits, to] of cases) {
  it(`follows a position through ${name}`, () => {
    const { line, character } = mapPoint(point(from), edits);
    assert.deepEqual([line, character], to);
  });
}

it("follows a position in moved lines, and the end of a selection of them", () => {
  const edits = [edit([1, 0], [3, 0], ""), edit([5, 0], [5, 0], "a\nb\n")];
  const moves = [{ from: 1, to: 3, at: 3 }];
  assert.deepEqual(mapPoint(point([2, 1]), edits, moves), { line: 4, character: 1, touched: true });
  assert.equal(mapPoint(point([3, 0]), edits, moves, true).line, 5);
  assert.equal(mapPoint(point([3, 0]), edits, moves).line, 1);
});

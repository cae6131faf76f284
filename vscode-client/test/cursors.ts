import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually, numbered, type Workbench } from "./workbench";

const body = "def f():\n    one()\n    two()\n    three()\nend";
const wrapped = ["    try:", "        one()", "        two()", "        three()", "    finally:", "        done()"];

export function cursorTests(vs: Workbench): void {
  const expectCursor = (expected: number[]) => eventually(async () => assert.deepEqual(await vs.cursor(), expected));
  const selectedText = () =>
    vs.run((code) => code.window.activeTextEditor?.document.getText(code.window.activeTextEditor.selection));
  const expectScreen = (lines: string[]) =>
    eventually(async () =>
      assert.deepEqual(
        (await vs.screen()).map(({ text }) => text.trim()),
        lines,
      ),
    );

  const cases: [name: string, from: [number, number], edit: (anchors: string[]) => object, to: number[]][] = [
    ["lines are added above", [2, 6], (a) => ({ op: "insert_before", anchor: a[0], lines: ["x", "y"] }), [4, 6]],
    ["lines are added just above", [2, 0], (a) => ({ op: "insert_after", anchor: a[1], lines: ["x"] }), [3, 0]],
    ["lines are added just below", [2, 9], (a) => ({ op: "insert_after", anchor: a[2], lines: ["x"] }), [2, 9]],
    ["lines are added at the end", [4, 3], () => ({ op: "insert_after", anchor: "EOF", lines: ["x"] }), [4, 3]],
    ["its line is replaced", [2, 6], (a) => ({ op: "replace", anchor: a[2], lines: ["ABCDEFGH", "x"] }), [2, 6]],
    ["its block is wrapped", [2, 9], (a) => ({ op: "replace", anchor: a[1], end: a[3], lines: wrapped }), [3, 13]],
    ["its line is moved", [2, 9], (a) => ({ op: "move", anchor: a[2], to: "BOF" }), [0, 9]],
  ];
  for (const [i, [what, from, edit, to]] of cases.entries()) {
    it(`keeps the cursor on its text when ${what}, in front and behind`, async () => {
      for (const name of [`cursor-front${i}.txt`, `cursor-behind${i}.txt`]) {
        await vs.open(name, body);
        await vs.select(...from);
        if (name.includes("behind")) await vs.open("cursor-cover.txt", "");
        await vs.patch(name, [edit(await vs.anchors(name))]);
        await vs.open(name);
        await expectCursor(to);
      }
    });
  }

  it("keeps a selection on lines that are moved", async () => {
    await vs.open("selected.txt", numbered(9));
    await vs.select(1, 0, 3, 0);
    const a = await vs.anchors("selected.txt");
    await vs.patch("selected.txt", [{ op: "move", anchor: a[1], end: a[2], to: a[7] }]);
    await eventually(async () => assert.equal(await selectedText(), "line 2\nline 3\n"));
    await expectCursor([8, 0]);
  });

  it("keeps a fold closed when it is moved, and when lines come above it in a background tab", async () => {
    await vs.open("folds.txt", "a\n  a1\n  a2\nb\n  b1\n  b2\nc\n  c1\nd\n");
    await eventually(async () => {
      await vs.command("editor.fold", { selectionLines: [3], levels: 1, direction: "down" });
      assert.equal((await vs.screen()).length, 8);
    });
    const a = await vs.anchors("folds.txt");
    await vs.patch("folds.txt", [{ op: "move", anchor: a[3], end: a[5], to: a[7] }]);
    await expectScreen(["a", "a1", "a2", "c", "c1", "b", "d", ""]);
    await vs.open("folds-cover.txt", "");
    await vs.patch("folds.txt", [{ op: "insert_after", anchor: "BOF", lines: ["x", "y"] }]);
    await vs.open("folds.txt");
    await expectScreen(["x", "y", "a", "a1", "a2", "c", "c1", "b", "d", ""]);
  });

  it("brings a background tab back on the same text, unless it is opened at a place", async () => {
    const above = [
      { op: "insert_after", anchor: "BOF", lines: numbered(100).trim().replaceAll("line", "new").split("\n") },
    ];
    await vs.open("scrolled.txt", numbered(400));
    await vs.select(199, 2);
    await vs.open("scrolled-cover.txt", "");
    await vs.patch("scrolled.txt", above);
    await vs.open("scrolled.txt");
    await expectCursor([299, 2]);
    await eventually(async () => assert.ok((await vs.screen()).some(({ text }) => text === "line 200")));

    await vs.open("scrolled-cover.txt");
    await vs.patch("scrolled.txt", [{ op: "insert_after", anchor: "BOF", lines: ["top"] }]);
    await vs.run(async (code, file) => {
      await code.window.showTextDocument(code.Uri.file(file), { selection: new code.Range(5, 1, 5, 1) });
    }, vs.file("scrolled.txt"));
    await vs.page.keyboard.type("!");
    await expectCursor([5, 2]);
  });
}

import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { eventually, type Workbench } from "./workbench";

const patches = 500;
const writes = 500;
const writesPerSave = 10;
const keyIntervalMs = 50;
/** On a machine too busy to do more than handle the keys, the typist stops after this long and lets the patch in. */
const starvedMs = 500;

export function raceTests(vs: Workbench): void {
  it(`lands ${patches} patches, each on its line, while Enter is pressed above them`, async (t) => {
    const targets = (word: string) => Array.from({ length: patches }, (_, i) => `${word} ${i}\n`).join("");
    await vs.open("race.txt", "top\n" + targets("target"));
    const anchors = (await vs.anchors("race.txt")).slice(1);
    assert.equal(anchors.length, patches);
    await vs.select(0, 3);
    await vs.page.keyboard.press("Enter");

    const start = Date.now();
    const stop = new AbortController();
    let patch = { since: start, done: Promise.resolve("") };
    let [keys, rests] = [0, 0];
    const typing = (async () => {
      for (; !stop.signal.aborted; keys++) {
        await Promise.all([setTimeout(keyIntervalMs), vs.page.keyboard.press("Enter")]);
        if (Date.now() - patch.since < starvedMs) continue;
        rests++;
        await Promise.allSettled([patch.done]);
      }
    })();
    try {
      // Every anchor is from the one read, so the server has to follow each line through all the typing.
      for (const [i, anchor] of anchors.entries()) {
        // Among the thousands of rows in the replies some will repeat an anchor, and then the row's text decides.
        const edit = { op: "replace", anchor: `${anchor}|target ${i}`, lines: [`patched ${i}`] };
        patch = { since: Date.now(), done: vs.patch("race.txt", [edit]) };
        await patch.done;
      }
    } finally {
      stop.abort();
      await typing;
    }
    const seconds = (Date.now() - start) / 1000;
    t.diagnostic(
      `${keys} keys in ${seconds.toFixed(1)} s, ${(keys / seconds).toFixed(1)} a second, with ${rests} rests`,
    );
    await vs.expectText("race.txt", "top\n" + "\n".repeat(keys + 1) + targets("patched"));
  });

  it(`merges ${writes} writes by another program into fast typing, with saves between them`, async (t) => {
    const name = "race-merge.txt";
    const rows = (word: string) => Array.from({ length: writes }, (_, i) => `${word} ${i};\n`).join("");
    await vs.open(name, "top\n" + rows("old"));
    await vs.select(0, 3);
    await vs.page.keyboard.press("Enter");

    const stop = new AbortController();
    let typed = "";
    const typing = (async () => {
      for (let key = 0; !stop.signal.aborted; key++) {
        const letter = "abcdefghijk\n".charAt(key % 12);
        await Promise.all([setTimeout(keyIntervalMs), vs.page.keyboard.type(letter)]);
        typed += letter;
      }
    })();
    const saves = () => vs.run(() => (globalThis as { saves?: number }).saves ?? 0);
    await vs.run((code) => {
      const counter = globalThis as { saves?: number };
      code.workspace.onDidSaveTextDocument(() => (counter.saves = (counter.saves ?? 0) + 1));
    });
    try {
      for (let i = 0; i < writes; i++) {
        const next = vs.disk(name).replace(`old ${i};`, `newer ${i};`);
        // Writers differ: some write in place, and some rename a finished file over the old one.
        vs.write(i % 2 ? name : "../draft", next);
        if (i % 2 === 0) fs.renameSync(vs.file("../draft"), vs.file(name));
        await setTimeout((i * 7) % 40);
        if (i % writesPerSave !== writesPerSave - 1) continue;
        const before = await saves();
        // A machine too busy to merge within VS Code's limit gets the question, and saving again answers it.
        await eventually(async () => {
          await vs.command("workbench.action.files.save");
          assert.ok((await saves()) > before);
        });
      }
    } finally {
      stop.abort();
      await typing;
    }
    t.diagnostic(`${typed.length} keys and ${writes / writesPerSave} saves`);
    const expected = `top\n${typed}\n${rows("newer")}`;
    await vs.expectText(name, expected);
    await vs.save(name, expected);
  });
}

// Patches and outside writes race with fast typing.
import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { eventually, type Workbench } from "./workbench";

const patches = 500;
const writes = 500;
const writesPerSave = 10;
const keyIntervalMs = 50;
/** On a machine too busy to do more than handle the keys, the typist stops after this long and lets the change in. */
const starvedMs = 500;

/** Types `letters` round and round while `work` runs. Each step that `work` passes to `race` competes with the keys. */
async function whileTyping(
  vs: Workbench,
  letters: string,
  work: (race: (step: Promise<unknown>) => Promise<unknown>) => Promise<void>,
): Promise<{ typed: string; summary: string }> {
  const start = Date.now();
  const stop = new AbortController();
  let step: { since: number; done: Promise<unknown> } | undefined;
  let typed = "";
  let rests = 0;
  const typing = (async () => {
    while (!stop.signal.aborted) {
      const letter = letters.charAt(typed.length % letters.length);
      await Promise.all([setTimeout(keyIntervalMs), vs.page.keyboard.type(letter)]);
      typed += letter;
      if (!step || Date.now() - step.since < starvedMs) continue;
      rests++;
      await Promise.allSettled([step.done]);
    }
  })();
  try {
    await work((done) => {
      step = { since: Date.now(), done };
      return done.finally(() => (step = undefined));
    });
  } finally {
    stop.abort();
    await typing;
  }
  return {
    typed,
    summary: `${typed.length} keys in ${Math.round((Date.now() - start) / 1000)} s, with ${rests} rests`,
  };
}

export function raceTests(vs: Workbench): void {
  const rows = (word: string, count: number) => Array.from({ length: count }, (_, i) => `${word} ${i};\n`).join("");

  it(`lands ${patches} patches, each on its line, while Enter is pressed above them`, async (t) => {
    await vs.open("race.txt", "top\n" + rows("target", patches));
    const anchors = (await vs.anchors("race.txt")).slice(1);
    assert.equal(anchors.length, patches);
    await vs.select(0, 3);
    await vs.page.keyboard.press("Enter");

    const { typed, summary } = await whileTyping(vs, "\n", async (race) => {
      // Every anchor is from the one read, so the server has to follow each line through all the typing.
      for (const [i, anchor] of anchors.entries()) {
        // Among the thousands of rows in the replies some will repeat an anchor, and then the row's text decides.
        await race(
          vs.patch("race.txt", [{ op: "replace", anchor: `${anchor}|target ${i};`, lines: [`patched ${i};`] }]),
        );
      }
    });
    t.diagnostic(summary);
    await vs.expectText("race.txt", `top\n${typed}\n${rows("patched", patches)}`);
  });

  it(`merges ${writes} writes by another program into fast typing, with saves between them`, async (t) => {
    const name = "race-merge.txt";
    await vs.open(name, "top\n" + rows("old", writes));
    await vs.select(0, 3);
    await vs.page.keyboard.press("Enter");

    let attempts = 0;
    /** A machine too busy to merge within VS Code's time limit gets the question, and saves again. */
    const save = () =>
      eventually(async () => {
        attempts++;
        const saved = await vs.run(async (code) => {
          let saves = 0;
          const listener = code.workspace.onDidSaveTextDocument(() => saves++);
          await code.commands.executeCommand("workbench.action.files.save");
          listener.dispose();
          return saves > 0;
        });
        assert.ok(saved);
      }).catch(async () =>
        assert.fail(`VS Code does not save:\n${(await vs.cli(["read", name, "--limit=5"])).output}`),
      );
    const { typed, summary } = await whileTyping(vs, "abcdefghijk\n", async (race) => {
      for (let i = 0; i < writes; i++) {
        const next = vs.disk(name).replace(`old ${i};`, `newer ${i};`);
        // Writers differ: some write in place, and some rename a finished file over the old one.
        vs.write(i % 2 ? name : "../draft", next);
        if (i % 2 === 0) fs.renameSync(vs.file("../draft"), vs.file(name));
        await setTimeout((i * 7) % 40);
        if (i % writesPerSave === writesPerSave - 1) await race(save());
      }
    });
    t.diagnostic(`${summary}; ${writes / writesPerSave} saves took ${attempts} attempts`);
    const expected = `top\n${typed}\n${rows("newer", writes)}`;
    await vs.expectText(name, expected);
    await vs.command("notifications.clearAll");
    await vs.save(name, expected);
  });
}

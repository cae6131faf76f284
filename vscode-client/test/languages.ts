// VS Code's own TypeScript service, as agents see it.
import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { eventually, type Workbench } from "./workbench";

export function languageTests(vs: Workbench): void {
  const tabs = () => vs.run((code) => code.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.label)));
  const rows = (output: string) => output.match(/(?<=^\d+[a-z]{2}\|).*/gm);
  const anchor = async (name: string, line: number) => (await vs.anchors(name))[line - 1] ?? assert.fail();

  /** Writes a project of its own, in which two files call the function of a third. */
  function project(name: string): { greet: string; one: string; two: string } {
    const files = { greet: `${name}-greet.ts`, one: `${name}-one.ts`, two: `${name}-two.ts` };
    const from = `import { greet } from "./${name}-greet";\n`;
    vs.write("tsconfig.json", "{}");
    vs.write("languages-empty.txt", "");
    vs.write(
      files.greet,
      'export function greet(name: string) {\n  return name;\n}\nexport const old: number = "old";\n',
    );
    vs.write(files.one, `${from}greet("one");\n`);
    vs.write(files.two, `${from}export const two = "😀" + greet("two");\n`);
    return files;
  }

  /** Waits until the service has checked a file. */
  async function checked(name: string, expected: RegExp): Promise<void> {
    await eventually(async () => assert.match((await vs.cli(["lookup", "problems", name])).output, expected), 90_000);
  }

  /** Adds the session's later replies to one, until they match. */
  function withLate(reply: string, expected: RegExp): Promise<string> {
    return eventually(async () => {
      if (!expected.test(reply)) reply += (await vs.cli(["read", "languages-empty.txt"])).output;
      assert.match(reply, expected);
      return reply;
    });
  }

  it("finds references and renames across three files, one of them unsaved", async () => {
    const { greet, one, two } = project("rename");
    await vs.open(one);
    await vs.select(2, 0);
    await vs.page.keyboard.insertText("greet;");
    await eventually(async () => assert.match((await vs.document(one)).text, /greet;$/));
    const before = await tabs();

    const at = await anchor(greet, 1);
    const { output } = await vs.cli(["lookup", "references", greet, "--anchor", at, "--name", "greet"]);
    assert.equal(rows(output)?.length, 6, output);
    assert.ok(rows(output)?.includes("greet;"), output);

    const reply = await vs.patch(greet, [{ op: "rename_symbol", anchor: at, oldText: "greet", newText: "welcome" }]);
    assert.match(reply, /on 6 lines in 3 files/);
    assert.match(vs.disk(greet), /function welcome\(/);
    assert.match(vs.disk(two), /^import \{ welcome \} from "\.\/rename-greet";\n.*"😀" \+ welcome\("two"\)/);
    assert.match((await vs.document(one)).text, /welcome\("one"\);\nwelcome;/);
    assert.doesNotMatch(vs.disk(one), /welcome;/);
    assert.match((await vs.cli(["changes", two])).output, /^\+.*welcome\("two"\)/m);
    // VS Code gives a tab to a document that has been dirty for most of a second.
    await setTimeout(1500);
    assert.deepEqual(await tabs(), before);
  });

  for (const where of ["open", "closed"]) {
    it(`tells a patch to a file that is ${where} of the caller that it broke, and not of an old problem`, async () => {
      const { greet, one } = project(where);
      if (where === "open") await vs.open(greet);
      await vs.open(one);
      await checked(one, /No problems/);
      const before = await tabs();
      const lines = ["// Moved.", "export function greet(name: string, count: number) {"];
      const first = await vs.patch(greet, [{ op: "replace", anchor: await anchor(greet, 1), lines }]);
      const reply = await withLate(first, /\|greet\("one"\);\n.*Expected 2 arguments/);
      assert.doesNotMatch(reply, /not assignable/);

      const mended = await vs.patch(one, [
        { op: "replace", anchor: await anchor(one, 2), lines: ['greet("one", 1);'] },
      ]);
      assert.match(mended, /No new problems|Not checked/);
      assert.deepEqual(await tabs(), before);
    });
  }

  it("says so where no extension serves a file", async () => {
    await vs.open("unserved.txt", "one\n");
    const at = await anchor("unserved.txt", 1);
    const { output } = await vs.cli(["lookup", "definition", "unserved.txt", "--anchor", at, "--name", "one"]);
    assert.match(output, /E_NO_LANGUAGE_SERVER.*grep/);
    assert.doesNotMatch(await vs.patch("unserved.txt", [{ op: "replace", anchor: at, lines: ["two"] }]), /problems/);
  });
}

// The window goes away with unsaved work in it, and comes back.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { it } from "node:test";
import { eventually, numbered, type Workbench } from "./workbench";

const nine = numbered(9);
const mine = nine.replace("line 2", "mine");

export function reloadTests(vs: Workbench): void {
  /** Types into a new file, and waits until VS Code has backed that up. */
  const leaveUnsaved = async (name: string) => {
    const folder = path.join(vs.dir, "user/User/Backups");
    const backups = () =>
      fs
        .readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), "utf8"));
    await vs.configure({ "files.hotExit": "onExitAndWindowClose" });
    await vs.open(name, nine);
    await vs.retype(name, "line 2", "mine");
    await vs.anchors(name);
    await eventually(() => assert.ok(backups().some((text) => text.includes(name) && text.endsWith(mine))));
  };

  it("sends agents to the disk while the window does not answer, and takes them back afterwards", async () => {
    await vs.open("frozen-clean.txt", nine);
    await leaveUnsaved("frozen.txt");
    const append = JSON.stringify([{ op: "insert_after", anchor: "EOF", lines: ["more"] }]);
    // The extension host and its server go on running, as they do when a remote window has gone.
    const devtools = await vs.page.context().newCDPSession(vs.page);
    await devtools.send("Debugger.enable");
    const paused = new Promise((resolve) => devtools.once("Debugger.paused", resolve));
    await devtools.send("Debugger.pause");
    await paused;
    try {
      assert.match((await vs.cli(["apply", "frozen-clean.txt"], append)).output, /on disk/);
      assert.match((await vs.cli(["apply", "frozen.txt"], append)).output, /^E_BUSY/);
    } finally {
      await devtools.send("Debugger.resume");
      await devtools.detach();
    }
    await eventually(async () => assert.match((await vs.cli(["read", "frozen.txt"])).output, /\|mine/));
    await vs.expectText("frozen-clean.txt", nine + "more\n");
  });

  it("merges a write that came during a reload into the restored work", async () => {
    await leaveUnsaved("reloaded.txt");
    await vs.reopen(
      () => vs.page.goto("about:blank"),
      () => vs.write("reloaded.txt", nine + "more\n"),
    );
    await vs.expectText("reloaded.txt", mine + "more\n");
    await vs.open("reloaded.txt");
    await vs.save("reloaded.txt", mine + "more\n");
  });

  it("does not lose a patch that came after a hot exit", async () => {
    await leaveUnsaved("exited.txt");
    const [anchor] = (await vs.anchors("exited.txt")).slice(-1);
    await vs.reopen(
      () => vs.page.close({ runBeforeUnload: false }),
      async () => {
        const patch = () => vs.patch("exited.txt", [{ op: "replace", anchor, lines: ["nine"] }]);
        await eventually(() => assert.rejects(patch(), /E_BUSY/));
        // After a minute the server stops waiting for the window, and lets the patch go to the disk.
        await eventually(patch, 180_000);
        assert.equal(vs.disk("exited.txt"), nine.replace("line 9", "nine"));
      },
    );
    await vs.expectText("exited.txt", mine.replace("line 9", "nine"));
    await vs.open("exited.txt");
    await vs.page.keyboard.press("Control+Home");
    await vs.page.keyboard.type("new ");
    await eventually(async () => assert.match((await vs.cli(["read", "exited.txt"])).output, /\|new line 1/));
    await vs.save("exited.txt", "new " + mine.replace("line 9", "nine"));
  });
}

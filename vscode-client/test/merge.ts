// Other programs write to files that hold unsaved work.
import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, it } from "node:test";
import { eventually, numbered, type Workbench } from "./workbench";

const nine = numbered(9);
const mine = nine.replace("line 2", "mine");

export function mergeTests(vs: Workbench): void {
  describe("with auto-save off", () => stories(vs, false));
  describe("with auto-save on", () => stories(vs, true));

  it("asks before saving over a conflict, even one that keeps the file's size or has an old time", async () => {
    for (const [name, theirs] of [
      ["same-size.txt", "LINE 2"],
      ["old-time.txt", "an older line"],
    ] as const) {
      await vs.open(name, nine);
      await vs.retype(name, "line 2", "mine");
      vs.write("../draft", nine.replace("line 2", theirs));
      if (name === "old-time.txt") fs.utimesSync(vs.file("../draft"), 1000, 1000);
      fs.renameSync(vs.file("../draft"), vs.file(name));
      await vs.page.keyboard.press("Control+s");
      await vs.saveQuestion().waitFor();
      await eventually(() => assert.equal(vs.disk(name), nine.replace("line 2", theirs)));
      const { status, output } = await vs.cli(["apply", name, "--save"], "[]");
      assert.equal(status, 1, output);
      assert.equal((await vs.document(name)).text, mine);
      await vs.saveQuestion().getByRole("button", { name: "Overwrite" }).click();
      await vs.saveQuestion().waitFor({ state: "hidden" });
      await vs.expectSaved(name, mine);
    }
  });

  it("merges a write of the same size that comes just before the save", async () => {
    await vs.open("last-moment.txt", nine);
    await vs.retype("last-moment.txt", "line 2", "mine");
    vs.write("last-moment.txt", nine.replace("line 8", "LINE 8"));
    await vs.save("last-moment.txt", mine.replace("line 8", "LINE 8"));
    assert.ok(fs.statSync(vs.file("last-moment.txt")).mtimeMs > 0);
  });

  it("does not touch the file before a save that has nothing to merge", async () => {
    await vs.open("ordinary.txt", nine);
    await vs.retype("ordinary.txt", "line 2", "mine");
    const { mtimeMs } = fs.statSync(vs.file("ordinary.txt"));
    // Listeners run in turn, so this one sees the file as the extension has left it.
    const beforeWrite = await vs.run(async (code) => {
      let modified = NaN;
      const listener = code.workspace.onWillSaveTextDocument((event) => {
        event.waitUntil(code.workspace.fs.stat(event.document.uri).then(({ mtime }) => void (modified = mtime)));
      });
      await code.commands.executeCommand("workbench.action.files.save");
      listener.dispose();
      return modified;
    });
    assert.ok(Math.abs(beforeWrite - mtimeMs) <= 1, `${beforeWrite} is not ${mtimeMs}`);
    await vs.expectSaved("ordinary.txt", mine);
  });

  it("keeps CRLF, a BOM and another encoding through a merge", async () => {
    const crlf = (text: string) => "\ufeff" + text.replaceAll("\n", "\r\n");
    await vs.open("merge-crlf.txt", crlf(nine));
    await vs.retype("merge-crlf.txt", "line 2", "mine");
    vs.write("merge-crlf.txt", crlf(nine + "more\n"));
    await vs.save("merge-crlf.txt", crlf(mine + "more\n"));

    await vs.configure({ "files.encoding": "iso88591" });
    await vs.open("merge-latin1.txt", Buffer.from(nine + "café\n", "latin1"));
    await vs.retype("merge-latin1.txt", "line 2", "mine");
    vs.write("merge-latin1.txt", Buffer.from(nine + "café\nMünchen\n", "latin1"));
    await vs.expectText("merge-latin1.txt", mine + "café\nMünchen\n");
  });

  it("leaves the buffer alone and keeps the question when merging is off", async () => {
    await vs.configure({ "hashline.merge": false });
    await vs.open("unmerged.txt", nine);
    await vs.retype("unmerged.txt", "line 2", "mine");
    vs.write("unmerged.txt", nine + "more\n");
    await vs.page.keyboard.press("Control+s");
    await vs.saveQuestion().waitFor();
    assert.equal((await vs.document("unmerged.txt")).text, mine);
  });

  it("reports a deleted file, and saving makes it again", async () => {
    await vs.open("deleted.txt", nine);
    await vs.retype("deleted.txt", "line 2", "mine");
    fs.rmSync(vs.file("deleted.txt"));
    await vs.notification(/deleted\.txt.*deleted/).waitFor();
    await vs.save("deleted.txt", mine);
  });

  it("leaves no old file behind when a save falls into a rename", async () => {
    await vs.open("saved-late.txt", nine);
    await vs.retype("saved-late.txt", "line 2", "mine");
    const renaming = vs.patch("saved-late.txt", [{ op: "rename_file", toPath: "saved-later.txt" }]);
    await eventually(() => assert.ok(fs.existsSync(vs.file("saved-later.txt"))));
    await vs.command("workbench.action.files.save");
    await renaming;
    await eventually(() => assert.equal(fs.existsSync(vs.file("saved-late.txt")), false));
    assert.deepEqual(await tabNames(vs), ["saved-later.txt"]);
    await vs.save("saved-later.txt", mine);
  });

  it("follows an agent's rename of a background tab, and leaves the front one in front", async () => {
    await vs.open("old-name.txt", nine);
    await vs.retype("old-name.txt", "line 2", "mine");
    await vs.open("bystander.txt", nine);
    await vs.retype("bystander.txt", "line 2", "mine");
    const a = await vs.anchors("old-name.txt");
    await vs.patch("old-name.txt", [{ op: "rename_file", toPath: "sub/new-name.txt" }]);
    await vs.patch("sub/new-name.txt", [{ op: "replace", anchor: a[8], lines: ["nine"] }]);
    await vs.page.keyboard.type("!");
    await vs.expectText("bystander.txt", mine.replace("mine", "mine!"));
    assert.deepEqual(await tabNames(vs), ["bystander.txt", "new-name.txt"]);
    await vs.open("sub/new-name.txt");
    await vs.save("sub/new-name.txt", mine.replace("line 9", "nine"));
    assert.equal(fs.existsSync(vs.file("old-name.txt")), false);
  });
}

async function tabNames(vs: Workbench): Promise<string[]> {
  return vs.run((code) => code.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label }) => label)).sort());
}

/** Auto-save is set to wait for the focus to leave, so that a story decides when it happens. */
function stories(vs: Workbench, autoSave: boolean): void {
  const story = (
    title: string,
    tell: (name: string) => Promise<void>,
    prepare = (name: string): unknown => vs.write(name, nine),
  ) =>
    void it(title, async () => {
      const name = `${title.replace(/\W+/g, "-").slice(0, 24)}-${autoSave ? "auto" : "manual"}.txt`;
      await vs.configure({ "files.autoSave": autoSave ? "onFocusChange" : "off" });
      await prepare(name);
      await vs.open(name);
      await vs.retype(name, "line 2", "mine");
      await tell(name);
    });
  const startSave = () => (autoSave ? vs.open("elsewhere.txt", "") : vs.page.keyboard.press("Control+s"));
  const save = async (name: string, expected: string) => {
    await startSave();
    await vs.expectSaved(name, expected);
  };

  story("a write arrives unasked, and saving asks nothing", async (name) => {
    vs.write(name, nine.replace("line 3", "their line"));
    await vs.expectText(name, mine.replace("line 3", "their line"));
    await eventually(async () => assert.deepEqual(await vs.markedLines(), ["their line"]));
    assert.equal(vs.disk(name), nine.replace("line 3", "their line"));
    await save(name, mine.replace("line 3", "their line"));
  });

  story("a conflict keeps the person's line and merges the rest", async (name) => {
    const rows = nine.replaceAll("line", "row");
    vs.write(name, rows);
    await vs.expectText(name, rows.replace("row 2", "mine"));
    assert.match((await vs.cli(["read", name])).output, /W_CONFLICT[^]*row 2/);
    await eventually(async () => assert.match((await vs.screen())[1]?.label ?? "", /on disk: row 2/));
    await startSave();
    await vs.saveQuestion().waitFor();
    assert.equal(vs.disk(name), rows);

    await vs.open(name);
    await vs.command("notifications.clearAll");
    await vs.lens("Keep Mine").click();
    await vs.lens("Keep Mine").waitFor({ state: "detached" });
    await save(name, rows.replace("row 2", "mine"));
  });

  story(
    "stash and pop leave unsaved work alone",
    async (name) => {
      await vs.git("stash");
      await vs.expectText(name, mine);
      await vs.git("stash", "pop");
      await vs.expectText(name, mine + "saved\n");
      await save(name, mine + "saved\n");
    },
    async (name) => {
      vs.write(name, nine);
      await vs.commit(name);
      vs.write(name, nine + "saved\n");
    },
  );

  story("anchors outlive a merge, and undo takes it back", async (name) => {
    const a = await vs.anchors(name);
    vs.write(name, "top\n" + nine);
    await vs.patch(name, [{ op: "replace", anchor: a[8], lines: ["nine"] }]);
    await vs.expectText(name, "top\n" + mine.replace("line 9", "nine"));
    await vs.command("undo");
    await vs.command("undo");
    await vs.expectText(name, mine);
    await save(name, mine);
  });

  story("a buffer follows its file to a new name", async (name) => {
    const renamed = `renamed-${name}`;
    fs.renameSync(vs.file(name), vs.file(renamed));
    await eventually(async () => assert.deepEqual(await tabNames(vs), [renamed]));
    await eventually(async () => assert.deepEqual(await vs.cursor(), [1, 4]));
    await save(renamed, mine);
    assert.equal(fs.existsSync(vs.file(name)), false);
  });

  story("the disk gets the agent's patch and none of the person's work", async (name) => {
    await vs.patch(name, [{ op: "replace", anchor: (await vs.anchors(name))[7], lines: ["eight"] }]);
    assert.equal(vs.disk(name), nine.replace("line 8", "eight"));
    await save(name, mine.replace("line 8", "eight"));
  });

  if (!autoSave) return;
  it("saves by itself after a delay, with a write that came first", async () => {
    await vs.configure({ "files.autoSave": "afterDelay", "files.autoSaveDelay": 3000 });
    await vs.open("delay.txt", nine);
    await vs.retype("delay.txt", "line 2", "mine");
    fs.appendFileSync(vs.file("delay.txt"), "more\n");
    await vs.expectSaved("delay.txt", mine + "more\n");
  });
}

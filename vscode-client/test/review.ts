import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import { eventually, numbered, type Workbench } from "./workbench";

const nine = numbered(9);

export function reviewTests(vs: Workbench): void {
  /** Replaces lines, given by their numbers from 1, in one patch. */
  const replace = async (name: string, lines: Record<number, string[]>, fields: object = {}) => {
    const { anchors = [] } = await vs.api("read", { path: name, anchors: true });
    const edits = Object.entries(lines).map(([line, lines]) => ({
      op: lines.length > 0 ? ("replace" as const) : ("delete" as const),
      anchor: anchors[Number(line) - 1],
      lines: lines.length > 0 ? lines : undefined,
    }));
    await vs.api("apply", { path: name, edits, ...fields });
  };
  const expectMarks = (lines: string[]) => eventually(async () => assert.deepEqual(await vs.markedLines(), lines));
  const expectCount = (text: string) => vs.statusItem().getByText(text).waitFor();
  const expectHunks = (name: string, count: number) =>
    eventually(async () => assert.equal((await vs.changes(name)).length, count));
  const row = (text: string) => vs.page.locator(".pane .monaco-list-row", { hasText: text });

  it("marks pending lines through typing, and keeps or reverts each by its buttons", async () => {
    await vs.open("marks.txt", nine);
    await replace("marks.txt", { 2: ["two"], 7: ["seven", "and a half"] }, { author: "ada", why: "spell them" });
    await expectCount("2 changes");
    await vs.lens("+2 −1 · ada: spell them").waitFor();
    await vs.retype("marks.txt", "line 1", "one\nmine");
    await expectMarks(["two", "seven", "and a half"]);

    await vs.lens("Keep").first().click();
    await expectMarks(["seven", "and a half"]);
    await expectCount("1 change");
    await eventually(async () => assert.equal(await vs.lens("Revert").count(), 1));
    await vs.lens("Revert").click();
    await vs.expectText("marks.txt", nine.replace("line 1\nline 2", "one\nmine\ntwo"));
    await expectMarks([]);
    await expectCount("Hashline");
  });

  it("reverts an old hunk under later changes", async () => {
    await vs.open("older.txt", nine);
    await replace("older.txt", { 2: ["two"], 8: ["eight"] });
    await replace("older.txt", { 5: ["five"] });
    await vs.retype("older.txt", "line 1", "top\nline 1");
    await vs.select(2, 0);
    await vs.command("hashline.revert");
    await vs.expectText("older.txt", "top\n" + nine.replace("line 5", "five").replace("line 8", "eight"));
    await expectCount("2 changes");
    await vs.command("hashline.keepAll");
    await expectHunks("older.txt", 0);
  });

  it("leaves what the person typed inside a hunk, and one undo brings the hunk's lines back", async () => {
    await vs.open("inside.txt", nine);
    await replace("inside.txt", { 5: ["agent 1", "agent 2", "agent 3"] });
    await vs.select(5, 7);
    await vs.page.keyboard.type("\nmine");
    await expectMarks(["agent 1", "agent 2", "agent 3"]);
    const { text } = await vs.document("inside.txt");
    await vs.command("hashline.revert");
    assert.match((await vs.document("inside.txt")).text, /^(line .\n){4}(line 5\nmine|mine\nline 5)\n(line .\n){4}$/);
    await vs.command("undo");
    await vs.expectText("inside.txt", text);
  });

  it("tells the agent once why its change was reverted", async () => {
    await vs.open("reason.txt", nine);
    await vs.patch("reason.txt", [{ op: "replace", anchor: (await vs.anchors("reason.txt"))[0], lines: ["one"] }]);
    const done = vs.command("hashline.revertWithReason");
    await vs.page.locator(".quick-input-box input").fill("keep the old name");
    await vs.page.keyboard.press("Enter");
    await done;
    assert.equal(vs.disk("reason.txt"), nine);
    const hears = async () => (await vs.cli(["read", "reason.txt"])).output.includes("keep the old name");
    assert.deepEqual([await hears(), await hears()], [true, false]);
  });

  it("drops a hunk that is committed, or undone", async () => {
    await vs.open("committed.txt", nine);
    await replace("committed.txt", { 2: ["two"] });
    await expectCount("1 change");
    await vs.commit("committed.txt");
    await expectCount("Hashline");
    await replace("committed.txt", { 4: ["four"] });
    await expectCount("1 change");
    await vs.command("undo");
    await expectCount("Hashline");
  });

  it("shows the removed text in a diff", async () => {
    await vs.open("removed.txt", nine);
    await replace("removed.txt", { 4: [] });
    await vs.lens(/^−1 · /).click();
    await vs.page
      .locator(".monaco-diff-editor .view-line", { hasText: /line.4/ })
      .first()
      .waitFor();
  });

  it("lists closed files with author and reason as plain text, and acts on them from the view", async () => {
    for (const name of ["view-a.txt", "view-b.txt"]) vs.write(name, nine);
    await replace("view-a.txt", { 3: ["three"] }, { author: "$(bug) ada", why: "[x](command:noop) $(bug)" });
    await replace("view-b.txt", { 6: ["six"] }, { author: "bob", why: "tidy" });
    await expectCount("2 changes");
    await vs.statusItem().click();
    await vs.page.locator(".quick-input-list").getByText("Review Changes").click();
    await row("[x](command:noop)").click();
    await eventually(async () => assert.deepEqual(await vs.cursor(), [2, 0]));
    await vs.lens(/command:noop/).waitFor();
    assert.equal(await vs.page.locator(".codelens-decoration .codicon-bug, .pane .codicon-bug").count(), 0);

    await row("bob").hover();
    await row("bob").getByRole("button", { name: "Revert Change" }).click();
    await eventually(() => assert.equal(vs.disk("view-b.txt"), nine));
    await row("view-a.txt").last().hover();
    await vs.page.locator(".pane .monaco-list-row:hover").getByRole("button", { name: "Keep Change" }).click();
    await expectCount("Hashline");
    assert.equal(vs.disk("view-a.txt"), nine.replace("line 3", "three"));
    await vs.command("workbench.action.closeSidebar");
  });

  it("goes to the next and previous hunk by key, through all files", async () => {
    vs.write("walk-b.txt", nine);
    await vs.open("walk-a.txt", nine);
    await replace("walk-a.txt", { 3: ["a3"], 7: ["a7"] });
    await replace("walk-b.txt", { 5: ["b5"] });
    await expectCount("3 changes");
    const cursorLine = () =>
      vs.run(
        (code) => code.window.activeTextEditor?.document.lineAt(code.window.activeTextEditor.selection.active).text,
      );
    for (const [key, line] of [
      ["j", "a3"],
      ["j", "a7"],
      ["j", "b5"],
      ["j", "a3"],
      ["k", "b5"],
      ["k", "a7"],
    ] as const) {
      await vs.page.keyboard.press("Control+k");
      await vs.page.keyboard.press(key);
      await eventually(async () => assert.equal(await cursorLine(), line));
    }
  });

  it("shows both versions of a conflict, leaves it out of Keep All, and takes the disk's", async () => {
    await vs.open("clash.txt", nine);
    await vs.retype("clash.txt", "line 2", "mine");
    vs.write("clash.txt", nine.replace("line 2", "theirs").replace("line 8", "eight"));
    await expectCount("1 change, 1 conflict");
    await vs.command("hashline.keepAll");
    await vs.lens("Compare").click();
    for (const text of ["mine", "theirs"]) {
      await vs.page.locator(".monaco-diff-editor .view-line", { hasText: text }).first().waitFor();
    }
    await vs.notification("clash.txt").getByRole("button", { name: "Show Conflict" }).click();
    await vs.lens("Take the Disk's").click();
    await vs.expectText("clash.txt", vs.disk("clash.txt"));
    assert.match(vs.disk("clash.txt"), /theirs/);
    await vs.lens("Take the Disk's").waitFor({ state: "detached" });
  });

  it("says which files an undo did not take back, and offers to", async () => {
    await vs.open("undo-a.txt", "a\n");
    vs.write("undo-b.txt", "b\n");
    const patch = "@@ undo-a.txt\n+ EOF\n~A\n@@ undo-b.txt\n+ EOF\n~B\n@@ undo-new.txt\n+ BOF\n~new\n";
    assert.equal((await vs.cli(["apply"], patch)).status, 0);
    await expectCount("3 changes");
    await vs.command("undo");
    await vs.notification("undo-b.txt and undo-new.txt").getByRole("button", { name: "Revert There Too" }).click();
    await expectCount("Hashline");
    assert.equal(vs.disk("undo-b.txt"), "b\n");
    assert.equal(fs.existsSync(vs.file("undo-new.txt")), false);
  });
}

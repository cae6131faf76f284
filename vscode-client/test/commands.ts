import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { it } from "node:test";
import { expectAnchors } from "./overlay";
import { eventually, numbered, type Workbench } from "./workbench";

export function commandTests(vs: Workbench): void {
  const clipboard = () => vs.run((code) => code.env.clipboard.readText());
  const copy = (text: string) => vs.run((code, text) => code.env.clipboard.writeText(text), text);
  const answer = (name: string) => vs.page.locator(".quick-input-list").getByText(name, { exact: true }).click();
  const question = () => vs.page.getByPlaceholder("Apply this patch?");
  /** Starts the command, and waits for its question. `done` settles when the command has. */
  const preview = async (patch: string) => {
    await copy(patch);
    const done = vs.command("hashline.applyPatch");
    await question().waitFor();
    return { done };
  };

  it("copies the selected lines with their anchors", async () => {
    await vs.open("copy.txt", numbered(4));
    const rows = (await vs.anchors("copy.txt")).map((anchor, i) => `${anchor}|line ${i + 1}\n`);
    await vs.select(1, 2, 3, 0);
    await vs.command("hashline.copyWithAnchors");
    assert.equal(await clipboard(), rows.slice(1, 3).join(""));
    await vs.select(0, 0, 4, 0);
    await vs.command("hashline.copyWithAnchors");
    assert.equal(await clipboard(), rows.join(""));
  });

  it("goes to a copied anchor after its line has moved, and refuses a wrong one", async () => {
    await vs.open("goto.txt", numbered(200));
    await vs.select(149, 0);
    await vs.command("hashline.copyWithAnchors");
    const [anchor = ""] = (await clipboard()).split("|");
    await vs.select(0, 0);
    await vs.page.keyboard.type("\n\n");
    await vs.expectText("goto.txt", "\n\n" + numbered(200));

    const done = vs.command("hashline.goToAnchor");
    await vs.page.locator(".quick-input-box input").fill(anchor);
    await vs.page.keyboard.press("Enter");
    await done;
    await eventually(async () => assert.deepEqual(await vs.cursor(), [151, 0]));

    await vs.command("hashline.goToAnchor", "999aa");
    await vs.notification("E_ANCHOR_NOT_FOUND").waitFor();
    assert.equal(await vs.notification("nothing was changed").count(), 0);
    assert.deepEqual(await vs.cursor(), [151, 0]);
  });

  it("goes to an anchor that was only on screen", async () => {
    await vs.open("seen.txt", "one\n  two\n");
    await vs.command("hashline.goToAnchor", `2${(await expectAnchors(vs, "seen.txt"))[1]?.label ?? ""}`);
    await eventually(async () => assert.deepEqual(await vs.cursor(), [1, 2]));
  });

  it("applies a patch to copied lines that have moved since", async () => {
    await vs.open("moved.txt", "one\ntwo\n");
    await vs.select(1, 0);
    await vs.command("hashline.copyWithAnchors");
    const [anchor] = (await clipboard()).split("|");
    await vs.select(0, 0);
    await vs.page.keyboard.type("zero\n");
    await vs.expectText("moved.txt", "zero\none\ntwo\n");
    const { done } = await preview(JSON.stringify([{ op: "replace", anchor, lines: ["2"] }]));
    await answer("Apply");
    await done;
    assert.equal((await vs.document("moved.txt")).text, "zero\none\n2\n");
  });

  it("previews a patch from the clipboard, and applies it only when told to", async () => {
    await vs.open("paste.txt", "one\ntwo\nthree\n");
    const [, two = ""] = await vs.anchors("paste.txt");
    const patch = `= ${two}..${two}\n~deux\n`;
    let { done } = await preview(patch);
    await vs.page.locator(".monaco-diff-editor .editor.modified .view-line", { hasText: "deux" }).waitFor();
    await answer("Cancel");
    await done;
    assert.equal((await vs.document("paste.txt")).text, "one\ntwo\nthree\n");

    ({ done } = await preview(patch));
    await answer("Apply");
    await done;
    assert.equal((await vs.document("paste.txt")).text, "one\ndeux\nthree\n");
    assert.equal(await vs.page.locator(".tab").count(), 1);
  });

  it("applies nothing if the text changes during the preview", async () => {
    await vs.open("moving.txt", "one\ntwo\n");
    const [one, two] = await vs.anchors("moving.txt");
    const { done } = await preview(JSON.stringify([{ op: "delete", anchor: two }]));
    await vs.patch("moving.txt", [{ op: "insert_before", anchor: one, lines: ["zero"] }]);
    await vs.page.getByRole("button", { name: "Apply Previewed Patch" }).click();
    await done;
    await vs.notification("changed during the preview").waitFor();
    await question().waitFor({ state: "hidden" });
    assert.equal((await vs.document("moving.txt")).text, "zero\none\ntwo\n");
  });

  it("takes a patch out of a chat's code fence, and drops its question when the preview is closed", async () => {
    await vs.open("fenced.txt", "one\n");
    const patch = "Try this:\n\n  ```text\n  + EOF\n  ~  two\n  ```\nDone.";
    let { done } = await preview(patch);
    await vs.command("workbench.action.closeActiveEditor");
    await done;
    await question().waitFor({ state: "hidden" });
    ({ done } = await preview(patch));
    await answer("Apply");
    await done;
    assert.equal((await vs.document("fenced.txt")).text, "one\n  two\n");
  });

  it("runs setup and doctor in a terminal, from a path that outlasts an update", async () => {
    await vs.configure({ "terminal.integrated.gpuAcceleration": "off" });
    for (const subcommand of ["doctor", "setup"]) {
      const started = vs.run(
        (code) =>
          new Promise<string[]>((resolve) => {
            const listener = code.tasks.onDidStartTaskProcess(({ execution: { task } }) => {
              listener.dispose();
              const { process, args } = task.execution as InstanceType<typeof code.ProcessExecution>;
              resolve([process, ...args]);
            });
          }),
      );
      await vs.command(`hashline.${subcommand}`);
      const [program = "", ...args] = await started;
      assert.deepEqual(args, [subcommand]);
      assert.match(program, /globalStorage/);
      assert.match(execFileSync(program, ["--version"], { encoding: "utf8" }), /^hashline-ls /);
      await vs.page.locator(".xterm-rows", { hasText: subcommand }).first().waitFor();
      await vs.command("workbench.action.terminal.killAll");
    }
    await vs.command("workbench.action.closePanel");
  });

  it("shows every file of a patch that names several", async () => {
    await vs.open("several.txt", "one\n");
    const { done } = await preview("@@ several.txt\n+ EOF\n~two\n@@ created.txt\n+ BOF\n~fresh\n");
    await eventually(async () => {
      const texts = (await vs.screen()).map(({ text }) => text);
      assert.ok(texts.includes("+two") && texts.includes("+fresh"), texts.join("\n"));
    });
    await answer("Apply");
    await done;
    assert.deepEqual([vs.disk("several.txt"), vs.disk("created.txt").trim()], ["one\ntwo\n", "fresh"]);
  });

  it("shows a refusal that quotes the clipboard as text, not as a link", async () => {
    await vs.open("link.txt", "one\n");
    await copy(JSON.stringify([{ op: "delete", anchor: "[x](command:noop)" }]));
    await vs.command("hashline.applyPatch");
    const toast = vs.notification("command:noop");
    await toast.getByRole("button", { name: "Copy Details" }).waitFor();
    assert.equal(await toast.locator(".notification-list-item-message a").count(), 0);
    await toast.getByRole("button", { name: "Copy Details" }).click();
    await eventually(async () => assert.match(await clipboard(), /^E_INVALID_PATCH/));
  });
}

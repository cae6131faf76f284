import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually, type Workbench } from "./workbench";

export function agentTests(vs: Workbench): void {
  it("reads and patches an unsaved buffer, and one undo takes the patch back", async () => {
    await vs.open("unsaved.txt", "one\ntwo\nthree\n");
    await vs.select(0, 3);
    await vs.page.keyboard.type(" typed");
    await eventually(async () =>
      assert.match((await vs.cli(["read", "unsaved.txt"])).output, /^1[a-z]{2}\|one typed$/m),
    );
    const [, two, three] = await vs.anchors("unsaved.txt");
    const reply = await vs.patch("unsaved.txt", [
      { op: "replace", anchor: two, lines: ["TWO"] },
      { op: "insert_after", anchor: three, lines: ["four"] },
    ]);
    assert.match(reply, /save/);
    await vs.page.keyboard.type("!");
    await vs.expectText("unsaved.txt", "one typed!\nTWO\nthree\nfour\n");
    assert.equal(vs.disk("unsaved.txt"), "one\nTWO\nthree\nfour\n");

    await vs.command("undo");
    await vs.expectText("unsaved.txt", "one typed\nTWO\nthree\nfour\n");
    await vs.command("undo");
    await vs.expectText("unsaved.txt", "one typed\ntwo\nthree\n");
  });

  it("is refused a line that the person has changed since", async () => {
    await vs.open("stale.txt", "one\ntwo\n");
    const [one] = await vs.anchors("stale.txt");
    await vs.page.keyboard.type("x");
    await vs.expectText("stale.txt", "xone\ntwo\n");
    const { status, output } = await vs.cli(["apply", "stale.txt"], JSON.stringify([{ op: "delete", anchor: one }]));
    assert.equal(status, 1);
    assert.match(output, /E_STALE_ANCHOR/);
    assert.equal((await vs.document("stale.txt")).text, "xone\ntwo\n");
  });

  it("flashes the changed lines, briefly", async () => {
    await vs.configure({ "hashline.markChanges": false });
    await vs.open("flash.txt", "one\ntwo\nthree\n");
    const [, two] = await vs.anchors("flash.txt");
    const flashed = eventually(async () => assert.deepEqual(await vs.markedLines(), ["2a", "2b"]));
    await vs.patch("flash.txt", [{ op: "replace", anchor: two, lines: ["2a", "2b"] }]);
    await flashed;
    await eventually(async () => assert.deepEqual(await vs.markedLines(), []));
  });

  it("keeps a BOM, CRLF, wide characters and a missing final newline", async () => {
    await vs.open("bytes.txt", "\ufeff😀 one\r\ntwo é");
    const [one, two] = await vs.anchors("bytes.txt");
    await vs.patch("bytes.txt", [
      { op: "replace", anchor: one, lines: ["😀 1"] },
      { op: "insert_after", anchor: two, lines: ["three"] },
    ]);
    assert.equal(vs.disk("bytes.txt"), "\ufeff😀 1\r\ntwo é\r\nthree");
  });

  it("answers a patch that changes nothing, for which the editor would send no change", async () => {
    await vs.open("noop.txt", "one\n");
    const [anchor] = await vs.anchors("noop.txt");
    const before = await vs.document("noop.txt");
    assert.match(await vs.patch("noop.txt", [{ op: "replace", anchor, lines: ["one"] }]), /W_NOOP/);
    assert.deepEqual(await vs.document("noop.txt"), before);
  });

  it("patches two open files at once", async () => {
    await vs.open("pair-a.txt", "a\n");
    await vs.open("pair-b.txt", "b\n");
    const { status, output } = await vs.cli(["apply"], "@@ pair-a.txt\n+ EOF\n~A\n@@ pair-b.txt\n+ EOF\n~B\n");
    assert.equal(status, 0, output);
    assert.match(output, /in the editor/);
    assert.deepEqual([vs.disk("pair-a.txt"), vs.disk("pair-b.txt")], ["a\nA\n", "b\nB\n"]);
  });

  it("keeps its anchors when the person opens the file, and when they close it", async () => {
    vs.write("visit.txt", "one\ntwo\nthree\n");
    const [, two, three] = await vs.anchors("visit.txt");
    await vs.open("visit.txt");
    await vs.page.keyboard.type("zero\n");
    await vs.expectText("visit.txt", "zero\none\ntwo\nthree\n");
    await vs.patch("visit.txt", [{ op: "replace", anchor: two, lines: ["2"] }], "--save");
    await vs.command("workbench.action.closeActiveEditor");
    await vs.patch("visit.txt", [{ op: "replace", anchor: three, lines: ["3"] }]);
    assert.equal(vs.disk("visit.txt"), "zero\none\n2\n3\n");
  });

  it("finds a buffer whose name needs escaping", async () => {
    const name = "a b+c@[1]#é.txt";
    vs.write(name, "one\n");
    await vs.run(async (code, file) => {
      await code.window.showTextDocument(code.Uri.file(file));
    }, vs.file(name));
    const [one] = await vs.anchors(name);
    await vs.configure({ "hashline.save": "never" });
    await vs.patch(name, [{ op: "replace", anchor: one, lines: ["1"] }]);
    assert.equal((await vs.document(name)).text, "1\n");
    assert.equal(vs.disk(name), "one\n");
  });
}

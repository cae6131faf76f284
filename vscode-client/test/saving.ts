import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import { eventually, type Workbench } from "./workbench";

export function savingTests(vs: Workbench): void {
  const replaceFirst = async (name: string, text: string, ...flags: string[]) =>
    vs.patch(name, [{ op: "replace", anchor: (await vs.anchors(name))[0], lines: [text] }], ...flags);
  const activeFile = () => vs.run((code) => code.window.activeTextEditor?.document.fileName);

  it("saves a clean buffer, and one with the person's work only when told to", async () => {
    await vs.open("policy.txt", "one\ntwo\n");
    await replaceFirst("policy.txt", "1");
    assert.equal(vs.disk("policy.txt"), "1\ntwo\n");
    assert.equal((await vs.document("policy.txt")).dirty, false);

    await vs.select(1, 3);
    await vs.page.keyboard.type("!");
    await vs.expectText("policy.txt", "1\ntwo!\n");
    await replaceFirst("policy.txt", "2");
    assert.equal(vs.disk("policy.txt"), "2\ntwo\n");
    await replaceFirst("policy.txt", "3", "--save");
    assert.equal(vs.disk("policy.txt"), "3\ntwo!\n");
  });

  it("saves the person's work too when the setting says always", async () => {
    await vs.configure({ "hashline.save": "always" });
    await vs.open("always.txt", "one\ntwo\n");
    await vs.select(1, 3);
    await vs.page.keyboard.type("!");
    await vs.expectText("always.txt", "one\ntwo!\n");
    await replaceFirst("always.txt", "1");
    assert.equal(vs.disk("always.txt"), "1\ntwo!\n");
  });

  it("takes a file with mixed line endings for clean, and saves it with one kind, as VS Code does", async () => {
    await vs.open("mixed.txt", "one\ntwo\r\nthree\nfour\rfive\nsix\n");
    assert.equal((await vs.anchors("mixed.txt")).length, 6);
    await replaceFirst("mixed.txt", "1");
    await replaceFirst("mixed.txt", "uno");
    assert.equal(vs.disk("mixed.txt"), "uno\ntwo\nthree\nfour\nfive\nsix\n");
  });

  it("saves a Latin-1 file only if the editor has read it as that", async () => {
    const latin1 = (text: string) => Buffer.from(text, "latin1");
    await vs.open("misread.txt", latin1("one\ncafé\n"));
    assert.match(await replaceFirst("misread.txt", "1"), /did not save it/);
    assert.deepEqual(fs.readFileSync(vs.file("misread.txt")), latin1("one\ncafé\n"));

    await vs.configure({ "files.encoding": "iso88591" });
    await vs.open("latin1.txt", latin1("one\ncafé\n"));
    await replaceFirst("latin1.txt", "1");
    await replaceFirst("latin1.txt", "ü");
    assert.deepEqual(fs.readFileSync(vs.file("latin1.txt")), latin1("ü\ncafé\n"));
  });

  it("does not claim to have saved a read-only editor", async () => {
    await vs.configure({ "files.readonlyInclude": { "**/locked.txt": true } });
    await vs.open("locked.txt", "one\n");
    assert.match(await replaceFirst("locked.txt", "1"), /did not save it: the editor is read-only/);
    assert.equal(vs.disk("locked.txt"), "one\n");
  });

  it("saves a background tab and nothing else", async () => {
    await vs.open("behind.txt", "one\n");
    await vs.open("front.txt", "mine\n");
    await vs.page.keyboard.type("x");
    await replaceFirst("behind.txt", "1");
    assert.equal(vs.disk("behind.txt"), "1\n");
    assert.equal(vs.disk("front.txt"), "mine\n");
    assert.equal(await activeFile(), vs.file("front.txt"));
  });

  it("skips formatters, in the active tab and behind it", async () => {
    await vs.run((code) => {
      code.languages.registerDocumentFormattingEditProvider(
        { pattern: "**/format-*" },
        { provideDocumentFormattingEdits: () => [code.TextEdit.insert(new code.Position(0, 0), "formatted ")] },
      );
    });
    await vs.configure({
      "editor.formatOnSave": true,
      "files.trimTrailingWhitespace": true,
      "files.insertFinalNewline": true,
    });
    await vs.open("format-back.ini", "one\ntwo  ");
    await vs.open("format-front.ini", "one\ntwo  ");
    for (const name of ["format-back.ini", "format-front.ini"]) {
      // One read for both patches: the anchors must outlast the save.
      const [one, two] = await vs.anchors(name);
      await vs.patch(name, [{ op: "insert_before", anchor: one, lines: ["zero "] }]);
      await vs.patch(name, [{ op: "replace", anchor: two, lines: ["2  "] }]);
      assert.equal(vs.disk(name), "zero \none\n2  ");
      const { dirty, language } = await vs.document(name);
      assert.deepEqual({ dirty, language }, { dirty: false, language: "ini" });
    }
    assert.equal(await activeFile(), vs.file("format-front.ini"));

    await vs.command("workbench.action.files.save");
    await eventually(() => assert.match(vs.disk("format-front.ini"), /^formatted /, "the person's own saves format"));
  });

  it("reloads a clean buffer that is behind the disk before reading it", async () => {
    await vs.open("unwatched-reload.txt", "old\nold too\n");
    await vs.open("reload-front.txt", "mine\n");
    vs.write("unwatched-reload.txt", "new\nnew too\n");
    assert.match((await vs.cli(["read", "unwatched-reload.txt"])).output, /\|new too$/m);
    assert.equal((await vs.document("unwatched-reload.txt")).text, "new\nnew too\n");
    await replaceFirst("unwatched-reload.txt", "é");
    assert.equal(vs.disk("unwatched-reload.txt"), "é\nnew too\n");

    // A patch reloads too, and its anchors follow the lines through the reload.
    const [, anchor] = await vs.anchors("unwatched-reload.txt");
    vs.write("unwatched-reload.txt", "added\né\nnew too\n");
    await vs.patch("unwatched-reload.txt", [{ op: "replace", anchor, lines: ["last"] }]);
    assert.equal(vs.disk("unwatched-reload.txt"), "added\né\nlast\n");

    vs.write("unwatched-reload.txt", "a needle\n");
    assert.match((await vs.cli(["grep", "needle", "unwatched-reload.txt"])).output, /\|a needle$/m);
    assert.equal((await vs.document("unwatched-reload.txt")).text, "a needle\n");
  });

  it("reloads a file with a BOM, and keeps the BOM", async () => {
    await vs.open("unwatched-bom.txt", "\ufeffold\n");
    vs.write("unwatched-bom.txt", "\ufeffnew\nmore\n");
    await replaceFirst("unwatched-bom.txt", "1");
    assert.equal(vs.disk("unwatched-bom.txt"), "\ufeff1\nmore\n");
  });

  it("saves after the watcher has reloaded a file and the person has typed", async () => {
    await vs.open("watched.txt", "old\n");
    vs.write("watched.txt", "newer\ntext\n");
    await vs.anchors("watched.txt");
    await vs.expectText("watched.txt", "newer\ntext\n");
    await vs.select(1, 4);
    await vs.page.keyboard.type("!");
    await vs.expectText("watched.txt", "newer\ntext!\n");
    await replaceFirst("watched.txt", "1", "--save");
    assert.equal(vs.disk("watched.txt"), "1\ntext!\n");
  });
}

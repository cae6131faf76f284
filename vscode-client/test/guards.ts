// What the editor answers to requests that are stale, late or impossible.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { beforeEach, it } from "node:test";
import { eventually, type Workbench } from "./workbench";

export function guardTests(vs: Workbench): void {
  const ask = (method: string, params: object): Promise<unknown> =>
    vs.api("grep", { pattern: JSON.stringify({ method, params }) });
  const insert = (uri: string, version: number | null) => ({
    textDocument: { uri, version },
    edits: [{ range: { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } }, newText: "new " }],
  });
  const push = async (documentChanges: object[], deadline = Date.now() + 60_000) =>
    ((await ask("workspace/applyEdit", { edit: { documentChanges }, deadline })) as { applied: boolean }).applied;

  beforeEach(async () => {
    const script = vs.file("../scripted-server");
    const command = `exec "${process.execPath}" "${path.join(__dirname, "scripted-server.js")}" "$@"`;
    fs.writeFileSync(script, `#!/bin/sh\n${command}\n`, { mode: 0o755 });
    await vs.configure({ "hashline.serverPath": script });
    await eventually(async () => assert.deepEqual(await ask("workspace/configuration", { items: [] }), []));
  });

  it("applies a push only to the exact versions named, and only in time", async () => {
    await vs.open("guard-a.txt", "a\n");
    await vs.open("guard-b.txt", "b\n");
    vs.write("guard-closed.txt", "c\n");
    const [a, b] = [await vs.document("guard-a.txt"), await vs.document("guard-b.txt")];
    const good = insert(a.uri, a.version);
    assert.equal(await push([good], Date.now() - 1), false, "late");
    for (const version of [b.version - 1, b.version + 1, null]) {
      assert.equal(await push([good, insert(b.uri, version)]), false, `version ${String(version)}`);
    }
    assert.equal(await push([good, insert(a.uri.replace("guard-a", "guard-closed"), 1)]), false, "not open");
    assert.deepEqual([await vs.document("guard-a.txt"), await vs.document("guard-b.txt")], [a, b]);

    assert.equal(await push([good, insert(b.uri, b.version)]), true);
    assert.equal((await vs.document("guard-a.txt")).text + (await vs.document("guard-b.txt")).text, "new a\nnew b\n");
  });

  it("neither reloads unsaved work nor saves a later version", async () => {
    await vs.open("guard-dirty.txt", "a\n");
    await vs.page.keyboard.type("x");
    await vs.expectText("guard-dirty.txt", "xa\n");
    const { uri, version } = await vs.document("guard-dirty.txt");
    assert.deepEqual(await ask("hashline/sync", { uri, reload: true }), { version, dirty: true, languages: false });
    assert.deepEqual(await ask("hashline/save", { uri, version: version - 1 }), {
      saved: false,
      reason: "the user has typed since",
    });
    assert.equal(vs.disk("guard-dirty.txt"), "a\n");
    const { size, mtimeMs } = fs.statSync(vs.file("guard-dirty.txt"));
    const overwrite = { size, modified: Math.floor(mtimeMs) };
    for (const other of [undefined, { ...overwrite, size: size + 1 }, { ...overwrite, modified: 1 }]) {
      const refusal = { saved: false, reason: "the file has changed on disk" };
      assert.deepEqual(await ask("hashline/save", { uri, version, overwrite: other }), refusal);
    }
    assert.deepEqual(await ask("hashline/save", { uri, version, overwrite }), { saved: true });
    assert.equal(vs.disk("guard-dirty.txt"), "xa\n");
  });

  it("shows the server's messages as text", async () => {
    await ask("window/showMessage", { type: 1, message: "bad scheme [x](command:noop)" });
    await vs.notification("command:noop").waitFor();
    assert.equal(await vs.notification("bad scheme").locator(".notification-list-item-message a").count(), 0);
  });
}

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { it } from "node:test";
import type { Api } from "../src/api";
import { eventually, extensionId, numbered, root, type Workbench } from "./workbench";

export function toolTests(vs: Workbench): void {
  const invoke = (name: string, input: object) =>
    vs.run(
      async (code, { name, input }) => {
        const { content } = await code.lm.invokeTool(name, { input, toolInvocationToken: undefined });
        return content.map((part) => (part instanceof code.LanguageModelTextPart ? part.value : "")).join("");
      },
      { name, input },
    );
  const edit = async (input: object) => {
    const reply = invoke("hashline_edit", input);
    await vs.page.locator(".monaco-dialog-box").getByRole("button", { name: "Yes" }).click();
    return reply;
  };

  it("reads, searches and edits unsaved text", async () => {
    await vs.open("tool.txt", "one\ntwo\n");
    await vs.page.keyboard.type("needle ");
    await vs.expectText("tool.txt", "needle one\ntwo\n");
    const matches = await invoke("hashline_grep", { pattern: "need+le", path: "tool.txt" });
    assert.match(matches, /\n\[.*editor.*\]$/);
    const found = /(1[a-z]{2})\|needle one/.exec(matches)?.[1];
    assert.match(
      await edit({ path: "tool.txt", edits: [{ op: "replace", anchor: found, lines: ["1"] }] }),
      /1[a-z]{2}\|1$/m,
    );
    assert.equal((await vs.document("tool.txt")).text, "1\ntwo\n");
    assert.match(
      await invoke("hashline_read", { path: vs.file("tool.txt"), offset: 2 }),
      /^2[a-z]{2}\|two\n\[.*from the editor, with unsaved work\.\]$/,
    );
    assert.equal((await vs.document("tool.txt")).dirty, true);
    await edit({ path: "tool.txt", edits: [], save: true });
    assert.equal(vs.disk("tool.txt"), "1\ntwo\n");
  });

  it("edits a file that is not open on disk", async () => {
    vs.write("closed.txt", "one\n");
    const rows = await invoke("hashline_read", { path: "closed.txt" });
    assert.match(rows, /from the disk/);
    const [anchor] = /^1[a-z]{2}/.exec(rows) ?? [];
    await edit({ path: "closed.txt", edits: JSON.stringify([{ op: "replace", anchor, lines: ["1"] }]), save: null });
    assert.equal(vs.disk("closed.txt"), "1\n");
  });

  it("declares the tools that the server describes", () => {
    execFileSync(process.execPath, [path.join(root, "scripts/tools.mjs"), "--check"]);
  });

  it("edits several files in one call, names each in its question, and signs the changes", async () => {
    for (const name of ["many-a.txt", "many-b.txt"]) vs.write(name, "one\n");
    const edits = [{ op: "insert_after", anchor: "EOF", lines: ["two"] }];
    const reply = invoke("hashline_edit", {
      files: [
        { path: "many-a.txt", edits },
        { glob: "many-b.*", edits: [{ op: "replace_text", oldText: "one", newText: "1" }] },
      ],
    });
    await vs.page
      .locator(".monaco-dialog-box", { hasText: /many-a.txt.*many-b.\*/ })
      .getByRole("button", { name: "Yes" })
      .click();
    await reply;
    assert.deepEqual([vs.disk("many-a.txt"), vs.disk("many-b.txt")], ["one\ntwo\n", "1\n"]);
    assert.deepEqual(
      (await vs.changes("many-a.txt")).map(({ author }) => author),
      ["VS Code chat"],
    );
  });

  it("lists files with the person's unsaved work and cursor", async () => {
    await vs.open("listed.txt", numbered(9));
    await vs.retype("listed.txt", "line 7", "mine");
    const listing = await invoke("hashline_files", { glob: "listed.*" });
    assert.match(listing, /^listed.txt.*unsaved.*$/m);
    assert.match(listing, /active/);
    assert.match(listing, /\b7/);
  });

  it("keeps secrets from chat, as the setting says", async () => {
    await vs.open(".env", "KEY=made-up-value\n");
    assert.match(await invoke("hashline_read", { path: ".env" }), /^E_SECRET/);
    assert.doesNotMatch(await invoke("hashline_grep", { pattern: "KEY=" }), /made-up-value/);
    vs.write("plans.txt", "one\n");
    await vs.configure({ "hashline.secrets": ["plans.*"] });
    await eventually(async () => assert.match(await invoke("hashline_read", { path: "plans.txt" }), /^E_SECRET/));
  });

  it("returns refusals as results, and stays inside the workspace", async () => {
    vs.write("../outside.txt", "private\n");
    vs.write("refused.txt", "one\n");
    const textDocument = { uri: `file://${vs.file("../outside.txt")}` };
    assert.match(await edit({ path: "refused.txt", edits: [{ op: "delete", anchor: "9aa" }] }), /^E_ANCHOR_NOT_FOUND/);
    assert.match(await invoke("hashline_read", { path: "../outside.txt" }), /^E_.*outside/is);
    assert.match(await invoke("hashline_read", { path: "refused.txt", textDocument }), /unknown field "textDocument"/);
    assert.match(await invoke("hashline_read", {}), /^E_INVALID_REQUEST.*"path"/s);
  });

  it("patches a document that has no file", async () => {
    const uri = await vs.run(async (code) => {
      const document = await code.workspace.openTextDocument({ content: "one\n" });
      await code.window.showTextDocument(document);
      return document.uri.toString();
    });
    const { anchors = [] } = await vs.api("read", { textDocument: { uri }, anchors: true });
    await vs.api("apply", { textDocument: { uri }, edits: [{ op: "replace", anchor: anchors[0], lines: ["1"] }] });
    assert.equal(await vs.run((code) => code.window.activeTextEditor?.document.getText()), "1\n");
  });

  it("gives other extensions read, grep and apply", async () => {
    await vs.open("api.txt", "keep\nobsolete\n");
    const { anchors = [], source } = await vs.api("read", { path: "api.txt", anchors: true });
    assert.equal(source, "editor");
    assert.equal((await vs.api("grep", { pattern: "obsolete", path: "api.txt" })).matches, 1);

    const edits = [{ op: "delete" as const, anchor: anchors[1] }];
    assert.match((await vs.api("apply", { path: "api.txt", edits, dryRun: true })).diff ?? "", /^-obsolete$/m);
    assert.equal((await vs.document("api.txt")).text, "keep\nobsolete\n");
    await vs.api("apply", { path: "api.txt", edits });
    assert.equal(vs.disk("api.txt"), "keep\n");

    const code = await vs.run(
      (code, { id, anchor }) =>
        code.extensions
          .getExtension<Api>(id)
          ?.exports.apply({ path: "api.txt", edits: [{ op: "replace", anchor, lines: ["x"] }] })
          .catch((error: unknown) => (error as { data: { code: string } }).data.code),
      { id: extensionId, anchor: anchors[1] },
    );
    assert.equal(code, "E_STALE_ANCHOR");
  });
}

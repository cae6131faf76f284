import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, it } from "node:test";
import { expectAnchors } from "./overlay";
import { eventually, serverBinary, Workbench } from "./workbench";

function filesUnder(folder: string): string[] {
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => fs.statSync(path.join(folder, name)).isFile()).sort();
}

export function lifecycleTests(vs: Workbench): void {
  const status = () => vs.statusItem();

  it("says how to fix a missing binary, and recovers when it is fixed", async () => {
    await vs.open("missing.txt", "one\n");
    await vs.configure({ "hashline.serverPath": vs.file("no-such-program") });
    await vs.notification(/no-such-program does not exist.*hashline\.serverPath/).waitFor();
    await status().locator(".codicon-error").waitFor();
    await assert.rejects(vs.api("read", { path: "missing.txt" }), /not running/);
    await vs.configure({ "hashline.serverPath": "./relative" });
    await vs.notification("not an absolute path").waitFor();
    await vs.configure({ "hashline.serverPath": null });
    await status().locator(".codicon-symbol-numeric").waitFor();
    await expectAnchors(vs, "missing.txt");
  });

  it("names the allowed values of a bad setting, and goes on with the earlier one", async () => {
    await vs.open("setting.txt", "one\n");
    await vs.configure({ "hashline.scheme": "sha1" });
    await vs.notification(/sha1.*compact.*bigram/).waitFor();
    await expectAnchors(vs, "setting.txt");
    await vs.configure({ "hashline.scheme": "window" });
    await eventually(async () => assert.match((await vs.screen())[0]?.label ?? "", /^#?[A-Z]{2}$/));
  });

  it("says why a bad setting keeps the server from starting, and starts when it is fixed", async () => {
    await vs.open("start.txt", "one\n");
    await vs.configure({ "hashline.save": "sometimes" });
    await vs.notification("sometimes").waitFor();
    await vs.command("notifications.clearAll");
    await vs.command("hashline.restart");
    const toast = vs.notification(/sometimes.*clean, always, never/);
    await toast.getByRole("button", { name: "Open Settings" }).waitFor();
    await status().locator(".codicon-error").waitFor();
    assert.equal(await vs.notification(/./).count(), 1);
    await vs.configure({ "hashline.save": "never" });
    await status().locator(".codicon-symbol-numeric").waitFor();
    await expectAnchors(vs, "start.txt");
  });

  it("opens its menu from the status item", async () => {
    await status().click();
    await vs.page.locator(".quick-input-list").getByText("Show Log").click();
    await vs.page.locator(".output-view .view-line").first().waitFor();
    await vs.command("workbench.action.closePanel");
  });

  it("hides its buffers from outside agents when attaching is off", async () => {
    await vs.open("detached.txt", "one\n");
    await vs.page.keyboard.type("unsaved ");
    const expectRow = (row: RegExp) =>
      eventually(async () => assert.match((await vs.cli(["read", "detached.txt"])).output, row));
    await expectRow(/\|unsaved one/);
    await vs.configure({ "hashline.attach": false });
    await expectRow(/\|one/);
    await vs.configure({ "hashline.attach": true });
    await expectRow(/\|unsaved one/);
  });

  it("comes back with the unsaved text after a restart and after a crash", async () => {
    const [wrapper, pidFile] = [vs.file("../wrapper"), vs.file("../server.pid")];
    const script = `#!/bin/sh\n[ "$1" = --stdio ] && echo $$ > "${pidFile}"\nexec "${serverBinary()}" "$@"\n`;
    fs.writeFileSync(wrapper, script, { mode: 0o755 });
    await vs.configure({ "hashline.serverPath": wrapper });
    await vs.open("crash.txt", "one\n");
    await vs.page.keyboard.type("unsaved ");
    const serverAfter = (previous: number) =>
      eventually(async () => {
        const pid = Number(fs.readFileSync(pidFile, "utf8"));
        assert.ok(pid > 0 && pid !== previous);
        assert.match((await vs.cli(["read", "crash.txt"])).output, /\|unsaved /);
        return pid;
      });
    const first = await serverAfter(0);
    await vs.command("hashline.restart");
    const second = await serverAfter(first);
    process.kill(second, "SIGKILL");
    await serverAfter(second);
    await vs.page.keyboard.type("\n");
    await vs.expectText("crash.txt", "unsaved \none\n");
    await expectAnchors(vs, "crash.txt");

    // After too many crashes it waits to be asked.
    let last = second;
    for (let crashes = 1; crashes < 5; crashes++) {
      last = await serverAfter(last);
      // The API waits until the client has started. A server that dies sooner has failed to start, and has not crashed.
      await vs.api("read", { path: "crash.txt" });
      process.kill(last, "SIGKILL");
    }
    // The list has every notification, while VS Code leaves out a toast that comes soon after others.
    await vs.command("notifications.showList");
    const message = vs.page.locator(".notifications-center .notification-list-item", { hasText: "stopped 5 times" });
    await message.getByRole("button", { name: "Restart Server" }).click();
    await vs.command("notifications.hideList");
    await serverAfter(last);
  });

  it("logs no file contents", async () => {
    await vs.open("log.txt", "confidential\n");
    await assert.rejects(
      vs.api("apply", { path: "log.txt", edits: [{ op: "delete", anchor: "1aa" }] }),
      /confidential/,
    );
    const logs = path.join(vs.dir, "user/logs");
    const readLog = () =>
      filesUnder(logs)
        .filter((name) => name.includes("hashline-ls.hashline"))
        .map((name) => fs.readFileSync(path.join(logs, name), "utf8"))
        .join("");
    const starts = () => readLog().split("Starting ").length;
    // The next start is logged after anything that the refusal caused.
    const before = starts();
    await vs.command("hashline.restart");
    await eventually(() => assert.ok(starts() > before));
    assert.doesNotMatch(readLog(), /confidential/);
  });

  it("ships the server and no test code", () => {
    const extensions = path.join(vs.dir, "extensions");
    const folder = fs.readdirSync(extensions).find((name) => name.startsWith("hashline-ls.")) ?? "";
    assert.deepEqual(
      filesUnder(path.join(extensions, folder))
        .map((name) => name.toLowerCase())
        .sort(),
      [
        ".vsixmanifest",
        "extension.js",
        "license.txt",
        "package.json",
        "readme.md",
        "server/hashline-ls",
        "thirdpartynotices.txt",
      ],
    );
  });
}

export function untrustedTests(): void {
  const vs = new Workbench();
  after(() => vs.stop());

  it("works, and lets the workspace choose neither the binary nor the secrets", async () => {
    const [planted, ran] = [vs.file("../planted"), vs.file("../ran")];
    fs.writeFileSync(planted, `#!/bin/sh\ntouch "${ran}"\n`, { mode: 0o755 });
    await vs.start({
      untrusted: true,
      settings: { "security.workspace.trust.startupPrompt": "never" },
      files: {
        ".env": "KEY=made-up-value\n",
        ".vscode/settings.json": JSON.stringify({
          "hashline.serverPath": planted,
          "hashline.hints": "anchor",
          "hashline.secrets": [],
        }),
      },
    });
    assert.equal(await vs.run((code) => code.workspace.isTrusted), false);
    await vs.open("untrusted.txt", "one\n");
    // A whole anchor shows that the workspace's settings were read.
    await eventually(async () => assert.match((await vs.screen())[0]?.label ?? "", /^1[a-z]{2}$/));
    assert.equal(fs.existsSync(ran), false);
    await assert.rejects(vs.api("read", { path: ".env", agent: true }), /E_SECRET/);
  });
}

// Real VS Code for tests: code-server with the packaged extension, shown in Chromium.
import { build } from "esbuild";
import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import fs from "node:fs";
import { connect } from "node:net";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import type * as vscode from "vscode";
import type { Api } from "../src/api";

export const root = path.dirname(__dirname);
export const extensionId = "hashline-ls.hashline";
/** How long a test waits for anything. A shorter time makes a failing test quicker to work on. */
const patienceMs = 1000 * Number(process.env.PATIENCE ?? 60);
const exec = promisify(execFile);

/** Retries `check` until it stops throwing. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = patienceMs): Promise<T> {
  const giveUp = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > giveUp) throw error;
      await setTimeout(50);
    }
  }
}

/** `count` lines that all differ. */
export function numbered(count: number): string {
  return Array.from({ length: count }, (_, i) => `line ${i + 1}\n`).join("");
}

function onPath(name: string): string {
  const files = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.resolve(folder, name));
  return files.find((file) => fs.existsSync(file)) ?? assert.fail(`${name} is not on PATH`);
}

export function serverBinary(): string {
  return path.resolve(process.env.HASHLINE_LS ?? assert.fail("set HASHLINE_LS to the hashline-ls binary"));
}

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "editor.quickSuggestions": { other: "off", comments: "off", strings: "off" },
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
};

export interface Options {
  withoutExtension?: boolean;
  untrusted?: boolean;
  settings?: Record<string, unknown>;
  files?: Record<string, string>;
  viewport?: { width: number; height: number };
  /** Another workbench's browser, to open this one in. */
  browser?: Browser;
}

export interface Outcome {
  status: number;
  output: string;
}

export class Workbench {
  readonly dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hl-")));
  readonly workspace = path.join(this.dir, "project");
  readonly vsix = path.join(this.dir, "hashline.vsix");
  readonly env = {
    ...process.env,
    HOME: path.join(this.dir, "home"),
    XDG_STATE_HOME: path.join(this.dir, "journal"),
    XDG_CONFIG_HOME: path.join(this.dir, "config"),
    XDG_DATA_HOME: path.join(this.dir, "data"),
    HASHLINE_STATE_DIR: path.join(this.dir, "state"),
    HASHLINE_TEST_SOCKET: path.join(this.dir, "driver.sock"),
    // No gallery, so that nothing is looked up on the network.
    EXTENSIONS_GALLERY: "{}",
  };
  page!: Page;
  /** The browser that this workbench has started. */
  browser?: Browser;
  private readonly configured = new Set<string>();
  private settings: Record<string, unknown> = {};
  private codeServer?: ChildProcess;

  async start(options: Options = {}): Promise<void> {
    const [codeServer, executablePath] = [onPath("code-server"), onPath("chromium")];
    for (const folder of [this.workspace, this.env.HOME]) fs.mkdirSync(folder);
    for (const [name, content] of Object.entries(options.files ?? {})) this.write(name, content);
    this.settings = { ...quietSettings, ...options.settings };
    this.write("../user/User/settings.json", JSON.stringify(this.settings));

    const folders = ["--user-data-dir", `${this.dir}/user`, "--extensions-dir", `${this.dir}/extensions`];
    const packages = [await this.packDriver(), ...(options.withoutExtension ? [] : [await this.packExtension()])];
    // The launcher takes `node` from PATH, and the extension host starts only under the one installed beside it.
    const env = { ...this.env, PATH: [path.dirname(codeServer), process.env.PATH].join(path.delimiter) };
    await exec(codeServer, [...folders, ...packages.flatMap((file) => ["--install-extension", file])], { env });

    const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check".split(" ");
    if (!options.untrusted) flags.push("--disable-workspace-trust");
    const child = spawn(codeServer, [...folders, ...flags], { env, detached: true });
    this.codeServer = child;
    // Its own process group does not get our Ctrl+C.
    process.once("exit", () => this.killCodeServer());
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += String(data)));
    const url = await eventually(() => /listening on (http:\S+)/.exec(output)?.[1] ?? assert.fail(output), 90_000);

    const args = ["--disable-gpu", "--disable-quic"];
    const browser = options.browser ?? (this.browser = await chromium.launch({ executablePath, args }));
    const context = await browser.newContext({
      viewport: options.viewport ?? { width: 1100, height: 700 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(patienceMs);
    this.page = await context.newPage();
    await this.page.goto(`${url}?folder=${encodeURIComponent(this.workspace)}`, { timeout: 90_000 });
    await eventually(() => this.command("workbench.action.closeSidebar"), 90_000);
    if (!options.withoutExtension) await this.activated();
  }

  private async activated(): Promise<void> {
    await eventually(async () => {
      assert.ok(await this.run((code, id) => code.extensions.getExtension(id)?.isActive, extensionId));
      await this.api("grep", { pattern: "ready", glob: "no-such-file" });
    }, 120_000);
  }

  /** Leaves the window as `leave` does, does what `meanwhile` does, and comes back in a new one. */
  async reopen(leave: () => Promise<unknown>, meanwhile: () => Promise<void> | void): Promise<void> {
    const url = this.page.url();
    const context = this.page.context();
    fs.rmSync(this.env.HASHLINE_TEST_SOCKET);
    await leave();
    await meanwhile();
    if (this.page.isClosed()) this.page = await context.newPage();
    await this.page.goto(url, { timeout: 90_000 });
    await this.activated();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    this.killCodeServer();
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }

  private killCodeServer(): void {
    if (this.codeServer?.pid && this.codeServer.exitCode === null) process.kill(-this.codeServer.pid, "SIGKILL");
    this.codeServer = undefined;
  }

  private async packExtension(): Promise<string> {
    const flags = ["--target", `${process.platform}-${process.arch}`, "--server", serverBinary(), "--out", this.vsix];
    await exec(process.execPath, [path.join(root, "scripts/package.mjs"), ...flags]);
    return this.vsix;
  }

  private async packDriver(): Promise<string> {
    const cwd = path.join(this.dir, "driver");
    const entryPoints = [path.join(root, "test/driver/extension.ts")];
    await build({ entryPoints, outdir: cwd, format: "cjs", platform: "node" });
    fs.copyFileSync(path.join(root, "test/driver/package.json"), path.join(cwd, "package.json"));
    fs.writeFileSync(path.join(cwd, ".vscodeignore"), "");
    const packagePath = `${cwd}.vsix`;
    const flags = "--no-dependencies --allow-missing-repository --allow-star-activation --skip-license".split(" ");
    await exec(path.join(root, "node_modules/.bin/vsce"), ["package", ...flags, "--out", packagePath], { cwd });
    return packagePath;
  }

  /** Runs `step` in the extension host. It travels as source, so it can use nothing but its parameters. */
  async run<T, A = undefined>(step: (code: typeof vscode, argument: A) => T, argument?: A): Promise<Awaited<T>> {
    const socket = connect(this.env.HASHLINE_TEST_SOCKET);
    socket.write(JSON.stringify({ source: step.toString(), argument }) + "\n");
    const { value, error } = JSON.parse(await text(socket)) as { value: Awaited<T>; error?: string };
    if (error !== undefined) throw new Error(error);
    return value;
  }

  async command(id: string, ...args: unknown[]): Promise<void> {
    await this.run(
      async (code, call) => {
        await code.commands.executeCommand(call.id, ...call.args);
      },
      {
        id,
        args,
      },
    );
  }

  /** Calls the extension's API, as another extension would. */
  api<K extends keyof Api>(method: K, params: Parameters<Api[K]>[0]): Promise<Awaited<ReturnType<Api[K]>>> {
    return this.run(
      (code, call) => code.extensions.getExtension<Api>(call.id)?.exports[call.method](call.params as never),
      { id: extensionId, method, params },
    ) as Promise<Awaited<ReturnType<Api[K]>>>;
  }

  /** Sets user settings until the next reset; null removes one. */
  async configure(values: Record<string, unknown>): Promise<void> {
    for (const key of Object.keys(values)) this.configured.add(key);
    await this.run(async (code, values) => {
      for (const [key, value] of Object.entries(values)) {
        await code.workspace.getConfiguration().update(key, value ?? undefined, true);
      }
    }, values);
  }

  /** Runs the command line in the workspace, as an agent in a terminal would. */
  cli(args: string[], input = ""): Promise<Outcome> {
    return new Promise((resolve) => {
      const child = execFile(serverBinary(), args, { cwd: this.workspace, env: this.env }, (_, stdout, stderr) => {
        resolve({ status: child.exitCode ?? -1, output: stdout + stderr });
      });
      child.stdin?.on("error", () => undefined).end(input);
    });
  }

  /** Reads from outside, and returns the anchors of the rows. */
  async anchors(name: string): Promise<string[]> {
    const { status, output } = await this.cli(["read", name]);
    assert.equal(status, 0, output);
    return output.match(/^\d+[a-z]{2}(?=\|)/gm) ?? [];
  }

  /** Patches from outside, expecting it to land, and returns the reply. */
  async patch(name: string, edits: unknown[], ...flags: string[]): Promise<string> {
    const { status, output } = await this.cli(["apply", name, ...flags], JSON.stringify(edits));
    assert.equal(status, 0, output);
    return output;
  }

  /** The pending hunks, as the command line lists them. */
  async changes(...files: string[]): Promise<{ id: string; path: string; author: string; diff: string }[]> {
    const { status, output } = await this.cli(["changes", "--json", ...files]);
    assert.equal(status, 0, output);
    return (JSON.parse(output) as { changes: Awaited<ReturnType<Workbench["changes"]>> }).changes;
  }

  async git(...args: string[]): Promise<void> {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    await exec("git", [...identity, ...args], { cwd: this.workspace, env: this.env });
  }

  async commit(name: string): Promise<void> {
    await this.git("init");
    await this.git("add", name);
    await this.git("commit", "-m", name);
  }

  /** Types `text` over the first `old` in the active editor, which shows the file `name`. */
  async retype(name: string, old: string, text: string): Promise<void> {
    const before = (await this.document(name)).text;
    assert.ok(before.includes(old), before);
    const rows = before.slice(0, before.indexOf(old)).split("\n");
    const [line, column] = [rows.length - 1, rows.at(-1)?.length ?? 0];
    await this.select(line, column, line, column + old.length);
    await this.page.keyboard.type(text);
    await this.expectText(name, before.replace(old, text));
  }

  /** Presses Ctrl+S, and waits until the file holds `expected` and its tab is clean. */
  async save(name: string, expected: string): Promise<void> {
    await this.page.keyboard.press("Control+s");
    await this.expectSaved(name, expected);
  }

  async expectSaved(name: string, expected: string): Promise<void> {
    await eventually(async () => {
      assert.equal(this.disk(name), expected);
      assert.equal((await this.document(name)).dirty, false);
    });
    assert.equal(await this.saveQuestion().count(), 0);
  }

  saveQuestion(): Locator {
    return this.notification("The content of the file is newer");
  }

  /** The code lenses with this title, top to bottom. */
  lens(title: string | RegExp): Locator {
    return this.page.locator(".editor-group-container.active .codelens-decoration a").getByText(title, { exact: true });
  }

  statusItem(): Locator {
    return this.page.locator('.statusbar-item[id="hashline-ls.hashline.status"]');
  }

  /** The text of the lines on screen that one of our decorations colours. */
  markedLines(): Promise<string[]> {
    return this.page.evaluate(() => {
      const editor = document.querySelector(".editor-group-container.active .monaco-editor");
      const marks = [...(editor?.querySelectorAll('.view-overlays [class*="TextEditorDecorationType"]') ?? [])];
      const tops = marks.map((mark) => mark.parentElement?.offsetTop);
      return [...(editor?.querySelectorAll<HTMLElement>(".view-line") ?? [])]
        .filter((line) => tops.includes(line.offsetTop))
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((line) => line.textContent.replaceAll("\u00a0", " "));
    });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  file(name: string): string {
    return path.join(this.workspace, name);
  }

  write(name: string, content: string | Buffer): void {
    fs.mkdirSync(path.dirname(this.file(name)), { recursive: true });
    fs.writeFileSync(this.file(name), content);
  }

  disk(name: string): string {
    return fs.readFileSync(this.file(name), "utf8");
  }

  /** Opens a file in the active editor, having written `content` to it. */
  async open(name: string, content?: string | Buffer): Promise<void> {
    if (content !== undefined) this.write(name, content);
    await this.run(async (code, file) => {
      await code.window.showTextDocument(code.Uri.file(file), { preview: false });
    }, this.file(name));
    await this.page
      .locator(`.monaco-editor.focused[data-uri$="/${encodeURIComponent(path.basename(name))}"]`)
      .waitFor();
  }

  document(name: string): Promise<{ text: string; dirty: boolean; version: number; language: string; uri: string }> {
    return this.run(async (code, file) => {
      const document = await code.workspace.openTextDocument(file);
      const { isDirty: dirty, version, languageId: language } = document;
      return { text: document.getText(), dirty, version, language, uri: document.uri.toString() };
    }, this.file(name));
  }

  /** Waits until the open document holds exactly `expected`. */
  async expectText(name: string, expected: string): Promise<void> {
    await eventually(async () => assert.equal((await this.document(name)).text, expected));
  }

  /** Selects from one zero-based line and column to another, or puts the cursor there. */
  async select(line: number, column: number, toLine = line, toColumn = column): Promise<void> {
    await this.run(
      async (code, [a, b, c, d]) => {
        const editor = code.window.activeTextEditor;
        if (!editor) throw new Error("no active editor");
        editor.selection = new code.Selection(a, b, c, d);
        editor.revealRange(editor.selection);
        // A round trip, after which the editor has the selection.
        await code.commands.executeCommand("workbench.action.focusActiveEditorGroup");
      },
      [line, column, toLine, toColumn] as const,
    );
  }

  cursor(): Promise<(number | undefined)[]> {
    return this.run((code) => {
      const active = code.window.activeTextEditor?.selection.active;
      return [active?.line, active?.character];
    });
  }

  /** Discards every editor, notification, setting and hunk that a test has left. */
  async reset(): Promise<void> {
    // VS Code shows at most three notifications in 800 ms, and this test's must not count against the next one's.
    if ((await this.notification(/./).count()) > 0) await setTimeout(900);
    await this.configure(Object.fromEntries([...this.configured].map((key) => [key, this.settings[key] ?? null])));
    this.configured.clear();
    await this.run(async (code) => {
      for (let tabs = code.window.tabGroups.all.flatMap((group) => group.tabs).length; tabs > 0; tabs--) {
        await code.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
      }
      await code.commands.executeCommand("notifications.clearAll");
    });
    await this.cli(["keep", "--all"]);
  }

  /** The lines on screen, top to bottom: the overlay's label, the text, and where the text starts in pixels. */
  screen(): Promise<{ label: string; text: string; left: number }[]> {
    return this.page.evaluate(() => {
      const editor = document.querySelector(".editor-group-container.active .monaco-editor");
      const bottom = editor?.getBoundingClientRect().bottom ?? 0;
      return [...(editor?.querySelectorAll(".view-line") ?? [])]
        .filter((line) => line.getBoundingClientRect().bottom <= bottom)
        .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .map((line) => {
          const spans = [...line.querySelectorAll(":scope > span > span")];
          const contents = spans
            .filter((span) => span.matches('[class*="TextEditorDecorationType"]'))
            .map((span) => getComputedStyle(span, "::after").content);
          const first = spans.find((span) => span.textContent !== "");
          return {
            label: contents.flatMap((content) => /^"(.+)"$/.exec(content)?.[1] ?? []).join(" "),
            text: line.textContent.replaceAll("\u00a0", " "),
            left: first ? Math.round(first.getBoundingClientRect().left - line.getBoundingClientRect().left) : NaN,
          };
        });
    });
  }
}

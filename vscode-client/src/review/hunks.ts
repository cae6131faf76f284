// A copy of the server's list of pending hunks, for everything that shows them.
import * as vscode from "vscode";
import { Changes, type Hunk } from "../protocol";
import type { Server } from "../server";

/** A file's hunks are asked for again when typing pauses this long. Until then the editor moves the marks. */
const pauseMs = 300;
/** Gathers the notifications of a burst of patches. */
const burstMs = 50;
/** For more files than this, one request for the whole workspace is cheaper. */
const manyFiles = 20;

export class Hunks implements vscode.Disposable {
  /** By URI. A file whose hunks have gone keeps an empty entry, since a redo can bring them back. */
  private readonly files = new Map<string, Hunk[]>();
  private readonly outdated = new Set<string>();
  private timer?: NodeJS.Timeout;
  private due = Infinity;
  /** Requests go one after another, so that an old answer never replaces a newer one. */
  private queue = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    // A commit keeps the hunks in it, and the server finds that out when it is asked.
    const commits = vscode.workspace.createFileSystemWatcher("**/.git/logs/HEAD");
    const recheck = () => {
      if (this.all().length > 0) void this.refresh();
    };
    this.listeners = vscode.Disposable.from(
      commits,
      commits.onDidCreate(recheck),
      commits.onDidChange(recheck),
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused) recheck();
      }),
      server.onDidChange(() => void this.refresh()),
      vscode.workspace.onDidOpenTextDocument(({ uri }) => this.edited(uri, burstMs)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.edited(uri, pauseMs)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.edited(document.uri, pauseMs)),
    );
  }

  /** By file, and then by line. */
  all(): Hunk[] {
    return [...this.files.keys()].sort().flatMap((uri) => this.files.get(uri) ?? []);
  }

  of(uri: vscode.Uri): Hunk[] {
    return this.files.get(uri.toString()) ?? [];
  }

  /** Whether the lines of the document's hunks refer to its present text. */
  isCurrent(document: vscode.TextDocument): boolean {
    return this.of(document.uri).every(({ version }) => version === document.version);
  }

  refreshSoon(uris: string[]): void {
    for (const uri of uris) this.outdated.add(normalised(uri));
    this.due = Math.min(this.due, Date.now() + burstMs);
    this.schedule(burstMs);
  }

  /** Asks the server about these files, or about all. */
  refresh(uris?: string[]): Promise<void> {
    this.queue = this.queue.then(async () => {
      await (uris && uris.length <= manyFiles ? Promise.all(uris.map((uri) => this.load(uri))) : this.load());
      this.changed.fire();
    });
    return this.queue;
  }

  private edited(uri: vscode.Uri, delay: number): void {
    if (!this.files.has(uri.toString())) return;
    this.outdated.add(uri.toString());
    this.schedule(delay);
  }

  private schedule(delay: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => {
        void this.refresh([...this.outdated]);
        this.outdated.clear();
        this.due = Infinity;
      },
      Math.max(0, Math.min(delay, this.due - Date.now())),
    );
  }

  /** The server's present hunks in one file or in all, or undefined if it does not answer. */
  async fetch(uri?: string): Promise<Hunk[] | undefined> {
    const answer = await this.server.request(Changes, uri ? { textDocument: { uri } } : {}).catch(() => undefined);
    return answer?.changes.map((hunk) => ({ ...hunk, uri: uri ?? normalised(hunk.uri) }));
  }

  private async load(uri?: string): Promise<void> {
    const hunks = await this.fetch(uri);
    // A busy server leaves the list as it was. One that is down could not act on it.
    if (!hunks && this.server.status.state === "running") return;
    for (const file of uri ? [uri] : this.files.keys()) this.files.set(file, []);
    for (const hunk of hunks ?? []) {
      const list = this.files.get(hunk.uri) ?? [];
      list.push(hunk);
      this.files.set(hunk.uri, list);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
    this.changed.dispose();
  }
}

function normalised(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}

// The server's life: starting, restarting after a crash, and sending it requests.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { Client, type Handlers } from "./client";
import { messageOf, withoutLinks } from "./messages";
import { affectsServer, serverOptions } from "./settings";

const crashLimit = 5;
const crashWindowMs = 180_000;

export type Status =
  { state: "starting" } | { state: "running"; version: string } | { state: "failed"; reason: string };

export class Server {
  status: Status = { state: "starting" };
  private client?: Client;
  private transition = Promise.resolve();
  private crashes: number[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the status changes, or the server says that its hints have. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly handlers: Handlers,
  ) {}

  restart(): Promise<void> {
    this.transition = this.transition.then(() => this.stopClient()).then(() => this.startClient());
    return this.transition;
  }

  stop(): Promise<void> {
    this.transition = this.transition.then(() => this.stopClient());
    return this.transition;
  }

  async configure(event: vscode.ConfigurationChangeEvent): Promise<void> {
    if (event.affectsConfiguration("hashline.serverPath")) return this.restart();
    if (!affectsServer(event)) return;
    await this.transition;
    // The server may have refused to start over the value that has just been mended.
    if (!this.client) return this.restart();
    const settings = { hashline: serverOptions() };
    await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
  }

  async request<P, R>(type: lsp.RequestType<P, R, unknown>, params: P): Promise<R> {
    return (await this.running()).sendRequest<R>(type.method, params);
  }

  /** A server that is not running has no use for a notification. */
  async notify<P>(type: lsp.NotificationType<P>, params: P): Promise<void> {
    await this.client?.sendNotification(type.method, params);
  }

  /** The padded labels of lines `from` up to but not including `to`. */
  async hints(document: vscode.TextDocument, from: number, to: number): Promise<{ line: number; label: string }[]> {
    const client = await this.running();
    const hints = await client.sendRequest(lsp.InlayHintRequest.type, {
      textDocument: { uri: document.uri.toString() },
      range: lsp.Range.create(from, 0, to, 0),
    });
    return (hints ?? []).map(({ position, label }) => ({ line: position.line, label: label as string }));
  }

  private async running(): Promise<Client> {
    await this.transition;
    if (this.client) return this.client;
    throw new Error(`The hashline-ls server is not running. ${"reason" in this.status ? this.status.reason : ""}`);
  }

  private async startClient(): Promise<void> {
    this.setStatus({ state: "starting" });
    try {
      const binary = await findBinary(this.extensionPath);
      this.log.info(`Starting ${binary.path}, version ${binary.version}`);
      const client = new Client(binary.path, this.log, this.handlers);
      client.onRequest(lsp.InlayHintRefreshRequest.type, () => this.changed.fire());
      client.onDidChangeState(({ newState }) => {
        if (newState === lsp.State.Stopped && client === this.client) this.crashed();
      });
      await client.start();
      this.client = client;
      this.setStatus({ state: "running", version: binary.version });
    } catch (error) {
      this.fail(messageOf(error), "Open Settings", "Restart Server");
    }
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The library kills a server that does not stop in time.
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  private crashed(): void {
    this.client = undefined;
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < crashWindowMs), now];
    if (this.crashes.length < crashLimit) {
      void this.restart();
    } else {
      this.crashes = [];
      this.fail(`The server stopped ${crashLimit} times in a few minutes.`, "Restart Server");
    }
  }

  private fail(reason: string, ...remedies: ("Open Settings" | "Restart Server")[]): void {
    this.log.error(reason);
    this.setStatus({ state: "failed", reason });
    void vscode.window.showErrorMessage(withoutLinks(`Hashline: ${reason}`), ...remedies, "Show Log").then((choice) => {
      if (choice === "Restart Server") void this.restart();
      if (choice === "Show Log") this.log.show();
      if (choice === "Open Settings") void vscode.commands.executeCommand("workbench.action.openSettings", "hashline.");
    });
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.changed.fire();
  }
}

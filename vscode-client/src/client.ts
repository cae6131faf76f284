// The language client, fitted to this server.
import readline from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { selector } from "./documents";
import { relayLanguages } from "./languages";
import { withoutLinks } from "./messages";
import type { PushParams } from "./protocol";
import { isSavingVerbatim } from "./saving";
import { restoresUnsavedWork, serverOptions } from "./settings";

export interface Handlers {
  /** Registers the handlers of the server's own requests and notifications on a client that is about to start. */
  listen: (client: lsp.LanguageClient) => void;
  push: (params: PushParams) => Promise<lsp.ApplyWorkspaceEditResult>;
}

export class Client extends lsp.LanguageClient {
  constructor(command: string, log: vscode.LogOutputChannel, { listen, push }: Handlers) {
    const toLog = (input: Readable) => readline.createInterface({ input }).on("line", (line) => log.info(line));
    super(
      "hashline",
      "Hashline",
      { command, args: ["--stdio"] },
      {
        documentSelector: selector,
        initializationOptions: serverOptions,
        outputChannel: log,
        // Traces quote messages, and messages quote files.
        traceOutputChannel: {
          ...log,
          logLevel: vscode.LogLevel.Off,
          onDidChangeLogLevel: () => vscode.Disposable.from(),
        },
        stdioOptions: { stdout: toLog, stderr: toLog },
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        // The Server class restarts the server, and reports failures.
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
          closed: () => ({ action: lsp.CloseAction.DoNotRestart, handled: true, message: "The server stopped." }),
        },
        connectionOptions: { messageStrategy: { handleMessage: (message, next) => next(defuse(message)) } },
        middleware: {
          // The Server class sends the settings. The library would send them again, and a bad one be reported twice.
          workspace: { handleApplyEdit: push, didChangeConfiguration: () => Promise.resolve() },
          didOpen: (document, next) => (isSavingVerbatim(document) ? Promise.resolve() : next(document)),
          didClose: (document, next) => (isSavingVerbatim(document) ? Promise.resolve() : next(document)),
        },
      },
    );
    listen(this);
    const relay = relayLanguages(this);
    this.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Stopped) relay.dispose();
    });
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    const { capabilities } = params;
    capabilities.experimental = {
      hashline: {
        safeApply: true,
        buffers: true,
        merge: true,
        review: true,
        languages: true,
        restores: restoresUnsavedWork(),
      },
    };
    capabilities.textDocument = { ...capabilities.textDocument, inlayHint: {} };
    capabilities.workspace = { ...capabilities.workspace, inlayHint: { refreshSupport: true } };
  }

  /** Leaves out the stock inlay hint provider, which the editor would query after every keystroke. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    if ("registrationType" in feature && feature.registrationType.method === lsp.InlayHintRequest.method) return;
    super.registerFeature(feature);
  }

  /** Logs without the library's notifications, which would stand beside ours and not say what to fix. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The server's messages can quote a workspace's settings. */
function defuse(message: lsp.Message): lsp.Message {
  if (lsp.Message.isNotification(message) && message.method === lsp.ShowMessageNotification.method) {
    const params = message.params as lsp.ShowMessageParams;
    params.message = withoutLinks(params.message);
  }
  return message;
}

import * as vscode from "vscode";
import { type Api, createApi } from "./api";
import { Buffers } from "./buffers";
import { registerCommands } from "./commands";
import { Cursors } from "./cursors";
import { showAnchors } from "./display";
import { isFollowed } from "./documents";
import { Flash } from "./flash";
import { showNotice } from "./messages";
import * as protocol from "./protocol";
import { applyPush } from "./push";
import { followRename } from "./rename";
import { registerReviewCommands } from "./review/commands";
import { Hunks } from "./review/hunks";
import { showMarks } from "./review/marks";
import { watchUndo } from "./review/undo";
import { showChangesView } from "./review/view";
import { Server } from "./server";
import { toggleAnchors } from "./settings";
import { registerSetup } from "./setup";
import { showStatus } from "./status";
import { registerTools } from "./tools";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): Api {
  const log = vscode.window.createOutputChannel("Hashline", { log: true });
  const cursors = new Cursors();
  const flash = new Flash();
  const server: Server = new Server(context.extensionPath, log, {
    push: (params) => applyPush(params, cursors, flash),
    listen(client) {
      client.onRequest(protocol.Sync, (params) => buffers.sync(params));
      client.onRequest(protocol.Save, (params) => buffers.save(params));
      client.onRequest(protocol.Rename, followRename);
      client.onRequest(protocol.Cursor, () => {
        const editor = vscode.window.activeTextEditor;
        if (!editor || !isFollowed(editor.document)) return null;
        const selection = client.code2ProtocolConverter.asRange(editor.selection);
        return { uri: editor.document.uri.toString(), selection };
      });
      client.onNotification(protocol.Notice, (params) => void showNotice(params));
      client.onNotification(protocol.Changed, ({ uris }) => hunks.refreshSoon(uris));
    },
  });
  const buffers = new Buffers(server);
  const hunks = new Hunks(server);
  const api = createApi(server);
  active = server;
  // Requests wait for the start, so activation need not.
  void server.restart();

  context.subscriptions.push(
    log,
    buffers,
    cursors,
    flash,
    hunks,
    showStatus(server, hunks),
    showAnchors(server),
    showMarks(hunks),
    showChangesView(hunks),
    watchUndo(hunks),
    registerCommands(server),
    registerReviewCommands(server, hunks),
    registerSetup(context, log),
    registerTools(api),
    vscode.workspace.onDidChangeConfiguration((event) => server.configure(event)),
    vscode.commands.registerCommand("hashline.toggleAnchors", toggleAnchors),
    vscode.commands.registerCommand("hashline.restart", () => server.restart()),
    vscode.commands.registerCommand("hashline.showLog", () => log.show()),
  );
  return api;
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

// Reloads and saves documents as the server says, so that neither the person's text nor the disk's is overwritten.
import { isUtf8 } from "node:buffer";
import fs from "node:fs/promises";
import { setImmediate, setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { findDocument, isDirty } from "./documents";
import { isWatched } from "./languages";
import { Presence } from "./presence";
import * as protocol from "./protocol";
import { SaveQuestion } from "./question";
import { saveVerbatim } from "./saving";
import type { Server } from "./server";
import { within } from "./timing";

/** How long VS Code's file watcher gets to reload a file by itself. */
const watcherMs = 600;
/** VS Code waits 1.5 s for a listener before a save, and stops calling one that has been late four times. */
const willSaveMs = 1200;

export class Buffers implements vscode.Disposable {
  private readonly question = new SaveQuestion();
  private readonly presence: Presence;
  private saves: Promise<unknown> = Promise.resolve();
  /** The document that is being saved for the server, which has decided about it already. */
  private saving?: vscode.TextDocument;
  private readonly listener = vscode.workspace.onWillSaveTextDocument((event) => {
    const { document } = event;
    if (document.uri.scheme === "file" && document !== this.saving) event.waitUntil(this.willSave(document));
  });

  constructor(private readonly server: Server) {
    this.presence = new Presence((present) => server.notify(protocol.Present, { present }));
  }

  async sync({ uri, reload }: protocol.SyncParams): Promise<protocol.SyncResult> {
    const failure = (message: string) => new ResponseError(LSPErrorCodes.RequestFailed, message);
    if (!(await this.presence.check())) throw failure("the window does not answer");
    const document = findDocument(uri);
    if (!document) throw failure("the file is no longer open");
    await this.question.unpadded(document);
    const behind = reload && document.uri.scheme === "file" && !isDirty(document) && !(await reloadClean(document));
    // Let the client send the last didChange ahead of this answer.
    await setImmediate();
    return {
      version: document.version,
      dirty: isDirty(document) || document.isUntitled || behind,
      encoding: document.encoding.startsWith("utf8") ? undefined : document.encoding,
      languages: isWatched(document.uri),
    };
  }

  /** One save at a time: each may switch its document's language for a moment. */
  save(params: protocol.SaveParams): Promise<protocol.SaveResult> {
    const result = this.saves.then(() => this.saveNow(params));
    this.saves = result.catch(() => undefined);
    return result;
  }

  private async saveNow({ uri, version, overwrite }: protocol.SaveParams): Promise<protocol.SaveResult> {
    const refuse = (reason: string) => ({ saved: false, reason });
    const document = findDocument(uri);
    if (!document) return refuse("the file is no longer open");
    if (document.uri.scheme !== "file") return refuse("the document has no file yet");
    const disk = await diskText(document);
    if (disk !== undefined && !(await isWritable(document))) return refuse("the file is read-only");
    if (disk?.includes("\ufffd") && !(await isDecodable(document)))
      return refuse("saving would replace bytes that are not UTF-8");
    if (typeof version === "number" && document.version !== version) return refuse("the user has typed since");
    if (!isDirty(document)) {
      // An edit lands in a read-only editor too, but does not make it dirty.
      const same = sameText(disk, document.getText());
      return same ? { saved: true } : refuse("the editor is read-only or behind the disk");
    }
    if (!overwrite || !this.question.skip(document, overwrite)) return refuse("the file has changed on disk");
    this.saving = document;
    try {
      return (await saveVerbatim(document)) ? { saved: true } : refuse("VS Code did not save it");
    } finally {
      this.saving = undefined;
      this.question.restore(document);
    }
  }

  /** Has the server merge any last write, and lets the person's save ask only if the file holds something more. */
  private async willSave(document: vscode.TextDocument): Promise<void> {
    const giveUp = Date.now() + willSaveMs;
    this.question.restore(document);
    while (Date.now() < giveUp) {
      const request = this.server.request(protocol.WillSave, { uri: document.uri.toString() });
      const answer = await within(giveUp - Date.now(), request).catch(() => undefined);
      if (answer?.changed) {
        this.question.force(document);
        return;
      }
      if (!answer?.overwrite) break;
      if (this.question.skip(document, answer.overwrite)) return;
    }
    if (this.question.isWritten(document)) this.question.force(document);
  }

  dispose(): void {
    this.listener.dispose();
    this.question.dispose();
  }
}

/**
 * Brings a clean document up to date with its file, and says whether they now agree.
 * The Revert command is no use here: it would also discard a keystroke that is on its way.
 */
async function reloadClean(document: vscode.TextDocument): Promise<boolean> {
  const { version } = document;
  const disk = await diskText(document);
  if (disk === undefined || sameText(disk, document.getText())) return true;

  const giveUp = Date.now() + watcherMs;
  while (document.version === version && Date.now() < giveUp) await setTimeout(10);
  // Asking for an encoding under another name reads the file again, unless the document is dirty.
  // An unknown name means UTF-8, and plain UTF-8 keeps a BOM that is there.
  const encoding = { utf8: "default", utf8bom: "utf8" }[document.encoding];
  if (document.version === version && encoding) {
    await vscode.workspace.openTextDocument(document.uri, { encoding }).then(undefined, () => undefined);
  }
  return sameText(await diskText(document), document.getText());
}

async function diskText({ uri, encoding }: vscode.TextDocument): Promise<string | undefined> {
  try {
    const bytes = await fs.readFile(uri.fsPath);
    if (!encoding.startsWith("utf8")) return await vscode.workspace.decode(bytes, { encoding });
    return new TextDecoder().decode(bytes);
  } catch {
    return undefined;
  }
}

/** VS Code reads a byte that is not UTF-8 as U+FFFD, and saves it as that. */
async function isDecodable({ uri, encoding }: vscode.TextDocument): Promise<boolean> {
  return !encoding.startsWith("utf8") || isUtf8(await fs.readFile(uri.fsPath));
}

function isWritable({ uri }: vscode.TextDocument): Promise<boolean> {
  return fs.access(uri.fsPath, fs.constants.W_OK).then(
    () => true,
    () => false,
  );
}

/** VS Code gives a document one kind of line ending, whatever its file has. */
function sameText(a: string | undefined, b: string | undefined): boolean {
  return a === b || a?.replace(/\r\n?/g, "\n") === b?.replace(/\r\n?/g, "\n");
}

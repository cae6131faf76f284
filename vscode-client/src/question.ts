// Decides whether VS Code asks "The content of the file is newer" when it saves.
//
// It asks when the file is newer than it last saw, and of another size. No API changes that, so the file is made to
// look as it must for the moment of the save: old, to skip the question, or longer, to have it asked.
import fs from "node:fs";
import * as vscode from "vscode";
import type { FileState } from "./protocol";

/** VS Code checks the file within two seconds of announcing a save, and does not tell us if the save fails. */
const saveMs = 3000;

/** The file as VS Code last loaded or saved it. */
interface Seen {
  modified: number;
  /** Every size that it may remember. There are several where the file and the text disagree. NaN is any size. */
  sizes: number[];
}

interface Disguise {
  /** Puts the file right, unless it has been written since. */
  remove: () => void;
  removed: Promise<void>;
  padded: boolean;
}

export class SaveQuestion implements vscode.Disposable {
  private readonly seen = new WeakMap<vscode.TextDocument, Seen & { before?: Seen; version?: number }>();
  private readonly disguises = new Map<vscode.TextDocument, Disguise>();
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => this.opened(document)),
    vscode.workspace.onDidChangeTextDocument((event) => this.changed(event)),
    vscode.workspace.onDidSaveTextDocument((document) => {
      this.restore(document);
      if (this.seen.has(document)) this.seen.set(document, look(document));
    }),
  );

  constructor() {
    for (const document of vscode.workspace.textDocuments) this.opened(document);
  }

  /** Lets the next save through unasked if the file is still in `state`, and says whether it is. */
  skip(document: vscode.TextDocument, state: FileState): boolean {
    const file = document.uri.fsPath;
    const now = stateOf(file);
    if (!isSame(now, state)) return false;
    // An ordinary save leaves the file alone, so that watchers see one change.
    if (now.size < 0 || this.seen.get(document)?.sizes.every((size) => size === now.size)) return true;
    const touch = (modified: number) => fs.utimesSync(file, new Date(), new Date(modified));
    attempt(() => {
      touch(0);
      this.restoreLater(document, { size: now.size, modified: 0 }, () => touch(now.modified));
    });
    return true;
  }

  /** Makes the next save ask, even if the file has kept its size or carries an old time. */
  force(document: vscode.TextDocument): void {
    const file = document.uri.fsPath;
    const { size } = stateOf(file);
    if (size < 0) return;
    let padded = size;
    while (this.seen.get(document)?.sizes.includes(padded)) padded++;
    attempt(() => {
      fs.utimesSync(file, new Date(), new Date());
    });
    if (padded === size) return;
    attempt(() => {
      fs.appendFileSync(file, "\n".repeat(padded - size));
      this.restoreLater(document, { ...stateOf(file), size: padded }, () => fs.truncateSync(file, size));
    });
  }

  /** Whether the file has been written since VS Code last loaded or saved it. */
  isWritten(document: vscode.TextDocument): boolean {
    return stateOf(document.uri.fsPath).modified !== this.seen.get(document)?.modified;
  }

  /** Puts right what `skip` or `force` did to the file. */
  restore(document: vscode.TextDocument): void {
    this.disguises.get(document)?.remove();
  }

  /** Resolves once the file holds no bytes of ours, which the server would take for a write. */
  async unpadded(document: vscode.TextDocument): Promise<void> {
    const disguise = this.disguises.get(document);
    if (disguise?.padded) await disguise.removed;
  }

  private restoreLater(document: vscode.TextDocument, left: FileState, undo: () => void): void {
    let done: () => void;
    const removed = new Promise<void>((resolve) => (done = resolve));
    const remove = () => {
      clearTimeout(timer);
      this.disguises.delete(document);
      if (isSame(stateOf(document.uri.fsPath), left)) attempt(undo);
      done();
    };
    const timer = setTimeout(remove, saveMs);
    this.disguises.set(document, { remove, removed, padded: left.modified !== 0 });
  }

  private opened(document: vscode.TextDocument): void {
    if (document.uri.scheme !== "file" || this.seen.has(document)) return;
    const { size } = stateOf(document.uri.fsPath);
    // Unsaved work may have been restored, along with a size that VS Code saw before we started.
    this.seen.set(document, document.isDirty ? { modified: NaN, sizes: [size, NaN] } : look(document));
  }

  private changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const seen = this.seen.get(document);
    if (!seen) return;
    if (!document.isDirty && contentChanges.length > 0 && this.isWritten(document)) {
      // A reload, or a first edit: that is reported before the document turns dirty.
      const before = { modified: seen.modified, sizes: seen.sizes };
      this.seen.set(document, { ...look(document), before, version: document.version });
    } else if (document.isDirty && seen.before && seen.version === document.version) {
      this.seen.set(document, seen.before);
    }
  }

  dispose(): void {
    this.listeners.dispose();
    for (const { remove } of this.disguises.values()) remove();
  }
}

/** Another program may have written the file since VS Code's own look, so the text's size counts too. */
function look(document: vscode.TextDocument): Seen {
  const { size, modified } = stateOf(document.uri.fsPath);
  const bom = { utf8: 0, utf8bom: 3 }[document.encoding];
  return { modified, sizes: bom === undefined ? [size] : [size, bom + Buffer.byteLength(document.getText())] };
}

function stateOf(file: string): FileState {
  try {
    const { size, mtimeMs } = fs.statSync(file, { bigint: true });
    return { size: Number(size), modified: Number(mtimeMs) };
  } catch {
    return { size: -1, modified: 0 };
  }
}

function isSame(a: FileState, b: FileState): boolean {
  return a.size === b.size && a.modified === b.modified;
}

function attempt(change: () => void): void {
  try {
    change();
  } catch {
    // The file belongs to someone else, or has gone. VS Code's own check then decides.
  }
}

// The server's own messages, as docs/protocol.md and docs/editor-protocol.md describe them.
import {
  type ApplyWorkspaceEditParams,
  LSPErrorCodes,
  NotificationType,
  type Range,
  RequestType,
  ResponseError,
  type WorkspaceEdit,
} from "vscode-languageclient/node";

/** A file, named by URI or by a path that the server confines to the workspace. */
interface Target {
  textDocument?: { uri: string; version?: number };
  path?: string;
}

/** Where a request found its text. */
type Source = "editor" | "disk" | "editor and disk";

/** Who is asking. */
export interface Caller {
  session?: string;
  /** Holds the request to the workspace's bounds and the `secrets` setting. */
  agent?: boolean;
  /** The name that a patch has in review. */
  author?: string;
}

export interface ReadParams extends Target, Caller {
  offset?: number;
  limit?: number;
  anchors?: boolean;
  outline?: boolean;
  anchor?: string;
  column?: number;
}

export interface ReadResult {
  text: string;
  version?: number | null;
  totalLines: number;
  nextOffset?: number;
  anchors?: string[];
  source: Source;
  /** One sentence on where the text came from, and what else its reader should know. */
  note: string;
}

export interface GrepParams extends Caller {
  pattern: string;
  literal?: boolean;
  ignoreCase?: boolean;
  path?: string;
  glob?: string;
  context?: number;
  before?: number;
  after?: number;
  filesOnly?: boolean;
  limit?: number;
}

export interface GrepResult {
  text: string;
  matches: number;
  truncated: boolean;
  source: Source;
  note: string;
}

export interface FilesParams extends Caller {
  path?: string;
  glob?: string;
}

export interface LookupParams extends Target, Caller {
  what: "definition" | "references" | "problems";
  anchor?: string;
  name?: string;
}

export interface TextResult {
  text: string;
  note?: string;
}

export interface Edit {
  op:
    | "replace"
    | "delete"
    | "insert_before"
    | "insert_after"
    | "move"
    | "copy"
    | "indent"
    | "replace_text"
    | "write"
    | "rename_file"
    | "delete_file"
    | "rename_symbol";
  anchor?: string;
  end?: string;
  to?: string;
  toPath?: string;
  by?: number;
  lines?: string[];
  oldText?: string;
  newText?: string;
  all?: boolean;
  word?: boolean;
  literal?: boolean;
}

export interface ApplyParams extends Target, Caller {
  glob?: string;
  edits?: Edit[];
  patch?: string;
  files?: (Target & { glob?: string; edits: Edit[] })[];
  dryRun?: boolean;
  save?: boolean;
  why?: string;
  undo?: boolean;
}

export interface ApplyResult extends WorkspaceEdit {
  text: string;
  warnings: { code: string; message: string }[];
  diff?: string;
  source: Source;
}

/** Lines counted from 0, without the line `to`. */
export type Lines = [from: number, to: number];

/** The old lines from `from` up to `to` now start at line `at`. */
export interface Move {
  from: number;
  to: number;
  at: number;
}

export interface PushParams extends ApplyWorkspaceEditParams {
  deadline?: number;
  changed?: { uri: string; lines: Lines[]; moved?: Move[] }[];
}

export interface SyncParams {
  uri: string;
  reload: boolean;
}

export interface SyncResult {
  version: number;
  dirty: boolean;
  encoding?: string;
  languages: boolean;
}

/** A size in bytes and a time in Unix milliseconds. A missing file has the size -1. */
export interface FileState {
  size: number;
  modified: number;
}

export interface WillSaveResult {
  /** In this state the file holds nothing that the buffer lacks. */
  overwrite?: FileState;
  changed?: boolean;
}

export interface SaveParams {
  uri: string;
  version?: number | null;
  overwrite?: FileState;
}

export interface SaveResult {
  saved: boolean;
  reason?: string;
}

export interface RenameParams {
  uri: string;
  newUri: string;
}

export interface RenameResult {
  renamed: boolean;
  reason?: string;
}

export interface NoticeParams {
  uri: string;
  kind: "merged" | "conflict" | "renamed" | "deleted" | "unmerged";
  message: string;
}

export type CursorResult = { uri: string; selection: Range } | null;

/** A change that waits in review. In a conflict, `removed` is the person's version and `added` is the disk's. */
export interface Hunk {
  id: string;
  path: string;
  uri: string;
  kind: "patch" | "merge" | "conflict";
  author: string;
  why?: string;
  time: string;
  /** Shared by the hunks of one patch, in all its files. */
  patch: string;
  /** The version of the document that the lines refer to, or null for a closed file. */
  version: number | null;
  from: number;
  to: number;
  /** The author's lines between `from` and `to`. */
  lines: Lines[];
  removed: string[];
  added: string[];
  diff: string;
  file?: "created" | "deleted" | "renamed";
}

export interface VerdictParams {
  ids: Hunk["id"][];
  reason?: string;
}

export const Files = new RequestType<FilesParams, TextResult, unknown>("hashline/files");
export const Lookup = new RequestType<LookupParams, TextResult, unknown>("hashline/lookup");
export const Read = new RequestType<ReadParams, ReadResult, unknown>("hashline/read");
export const Grep = new RequestType<GrepParams, GrepResult, unknown>("hashline/grep");
export const Apply = new RequestType<ApplyParams & { push?: boolean }, ApplyResult, unknown>("hashline/apply");
export const Locate = new RequestType<Target & { anchor: string; session?: string }, { line: number }, unknown>(
  "hashline/locate",
);
export const Sync = new RequestType<SyncParams, SyncResult, unknown>("hashline/sync");
export const Save = new RequestType<SaveParams, SaveResult, unknown>("hashline/save");
export const WillSave = new RequestType<{ uri: string }, WillSaveResult, unknown>("hashline/willSave");
export const Rename = new RequestType<RenameParams, RenameResult, unknown>("hashline/rename");
export const Cursor = new RequestType<object, CursorResult, unknown>("hashline/cursor");
export const Notice = new NotificationType<NoticeParams>("hashline/notice");
export const Present = new NotificationType<{ present: boolean }>("hashline/present");
export const Changes = new RequestType<Target, { changes: Hunk[] }, unknown>("hashline/changes");
export const Keep = new RequestType<VerdictParams, TextResult, unknown>("hashline/keep");
export const Revert = new RequestType<VerdictParams, TextResult, unknown>("hashline/revert");
export const Original = new RequestType<Target, TextResult, unknown>("hashline/original");
export const Changed = new NotificationType<{ uris: string[] }>("hashline/changed");

/** A refusal's message is written for the model, and quotes the file: show it, never log it. */
export function isRefusal(error: unknown): error is ResponseError<unknown> {
  return error instanceof ResponseError && error.code === LSPErrorCodes.RequestFailed;
}

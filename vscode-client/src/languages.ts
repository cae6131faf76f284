// Relays the problems, definitions, references and renames of the other extensions.
import path from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { findDocument } from "./documents";

interface Problem {
  line: number;
  severity: number;
  message: string;
  source?: string | undefined;
}

interface ProblemsParams {
  uris: string[];
  changed?: boolean;
  wait: number;
}

interface ProblemsResult {
  files: { uri: string; problems: Problem[] }[];
  watched: string[];
  current: string[];
}

interface SymbolParams {
  uri: string;
  what: "definition" | "references" | "rename";
  line: number;
  columns: { "utf-16": number };
  newName?: string;
  wait: number;
}

interface SymbolResult {
  served: boolean;
  result?: lsp.Location[] | lsp.WorkspaceEdit;
  reason?: string;
}

/** Answers a client's requests under the capability `languages`. The result stops the notifications. */
export function relayLanguages(client: lsp.BaseLanguageClient): vscode.Disposable {
  client.onRequest("hashline/problems", problems);
  client.onRequest("hashline/symbol", symbol);
  return vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    if (!client.isRunning()) return;
    client.sendNotification("hashline/problemsChanged", { uris: uris.map(String) }).catch(() => undefined);
  });
}

/**
 * Whether another extension looks for problems in a file.
 * VS Code cannot be asked that, so it goes by whether any has reported on a file of the same kind, even with an empty list.
 */
export function isWatched(uri: vscode.Uri): boolean {
  if (isScript(uri)) return true;
  const kind = path.posix.extname(uri.path);
  return kind !== "" && vscode.languages.getDiagnostics().some(([other]) => other.path.endsWith(kind));
}

async function problems({ uris, changed, wait }: ProblemsParams): Promise<ProblemsResult> {
  const watched = uris.filter((uri) => isWatched(vscode.Uri.parse(uri)));
  const pulled = new Map<string, Problem[]>();
  const pull = async (uri: vscode.Uri): Promise<void> => {
    // A document without a tab shows the file to the other extensions, and VS Code drops it after a while.
    if (changed) await vscode.workspace.openTextDocument(uri);
    if (isScript(uri)) pulled.set(uri.toString(), await scriptProblems(uri));
  };
  const named = watched.map((uri) => vscode.Uri.parse(uri));
  const pullAll = async (): Promise<void> => {
    await Promise.allSettled(named.map(pull));
    const others = named.some(isScript) ? vscode.workspace.textDocuments.map(({ uri }) => uri) : [];
    await Promise.allSettled(others.filter((uri) => isScript(uri) && !pulled.has(uri.toString())).map(pull));
  };
  await Promise.race([pullAll(), setTimeout(wait)]);

  const files = new Map(pulled);
  for (const [uri, diagnostics] of vscode.languages.getDiagnostics()) {
    const key = uri.toString();
    const others = diagnostics
      .filter(
        ({ severity, source }) =>
          severity <= vscode.DiagnosticSeverity.Warning && !(source === "ts" && pulled.has(key)),
      )
      .map(({ range, severity, message, source }) => ({
        line: range.start.line,
        severity: severity + 1,
        message,
        source,
      }));
    files.set(key, [...(files.get(key) ?? []), ...others]);
  }
  // Let the client send the last didChange ahead of this answer.
  await setImmediate();
  return { files: [...files].map(([uri, problems]) => ({ uri, problems })), watched, current: [...pulled.keys()] };
}

function scriptExtension(): vscode.Extension<unknown> | undefined {
  return vscode.extensions.getExtension("vscode.typescript-language-features");
}

/** Whether VS Code's own TypeScript service takes a file. */
function isScript(uri: vscode.Uri): boolean {
  if (uri.scheme !== "file" || !/\.[cm]?[jt]sx?$/.test(uri.path) || !scriptExtension()) return false;
  // Projects for Deno or Flow turn its checks off, since it would find faults in sound code.
  const language = /tsx?$/.test(uri.path) ? "typescript" : "javascript";
  const settings = vscode.workspace.getConfiguration(undefined, { uri, languageId: language });
  return settings.get(`${language}.validate.enable`) !== false && settings.get("js/ts.validate.enabled") !== false;
}

interface ScriptDiagnostic {
  start: { line: number };
  text: string;
  category: string;
}

/** Asks the TypeScript service, which by itself reports only on files in tabs, and says nothing while a file stays clean. */
async function scriptProblems(uri: vscode.Uri): Promise<Problem[]> {
  await scriptExtension()?.activate();
  // The extension takes a URI only for an open document. A path goes to the service as it is.
  const file = findDocument(uri.toString()) ? uri : uri.fsPath;
  const found: Problem[] = [];
  for (const request of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
    const { body } = await vscode.commands.executeCommand<{ body?: ScriptDiagnostic[] }>(
      "typescript.tsserverRequest",
      request,
      { file },
    );
    if (!body) throw new Error("the TypeScript service does not know the file");
    for (const { start, text, category } of body) {
      found.push({ line: start.line - 1, severity: category === "error" ? 1 : 2, message: text, source: "ts" });
    }
  }
  return found;
}

async function symbol(params: SymbolParams): Promise<SymbolResult> {
  const late = setTimeout(params.wait, { served: true, reason: "the language server has not answered in time" });
  try {
    const answer = await Promise.race([provide(params), late]);
    await setImmediate();
    return answer;
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    // These are VS Code's words when no provider has answered.
    return reason === "No result." ? { served: isWatched(vscode.Uri.parse(params.uri)) } : { served: true, reason };
  }
}

async function provide({ uri, what, line, columns, newName }: SymbolParams): Promise<SymbolResult> {
  const file = (findDocument(uri) ?? (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)))).uri;
  // Until its project has loaded, the TypeScript service answers from the open files alone. This waits for the project.
  if (isScript(file)) await scriptProblems(file);
  const ask = <T>(command: string, ...more: unknown[]): Thenable<T | undefined> =>
    vscode.commands.executeCommand(command, file, new vscode.Position(line, columns["utf-16"]), ...more);

  if (what === "rename") {
    const edit = await ask<vscode.WorkspaceEdit>("vscode.executeDocumentRenameProvider", newName);
    const changes = (edit?.entries() ?? []).map(
      ([uri, edits]) =>
        [uri.toString(), edits.map(({ range, newText }) => ({ range: plain(range), newText }))] as const,
    );
    return { served: changes.length > 0 || isWatched(file), result: { changes: Object.fromEntries(changes) } };
  }
  const command = what === "definition" ? "vscode.executeDefinitionProvider" : "vscode.executeReferenceProvider";
  const result = ((await ask<(vscode.Location | vscode.LocationLink)[]>(command)) ?? []).map((place) =>
    "targetUri" in place
      ? { uri: place.targetUri.toString(), range: plain(place.targetSelectionRange ?? place.targetRange) }
      : { uri: place.uri.toString(), range: plain(place.range) },
  );
  return { served: result.length > 0 || isWatched(file), result };
}

/** A range of VS Code's would be written as an array. */
function plain({ start, end }: vscode.Range): lsp.Range {
  return lsp.Range.create(start.line, start.character, end.line, end.character);
}

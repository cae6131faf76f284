// Runs the server's `setup` and `doctor` in a terminal, so that nothing has to be on PATH.
import fs from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { findBinary } from "./binary";
import { messageOf, registerCommand } from "./messages";

export function registerSetup(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): vscode.Disposable {
  // After an update, agents that were set up earlier get the new server too.
  const refreshed = fs.access(folderOfCopy(context)).then(
    () => lastingBinary(context).catch((error: unknown) => log.warn(messageOf(error))),
    () => undefined,
  );
  const run = async (subcommand: string) => {
    await refreshed;
    // A task's terminal stays open when its program ends, and no shell gets to read the path.
    const execution = new vscode.ProcessExecution(await lastingBinary(context), [subcommand]);
    const task = new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, subcommand, "Hashline", execution);
    task.presentationOptions = { focus: true, clear: true };
    await vscode.tasks.executeTask(task);
  };
  return vscode.Disposable.from(
    registerCommand("hashline.setup", () => run("setup")),
    registerCommand("hashline.doctor", () => run("doctor")),
  );
}

function folderOfCopy(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, "bin");
}

/** `setup` gives agents the path that it was run by, and the extension's own folder goes away with each update. */
async function lastingBinary(context: vscode.ExtensionContext): Promise<string> {
  const { path: binary } = await findBinary(context.extensionPath);
  if (!binary.startsWith(context.extensionPath + path.sep)) return binary;
  const copy = path.join(folderOfCopy(context), path.basename(binary));
  const [source, existing] = await Promise.all([fs.stat(binary), fs.stat(copy).catch(() => undefined)]);
  if (existing?.size === source.size && existing.mtimeMs >= source.mtimeMs) return copy;

  const draft = `${copy}.${process.pid}`;
  await fs.mkdir(path.dirname(copy), { recursive: true });
  await fs.copyFile(binary, draft);
  // Windows lets a running program be renamed, but not replaced.
  if (existing && process.platform === "win32") await fs.rename(copy, `${copy}.old`);
  await fs.rename(draft, copy);
  return copy;
}

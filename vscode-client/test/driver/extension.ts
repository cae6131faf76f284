// Runs functions that a test sends over a socket in the test's private folder.
import { rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { runInThisContext } from "node:vm";
import * as vscode from "vscode";

type Step = (api: typeof vscode, argument: unknown) => unknown;

async function run(request: string): Promise<string> {
  try {
    const { source, argument } = JSON.parse(request) as { source: string; argument: unknown };
    return JSON.stringify({ value: await (runInThisContext(`(${source})`) as Step)(vscode, argument) });
  } catch (error) {
    return JSON.stringify({ error: String(error) });
  }
}

export function activate(): void {
  const address = process.env.HASHLINE_TEST_SOCKET ?? "";
  // After a reload the old extension host may still be listening.
  rmSync(address, { force: true });
  // A server removes its socket when it ends, so this one listens under a name of its own.
  const own = `${address}.${process.pid}`;
  symlinkSync(own, address);
  createServer((socket) => {
    socket.on("error", () => socket.destroy());
    createInterface({ input: socket }).once("line", (line) => void run(line).then((reply) => socket.end(reply)));
  }).listen(own);
}

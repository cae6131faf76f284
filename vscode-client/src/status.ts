// The status bar item, and the menu behind it.
import * as vscode from "vscode";
import { counted } from "./messages";
import type { Hunks } from "./review/hunks";
import type { Server } from "./server";

interface Choice extends vscode.QuickPickItem {
  command: string;
  args?: unknown[];
}

const review: Choice = { label: "$(diff) Review Changes", command: "hashline.changes.focus" };
const menu: Choice[] = [
  { label: "$(eye) Toggle Anchors", command: "hashline.toggleAnchors" },
  { label: "$(plug) Set Up Agents...", command: "hashline.setup" },
  { label: "$(pulse) Check the Setup", command: "hashline.doctor" },
  { label: "$(gear) Open Settings", command: "workbench.action.openSettings", args: ["@ext:hashline-ls.hashline"] },
  { label: "$(output) Show Log", command: "hashline.showLog" },
  { label: "$(debug-restart) Restart Server", command: "hashline.restart" },
];

export function showStatus(server: Server, hunks: Hunks): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Hashline";
  item.command = "hashline.showMenu";
  const update = () => {
    const { status } = server;
    const all = hunks.all();
    const conflicts = all.filter(({ kind }) => kind === "conflict").length;
    const counts = [
      all.length > conflicts && counted(all.length - conflicts, "change"),
      conflicts > 0 && counted(conflicts, "conflict"),
    ].filter(Boolean);
    const running = conflicts > 0 ? "warning" : "symbol-numeric";
    const icon = { starting: "loading~spin", running, failed: "error" }[status.state];
    item.text = `$(${icon}) ${counts.join(", ") || "Hashline"}`;
    // A string tooltip is shown as plain text.
    if (status.state === "failed") item.tooltip = status.reason;
    else
      item.tooltip =
        status.state === "running" ? `hashline-ls ${status.version} is running` : "hashline-ls is starting";
    item.backgroundColor =
      status.state === "failed" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  };
  update();
  item.show();
  return vscode.Disposable.from(
    item,
    server.onDidChange(update),
    hunks.onDidChange(update),
    vscode.commands.registerCommand("hashline.showMenu", async () => {
      const choices = hunks.all().length > 0 ? [review, ...menu] : menu;
      const choice = await vscode.window.showQuickPick(choices, { title: "Hashline" });
      if (choice) await vscode.commands.executeCommand(choice.command, ...(choice.args ?? []));
    }),
  );
}

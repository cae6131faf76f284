// The Agent Changes view: files, and under each its hunks.
import path from "node:path";
import * as vscode from "vscode";
import { counted } from "../messages";
import type { Hunk } from "../protocol";
import type { Hunks } from "./hunks";
import { credit, details, extent, oneLine } from "./words";

/** A file or a hunk. The view's buttons pass these to the commands. */
type Node = vscode.Uri | Hunk;

export function showChangesView(hunks: Hunks): vscode.Disposable {
  const view = vscode.window.createTreeView<Node>("hashline.changes", {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: hunks.onDidChange,
      getChildren(node) {
        if (node) return node instanceof vscode.Uri ? hunks.of(node) : [];
        return [...new Set(hunks.all().map(({ uri }) => uri))].map((uri) => vscode.Uri.parse(uri));
      },
      getTreeItem: (node) => (node instanceof vscode.Uri ? fileItem(node, hunks.of(node)) : hunkItem(node)),
    },
  });
  let shown = false;
  const update = () => {
    const count = hunks.all().length;
    view.badge = { value: count, tooltip: counted(count, "pending change") };
    if (shown === count > 0) return;
    shown = count > 0;
    void vscode.commands.executeCommand("setContext", "hashline.hasChanges", shown);
  };
  return vscode.Disposable.from(view, hunks.onDidChange(update));
}

function fileItem(uri: vscode.Uri, hunks: Hunk[]): vscode.TreeItem {
  const item = new vscode.TreeItem(uri, vscode.TreeItemCollapsibleState.Expanded);
  const folder = path.posix.dirname(vscode.workspace.asRelativePath(uri));
  item.id = uri.toString();
  item.iconPath = vscode.ThemeIcon.File;
  item.description = (folder === "." ? "" : `${folder} · `) + counted(hunks.length, "change");
  item.contextValue = "file";
  return item;
}

function hunkItem(hunk: Hunk): vscode.TreeItem {
  const isConflict = hunk.kind === "conflict";
  const firstLine = [...hunk.added, ...hunk.removed].find((line) => line.trim() !== "") ?? "";
  const item = new vscode.TreeItem(
    isConflict ? credit(hunk) : oneLine(hunk.why ?? "") || oneLine(firstLine) || extent(hunk),
  );
  item.id = `${hunk.uri} ${hunk.id}`;
  item.description = `${hunk.from + 1} · ${oneLine(hunk.author)} · ${extent(hunk)}`;
  item.tooltip = details(hunk);
  item.iconPath = iconOf(hunk);
  item.contextValue = isConflict ? "conflict" : "hunk";
  item.command = { title: "Go to the Change", command: "hashline.goToChange", arguments: [hunk] };
  return item;
}

function iconOf({ kind, file, added, removed }: Hunk): vscode.ThemeIcon {
  const icon = (id: string, color: string) => new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
  if (kind === "conflict") return icon("warning", "list.warningForeground");
  if (file === "renamed") return icon("diff-renamed", "charts.blue");
  if (file === "deleted" || added.length === 0) return icon("diff-removed", "charts.red");
  return removed.length === 0 ? icon("diff-added", "charts.green") : icon("diff-modified", "charts.blue");
}

import * as vscode from "vscode";

const serverKeys = [
  "scheme",
  "hashLength",
  "chunkSize",
  "checkpointInterval",
  "hints",
  "save",
  "replaceText",
  "grep",
  "attach",
  "secrets",
  "merge",
  "diagnostics",
];

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("hashline");
}

/** The settings that belong to the server, which checks their values. Null leaves one at the server's default. */
export function serverOptions(): Record<string, unknown> {
  const all = settings();
  return Object.fromEntries(serverKeys.map((key) => [key, all.get(key)]));
}

export function affectsServer(event: vscode.ConfigurationChangeEvent): boolean {
  return serverKeys.some((key) => event.affectsConfiguration(`hashline.${key}`));
}

/** How anchors are drawn, if at all. */
export function display(): "overlay" | "inlayHints" | "none" {
  if (!settings().get("showAnchors")) return "none";
  return settings().get("display") === "inlayHints" ? "inlayHints" : "overlay";
}

/** Whether unsaved work comes back after the window is closed or reloaded. A browser keeps it whatever the setting. */
export function restoresUnsavedWork(): boolean {
  const hotExit = vscode.workspace.getConfiguration("files").get("hotExit");
  return hotExit !== "off" || vscode.env.uiKind === vscode.UIKind.Web;
}

export async function toggleAnchors(): Promise<void> {
  // A workspace's value hides the user's, so change the one that counts.
  const inWorkspace = settings().inspect("showAnchors")?.workspaceValue !== undefined;
  const target = inWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global;
  await settings().update("showAnchors", !settings().get("showAnchors"), target);
}

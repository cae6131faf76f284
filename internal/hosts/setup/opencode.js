// @ts-check
// Written by "hashline-ls setup". It registers the MCP server, and passes opencode's events to "hashline-ls hook".
import { execFile } from "node:child_process";

const program = "PROGRAM";
const watchedTools = ["read", "grep", "edit", "write", "multiedit", "apply_patch", "bash"];

/**
 * Returns the text that the hook has for the model. A hook that fails has none.
 * @param {object} event
 * @returns {Promise<string>}
 */
function hook(event) {
  return new Promise((resolve) => {
    const child = execFile(program, ["hook", "opencode"], (error, output) => resolve(error ? "" : output));
    child.stdin?.on("error", () => resolve(""));
    child.stdin?.end(JSON.stringify(event));
  });
}

/**
 * opencode runs MCP tools without asking, so ours take over the rules for its own. The rules for
 * particular paths are enforced by the server.
 * @param {Record<string, string | Record<string, string>> | string | undefined} permission
 */
function inheritRules(permission) {
  if (typeof permission !== "object") return;
  for (const [ours, theirs] of Object.entries({ read: "read", lookup: "read", grep: "grep", files: "glob", edit: "edit" })) {
    const rule = permission[theirs];
    const action = typeof rule === "object" ? rule["*"] : rule;
    if (action === "ask" || action === "deny") permission[`hashline_hashline_${ours}`] ??= action;
  }
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Hashline = async ({ directory }) => ({
  async config(config) {
    config.agent ??= {};
    config.agent.plan ??= {};
    config.agent.plan.permission = { hashline_hashline_edit: "deny", ...config.agent.plan.permission };
    for (const scope of [config, ...Object.values(config.agent)]) inheritRules(scope?.permission);
    process.env.HASHLINE_OPENCODE_PERMISSION = JSON.stringify(config.permission ?? {});
    config.mcp = { hashline: { type: "local", command: [program, "mcp"] }, ...config.mcp };
  },

  async "shell.env"({ sessionID }, { env }) {
    if (sessionID) env.HASHLINE_OPENCODE_SESSION = sessionID;
  },

  async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
    if (tool.startsWith("hashline_hashline_")) args.session ??= `opencode:${sessionID}`;
    if (!watchedTools.includes(tool)) return;
    await hook({ hook_event_name: "PreToolUse", session_id: sessionID, cwd: directory, tool_name: tool, tool_use_id: callID, tool_input: args });
  },

  async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
    if (!watchedTools.includes(tool)) return;
    const call = { session_id: sessionID, cwd: directory, tool_name: tool, tool_use_id: callID, tool_input: args };
    const text = await hook({ hook_event_name: "PostToolUse", ...call, tool_response: result.output, diff: result.metadata?.diff });
    if (text) result.output += `\n\n${text}`;
  },
});

// The language-model tools. package.json declares them; VS Code does not check their input against it.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import manifest from "../package.json";
import type { Api } from "./api";
import { codeSpan } from "./messages";
import { isRefusal, type TextResult } from "./protocol";

type Input = Record<string, unknown>;

/** The edit tool also takes one file's fields at the top, which its schema leaves out. */
const unadvertised: Record<string, string[]> = { hashline_edit: ["path", "glob", "edits"] };

export function registerTools(api: Api): vscode.Disposable {
  // A session outlives the connection, so the name must not be one that another window's agent has used.
  const ownSession = `vscode-tools-${randomUUID()}`;

  const register = (name: string, method: keyof Api, prepare: (input: Input) => vscode.PreparedToolInvocation) =>
    vscode.lm.registerTool<Input>(name, {
      prepareInvocation: ({ input }) => prepare(input),
      async invoke({ input }) {
        const session = typeof input.session === "string" ? `${ownSession}-${input.session}` : ownSession;
        const params = { ...input, session, agent: true, author: "VS Code chat" };
        // The server checks the values, and names what is wrong with them.
        const text = checkFields(name, input) ?? (await replyOf(api[method](params as never)));
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
      },
    });

  return vscode.Disposable.from(
    register("hashline_read", "read", ({ path }) => ({ invocationMessage: say("Reading", [path]) })),
    register("hashline_grep", "grep", ({ pattern }) => ({ invocationMessage: say("Searching for", [pattern]) })),
    register("hashline_files", "files", ({ path, glob }) => ({
      invocationMessage: say("Listing files", [path, glob]),
    })),
    register("hashline_lookup", "lookup", ({ what, name }) => ({ invocationMessage: say("Looking up", [what, name]) })),
    register("hashline_edit", "apply", (input) => {
      const files = namedFiles(input);
      const action = input.undo ? "Take back the last patch" : input.save ? "Edit and save" : "Edit";
      return {
        invocationMessage: say("Editing", files),
        confirmationMessages: { title: "Edit files", message: say(action, files) },
      };
    }),
  );
}

/** A refusal is an answer too: it tells the model how to retry. */
async function replyOf(request: Promise<TextResult>): Promise<string> {
  try {
    const { text, note } = await request;
    return note ? `${text}[${note}]` : text;
  } catch (error) {
    if (isRefusal(error)) return error.message;
    throw error;
  }
}

/** Only declared fields pass: a `patch` could name files that the person was not asked about. */
function checkFields(name: string, input: Input): string | undefined {
  const schema = manifest.contributes.languageModelTools.find((tool) => tool.name === name)?.inputSchema;
  const fields = Object.keys(schema?.properties ?? {});
  const allowed = [...fields, ...(unadvertised[name] ?? [])];
  const unknown = Object.keys(input).find((key) => !allowed.includes(key) && input[key] !== null);
  if (unknown === undefined) return undefined;
  const opening = name === "hashline_edit" ? "E_INVALID_PATCH: nothing was changed" : "E_INVALID_REQUEST";
  return `${opening}: unknown field "${unknown}". ${name} takes ${fields.join(", ")}.`;
}

/** Every file that a patch names, at any depth. The server also takes `files` and `edits` as JSON in a string. */
function namedFiles(value: unknown): unknown[] {
  if (typeof value === "string") {
    try {
      return namedFiles(JSON.parse(value));
    } catch {
      return [];
    }
  }
  if (Array.isArray(value)) return value.flatMap(namedFiles);
  if (typeof value !== "object" || value === null) return [];
  const { path, file_path, glob, toPath, uri, textDocument, files, edits } = value as Input;
  return [path, file_path, glob, toPath, uri, ...namedFiles([textDocument, files, edits])];
}

function say(verb: string, subjects: unknown[]): vscode.MarkdownString {
  const names = new Set(subjects.filter((subject) => typeof subject === "string"));
  return new vscode.MarkdownString(`${verb} ${[...names].map(codeSpan).join(", ")}`);
}

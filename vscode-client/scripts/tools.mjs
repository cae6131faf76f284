// Writes the chat tools in package.json from the server's own list, so that the two cannot drift apart.
// Usage: npm run tools, with the server's binary in HASHLINE_LS. With --check it only compares.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";

/** @typedef {{name: string, description: string, inputSchema: object, annotations: {title: string}}} Tool */

/** What only VS Code needs to know about each tool. @type {Record<string, object>} */
const presentation = {
  hashline_read: { icon: "$(file-code)", userDescription: "Read a file with line anchors, unsaved text included" },
  hashline_edit: { icon: "$(edit)", userDescription: "Edit files by line anchors while you type" },
  hashline_files: { icon: "$(files)", userDescription: "List files, and say which are open or unsaved" },
  hashline_lookup: { icon: "$(references)", userDescription: "Find definitions, references and problems" },
  hashline_grep: {
    icon: "$(search)",
    userDescription: "Search the workspace, unsaved text included",
    when: "config.hashline.grep",
  },
};

/** @param {string} json @returns {unknown} */
const parse = (json) => JSON.parse(json);

const listing = execFileSync(process.env.HASHLINE_LS ?? "hashline-ls", ["tools"], { encoding: "utf8" });
const { tools } = /** @type {{tools: Tool[]}} */ (parse(listing));
const declared = tools.map(({ name, description, inputSchema, annotations }) => {
  if (!presentation[name]) throw new Error(`${name} is new: add it here and to src/tools.ts`);
  return {
    name,
    toolReferenceName: name.replace(/_./g, (match) => match.slice(1).toUpperCase()),
    displayName: annotations.title,
    canBeReferencedInPrompt: true,
    tags: ["hashline"],
    ...presentation[name],
    modelDescription: description,
    inputSchema,
  };
});

const file = path.join(import.meta.dirname, "../package.json");
const manifest = /** @type {{contributes: {languageModelTools: unknown}}} */ (parse(fs.readFileSync(file, "utf8")));
if (!process.argv.includes("--check")) {
  manifest.contributes.languageModelTools = declared;
  fs.writeFileSync(file, JSON.stringify(manifest, null, 2) + "\n");
} else if (!isDeepStrictEqual(manifest.contributes.languageModelTools, declared)) {
  console.error("The chat tools in package.json differ from the server's. Run `npm run tools` in vscode-client.");
  process.exitCode = 1;
}

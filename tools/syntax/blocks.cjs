// Prints the first and last line of each function, method, class and type in the files named on standard input.
// Given a path as its argument, it only tells by its exit status whether that file parses.
// NODE_PATH must lead to the TypeScript compiler, as vscode-client/node_modules does.
const fs = require("node:fs");
const ts = require("typescript");

const kinds = [
  ts.isFunctionDeclaration,
  ts.isMethodDeclaration,
  ts.isConstructorDeclaration,
  ts.isAccessor,
  ts.isClassDeclaration,
  ts.isInterfaceDeclaration,
  ts.isTypeAliasDeclaration,
  ts.isEnumDeclaration,
];

/** @param {import("typescript").Node} node */
function isNamedFunction(node) {
  const value = ts.isVariableStatement(node) && node.declarationList.declarations[0]?.initializer;
  return value && ts.isFunctionLike(value);
}

/** @param {string} path */
function parse(path) {
  return ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest);
}

if (process.argv[2]) process.exit(parse(process.argv[2]).parseDiagnostics.length > 0 ? 1 : 0);

for (const path of fs.readFileSync(0, "utf8").split("\n")) {
  const file = parse(path);
  if (file.parseDiagnostics.length > 0) continue;
  const blocks = [];
  /** @param {import("typescript").Node} node */
  const visit = (node) => {
    if (isNamedFunction(node) || kinds.some((isKind) => isKind(node))) {
      const start = node.getStart(file);
      const first = file.getLineAndCharacterOfPosition(start);
      // An anchor names a line, so only a declaration that starts its line can be asked for.
      if (file.text.slice(start - first.character, start).trim() === "") {
        // In code without semicolons, one that starts a line guards the next statement, and is no part of this one.
        const length = file.text.slice(start, node.end).replace(/\n\s*;$/, "").trimEnd().length;
        blocks.push([first.line + 1, file.getLineAndCharacterOfPosition(start + length).line + 1]);
      }
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  console.log(JSON.stringify({ path, blocks }));
}

"""Print the first and last line of each function and class in the files named on standard input."""

import ast
import json
import sys
from pathlib import Path

KINDS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

for path in sys.stdin.read().splitlines():
    try:
        tree = ast.parse(Path(path).read_bytes())
    except (SyntaxError, ValueError):
        continue
    blocks = [(node.lineno, node.end_lineno) for node in ast.walk(tree) if isinstance(node, KINDS)]
    print(json.dumps({"path": path, "blocks": blocks}))

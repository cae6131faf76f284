// Takes the manual's picture: an agent's patch waits for review below a line that is being typed.
// Usage: npm run screenshot -- OUT.png [theme]
import { expectAnchors } from "./overlay";
import { Workbench } from "./workbench";

const source = `package cache

import "sync"

// Cache remembers the result of load for each key.
type Cache struct {
	mu     sync.Mutex
	values map[string]string
	load   func(key string) (string, error)
}

func (c *Cache) Get(key string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, ok := c.values[key]; ok {
		return value, nil
	}
	value, _ := c.load(key)
	c.values[key] = value
	return value, nil
}
`;

async function main(out = "vscode.png", theme = "Default Dark Modern"): Promise<void> {
  const vs = new Workbench();
  try {
    await vs.start({
      viewport: { width: 1040, height: 600 },
      files: { "cache.go": source, "go.mod": "module cache\n", "README.md": "# cache\n\nGet never fails.\n" },
      settings: {
        "workbench.colorTheme": theme,
        "workbench.layoutControl.enabled": false,
        "window.commandCenter": false,
        "window.title": "${activeEditorShort}",
        "breadcrumbs.enabled": false,
        "editor.cursorBlinking": "solid",
        "editor.occurrencesHighlight": "off",
        "hashline.flashChanges": false,
      },
    });
    await vs.open("cache.go");
    const anchorsOf = async (path: string) => (await vs.api("read", { path, anchors: true })).anchors ?? [];
    const [code, readme] = [await anchorsOf("cache.go"), await anchorsOf("README.md")];
    await vs.select(4, 51);
    await vs.page.keyboard.type("\n// It is safe for concurrent");
    const lines = ["\tvalue, err := c.load(key)", "\tif err != nil {", '\t\treturn "", err', "\t}"];
    const patch = async (path: string, anchor: string | undefined, lines: string[], why: string) =>
      vs.api("apply", { path, edits: [{ op: "replace", anchor, lines }], author: "agent", why });
    await patch("cache.go", code[17], lines, "Do not cache errors");
    await patch("README.md", readme[2], ["Get returns the error of load."], "Mention errors");
    await vs.statusItem().getByText("2 changes").waitFor();
    await vs.command("hashline.changes.focus");
    await vs.page.locator(".pane .monaco-list-row", { hasText: "Mention errors" }).waitFor();
    await vs.command("workbench.action.focusActiveEditorGroup");
    await vs.lens("Keep").waitFor();
    await vs.page.locator(".view-line span span:not(.mtk1)", { hasText: "package" }).waitFor();
    await expectAnchors(vs, "cache.go");
    await vs.command("notifications.clearAll");
    await vs.page.screenshot({ path: out, caret: "initial", animations: "disabled" });
  } finally {
    await vs.stop();
  }
}

void main(process.argv[2], process.argv[3]);

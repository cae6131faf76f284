package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Every way to read or change a file is tried on files that a host's rules protect, closed and open.
func TestNoRequestGetsAroundAHostsRules(t *testing.T) {
	for _, place := range []string{"disk", "editor"} {
		t.Run(place, func(t *testing.T) {
			p := newProject(t)
			t.Setenv("CLAUDE_CONFIG_DIR", p.state)
			p.write(".claude/settings.json", `{"permissions": {"deny": ["Read(private/**)", "Edit(fixed/**)"]}}`)
			private, fixed, free := p.write("private/a.txt", "withheld\n"), p.write("fixed/a.txt", "word\n"), p.write("free.txt", "word\n")
			must(t, os.Symlink("private/a.txt", filepath.Join(p.root, "link.txt")))
			if place == "editor" {
				e := p.editor(nil)
				e.openFile(private)
				e.openFile(fixed)
				e.openFile(free)
			}
			a := p.connect(mcp.NewClient(&mcp.Implementation{Name: "claude-code"}, nil), "")
			inFixed, inFree := anchorOf(t, a.read("fixed/a.txt"), "word"), anchorOf(t, a.read("free.txt"), "word")
			for _, attempt := range []struct {
				path string
				op   object
			}{
				{"fixed/a.txt", object{"op": "delete", "anchor": inFixed}},
				{"fixed/a.txt", object{"op": "move", "anchor": inFixed, "toPath": "free.txt", "to": "EOF"}},
				{"fixed/a.txt", object{"op": "rename_file", "toPath": "moved.txt"}},
				{"fixed/a.txt", object{"op": "delete_file"}},
				{"fixed/new.txt", object{"op": "write", "lines": []string{"new"}}},
				{"free.txt", object{"op": "copy", "anchor": inFree, "toPath": "fixed/a.txt", "to": "EOF"}},
				{"free.txt", object{"op": "rename_file", "toPath": "fixed/b.txt"}},
				{"private/a.txt", object{"op": "rename_file", "toPath": "moved.txt"}},
				{"link.txt", object{"op": "replace_text", "oldText": "with", "newText": "up"}},
			} {
				if r := a.edit(attempt.path, []object{attempt.op}); r.Code != "E_NOT_ALLOWED" {
					t.Errorf("%s %v: %s", attempt.path, attempt.op, r.Text)
				}
			}
			seen := a.use("read", object{"path": "link.txt"}).Text + a.use("grep", object{"pattern": "with.eld"}).Text +
				a.use("edit", object{"glob": "*.txt", "edits": object{"op": "replace_text", "oldText": "w", "newText": "W"}}).Text
			if strings.Contains(seen, "ithheld") || strings.Contains(a.use("files", object{}).Text, "private/") {
				t.Errorf("a private file was shown:\n%s", seen)
			}
			same(t, readFile(t, private)+readFile(t, fixed), "withheld\nword\n")
		})
	}
}

func TestAReadOnlySandboxRefusesEveryChange(t *testing.T) {
	p := newProject(t)
	path := p.write("a.txt", "a\n")
	b := p.editor(nil).openFile(path)
	a := p.connect(mcp.NewClient(&mcp.Implementation{Name: "codex-mcp-client"}, nil), "")
	edit := func(mode string, arguments object) string {
		meta := mcp.Meta{"x-codex-turn-metadata": object{"thread_id": "1", "sandbox_mode": mode}}
		answer, err := a.CallTool(t.Context(), &mcp.CallToolParams{Meta: meta, Name: "hashline_edit", Arguments: arguments})
		must(t, err)
		return answer.Content[0].(*mcp.TextContent).Text
	}
	appendLine := func(line string) object {
		return object{"path": "a.txt", "edits": object{"op": "insert_after", "anchor": "EOF", "lines": []string{line}}}
	}
	edit("workspace-write", appendLine("b"))
	b.typeAt(0, 0, "typed\n")
	for _, arguments := range []object{appendLine("c"), {"undo": true}, {"path": "a.txt", "save": true}} {
		contains(t, edit("read-only", arguments), "E_NOT_ALLOWED")
	}
	same(t, b.content()+readFile(t, path), "typed\na\nb\na\nb\n")
}

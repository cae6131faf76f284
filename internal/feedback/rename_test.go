package feedback

import (
	"testing"

	"hashline-ls/document"
)

func TestRenameHunks(t *testing.T) {
	edit := func(line, column, endLine, endColumn int, text string) Edit {
		return Edit{document.Position{Line: line, Column: column}, document.Position{Line: endLine, Column: endColumn}, text}
	}
	// An empty want means that the edits are refused.
	for name, c := range map[string]struct {
		text  string
		edits []Edit
		want  string
		hunks int
	}{
		"twice on a line":     {"😀 old(old)\r\nx\r\nold", []Edit{edit(2, 0, 2, 3, "new"), edit(0, 7, 0, 10, "new"), edit(0, 3, 0, 6, "new")}, "😀 new(new)\r\nx\r\nnew", 2},
		"after a BOM":         {"\ufeffold\n", []Edit{edit(0, 0, 0, 3, "new")}, "\ufeffnew\n", 1},
		"an alias":            {"{ old }\n", []Edit{edit(0, 2, 0, 2, "new as ")}, "{ new as old }\n", 1},
		"the whole file":      {"a\nold\nb\n", []Edit{edit(0, 0, 3, 0, "a\nnew\nb\n")}, "a\nnew\nb\n", 1},
		"a line is added":     {"a\nold\n", []Edit{edit(0, 1, 0, 1, "\nimport"), edit(1, 0, 1, 3, "new")}, "a\nimport\nnew\n", 2},
		"an older text":       {"x old\n", []Edit{edit(0, 0, 0, 3, "new")}, "", 0},
		"an older whole file": {"old\ntyped since\n", []Edit{edit(0, 0, 2, 0, "new\nbefore\n")}, "", 0},
		"past the end":        {"old\n", []Edit{edit(5, 0, 5, 3, "new")}, "", 0},
		"overlapping":         {"old\n", []Edit{edit(0, 0, 0, 3, "new"), edit(0, 1, 0, 2, "")}, "", 0},
	} {
		doc := document.New(c.text, document.Disk)
		hunks, finalNewline, err := RenameHunks(doc, c.edits, document.UTF16, "old", "new")
		got := ""
		if err == nil {
			got = doc.Splice(hunks, finalNewline).String()
		}
		if got != c.want || len(hunks) != c.hunks {
			t.Errorf("%s: got %q in %d hunks (%v), want %q in %d", name, got, len(hunks), err, c.want, c.hunks)
		}
	}
}

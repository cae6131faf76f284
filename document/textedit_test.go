package document

import (
	"fmt"
	"strings"
	"testing"
)

func TestTextEditsLeaveTextInPlace(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"indent", "  a()\n  b()\n", "    a()\n    b()\n", `1:2-1:2"  " 2:2-2:2"  "`},
		{"dedent", "\t\ta()\n\n\t\tb()\n", "\ta()\n\n\tb()\n", `1:1-1:2"" 3:1-3:2""`},
		{"wrap", " a()\n b()\n", " try:\n  a()\n  b()\n done\n", `1:0-1:0" try:\n" 1:1-1:1" " 2:1-2:1" " 3:0-3:0" done\n"`},
		{
			"wrap around a closing brace", " if a {\n }\n y\n", " for {\n  if a {\n  }\n  y\n }\n",
			`1:0-1:0" for {\n" 1:1-1:1" " 2:1-2:1" " 3:1-3:1" " 4:0-4:0" }\n"`,
		},
		{"two words of a line", "old(first, old)\n", "new(first, new)\n", `1:0-1:3"new" 1:11-1:14"new"`},
		{"an edited line below a new one", " total = sum(a)\n", " log()\n total = sum(a, b)\n", `1:0-1:0" log()\n" 1:14-1:14", b"`},
		{"unlike lines keep their rows", "one\ntwo\n", "1\n2\n", `1:0-1:3"1" 2:0-2:3"2"`},
	} {
		d := New("top\n"+c.before+"end\n", LSP)
		hunks := []Hunk{{From: 1, To: d.Len() - 1, Lines: Split(c.after, LSP)}}
		if got := describeEdits(d, hunks); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAMoveLeavesTheLineThatItPassesInPlace(t *testing.T) {
	d := New("a\nb\nc\n", LSP)
	got := describeEdits(d, []Hunk{{From: 1, To: 2}, {From: 3, To: 3, Lines: []Line{d.Line(1)}}})
	if want := `1:0-2:0"" 2:1-2:1"\nb"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAHugeChangeIsOneEdit(t *testing.T) {
	d := New(strings.Repeat("x\n", 2*maxFineEdits), LSP)
	hunks := []Hunk{{To: d.Len(), Lines: Split(strings.Repeat(" x\n", d.Len()), LSP)}}
	if edits := d.TextEdits(d.Splice(hunks, true), hunks, UTF8); len(edits) != 1 {
		t.Errorf("got %d edits", len(edits))
	}
}

func describeEdits(d *Document, hunks []Hunk) string {
	var edits []string
	for _, e := range d.TextEdits(d.Splice(hunks, true), hunks, UTF8) {
		edits = append(edits, fmt.Sprintf("%d:%d-%d:%d%q", e.Start.Line, e.Start.Column, e.End.Line, e.End.Column, e.Text))
	}
	return strings.Join(edits, " ")
}

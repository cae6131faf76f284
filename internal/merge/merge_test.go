package merge

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hashline-ls/document"
)

// file turns "a|b" into two lines.
func file(lines string) string {
	if lines == "" {
		return ""
	}
	return strings.ReplaceAll(lines, "|", "\n") + "\n"
}

// buffer is an open file with its base.
type buffer struct{ base, doc *document.Document }

func open(saved, typed string, dialect document.Dialect) *buffer {
	base := document.New(saved, dialect)
	base.Look()
	return &buffer{base, base.Follow(typed, dialect)}
}

func (b *buffer) land(m *Merge) *Merge {
	b.doc = b.doc.Splice(m.Hunks, m.FinalNewline)
	b.base = m.Base(b.doc)
	return m
}

func (b *buffer) merge(disk string) *Merge { return b.land(Disk(b.base, b.doc, disk)) }

func describe(conflicts []Conflict) string {
	var parts []string
	for _, c := range conflicts {
		parts = append(parts, fmt.Sprintf("%d-%d:%s", c.From, c.To, strings.Join(c.Disk, "|")))
	}
	return strings.Join(parts, " ")
}

func TestDisk(t *testing.T) {
	for _, c := range []struct{ name, base, mine, disk, want, conflicts string }{
		{"the next line", "a|b|c", "a|B|c", "a|b|C", "a|B|C", ""},
		{"the same line", "a|b|c", "a|B|c", "top|a|X|c", "top|a|B|c", "2-3:X"},
		{"the same change", "a|b|c", "a|B|c", "a|B|c|d", "a|B|c|d", ""},
		{"an insertion inside", "a|b|c|d", "a|b|mine|c|d", "a|X|d", "a|b|mine|c|d", "1-4:X"},
		{"insertions at both edges", "a|b|c", "a|m|b|n|c", "a|X|c", "a|m|X|n|c", ""},
		{"two insertions at one place", "a|b", "a|mine|b", "a|theirs|b", "a|mine|theirs|b", ""},
		{"the disk's insertion holds the person's", "a|b", "a|x|b", "a|w|x|y|b", "a|w|x|y|b", ""},
		{"the person's insertion holds the disk's", "a|b", "a|w|x|y|b", "a|x|b", "a|w|x|y|b", ""},
		{"the same insertion beside an edit", "a|b", "a|x|B", "a|x|b", "a|x|B", ""},
		{"insertions that partly agree", "a|b", "a|x|y|b", "a|x|z|b", "a|x|y|b", "1-3:x|z"},
		{"an insertion that was saved half typed", "a|b", "a|hello|b", "a|hel|b", "a|hello|b", "1-2:hel"},
		{"the same blank line", "a||b", "a|||b", "a|||b|c", "a|||b|c", ""},
		{"an insertion beside a blank line that was typed on", "a||b", "a|mine|b", "a||x||b", "a|mine|x||b", ""},
		{"sed", "line 1|line 2|line 3", "line 1|mine|line 3", "row 1|row 2|row 3", "row 1|mine|row 3", "1-2:row 2"},
		{"sed within words", "xa|xb|xc", "xa|mine|xc", "ya|yb|yc", "ya|mine|yc", "1-2:yb"},
		{"a formatter around an insertion", "a()|b()", "a()|mine|b()", "\ta()|\tb()", "\ta()|mine|\tb()", ""},
		{"a rewritten block", "a|one|two|b", "a|one|2|b", "a|left|right|b", "a|one|2|b", "1-3:left|right"},
		{"a rewritten block with a blank line", "a|b||c|d", "a|B||c|d", "v|w|x||y|z", "a|B||c|d", "0-5:v|w|x||y|z"},
		{"two lines with a blank between", "a||b", "A||b", "x||y", "A||y", "0-1:x"},
		{"one of the twins is removed", "a|0|0|0|b", "a|0|1|0|b", "a|0|0|b", "a|0|1|0|b", "1-4:0|0"},
		{"a removal against an edit", "a|b|c", "a|B|c", "a|c", "a|B|c", "1-2:"},
		{"an edit against a removal", "a|b|c", "a|c", "a|B|c", "a|c", "1-1:B"},
		{"a removal within the person's", "a|b|c|d", "a|d", "a|c|d", "a|d", ""},
		{"an edit and a removal against two edits", "a|b|c", "a|B|C", "a|B", "a|B|C", "1-3:B"},
		{"an empty file", "", "mine", "theirs", "theirs|mine", ""},
	} {
		for _, dialect := range []document.Dialect{document.LSP, document.Vim} {
			t.Run(c.name, func(t *testing.T) {
				b := open(file(c.base), file(c.mine), dialect)
				first := b.merge(file(c.disk))
				if b.doc.String() != file(c.want) || describe(first.Conflicts) != c.conflicts {
					t.Fatalf("got %q with conflicts %q", b.doc, describe(first.Conflicts))
				}
				if sameLines(b.base, file(c.disk)) != (c.conflicts == "") {
					t.Errorf("the next base is %q", b.base)
				}
				again := b.merge(file(c.disk))
				sameID := func(a, b Conflict) bool { return a.ID == b.ID }
				if again.Changes() || describe(again.Conflicts) != c.conflicts || !slices.EqualFunc(first.Conflicts, again.Conflicts, sameID) {
					t.Errorf("a second merge gave %q with conflicts %v", b.doc, again.Conflicts)
				}
			})
		}
	}
}

func TestANewBraceIsNotTakenForTheOneThatWasTypedOn(t *testing.T) {
	b := open(file("if a {|}|end"), file("if a {|}|end"), document.LSP)
	at := document.Position{Line: 1, Column: 1}
	b.doc, _ = b.doc.Change(at, at, " else {\n}", document.UTF8)
	if m := b.merge(file("if a {|X|end")); len(m.Conflicts) != 1 || m.Changes() {
		t.Errorf("got %q", b.doc)
	}
}

func TestACommonLineThatWasReplacedByItsCopyCountsAsTouched(t *testing.T) {
	b := open(file("a|}|b|}"), file("a|}|b|}"), document.LSP)
	b.doc, _ = b.doc.Change(document.Position{Column: 1}, document.Position{Column: 1}, "\n}", document.UTF8)
	b.doc, _ = b.doc.Change(document.Position{Line: 2}, document.Position{Line: 3}, "", document.UTF8)
	if m := b.merge(file("a|X|b|}")); len(m.Conflicts) != 1 || m.Changes() {
		t.Errorf("got %q", b.doc)
	}
}

func TestACommonLineInAnEditedCopyCountsAsTouched(t *testing.T) {
	b := open(file("a|n = 1|}|b|}"), file("a|n = 1|}|b|}"), document.LSP)
	b.doc, _ = b.doc.Change(document.Position{Column: 1}, document.Position{Column: 1}, "\nn = 2\n}", document.UTF8)
	b.doc, _ = b.doc.Change(document.Position{Line: 3}, document.Position{Line: 5}, "", document.UTF8)
	if m := b.merge(file("a|n = 1|X|b|}")); len(m.Conflicts) != 1 || m.Changes() {
		t.Errorf("got %q", b.doc)
	}
}

func TestEndingsAreNoChange(t *testing.T) {
	for _, c := range []struct {
		dialect                document.Dialect
		base, mine, disk, want string
	}{
		{document.LSP, "a\r\nb\r\n", "A\r\nb\r\n", "\ufeffa\nb\nc\n", "A\r\nb\r\nc\r\n"},
		{document.LSP, "a\nb", "A\nb", "a\nb\n", "A\nb\n"},
		{document.LSP, "a\nb\n", "A\nb", "a\nB\n", "A\nB"},
		{document.Vim, "a\nb", "a\nB\n", "A\nb", "A\nB\n"},
	} {
		b := open(c.base, c.mine, c.dialect)
		m := b.merge(c.disk)
		if b.doc.String() != c.want || len(m.Conflicts) > 0 || !sameLines(b.base, c.disk) {
			t.Errorf("%+v: got %q, base %q, conflicts %v", c, b.doc, b.base, m.Conflicts)
		}
	}
}

func TestASlowWriteCostsNothing(t *testing.T) {
	const saved = "one|two|three|four|five|six"
	disk := file("one|two|three|FOUR|five|six")
	for _, mine := range []string{
		"one|mine|three|four|five|six", "mine|" + saved, saved + "|mine", "one|two|three|four|six", "one|two|mine|three|four|five|six",
	} {
		for cut := range len(disk) {
			b := open(file(saved), file(mine), document.LSP)
			b.merge(disk[:cut])
			m := b.merge(disk)
			if b.doc.String() != file(strings.Replace(mine, "four", "FOUR", 1)) || len(m.Conflicts) > 0 {
				t.Errorf("%s after %q: got %q with conflicts %q", mine, disk[:cut], b.doc, describe(m.Conflicts))
			}
		}
	}
}

func TestSettlingAConflict(t *testing.T) {
	b := open(file("a|b|c|d|e"), file("a|B|c|D|e"), document.LSP)
	disk := file("a|x|y|c|z|e")
	m := Disk(b.base, b.doc, disk)
	first, second := m.Conflicts[0].ID, m.Conflicts[1].ID
	if !m.Take(first) || m.Take(first) || describe(b.land(m).Conflicts) != "4-5:z" {
		t.Fatalf("after taking one: %v", m.Conflicts)
	}
	m = Disk(b.base, b.doc, disk)
	if !m.Drop(second) {
		t.Fatal("the other conflict changed its ID")
	}
	b.land(m)
	if m = b.merge(disk); len(m.Conflicts) > 0 || b.doc.String() != file("a|x|y|c|D|e") || !sameLines(b.base, disk) {
		t.Errorf("got %q, base %q, conflicts %v", b.doc, b.base, m.Conflicts)
	}
}

func TestCarry(t *testing.T) {
	for _, c := range []struct {
		name, mine string
		from, to   int
		want       string
	}{
		{"below an insertion", "a|m|n|b|c|d", 4, 5, "a|b|X|d"},
		{"next to an edit", "a|B|c|d", 2, 3, "a|b|X|d"},
		{"after an edit", "a|B|c|d", 2, 2, "a|b|X|c|d"},
		{"at the end", "a|b|c|d|m", 5, 5, "a|b|c|d|X"},
		{"below a removal", "a|c|d", 1, 2, "a|b|X|d"},
		{"on an edit", "a|B|c|d", 1, 2, ""},
		{"between unsaved lines", "a|m|n|b|c|d", 2, 2, ""},
		{"across a removal", "a|c|d", 0, 2, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := open(file("a|b|c|d"), file(c.mine), document.LSP)
			hunks := []document.Hunk{{From: c.from, To: c.to, Lines: []document.Line{document.NewLine("X", document.NoEnding)}}}
			onBase, ok := Carry(b.base, b.doc, hunks)
			if ok != (c.want != "") {
				t.Fatalf("carried: %v", ok)
			}
			if !ok {
				return
			}
			patched := b.doc.Splice(hunks, true)
			base := Rebase(b.base, patched, hunks, onBase, true)
			if base.String() != file(c.want) || base.Line(onBase[0].From).ID() != patched.Line(c.from).ID() {
				t.Errorf("the next base is %q, or does not share the new line", base)
			}
		})
	}
}

func TestARestoredBaseMerges(t *testing.T) {
	data := EncodeBase(document.New(file("a|b|c|d|e|f"), document.LSP))
	disk := file("a|b|C|d|theirs|f")
	doc := document.New(file("A|b|c|d|mine|f"), document.LSP)
	base, err := RestoreBase(data, doc, disk)
	if err != nil {
		t.Fatal(err)
	}
	b := &buffer{base, doc}
	if m := b.merge(disk); b.doc.String() != file("A|b|C|d|mine|f") || describe(m.Conflicts) != "4-5:theirs" {
		t.Errorf("got %q with conflicts %v", b.doc, m.Conflicts)
	}
	if _, err := RestoreBase(data[:12], doc, disk); err == nil {
		t.Error("a cut record was accepted")
	}
}

func TestDiff(t *testing.T) {
	b := open(file("a|0|0|b|c"), file("top|a|0|0|0|b"), document.LSP)
	hunks := Diff(b.base, b.doc)
	if len(hunks) != 3 || b.base.Splice(hunks, true).String() != b.doc.String() {
		t.Errorf("got %v", hunks)
	}
}

func sameLines(doc *document.Document, text string) bool {
	return document.New(text, doc.Dialect()).Fingerprint() == doc.Fingerprint()
}

package document

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hashline-ls/internal/plaintext"
)

func newLines(texts ...string) []Line {
	var lines []Line
	for _, text := range texts {
		lines = append(lines, NewLine(text, NoEnding))
	}
	return lines
}

func TestRandomSplicesAndTheirTextEdits(t *testing.T) {
	for seed := range uint64(6000) {
		rng := rand.New(rand.NewPCG(seed, 5))
		text := randomText(rng, []int{0, 3, 12, 200}[rng.IntN(4)])
		d := New(text, LSP)
		d.Look()
		old := plaintext.Lines(text)
		var hunks []Hunk
		want, at := []string{}, 0
		for range 1 + rng.IntN(3) {
			from := at + rng.IntN(len(old)-at+1)
			to := from + rng.IntN(min(len(old)-from, 3)+1)
			texts := make([]string, rng.IntN(3))
			for i := range texts {
				texts[i] = []string{"", "x", "😁", "new"}[rng.IntN(4)]
			}
			hunks = append(hunks, Hunk{from, to, newLines(texts...)})
			want, at = slices.Concat(want, old[at:from], texts), to
		}
		want = append(want, old[at:]...)
		after := d.Splice(hunks, d.FinalNewline())
		if got := plaintext.Lines(after.String()); !slices.Equal(got, want) {
			t.Fatalf("seed %d: %q with %v gave %q, want %q", seed, text, hunks, got, want)
		}
		checkAgainst(t, after, after.String())
		if len(want) > 0 && want[len(want)-1] != "" && after.FinalNewline() != d.FinalNewline() {
			t.Fatalf("seed %d: %q became %q", seed, text, after)
		}
		result, limit := text, len(text)+1
		for _, e := range slices.Backward(d.TextEdits(after, hunks, UTF16)) {
			from, to := plaintext.Offset(text, e.Start.Line, e.Start.Column), plaintext.Offset(text, e.End.Line, e.End.Column)
			if to >= limit {
				t.Fatalf("seed %d: edits of %q touch at %d", seed, text, to)
			}
			result, limit = result[:from]+e.Text+result[to:], from
		}
		if result != after.String() {
			t.Fatalf("seed %d: edits turn %q into %q, want %q", seed, text, result, after)
		}
	}
}

func TestSpliceKeepsBytesOutsideTheEdit(t *testing.T) {
	for _, c := range []struct {
		dialect    Dialect
		text       string
		hunk       Hunk
		want, edit string
	}{
		{LSP, "a\r\nb\nc\r\n", Hunk{1, 2, newLines("x", "y")}, "a\r\nx\ny\nc\r\n", "x\ny"},
		{LSP, "a\nb\n", Hunk{2, 2, newLines("b")}, "a\nb\nb\n", "\nb"},
		{LSP, "a\r\nb", Hunk{2, 2, newLines("")}, "a\r\nb\r\n\r\n", "\r\n\r\n"},
		{LSP, "a\n\nb", Hunk{2, 3, nil}, "a\n\n", ""},
		{Disk, "\ufeffa\n", Hunk{0, 0, newLines("top")}, "\ufefftop\na\n", "top\n"},
		{Disk, "caf\xe9\nx\ry\n", Hunk{2, 2, newLines("z")}, "caf\xe9\nx\ry\nz\n", "\nz"},
		{Vim, "\n", Hunk{0, 0, newLines("x")}, "x\n", "x"},
		{Vim, "a\nb\n", Hunk{0, 2, nil}, "\n", ""},
	} {
		d := New(c.text, c.dialect)
		after := d.Splice([]Hunk{c.hunk}, d.FinalNewline())
		edits := d.TextEdits(after, []Hunk{c.hunk}, UTF8)
		if after.String() != c.want || len(edits) != 1 || edits[0].Text != c.edit {
			t.Errorf("%q became %q by %+v, want %q by %q", c.text, after, edits, c.want, c.edit)
		}
	}
}

func TestMovedLinesKeepTheirIdentity(t *testing.T) {
	d := New(strings.Repeat("x\n", 200), LSP)
	d.Look()
	refs := refsOf(d)
	after := d.Splice([]Hunk{{From: 1, To: 2}, {From: 150, To: 150, Lines: []Line{d.Line(1)}}}, true)
	checkAgainst(t, after, d.String())
	if place := after.Find(refs[1]); place.Line != 149 || place.Fate != Intact {
		t.Errorf("the moved line is %+v", place)
	}
}

func TestSharedSkipsAllButTheEditedChunks(t *testing.T) {
	d := New(strings.Repeat("x\n", 10_000), LSP)
	prefix, suffix := d.Shared(d.Splice([]Hunk{{5000, 5001, newLines("a", "b")}}, true))
	if prefix > 5000 || suffix > 4999 || prefix+suffix < 10_000-4*chunkLines {
		t.Errorf("%d and %d lines are shared", prefix, suffix)
	}
}

package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/merge"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// text turns "a|b" into two lines.
func text(lines string) string {
	if lines == "" {
		return ""
	}
	return strings.ReplaceAll(lines, "|", "\n") + "\n"
}

// file is a document under review.
type file struct {
	*Ledger
	t   testing.TB
	doc *document.Document
}

func open(t testing.TB, content string) *file {
	return &file{&Ledger{}, t, document.New(content, document.LSP)}
}

// patch replaces the lines [from, to) and returns the new hunk's ID.
func (f *file) patch(from, to int, lines string) string {
	hunk := document.Hunk{From: from, To: to}
	for _, line := range document.Split(text(lines), document.LSP) {
		hunk.Lines = append(hunk.Lines, document.NewLine(line.Text, document.NoEnding))
	}
	hunks := []document.Hunk{hunk}
	return f.record(Edit{Hunks: hunks, After: f.doc.Splice(hunks, f.doc.FinalNewline())})
}

func (f *file) record(edit Edit) string {
	edit.Before, edit.Origin = f.doc, Origin{Kind: Patch, Author: "agent", Session: "s", Time: noon}
	f.Record(edit)
	f.doc = edit.After
	ids := f.IDs(f.doc, nil)
	return ids[len(ids)-1]
}

// become changes the text as another program would, and has the ledger see that.
func (f *file) become(lines string) {
	f.doc = f.doc.Follow(text(lines), document.LSP)
	f.Follow(f.doc)
}

// reload passes the ledger through its stored form, so that it knows no identities.
func (f *file) reload() {
	var parts [][]byte
	err := f.Store(func(s Stored) error {
		if s.Data != nil {
			parts = append(parts, s.Data)
		}
		return nil
	})
	if err == nil {
		f.Ledger, err = Decode(parts)
	}
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *file) revert(ids ...string) error {
	for len(ids) > 0 {
		plan, err := f.PlanRevert("f", f.doc, ids)
		if err != nil {
			return err
		}
		switch {
		case plan.Delete:
			f.doc = nil
		case plan.Restore != nil:
			f.doc = document.New(string(plan.Restore.Bytes), document.LSP)
		default:
			f.doc = f.doc.Splice(plan.Hunks, plan.FinalNewline)
		}
		f.Reverted(plan, f.doc)
		ids = plan.Rest
	}
	return nil
}

func (f *file) mustRevert(ids ...string) {
	f.t.Helper()
	if err := f.revert(ids...); err != nil {
		f.t.Fatal(err)
	}
}

func (f *file) expect(content string, pending int) {
	f.t.Helper()
	if got := f.IDs(f.doc, nil); f.doc.String() != content || len(got) != pending {
		f.t.Fatalf("got %q with %d pending, want %q with %d", f.doc, len(got), content, pending)
	}
}

func TestARevertKeepsWhatOthersDid(t *testing.T) {
	for _, c := range []struct {
		name, start        string
		from, to           int
		lines, later, want string
	}{
		{"lines around", "a|b|c", 1, 2, "x", "top|a|m|x|n|c", "top|a|m|b|n|c"},
		{"a line inside", "a|b|c", 1, 2, "x|y", "a|x|mine|y|c", "a|b|mine|c"},
		{"a comment on the line", "a|n = 1|c", 1, 2, "n = 2", "a|n = 2 // why|c", "a|n = 1 // why|c"},
		{"a word before the change", "f(a, 1)", 0, 1, "f(a, 2)", "g(a, 2)", "g(a, 1)"},
		{"a comment on the first of several", "one()", 0, 1, "uno()|dos()", "uno() // why|dos()", "one() // why"},
		{"the same word", "a|n = 1|c", 1, 2, "n = 2", "a|n = 25|c", "a|n = 1|n = 25|c"},
		{"typing on an inserted line", "a|c", 1, 1, "x|y", "a|x|y mine|c", "a|y mine|c"},
		{"a line deleted", "a|b|c", 1, 2, "x|y", "a|y|c", "a|b|c"},
		{"all lines deleted", "a|b|c", 1, 2, "x|y", "a|c", "a|b|c"},
		{"an old line typed again", "a|b|c|d", 1, 3, "x", "a|b|x|d", "a|b|c|d"},
		{"both neighbours edited", "a|b|c", 1, 2, "", "A|C", "A|b|C"},
		{"a like block below", "a", 1, 1, "f {|x|}", "a|f {|x|}|g {|y|}", "a|g {|y|}"},
		{"a like block above", "a|z", 1, 1, "/*|f|end", "a|/*|g|/*|f|end|z", "a|/*|g|z"},
	} {
		for _, stored := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, " ", stored), func(t *testing.T) {
				f := open(t, text(c.start))
				id := f.patch(c.from, c.to, c.lines)
				if stored {
					f.reload()
				}
				f.become(c.later)
				if got := f.Original(f.doc); got != text(c.want) {
					t.Errorf("the original is %q", got)
				}
				f.mustRevert(id)
				f.expect(text(c.want), 0)
			})
		}
	}
}

func TestALaterHunkOnTheSameLinesGoesFirst(t *testing.T) {
	f := open(t, text("a|b|c"))
	first, second := f.patch(1, 2, "x|y"), f.patch(2, 4, "z")
	if blocked, ok := errors.AsType[*BlockedError](f.revert(first)); !ok || blocked.Later != second {
		t.Fatalf("got %v", blocked)
	}
	f.mustRevert(second)
	f.expect(text("a|x|y|c"), 1)
	f.mustRevert(first)
	f.expect(text("a|b|c"), 0)
}

func TestKeepingARewriteKeepsWhatItReplaced(t *testing.T) {
	f := open(t, text("a|b|c"))
	f.patch(1, 2, "x")
	f.Keep([]string{f.patch(1, 2, "y")})
	f.expect(text("a|y|c"), 0)
}

func TestUndoAndRedo(t *testing.T) {
	states := []string{"a||b|c", "a||x||b|c", "a||y||b|c", "a||y||c"}
	f := open(t, text(states[0]))
	f.patch(2, 2, "x|")
	f.patch(2, 3, "y")
	last := f.patch(4, 5, "")
	for _, count := range []int{2, 1, 0, 1, 2, 3, 0, 3} {
		f.become(states[count])
		f.expect(text(states[count]), count)
		f.reload()
	}
	f.mustRevert(last)
	f.become(states[3])
	f.expect(text(states[3]), 3)
}

func TestAWriteThatTakesAHunkBackIsNoNewHunk(t *testing.T) {
	f := open(t, text("a|b|c|d"))
	id := f.patch(1, 2, "x|y")
	for _, step := range []struct {
		lines   string
		others  int
		pending bool
	}{{"a|b|c|d", 0, false}, {"a|x|y|c|d", 0, true}, {"a|b|c|D", 1, false}, {"a|x|y|c|d", 0, true}} {
		after := f.doc.Follow(text(step.lines), document.LSP)
		f.Record(Edit{Origin: Origin{Kind: Merge, Time: noon}, Before: f.doc, After: after, Hunks: merge.Diff(f.doc, after)})
		f.doc = after
		got := f.IDs(f.doc, nil)
		others := f.IDs(f.doc, func(o Origin) bool { return o.Kind == Merge })
		if slices.Contains(got, id) != step.pending || len(others) != step.others {
			t.Errorf("%s: %v are pending", step.lines, got)
		}
	}
}

func TestTypingAfterUndoDoesNotBringAHunkBack(t *testing.T) {
	f := open(t, text("a|b|c"))
	f.patch(1, 2, "")
	f.become("a|b|c")
	f.become("a|b typed|c")
	f.expect(text("a|b typed|c"), 0)
}

func TestAHunkIsNotPlacedByGuess(t *testing.T) {
	f := open(t, text("a|b|c|d|e|f|g|h|i|j|k|l"))
	removal := f.patch(3, 4, "")
	replacement := f.patch(8, 9, "x")
	mine := "a|b|c|e|f|g|h|i|x|k|l"
	for _, other := range []string{"another|branch", ""} {
		f.reload()
		f.become(other)
		f.expect(text(other), 0)
		f.reload()
		f.become(mine)
		f.expect(text(mine), 2)
	}
	f.mustRevert(removal, replacement)
	f.expect(text("a|b|c|d|e|f|g|h|i|j|k|l"), 0)
}

func TestRestoredLinesTakeTheEndingsOfAConvertedFile(t *testing.T) {
	f := open(t, "a\r\nb\r\n")
	id := f.patch(1, 2, "x")
	f.become("a|x")
	f.mustRevert(id)
	f.expect("a\nb\n", 0)
}

func TestWholeFiles(t *testing.T) {
	f := &file{Ledger: &Ledger{}, t: t}
	created := f.record(Edit{Whole: Whole{File: Created}, After: document.New("a\nb\n", document.LSP)})
	edited := f.patch(0, 1, "x")
	deleted := f.record(Edit{Whole: Whole{File: Deleted, Bytes: []byte("x\nb\n")}})
	f.reload()
	if blocked, ok := errors.AsType[*BlockedError](f.revert(edited)); !ok || blocked.Later != deleted {
		t.Fatalf("got %v", blocked)
	}
	f.mustRevert(deleted, edited)
	f.expect("a\nb\n", 1)
	f.mustRevert(created)
	if f.doc != nil {
		t.Fatalf("the file stays as %q", f.doc)
	}

	created = f.record(Edit{Whole: Whole{File: Created}, After: document.New("a\nb\n", document.LSP)})
	f.become("a|mine|b")
	f.mustRevert(created)
	f.expect("mine\n", 0)

	renamed := f.record(Edit{Whole: Whole{File: Renamed, OldPath: "/old"}, After: f.doc})
	if plan, err := f.PlanRevert("f", f.doc, []string{renamed}); err != nil || plan.RenameTo != "/old" {
		t.Errorf("got %+v, %v", plan, err)
	}
}

func TestDropCommitted(t *testing.T) {
	for _, c := range []struct {
		committed string
		at        time.Time
		want      []int
	}{
		{"a|b|c|d|e", noon, nil},
		{"a|x|c|d|e", noon, []int{0}},
		{"a|y|c|d|e", noon, []int{0, 1}},
		{"a|b|c|e", noon, []int{2}},
		{"top|a|y|c|e", noon, []int{0, 1, 2}},
		{"a|y typed|c|e", noon, []int{0, 1, 2}},
		{"a|y|c|e", noon.Add(-time.Hour), nil},
	} {
		f := open(t, text("a|b|c|d|e"))
		ids := []string{f.patch(1, 2, "x"), f.patch(1, 2, "y"), f.patch(3, 4, "")}
		f.become("a|y typed|c|e")
		f.DropCommitted(f.doc, document.New(text(c.committed), document.Disk), c.at)
		var gone []int
		for i, id := range ids {
			if !slices.Contains(f.IDs(f.doc, nil), id) {
				gone = append(gone, i)
			}
		}
		if !slices.Equal(gone, c.want) {
			t.Errorf("%s: dropped %v", c.committed, gone)
		}
	}
}

func TestPending(t *testing.T) {
	f := open(t, text("a|b|c"))
	f.patch(1, 2, "x|y")
	f.become("a|x|mine|y|c")
	c := f.Pending("dir/f", f.doc)[0]
	if got := fmt.Sprint(c.From, c.To, c.Lines, c.Removed, c.Added); got != "1 4 [[1 2] [3 4]] [b] [x y]" {
		t.Error(got)
	}
	if c.Diff != "--- a/dir/f\n+++ b/dir/f\n@@ -1,4 +1,5 @@\n a\n-b\n+x\n mine\n+y\n c\n" {
		t.Error(c.Diff)
	}
	want := "The person reverted a change of yours in f. Their reason: no\n  near line 2: took out 2 lines from \"x\", put back \"b\", " +
		"kept what the person had typed there"
	if got := Notices("f", []Change{c}, "no")["s"]; got != want {
		t.Error(got)
	}
	conflict := OfConflict("/f", "f", f.doc, merge.Conflict{From: 4, To: 5, Disk: []string{"C"}})
	if conflict.Diff != "--- a/f\n+++ b/f\n@@ -2,4 +2,4 @@\n x\n mine\n y\n-c\n+C\n" {
		t.Error(conflict.Diff)
	}
}

func TestTheOldestHunksGoBeyondTheBound(t *testing.T) {
	f := open(t, strings.Repeat("a\nb\n", MaxHunks))
	oldest := f.patch(1, 2, "first")
	var hunks []document.Hunk
	for i := range MaxHunks {
		hunks = append(hunks, document.Hunk{From: 2 * i, To: 2*i + 1})
	}
	f.record(Edit{Hunks: hunks, After: f.doc.Splice(hunks, true)})
	if ids := f.IDs(f.doc, nil); len(ids) != MaxHunks || slices.Contains(ids, oldest) {
		t.Errorf("%d hunks are pending", len(ids))
	}
}

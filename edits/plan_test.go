package edits

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"hashline-ls/document"
)

// These tests are for what testdata/cases cannot say: many files, and the size of replies.

func fileOf(path, text string, ops ...Op) File {
	return File{Reader: newReader(document.New(text, document.Disk)), Path: path, Ops: ops}
}

func codeOf(err error) Code {
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return refusal.Code
	}
	return ""
}

// land plans a patch that must pass, and brings its files up to date.
func land(t *testing.T, files []File) (changes []*Change, reply string) {
	t.Helper()
	changes, err := Plan(files...)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range changes {
		c.Landed(c.After, c.After.Look(), files[i].Memory)
		files[i].Doc, files[i].Now = c.After, c.After.Look()
		reply += string(c.AppendReport(nil))
	}
	return changes, reply
}

func TestAGlobNeedsAMatchInSomeFile(t *testing.T) {
	rename := Op{Kind: ReplaceText, OldText: "old", NewText: "older", All: true}
	files := []File{fileOf("a", "old old\n", rename), fileOf("b", "other\n", rename)}
	files[0].Optional, files[1].Optional = true, true
	if _, err := Plan(files[1]); codeOf(err) != NoMatch {
		t.Errorf("with no match: %v", err)
	}
	changes, reply := land(t, files)
	if changes[0].Replaced != 2 || !changes[1].Idle() || strings.Contains(reply, "W_") {
		t.Errorf("replaced %d, and said:\n%s", changes[0].Replaced, reply)
	}
	if _, err := Plan(files...); codeOf(err) != DuplicateEdit {
		t.Errorf("sent again: %v", err)
	}
}

func TestOpsSpreadDifferentlyAreNoDuplicate(t *testing.T) {
	add := func(line string) Op { return Op{Kind: InsertAfter, Anchor: EOF, Lines: []string{line}} }
	files := []File{fileOf("a", "a\n", add("x"), add("y")), fileOf("b", "b\n", add("z"))}
	land(t, files)
	files[0].Ops, files[1].Ops = []Op{add("x")}, []Op{add("y"), add("z")}
	land(t, files)
}

func TestEveryReplyFitsInAPage(t *testing.T) {
	text := strings.Repeat("call(old, "+strings.Repeat("argument, ", 30)+")\n", 300)
	many := func(op Op) (files []File) {
		for i := range 200 {
			files = append(files, fileOf(fmt.Sprint("f", i), text, op))
		}
		return files
	}
	replies := map[string]string{}
	_, replies["patch"] = land(t, many(Op{Kind: ReplaceText, OldText: "old", NewText: "new", All: true}))
	_, err := Plan(many(Op{Kind: ReplaceText, OldText: "old", NewText: "new"})...)
	replies["refusal"] = err.Error()
	r := fileOf("f", text).Reader
	rows, _ := r.ReadPage(0, 300)
	replies["read"], replies["outline"] = string(rows), string(fileOf("f", strings.ReplaceAll(text, "\n", "\n x\n")).Outline("f", 0))
	found, shown := r.Search("f", Hits{Lines: []int{0, 60, 120, 180}, Before: 20, After: 20, Room: PageBytes})
	rest, _ := fileOf("f", strings.Repeat("é", 40_000)).ReadColumn(0, 1)
	replies["search"], replies["column"] = string(found), string(rest)
	for name, reply := range replies {
		if len(reply) > PageBytes+200 || len(reply) < PageBytes/3 {
			t.Errorf("the %s has %d bytes", name, len(reply))
		}
	}
	if shown != 2 {
		t.Errorf("%d hits had room", shown)
	}
}

func TestAShortPatchCannotAskForEndlessWork(t *testing.T) {
	f := fileOf("f", strings.Repeat("x", 100_000)+"\n", Op{Kind: ReplaceText, OldText: "x", NewText: strings.Repeat("y", 100_000), All: true})
	if _, err := Plan(f); codeOf(err) != TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestCheckingLeavesTheMemoryAlone(t *testing.T) {
	f := fileOf("f", "a\nb\nc\n")
	f.Read(0, 1)
	f.Ops = []Op{{Kind: Delete, Anchor: f.name(0), End: f.name(2)}, {Kind: ReplaceText, OldText: "b", NewText: "B"}}
	copyOf := func() *Memory {
		data, _ := f.Memory.AppendBinary(nil)
		decoded := new(Memory)
		if err := decoded.UnmarshalBinary(data); err != nil {
			t.Fatal(err)
		}
		return decoded
	}
	before := copyOf()
	if !check([]File{f})[0].faulty() || !reflect.DeepEqual(before, copyOf()) {
		t.Error("the patch passed, or the memory changed")
	}
}

func TestAChangeTellsWhatItMoves(t *testing.T) {
	f := fileOf("f", "a\nb\nc\nd\n")
	f.Read(0, 0)
	f.Ops = []Op{{Kind: Move, Anchor: f.name(0), End: f.name(1), To: f.name(2)}}
	changes, _ := land(t, []File{f})
	if moved := changes[0].Moved(); !reflect.DeepEqual(moved, []Moved{{From: 0, To: 2, At: 1}}) {
		t.Errorf("got %v", moved)
	}
}

func TestFindNameTakesAWholeWordOfAKnownLine(t *testing.T) {
	f := fileOf("f", "x\nunwrap(wrap)\n")
	if _, _, err := f.FindName(f.name(1), "wrap"); codeOf(err) != UnseenAnchor {
		t.Errorf("before a read: %v", err)
	}
	if line, column, err := f.FindName(f.name(1), "wrap"); line != 1 || column != 7 || err != nil {
		t.Errorf("got %d, %d, %v", line, column, err)
	}
}

func TestTheFirstTextOfAVimBufferEndsInANewline(t *testing.T) {
	f := fileOf("f", "", Op{Kind: InsertAfter, Anchor: EOF, Lines: []string{"x"}})
	f.EndsFirstText = true
	if changes, _ := land(t, []File{f}); changes[0].After.String() != "x\n" {
		t.Errorf("got %q", changes[0].After)
	}
}

func TestASharedSessionMayRenameAgainAndAgain(t *testing.T) {
	var files []File
	for i := range 400 { // more than a reply has rows for
		files = append(files, fileOf(fmt.Sprint(i), "use(name111)\n"))
	}
	for name := "name111"; name != "name"; name = name[:len(name)-1] {
		for i := range files {
			files[i].Shared, files[i].Ops = true, []Op{{Kind: ReplaceText, OldText: name, NewText: name[:len(name)-1], All: true, Word: true}}
		}
		land(t, files)
	}
}

func TestANewFileMayBeWrittenAndTakeLines(t *testing.T) {
	for _, order := range [][2]int{{0, 1}, {1, 0}} {
		old, fresh := fileOf("a", "x\ny\n"), fileOf("b", "", Op{Kind: Write, Lines: []string{"head"}})
		old.Read(0, 0)
		old.Ops, fresh.Missing = []Op{{Kind: Move, Anchor: old.name(0), ToPath: "b", To: EOF}}, true
		files := make([]File, 2)
		files[order[0]], files[order[1]] = old, fresh
		if changes, _ := land(t, files); changes[order[1]].After.String() != "head\nx\n" {
			t.Errorf("got %q", changes[order[1]].After)
		}
	}
}

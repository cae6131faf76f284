package feedback

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hashline-ls/document"
)

// linted returns a file as a linter sees it, which objects to each word that starts with "bad".
func linted(key string, doc *document.Document) File {
	file := File{Key: key, Reported: doc, Present: doc, Open: true, Checked: true}
	for number, line := range doc.Lines(0, doc.Len()) {
		for word := range strings.FieldsSeq(line.Text) {
			if strings.HasPrefix(word, "bad") {
				file.Problems = append(file.Problems, Problem{Line: number, Severity: Error, Message: fmt.Sprintf("%s on line %d", word, number)})
			}
		}
	}
	return file
}

func text(lines ...string) *document.Document {
	return document.New(strings.Join(lines, "\n")+"\n", document.LSP)
}

func splice(doc *document.Document, from, to int, lines ...string) *document.Document {
	hunk := document.Hunk{From: from, To: to}
	for _, line := range lines {
		hunk.Lines = append(hunk.Lines, document.NewLine(line, document.NoEnding))
	}
	return doc.Splice([]document.Hunk{hunk}, true)
}

func patch(w *Watch, before File, after *document.Document, others ...File) *Watch {
	if w == nil {
		w = NewWatch([]File{before})
	} else {
		w.Renew(append(others, before))
	}
	w.WillPatch(before, false)
	w.Patched(before.Key, after)
	return w
}

func expect(t *testing.T, w *Watch, files []File, want ...string) {
	t.Helper()
	var got []string
	for _, problem := range Select(w.News(files), 10) {
		got = append(got, fmt.Sprint(problem.Key, problem.Line))
	}
	if !slices.Equal(got, want) {
		t.Errorf("new problems at %v, want %v", got, want)
	}
}

func TestAnOldProblemIsKnownByItsLine(t *testing.T) {
	before := text("a", "bad", "b")
	after := splice(before, 0, 1, "c", "bad", "d")
	w := patch(nil, linted("f", before), after)
	expect(t, w, []File{linted("f", after)}, "f1")
	expect(t, w, []File{linted("f", after)})
}

func TestAnOldProblemOnARetypedLineIsNotNew(t *testing.T) {
	before := text("a", "bad one", "b")
	after := splice(before, 0, 2, "x", "y", "bad two", "badder")
	expect(t, patch(nil, linted("f", before), after), []File{linted("f", after)}, "f3")
}

func TestASlowServersOldNumbersAreNotNew(t *testing.T) {
	before := text("a", "bad", "b")
	after := splice(before, 0, 0, "x", "y")
	stale := linted("f", after)
	stale.Problems = linted("f", before).Problems
	expect(t, patch(nil, linted("f", before), after), []File{stale})
}

func TestThePersonsLineIsNotBlamedOnThePatch(t *testing.T) {
	reported := text("a", "b", "c", "d", "e", "f", "g")
	before := linted("f", reported)
	before.Present = splice(reported, 0, 1, "bad typed before")
	after := splice(before.Present, 3, 4, "bad patched")
	typed := splice(after, 6, 7, "bad typed after")
	expect(t, patch(nil, before, after), []File{linted("f", typed)}, "f3")
}

func TestAProblemThatWasMendedAndComesBackIsToldAgain(t *testing.T) {
	clean := text("a", "b")
	broken := splice(clean, 1, 2, "bad")
	mended := splice(broken, 1, 2, "c")
	again := splice(mended, 1, 2, "bad")
	w := patch(nil, linted("f", clean), broken)
	expect(t, w, []File{linted("f", broken)}, "f1")
	expect(t, patch(w, linted("f", broken), mended), []File{linted("f", mended)})
	expect(t, patch(w, linted("f", mended), again), []File{linted("f", again)}, "f1")
}

func TestOldProblemsThatAnErrorHidAreNotNewWhenTheyReturn(t *testing.T) {
	clean := text("a", "b", "c", "badder")
	broken := splice(clean, 0, 1, "bad")
	mended := splice(broken, 0, 1, "d")
	hiding := linted("f", broken)
	hiding.Problems = hiding.Problems[:1]
	w := patch(nil, linted("f", clean), broken)
	expect(t, w, []File{hiding}, "f0")
	expect(t, patch(w, hiding, mended), []File{linted("f", mended)})
}

func TestAFileOpenedBetweenTwoPatchesIsWatchedFromTheSecond(t *testing.T) {
	first := text("a")
	second := splice(first, 0, 1, "bad")
	third := splice(second, 1, 1, "c")
	opened := linted("g", text("bad", "x"))
	w := patch(nil, linted("f", first), second)
	expect(t, w, []File{linted("f", second), opened}, "f0")
	patch(w, linted("f", second), third, opened)
	opened.Problems = append(opened.Problems, Problem{Line: 1, Message: "broken caller"})
	expect(t, w, []File{linted("f", third), opened}, "g1")
}

func TestOtherFiles(t *testing.T) {
	before := text("a")
	after := splice(before, 0, 1, "b")
	closed := func(key string, lines ...string) File {
		return File{Key: key, Problems: linted(key, text(lines...)).Problems, Checked: true}
	}
	w := NewWatch([]File{linted("f", before), closed("caller", "bad")})
	w.WillPatch(linted("f", before), true)
	w.Patched("f", after)
	w.Shown("lent")
	files := []File{closed("caller", "bad", "badder"), closed("clean", "bad"), closed("lent", "bad"), linted("opened", text("bad"))}
	expect(t, w, files, "caller1", "clean0")
}

func TestAClosedFileIsFollowedByItsText(t *testing.T) {
	before, after := linted("f", text("a", "bad", "b")), linted("f", text("bad", "x", "a", "bad", "b"))
	before.Open, after.Open = false, false
	expect(t, patch(nil, before, after.Present), []File{after}, "f0")
}

func TestAServerThatWasStartingIsBelievedOnlyOnThePatchedLines(t *testing.T) {
	doc := text("bad", "a", "b")
	after := splice(doc, 2, 3, "badder")
	w := patch(nil, File{Key: "f", Reported: doc, Present: doc, Open: true}, after)
	expect(t, w, []File{linted("f", after), {Key: "g", Problems: []Problem{{Message: "old"}}}}, "f2")
}

func TestSelectPutsErrorsFirst(t *testing.T) {
	found := []Found{{"a", Problem{Severity: Warning}}, {"b", Problem{Severity: Error, Line: 2}}, {"b", Problem{Severity: Error}}}
	if got := Select(found, 2); !slices.Equal(got, []Found{found[2], found[1]}) || Tally(found) != "2 errors and 1 warning" {
		t.Errorf("got %v of %s", got, Tally(found))
	}
}

func TestAMessageStaysOnOneLine(t *testing.T) {
	got := Problem{Severity: Error, Source: "ts", Message: "a\n12ab|b\x1b " + strings.Repeat("é", 400)}.String()
	if !strings.HasPrefix(got, "error (ts): a 12ab|b é") || len([]rune(got)) != longestMessage+1 {
		t.Errorf("got %q", got)
	}
}

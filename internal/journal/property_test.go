package journal

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/review"
)

var seeds = flag.Int("seeds", 300, "how many random histories each property is tested on")

// history is a file that agents, other programs and a person change at random.
type history struct {
	t       *testing.T
	random  *rand.Rand
	journal *Journal
	path    string
	entry   *Entry
	doc     *document.Document
	words   int
	typed   []string // the person's words, each of which is unique
	log     []string
}

func newHistory(t *testing.T, j *Journal, seed int) *history {
	h := &history{t: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), journal: j, path: fmt.Sprint("/", seed)}
	var lines []string
	for _, line := range h.lines("old", h.random.IntN(25)) {
		lines = append(lines, line.Text)
	}
	ending := pick(h, "\n", "\n", "\r\n")
	h.doc = document.New(pick(h, "", "", "\ufeff")+strings.Join(lines, ending)+pick(h, ending, ending, ""), document.LSP)
	h.load()
	return h
}

func pick[T any](h *history, choices ...T) T { return choices[h.random.IntN(len(choices))] }

func (h *history) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", h.path, err, strings.Join(h.log, "\n"))
	}
}

func (h *history) note(what string) { h.log = append(h.log, fmt.Sprintf("%s: %q", what, h.doc)) }

func (h *history) load() {
	var err error
	h.entry, err = h.journal.Load(h.path)
	h.check(err)
	h.note("load")
}

func (h *history) word(prefix string) string {
	h.words++
	return fmt.Sprintf("%s%d_", prefix, h.words)
}

// lines returns new lines, a third of which have twins.
func (h *history) lines(prefix string, count int) []document.Line {
	lines := make([]document.Line, count)
	for i := range lines {
		word := h.word(prefix)
		lines[i] = document.NewLine(pick(h, "", "}", "return err", word, word, word, "x = "+word, "f(a, "+word+")", "é "+word), document.NoEnding)
	}
	return lines
}

// hunks returns random hunks that spare the person's words, so that only review could lose one.
func (h *history) hunks(prefix string) []document.Hunk {
	var hunks []document.Hunk
	for line := h.random.IntN(h.doc.Len() + 1); line <= h.doc.Len() && len(hunks) < 3; line += 1 + h.random.IntN(12) {
		hunk := document.Hunk{From: line, Lines: h.lines(prefix, h.random.IntN(4))}
		for end := min(h.doc.Len(), line+h.random.IntN(4)); line < end && !strings.Contains(h.doc.Line(line).Text, "typed"); {
			line++
		}
		hunk.To = line
		hunks = append(hunks, hunk)
	}
	return hunks
}

func (h *history) land(kind review.Kind, hunks []document.Hunk, finalNewline bool) review.Edit {
	edit := review.Edit{Origin: review.Origin{Kind: kind, Time: time.Now()}, Before: h.doc, Hunks: hunks}
	h.doc = h.doc.Splice(hunks, finalNewline)
	edit.After = h.doc
	h.note(string(kind))
	return edit
}

func (h *history) patch() {
	h.entry.Record(h.land(review.Patch, h.hunks("agent"), h.doc.FinalNewline() != (h.random.IntN(10) == 0)))
}

// patchElsewhere is a patch by another process, which appends to the journal.
func (h *history) patchElsewhere() {
	h.check(h.entry.Save())
	h.check(h.journal.Record(h.path, h.land(review.Patch, h.hunks("agent"), h.doc.FinalNewline())))
	_, err := h.entry.Refresh()
	h.check(err)
}

func (h *history) merge() {
	m := merge.Disk(h.doc, h.doc, h.doc.Splice(h.hunks("disk"), h.doc.FinalNewline()).String())
	h.entry.Record(h.land(review.Merge, m.Hunks, m.FinalNewline))
}

// typeWord types a word at either end of a line or at a space in it, with or without a line break.
func (h *history) typeWord() {
	at := document.Position{Line: h.random.IntN(max(1, h.doc.Len()))}
	line := h.doc.Line(at.Line).Text
	at.Column = pick(h, 0, len(line), strings.Index(line, " ")+1)
	if at.Line == 0 {
		at.Column = 1000
	}
	word := h.word("typed")
	var err error
	h.doc, err = h.doc.Change(at, at, pick(h, " "+word+" ", " "+word+"\n", "\n"+word+" ", "\n"+word+"\n"), document.UTF8)
	h.check(err)
	h.typed = append(h.typed, word)
	h.note("type")
}

// reopen starts again from the journal and the text alone.
func (h *history) reopen() {
	h.check(h.entry.Save())
	h.doc = document.New(h.doc.String(), document.LSP)
	h.load()
}

func (h *history) keep() {
	if ids := h.entry.IDs(h.doc, nil); len(ids) > 0 {
		h.entry.Keep([]string{pick(h, ids...)})
		h.note("keep")
	}
}

// revert takes back any one hunk, or else the later one that its refusal names.
func (h *history) revert() {
	ids := h.entry.IDs(h.doc, nil)
	if len(ids) == 0 {
		return
	}
	for id := pick(h, ids...); ; {
		plan, err := h.entry.PlanRevert("f", h.doc, []string{id})
		if blocked, ok := errors.AsType[*review.BlockedError](err); ok && slices.Index(ids, blocked.Later) > slices.Index(ids, id) {
			id = blocked.Later
			continue
		}
		h.check(err)
		h.doc = h.doc.Splice(plan.Hunks, plan.FinalNewline)
		h.entry.Reverted(plan, h.doc)
		h.note(fmt.Sprintf("revert -%q +%q", plan.Changes[0].Removed, plan.Changes[0].Added))
		if slices.Contains(h.entry.IDs(h.doc, nil), id) {
			h.check(errors.New("a reverted hunk is still pending"))
		}
		return
	}
}

// undoAndRedo has an editor take a patch back and make it again.
func (h *history) undoAndRedo() {
	before, ids := h.doc.String(), h.entry.IDs(h.doc, nil)
	h.entry.Record(h.land(review.Patch, h.hunks("agent")[:1], h.doc.FinalNewline()))
	after, more := h.doc.String(), h.entry.IDs(h.doc, nil)
	if before == after || document.New(before, document.LSP).FinalNewline() != h.doc.FinalNewline() {
		return
	}
	for i, content := range []string{before, after} {
		h.doc = h.doc.Follow(content, document.LSP)
		h.note("undo or redo")
		if got, want := h.entry.IDs(h.doc, nil), [][]string{ids, more}[i]; len(got) != len(want) {
			h.check(fmt.Errorf("%d hunks are pending, want %d", len(got), len(want)))
		}
	}
}

func (h *history) revertAll() {
	for len(h.entry.IDs(h.doc, nil)) > 0 {
		pick(h, h.revert, h.revert, h.revert, h.reopen)()
	}
}

func TestRevertingEverythingGivesTheOriginalBytes(t *testing.T) {
	j := Open(t.TempDir())
	for seed := range *seeds {
		h := newHistory(t, j, seed)
		original := h.doc.String()
		for range 1 + seed%25 {
			pick(h, h.patch, h.patch, h.patchElsewhere, h.merge, h.revert, h.reopen)()
		}
		if got := h.entry.Original(h.doc); got != original {
			h.check(fmt.Errorf("the original is given as %q", got))
		}
		h.revertAll()
		if h.doc.String() != original {
			h.check(errors.New("the text is not the original"))
		}
	}
}

func TestNothingTypedIsEverLost(t *testing.T) {
	j := Open(t.TempDir())
	for seed := range *seeds {
		h := newHistory(t, j, seed)
		for range 1 + seed%40 {
			pick(h, h.patch, h.patch, h.patchElsewhere, h.merge, h.typeWord, h.typeWord, h.typeWord, h.keep, h.revert, h.reopen)()
		}
		h.revertAll()
		for _, word := range h.typed {
			if count := strings.Count(h.doc.String(), word); count != 1 {
				h.check(fmt.Errorf("%s is there %d times", word, count))
			}
		}
	}
}

func TestAnUndonePatchIsNotPending(t *testing.T) {
	j := Open(t.TempDir())
	for seed := range *seeds {
		h := newHistory(t, j, seed)
		for range 1 + seed%6 {
			pick(h, h.undoAndRedo, h.undoAndRedo, h.reopen)()
		}
	}
}

package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// Errors of [Ledger.PlanRevert], apart from [BlockedError].
var (
	ErrNotPending = errors.New("no such change is pending")
	ErrExists     = errors.New("the deleted file cannot be brought back, since there is a file of that name again")
)

// BlockedError says that a hunk cannot be reverted before a later one.
type BlockedError struct {
	ID, Later string
	Author    string     // of the later hunk
	File      FileChange // of the later hunk
}

func (e *BlockedError) Error() string {
	what := "has changed the same lines"
	if e.File != "" {
		what = "has " + string(e.File) + " the file"
	}
	later := e.Later
	if e.Author != "" {
		later += " by " + e.Author
	}
	return fmt.Sprintf("%s cannot be reverted, since the later change %s %s; revert that one first", e.ID, later, what)
}

// Revert is one step in taking hunks back: either some hunks to the text, or one operation on the file.
type Revert struct {
	// Hunks and FinalNewline are the arguments of the document's Splice. There may be no hunks, if only the person's
	// lines are left. With Delete, they empty the text.
	Hunks        []document.Hunk
	FinalNewline bool
	// Delete says to delete the file, which holds nothing but what its creator wrote.
	Delete bool
	// Restore is the deleted file to create again.
	Restore *Whole
	// RenameTo is the path that the file had.
	RenameTo string

	// Changes are the hunks that this step takes back.
	Changes []Change
	// Rest are the IDs that need another plan once this one has landed.
	Rest []string

	before *document.Document
	ids    []string
}

// PlanRevert says how to take back those of the IDs that are pending here, and changes nothing.
// It fails unless all of them can be taken back. The path names the file in diffs.
func (l *Ledger) PlanRevert(path string, doc *document.Document, ids []string) (*Revert, error) {
	l.lock()
	defer l.mu.Unlock()
	w := &l.weave
	w.follow(doc)
	chosen := w.named(ids)
	if len(chosen) == 0 || len(w.listed(doc)) == 0 {
		return nil, ErrNotPending
	}
	if err := w.checkOrder(chosen); err != nil {
		return nil, err
	}
	// The step is the newest hunk if that changed the whole file, or else all hunks back to such a one.
	first := len(chosen) - 1
	for first > 0 && chosen[first].whole.File == "" && chosen[first-1].whole.File == "" {
		first--
	}
	plan := &Revert{before: doc, Changes: w.describe(path, chosen[first:]), ids: idsOf(chosen[first:]), Rest: idsOf(chosen[:first])}
	copied := w.clone()
	plan.Hunks = copied.takeBack(plan.ids)
	plan.FinalNewline = copied.wantsNewline
	switch whole := chosen[first].whole; whole.File {
	case Created:
		plan.Delete = !slices.ContainsFunc(copied.rows, func(r *row) bool { return r.size() > 0 })
	case Deleted:
		if doc != nil {
			return nil, ErrExists
		}
		plan.Restore = &whole
	case Renamed:
		plan.RenameTo = whole.OldPath
	}
	return plan, nil
}

func idsOf(hunks []*hunk) []string {
	var ids []string
	for _, h := range hunks {
		ids = append(ids, h.id)
	}
	return ids
}

// Reverted notes that a plan has landed, and has given the file the text after.
func (l *Ledger) Reverted(plan *Revert, after *document.Document) {
	l.lock()
	defer l.mu.Unlock()
	l.do(func(w *weave) {
		w.follow(plan.before)
		hunks := w.takeBack(plan.ids)
		// The rows now make up the planned text. Should the file have another, follow finds the difference.
		w.doc = w.doc.Splice(hunks, w.wantsNewline)
		w.text = summaryOf(w.doc)
		if w.doc.Len() == 0 {
			w.dropPresent()
		}
		w.follow(after)
	})
}

// dropPresent takes all lines out of the text. In Vim's dialect, one blank line is none.
func (w *weave) dropPresent() {
	w.rows = slices.DeleteFunc(w.rows, func(r *row) bool { return r.run > 0 })
	for _, r := range w.rows {
		r.present = false
	}
}

// checkOrder fails if a later hunk stands in the way of the chosen ones, and is not among them.
func (w *weave) checkOrder(chosen []*hunk) error {
	isChosen := make(map[*hunk]bool, len(chosen))
	for _, h := range chosen {
		isChosen[h] = true
	}
	blocked := func(h, by *hunk) error {
		return &BlockedError{ID: h.id, Later: by.id, Author: by.origin.Author, File: by.whole.File}
	}
	later := map[FileChange]*hunk{} // the nearest later hunk of each sort that is to stay
	for _, h := range slices.Backward(w.hunks) {
		if h.state != pending {
			continue
		}
		if !isChosen[h] {
			later[h.whole.File] = h
			continue
		}
		obstacles := []FileChange{Deleted, Created}
		switch h.whole.File {
		case Created:
			obstacles = append(obstacles, "", Renamed)
		case Renamed:
			obstacles = append(obstacles, Renamed)
		case Deleted:
		}
		for _, sort := range obstacles {
			if by := later[sort]; by != nil {
				return blocked(h, by)
			}
		}
	}
	for _, r := range w.rows {
		if by := r.removedBy; isChosen[r.addedBy] && !r.present && by != nil && by.state == pending && !isChosen[by] {
			return blocked(r.addedBy, by)
		}
	}
	return nil
}

// takeBack reverts hunks in the rows, and returns the hunks that do the same to the text.
// The rows keep their indexes.
func (w *weave) takeBack(ids []string) []document.Hunk {
	was := make([]row, len(w.rows))
	for i, r := range w.rows {
		was[i] = *r
	}
	extents := w.extents()
	for _, h := range slices.Backward(w.named(ids)) {
		w.takeBackOne(h, w.rowsOf(extents[h]))
	}
	var hunks []document.Hunk
	line := 0
	for i, r := range w.rows {
		if old := &was[i]; old.present != r.present || r.present && old.line.Hash != r.line.Hash {
			if len(hunks) == 0 || hunks[len(hunks)-1].To != line {
				hunks = append(hunks, document.Hunk{From: line, To: line})
			}
			last := &hunks[len(hunks)-1]
			last.To += old.size()
			if r.present && r.line.Ending() == document.NoEnding && w.ending != w.text.Ending {
				last.Lines = append(last.Lines, document.NewLine(r.line.Text, w.ending))
			} else if r.present {
				last.Lines = append(last.Lines, r.line)
			}
		}
		line += was[i].size()
	}
	if w.text.Ending == document.NoEnding && w.ending > document.LF && w.text.Lines+len(hunks) > 0 {
		return withEnding(w.doc, hunks, w.ending)
	}
	return hunks
}

// withEnding returns hunks to a text with no line ending as one hunk, whose lines have the given ending.
func withEnding(doc *document.Document, hunks []document.Hunk, ending document.Ending) []document.Hunk {
	whole := document.Hunk{To: doc.Len()}
	after := doc.Splice(hunks, true)
	for _, line := range after.Lines(0, after.Len()) {
		whole.Lines = append(whole.Lines, document.NewLine(line.Text, ending))
	}
	return []document.Hunk{whole}
}

func (w *weave) takeBackOne(h *hunk, rows []*row) {
	var added, removed []*row
	for _, r := range rows {
		if r.addedBy == h {
			added = append(added, r)
		} else if r.removedBy == h && !r.addedBy.dormant() {
			removed = append(removed, r)
		}
	}
	w.setState(h, reverted)
	if len(added) > 0 && len(removed) > 0 {
		// A last line that only gained or lost its ending was never the author's. It stays as it is now.
		old, fresh := removed[len(removed)-1], added[len(added)-1]
		written := fresh.original()
		if old.line.Hash == written.Hash && old.line.Ending() != written.Ending() && !old.present && (!fresh.present || fresh.written != nil) {
			added, removed = added[:len(added)-1], removed[:len(removed)-1]
			old.removedBy = nil
			w.forget(h)
		}
	}
	for i, r := range added {
		if !r.present || r.written == nil {
			r.present = false
			continue
		}
		// Someone has typed on this line. The typing moves to the line that it replaced, or else the line stays.
		w.forget(h)
		if old := counterpart(removed, added, i); old != nil {
			if text, ok := transplant(r.written.Text, r.line.Text, old.line.Text); ok {
				old.retype(document.NewLine(text, old.line.Ending()))
				old.present, r.present = true, false
			}
		}
	}
	for _, r := range removed {
		r.present = true
	}
	if h.whole.File != "" {
		w.forget(h)
	}
}

// counterpart returns the removed line that an added one took the place of, or nil.
func counterpart(removed, added []*row, i int) *row {
	const farthest = 100
	written := added[i].written
	if len(removed) == len(added) && !removed[i].present && linediff.Likeness(removed[i].line.Text, written.Text) >= linediff.Recognisable {
		return removed[i]
	}
	var likest *row
	best := linediff.Recognisable
	for _, r := range removed[max(0, min(i, len(removed))-farthest):min(len(removed), i+farthest)] {
		likeness := linediff.Likeness(r.line.Text, written.Text)
		switch {
		case r.present || likeness < best:
		case likeness == best:
			likest = nil
		default:
			likest, best = r, likeness
		}
	}
	// Lines that are not alike pair up by their places: all of them, or a single old line with the first new one.
	if likest == nil && (len(removed) == len(added) || len(removed) == 1 && i == 0) && !removed[i].present {
		return removed[i]
	}
	return likest
}

// transplant makes the change that turned written into typed to another line, from which written was made.
// It fails if that change and the author's touch the same word.
func transplant(written, typed, original string) (string, bool) {
	base, mine, theirs := linediff.Tokens(written), linediff.Tokens(typed), linediff.Tokens(original)
	typing, back := linediff.Differing(base, mine), linediff.Differing(base, theirs)
	fresh := mine[typing.NewFrom:typing.NewTo]
	switch {
	case written == original:
		return typed, true
	case typing.From == back.From && typing.To == back.To:
		return "", false
	case typing.To <= back.From:
		return strings.Join(slices.Concat(theirs[:typing.From], fresh, theirs[typing.To:]), ""), true
	case typing.From >= back.To:
		return strings.Join(slices.Concat(theirs[:typing.From+back.Growth()], fresh, theirs[typing.To+back.Growth():]), ""), true
	}
	return "", false
}

// Original returns the file's text with every pending hunk taken back.
func (l *Ledger) Original(doc *document.Document) string {
	l.lock()
	defer l.mu.Unlock()
	l.weave.follow(doc)
	copied := l.weave.clone()
	hunks := copied.takeBack(idsOf(copied.listed(doc)))
	return copied.doc.Splice(hunks, copied.wantsNewline).String()
}

package review

import (
	"math/rand/v2"
	"slices"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// record is an edit without its documents. A journal stores it as it is.
type record struct {
	Origin Origin         `cbor:"1,keyasint"`
	Before summary        `cbor:"2,keyasint"`
	After  summary        `cbor:"3,keyasint"`
	Hunks  []recordedHunk `cbor:"4,keyasint"`
}

type recordedHunk struct {
	ID      string       `cbor:"1,keyasint"`
	From    int          `cbor:"2,keyasint"`
	Removed []storedLine `cbor:"3,keyasint,omitempty"`
	Added   []storedLine `cbor:"4,keyasint,omitempty"`
	Whole   *Whole       `cbor:"5,keyasint,omitempty"`
}

type storedLine struct {
	_      struct{} `cbor:",toarray"`
	Text   string
	Ending document.Ending
}

func (s storedLine) line() document.Line { return document.NewLine(s.Text, min(s.Ending, document.CR)) }

func storedLines(doc *document.Document, from, to int) []storedLine {
	lines := make([]storedLine, 0, to-from)
	for _, line := range doc.Lines(from, to) {
		lines = append(lines, storedLine{Text: line.Text, Ending: line.Ending()})
	}
	return lines
}

func newRecord(edit Edit) *record {
	before, after := orEmpty(edit.Before), orEmpty(edit.After)
	r := &record{Origin: edit.Origin, Before: summaryOf(before), After: summaryOf(after)}
	// The hunks of one edit get consecutive IDs, which makes it less likely that any two in a workspace are equal.
	next := rand.Uint64() >> 1
	add := func(h recordedHunk) {
		h.ID = idOf(next)
		next++
		r.Hunks = append(r.Hunks, h)
	}
	if edit.File == Created || edit.File == Deleted {
		add(recordedHunk{Removed: storedLines(before, 0, before.Len()), Added: storedLines(after, 0, after.Len()), Whole: new(edit.Whole)})
		return r
	}
	if edit.File == Renamed {
		add(recordedHunk{Whole: new(edit.Whole)})
	}
	for _, c := range changesOf(before, after, edit.Hunks) {
		h := recordedHunk{From: c.From, Removed: storedLines(before, c.From, c.To), Added: storedLines(after, c.NewFrom, c.NewTo)}
		if !slices.Equal(h.Removed, h.Added) {
			add(h)
		}
	}
	return r
}

// changesOf returns the lines that hunks have replaced, with neighbouring hunks as one.
func changesOf(before, after *document.Document, hunks []document.Hunk) []linediff.Change {
	var changes []linediff.Change
	add := func(c linediff.Change) {
		for last := len(changes) - 1; last >= 0 && changes[last].To >= c.From; last-- {
			if changes[last].From <= c.From {
				c.From, c.NewFrom = changes[last].From, changes[last].NewFrom
			}
			changes = changes[:last]
		}
		changes = append(changes, c)
	}
	growth := 0
	for _, hunk := range hunks {
		c := linediff.Change{From: hunk.From, To: hunk.To, NewFrom: hunk.From + growth, NewTo: hunk.From + growth + len(hunk.Lines)}
		growth += c.Growth()
		if c.From < c.To || c.NewFrom < c.NewTo {
			add(c)
		}
	}
	oldEnd, newEnd := before.Len(), after.Len()
	if oldEnd+growth != newEnd {
		// In Vim's dialect, a text of one blank line has no lines.
		return []linediff.Change{{To: oldEnd, NewTo: newEnd}}
	}
	// The last line that both texts have may have gained or lost its ending. It joins the hunk unless a revert would
	// put that right by itself.
	end := linediff.Change{From: oldEnd, To: oldEnd, NewFrom: newEnd, NewTo: newEnd}
	atEnd := len(changes) > 0 && changes[len(changes)-1].To == oldEnd
	if atEnd {
		end = changes[len(changes)-1]
	}
	if end.From == 0 || end.NewFrom == 0 {
		return changes
	}
	was, is := before.Line(end.From-1).Ending(), after.Line(end.NewFrom-1).Ending()
	implied := document.LF
	if end.NewFrom > 1 {
		implied = after.Line(end.NewFrom - 2).Ending()
	}
	if was != is && (!atEnd || is == document.NoEnding && was != implied) {
		end.From--
		end.NewFrom--
		add(end)
	}
	return changes
}

// idOf spells a number as seven characters that are hard to confuse. The first is a letter.
func idOf(number uint64) string {
	const letters, alphabet = 23, "abcdefghjkmnpqrstuvwxyz23456789"
	var id [7]byte
	for i := len(id) - 1; i > 0; i-- {
		id[i] = alphabet[number%uint64(len(alphabet))]
		number /= uint64(len(alphabet))
	}
	id[0] = alphabet[number%letters]
	return string(id[:])
}

// NewPatchID returns a value for [Origin.Patch].
func NewPatchID() string { return idOf(rand.Uint64()) }

// record adds the hunks of an edit that turned one snapshot into another.
func (w *weave) record(r *record, before, after *document.Document) {
	// The ledger may have come from the process that wrote the file, which knows better who the author was.
	if r.Origin.Kind == Merge && len(w.hunks) > 0 && w.doc == nil && w.text.Fingerprint == r.After.Fingerprint {
		return
	}
	w.follow(before)
	if r.Origin.Kind == Merge && r.Hunks[0].Whole == nil && len(w.hunks) > 0 && r.Before.FinalNewline == r.After.FinalNewline {
		r = w.replayPart(r, after)
	}
	w.apply(r)
	w.doc = orEmpty(after)
}

// replayPart follows the part of a write that only takes hunks back or makes them again, as git stash and its pop do.
// That is no new change. It returns the rest of the record.
func (w *weave) replayPart(r *record, after *document.Document) *record {
	trial := func(doc *document.Document) *follower {
		f := &follower{weave: w.clone(), next: doc}
		f.followLines()
		return f
	}
	stretches := trial(after).replayed
	rest := &record{Origin: r.Origin, After: r.After}
	var part []document.Hunk
	growth := 0
	for _, h := range r.Hunks {
		for len(stretches) > 0 && stretches[0].to < h.From+len(h.Removed) {
			stretches = stretches[1:]
		}
		if len(stretches) == 0 || h.From < stretches[0].from {
			h.From += growth
			rest.Hunks = append(rest.Hunks, h)
			continue
		}
		hunk := document.Hunk{From: h.From, To: h.From + len(h.Removed)}
		for _, added := range h.Added {
			hunk.Lines = append(hunk.Lines, added.line())
		}
		part = append(part, hunk)
		growth += len(h.Added) - len(h.Removed)
	}
	if len(part) == 0 {
		return r
	}
	between := w.doc.Splice(part, w.text.FinalNewline)
	if between.Len() != w.text.Lines+growth || between.FinalNewline() != w.text.FinalNewline || trial(between).edited {
		return r
	}
	w.follow(between)
	rest.Before = w.text
	return rest
}

// apply adds a record's hunks to a weave that has the text from before them.
func (w *weave) apply(r *record) {
	flips := w.flipsNewline(r)
	in, out := reader{rows: w.rows}, builder{make([]*row, 0, len(w.rows)+4)}
	for i, recorded := range r.Hunks {
		h := &hunk{id: recorded.ID, origin: &r.Origin, flipsNewline: flips && i == len(r.Hunks)-1}
		if recorded.Whole != nil {
			h.whole = *recorded.Whole
		}
		w.hunks = append(w.hunks, h)
		out.add(in.upTo(recorded.From)...)
		out.add(in.absent()...)
		removed := recorded.Removed
		for _, old := range in.upTo(recorded.From + len(removed)) {
			for range old.run {
				out.add(&row{line: removed[0].line(), removedBy: h})
				removed = removed[1:]
			}
			if old.present {
				w.remove(old, h)
				old.line = removed[0].line()
				removed = removed[1:]
			}
			if old.run == 0 {
				out.add(old)
			}
		}
		for _, added := range recorded.Added {
			out.add(&row{line: added.line(), present: true, addedBy: h})
		}
	}
	out.add(in.rows...)
	w.rows, w.text = out.rows, r.After
}

// remove has a hunk take a line out of the text. A hunk that was taken back there can then not be redone.
func (w *weave) remove(r *row, by *hunk) {
	for _, h := range [...]*hunk{r.addedBy, r.removedBy} {
		if h.dormant() {
			w.forget(h)
		}
	}
	r.present, r.removedBy = false, by
}

// flipsNewline notes what a record does to the final newline. An empty text says nothing about that.
func (w *weave) flipsNewline(r *record) bool {
	if r.After.Lines == 0 || r.Before.Lines > 0 && r.Before.FinalNewline == r.After.FinalNewline {
		return false
	}
	flips := w.wantsNewline != r.After.FinalNewline && len(w.rows) > 0
	w.wantsNewline = r.After.FinalNewline
	return flips
}

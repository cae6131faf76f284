package review

import (
	"cmp"
	"slices"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// follow brings the weave to a later text, which typing, undo or another program has made.
func (w *weave) follow(doc *document.Document) {
	doc = orEmpty(doc)
	if w.dirty {
		w.tidy()
	}
	was, is := w.text, summaryOf(doc)
	switch {
	case len(w.hunks) == 0:
		var out builder
		out.addRun(is.Lines)
		w.rows, w.wantsNewline, w.ending = out.rows, is.FinalNewline, is.Ending
	case was.Fingerprint != is.Fingerprint || was.Lines != is.Lines:
		f := follower{weave: w, next: doc}
		f.followLines()
		if was.FinalNewline != is.FinalNewline && was.Lines > 0 && is.Lines > 0 && w.trustsNewline(doc) {
			w.followNewline(is.FinalNewline)
		}
		w.tidy()
	}
	if was.Ending != is.Ending && was.Ending != document.NoEnding && is.Ending != document.NoEnding && usesOnly(doc, is.Ending) {
		// The file has been converted, and the lines that a revert brings back must match it.
		w.ending = is.Ending
		for _, r := range w.rows {
			if r.line.Ending() == was.Ending {
				r.line = document.NewLine(r.line.Text, is.Ending)
			}
		}
	}
	w.doc, w.hashes, w.text = doc, nil, is
}

// trustsNewline reports whether to go by a text's final newline. In Vim's dialect there always is one.
func (w *weave) trustsNewline(doc *document.Document) bool {
	return doc.Dialect() != document.Vim || !slices.ContainsFunc(w.hunks, func(h *hunk) bool { return h.flipsNewline })
}

func usesOnly(doc *document.Document, ending document.Ending) bool {
	for _, line := range doc.Lines(0, doc.Len()) {
		if line.Ending() != ending && line.Ending() != document.NoEnding {
			return false
		}
	}
	return true
}

// followNewline leaves the final newline as someone has now set it, whichever hunks are reverted later.
func (w *weave) followNewline(present bool) {
	if w.wantsNewline == present {
		return
	}
	w.wantsNewline = present
	extents := w.extents()
	for _, h := range w.filter(func(h *hunk) bool { return h.flipsNewline && h.applied() }) {
		h.flipsNewline = false
		if rows := w.rowsOf(extents[h]); len(rows) == 2 && rows[0].removedBy == h && rows[0].line.Hash == rows[1].line.Hash {
			w.forget(h) // It changed nothing else.
		}
	}
}

// follower carries a weave over to the next text.
type follower struct {
	*weave
	next *document.Document
	// replayed are the stretches in which only whole hunks were undone or redone, and edited says that there are others.
	replayed []stretch
	edited   bool
	// comparisons counts the pairs of lines whose words have been compared.
	comparisons int
}

// stretch is some lines [from, to) of the old text, with all the hunks and changes that touch them.
type stretch struct {
	from, to int
	hunks    []*hunk // oldest first
	changes  []linediff.Change
}

func (f *follower) oldHash(line int) uint64 {
	if f.doc != nil {
		return f.doc.Line(line).Hash
	}
	return f.hashes[line]
}

func (f *follower) followLines() {
	var changes []linediff.Change
	if f.doc != nil {
		changes = linediff.Between(f.doc, f.next)
	} else {
		changes = linediff.ByText(f.hashes, linediff.DocumentHashes(f.next))
	}
	extents := f.extents()
	in, out := reader{rows: f.rows}, builder{make([]*row, 0, len(f.rows)+4)}
	growth := 0
	for _, s := range f.stretches(changes, extents) {
		out.add(in.upTo(s.from)...)
		rows := in.through(s.to)
		newFrom := s.from + growth
		for _, c := range s.changes {
			growth += c.Growth()
		}
		switch {
		case len(s.hunks) == 0:
			out.addRun(s.to + growth - newFrom)
			f.edited = true
		case f.replay(s, rows, newFrom, s.to+growth):
			out.add(rows...)
			f.replayed = append(f.replayed, s)
		default:
			out.add(f.edit(s, rows, extents)...)
			f.edited = true
		}
	}
	out.add(in.rows...)
	f.rows = out.rows
}

// stretches returns, in order, the stretches that have changes.
func (f *follower) stretches(changes []linediff.Change, extents map[*hunk]*extent) []stretch {
	parts := make([]stretch, 0, len(changes)+len(extents))
	for i := range changes {
		from, to := f.reach(changes, i)
		parts = append(parts, stretch{from: from, to: to, changes: changes[i : i+1 : i+1]})
	}
	age := make(map[*hunk]int, len(f.hunks))
	for i, h := range f.hunks {
		age[h] = i
		if e := extents[h]; e != nil {
			parts = append(parts, stretch{from: e.from, to: e.to, hunks: f.hunks[i : i+1 : i+1]})
		}
	}
	slices.SortStableFunc(parts, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
	var stretches []stretch
	for len(parts) > 0 {
		s := parts[0]
		for parts = parts[1:]; len(parts) > 0 && parts[0].from <= s.to; parts = parts[1:] {
			s.to = max(s.to, parts[0].to)
			s.hunks, s.changes = append(s.hunks, parts[0].hunks...), append(s.changes, parts[0].changes...)
		}
		if len(s.changes) > 0 {
			slices.SortFunc(s.hunks, func(a, b *hunk) int { return age[a] - age[b] })
			stretches = append(stretches, s)
		}
	}
	return stretches
}

// reach returns the old lines over which a change could slide and still give the same text. An editor may report an
// undo anywhere in there.
func (f *follower) reach(changes []linediff.Change, i int) (from, to int) {
	c, top, bottom := changes[i], 0, f.text.Lines
	if i > 0 {
		top = changes[i-1].To
	}
	if i+1 < len(changes) {
		bottom = changes[i+1].From
	}
	from, to = c.From, c.To
	for from > top && c.NewTo-(c.From-from) > 0 && f.oldHash(c.To-(c.From-from)-1) == f.next.Line(c.NewTo-(c.From-from)-1).Hash {
		from--
	}
	for to < bottom && f.oldHash(c.From+to-c.To) == f.next.Line(c.NewFrom+to-c.To).Hash {
		to++
	}
	return from, to
}

// replay tests whether undoing or redoing some of a stretch's hunks gives exactly the new lines [from, to).
// If so, it does that to the rows.
func (f *follower) replay(s stretch, rows []*row, from, to int) bool {
	for _, toggled := range replays(s.hunks) {
		on := func(h *hunk) bool { return h.applied() != toggled[h] }
		shown := func(r *row) bool {
			if !toggled[r.addedBy] && !toggled[r.removedBy] {
				return r.present
			}
			return (r.addedBy == nil || on(r.addedBy)) && (r.removedBy == nil || !on(r.removedBy))
		}
		// No line can be removed by a hunk while the hunk that added it is undone.
		orphan := func(r *row) bool {
			return r.addedBy != nil && r.removedBy != nil && (toggled[r.addedBy] || toggled[r.removedBy]) && on(r.removedBy) && !on(r.addedBy)
		}
		if slices.ContainsFunc(rows, orphan) || !f.gives(rows, shown, s.from, from, to) {
			continue
		}
		for _, r := range rows {
			if present := shown(r); present || !toggled[r.addedBy] {
				r.present = present
			} else {
				r.vanish()
			}
		}
		for _, h := range slices.Backward(s.hunks) {
			if toggled[h] && h.applied() {
				f.setState(h, undone)
			} else if toggled[h] {
				f.setState(h, pending)
			}
		}
		return true
	}
	return false
}

// gives reports whether rows, which start at an old line, are the new lines [from, to) when just those that are shown count.
func (f *follower) gives(rows []*row, shown func(*row) bool, old, from, to int) bool {
	for _, r := range rows {
		for i := range r.run {
			if from == to || f.oldHash(old+i) != f.next.Line(from).Hash {
				return false
			}
			from++
		}
		if shown(r) {
			if from == to || r.line.Hash != f.next.Line(from).Hash {
				return false
			}
			from++
		}
		old += r.size()
	}
	return from == to
}

// replays returns the sets of hunks that undo or redo may have toggled: none, the latest few, any one, or all.
func replays(hunks []*hunk) []map[*hunk]bool {
	const deepest = 16
	var applied, dormant []*hunk
	for _, h := range slices.Backward(hunks) {
		if h.applied() {
			applied = append(applied, h)
		} else if h.dormant() {
			dormant = append(dormant, h)
		}
	}
	slices.SortStableFunc(dormant, func(a, b *hunk) int { return b.since - a.since })
	sets := []map[*hunk]bool{nil}
	add := func(hunks []*hunk) {
		set := make(map[*hunk]bool, len(hunks))
		for _, h := range hunks {
			set[h] = true
		}
		sets = append(sets, set)
	}
	for count := range deepest {
		for _, latest := range [...][]*hunk{dormant, applied} {
			if count < len(latest) {
				add(latest[:count+1])
			}
		}
	}
	for _, latest := range [...][]*hunk{dormant, applied} {
		for i := 1; i < min(len(latest), deepest); i++ {
			add(latest[i : i+1])
		}
		if len(latest) > deepest {
			add(latest)
		}
	}
	return sets
}

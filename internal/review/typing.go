package review

import (
	"cmp"
	"slices"
	"strings"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

const (
	// fewLines is the size up to which a change counts as typing, in which lines keep their order.
	fewLines = 8
	// landmarks is how many lines on either side of a displaced hunk are remembered.
	landmarks = 3
	// mostComparisons bounds the search for edited lines. One that is not found counts as the person's, and stays.
	mostComparisons = 100_000
)

// edit makes someone else's changes to the rows of a stretch, and returns the new rows.
func (f *follower) edit(s stretch, rows []*row, extents map[*hunk]*extent) []*row {
	var taken []*extent // of the hunks that are in the text, joined where they overlap
	for _, h := range s.hunks {
		if h.applied() {
			taken = append(taken, new(*extents[h]))
		}
	}
	taken = joinExtents(taken)
	in, out := reader{rows: slices.Clone(rows), line: s.from}, builder{}
	for _, c := range s.changes {
		c = f.narrow(c, taken)
		out.add(in.upTo(c.From)...)
		f.replace(&out, in.through(c.To), c)
	}
	out.add(in.rows...)
	f.reconsider(s.hunks, out.rows)
	return out.rows
}

func joinExtents(extents []*extent) []*extent {
	slices.SortFunc(extents, func(a, b *extent) int { return cmp.Compare(a.from, b.from) })
	var joined []*extent
	for _, e := range extents {
		if last := len(joined) - 1; last >= 0 && e.from < joined[last].to {
			joined[last].to = max(joined[last].to, e.to)
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// narrow places a change that has twins of its lines at its edges. Where the same text results whether or not it cuts
// into a hunk, it does not.
func (f *follower) narrow(c linediff.Change, taken []*extent) linediff.Change {
	old := make([]uint64, c.To-c.From)
	for i := range old {
		old[i] = f.oldHash(c.From + i)
	}
	fresh := linediff.Hashes(linediff.Lines(f.next, c.NewFrom, c.NewTo))
	low := linediff.Differing(old, fresh).Shifted(c.From, c.NewFrom)
	slices.Reverse(old)
	slices.Reverse(fresh)
	back := linediff.Differing(old, fresh)
	high := linediff.Change{From: c.To - back.To, To: c.To - back.From, NewFrom: c.NewTo - back.NewTo, NewTo: c.NewTo - back.NewFrom}
	cuts := func(c linediff.Change) bool {
		i, _ := slices.BinarySearchFunc(taken, c.From+1, func(e *extent, line int) int { return e.to - line })
		return i < len(taken) && taken[i].from < c.To
	}
	switch {
	case low == high || !cuts(low):
		return low
	case !cuts(high) || low.From == low.To:
		return high
	}
	return c
}

// replace adds the rows that result when a change replaces the given ones.
func (f *follower) replace(out *builder, rows []*row, c linediff.Change) {
	lines := linediff.Lines(f.next, c.NewFrom, c.NewTo)
	// Each old line takes part in the alignment, so that an agent's line is not taken for its twin.
	var old []*row
	var hashes []uint64
	line := c.From
	for _, r := range rows {
		for i := range r.run {
			hashes = append(hashes, f.oldHash(line+i))
			old = append(old, &row{line: document.Line{Hash: hashes[len(hashes)-1]}, present: true})
		}
		if r.run == 0 {
			old, hashes = append(old, r), append(hashes, r.line.Hash)
		}
		line += r.size()
	}
	matches := document.Align(hashes, linediff.Hashes(lines))
	dropLuck(matches, old, lines)
	from, newFrom, found := 0, 0, false
	for i := 0; i <= len(lines); i++ {
		to := len(old)
		if i < len(lines) {
			to = int(matches[i])
		}
		if to < 0 {
			continue
		}
		if found || i < len(lines) && old[to].landmark {
			f.bringBack(old[from:to])
		}
		f.rewrite(out, old[from:to], lines[newFrom:i])
		if i < len(lines) {
			found = old[to].landmark
			old[to].present, old[to].landmark = true, false
			out.addLine(old[to])
		}
		from, newFrom = to+1, i+1
	}
}

// addLine adds a present line, as a row of its own only if a hunk needs that.
func (b *builder) addLine(r *row) {
	if r.addedBy == nil && r.removedBy == nil {
		b.addRun(1)
	} else {
		b.add(r)
	}
}

// dropLuck undoes runs of matches without a word in them, unless they are all there is and give an agent's lines back.
func dropLuck(matches []int32, old []*row, lines []document.Line) {
	for from := 0; from < len(matches); {
		added, to := true, from
		for ; to < len(matches) && matches[to] >= 0; to++ {
			added = added && old[matches[to]].addedBy != nil && !old[matches[to]].removedBy.applied()
		}
		if !linediff.AnyWords(lines[from:to]) && (!added || to-from < len(lines)) {
			for i := from; i < to; i++ {
				matches[i] = -1
			}
		}
		from = to + 1
	}
}

// bringBack makes the displaced hunks among rows pending again.
func (f *follower) bringBack(rows []*row) {
	for _, r := range rows {
		if r.removedBy != nil && r.removedBy.state == displaced {
			f.setState(r.removedBy, pending)
			f.dirty = true
		}
	}
}

// rewrite adds the rows that result when old ones give way to lines of which none is equal to them.
// An agent's line stays the agent's if one of those is recognisably the same line, edited.
func (f *follower) rewrite(out *builder, old []*row, lines []document.Line) {
	present := 0
	for _, r := range old {
		present += r.size()
	}
	inStep := present == len(lines)
	from, newFrom, place := 0, 0, 0
	for i, r := range old {
		if r.present && r.addedBy.applied() {
			at := place
			if !inStep {
				at = f.likest(r, lines, newFrom)
			} else if present > fewLines && f.likest(r, lines[:place+1], place) < 0 {
				at = -1
			}
			if at >= 0 {
				f.discard(out, old[from:i], at-newFrom)
				if r.removedBy.dormant() {
					f.forget(r.removedBy)
				}
				r.retype(document.NewLine(lines[at].Text, lines[at].Ending()))
				out.add(r)
				from, newFrom = i+1, at+1
			}
		}
		place += r.size()
	}
	f.discard(out, old[from:], len(lines)-newFrom)
}

// likest returns the line, among the next few from the given one, that is most like a row. It returns -1 if none is.
func (f *follower) likest(r *row, lines []document.Line, from int) int {
	at, best := -1, 0.0
	text := strings.TrimSpace(r.line.Text)
	for i := from; i < min(len(lines), from+4*fewLines) && best < 1 && f.comparisons < mostComparisons; i++ {
		f.comparisons++
		likeness := linediff.Likeness(text, lines[i].Text)
		if document.HasWords(text) && strings.Contains(lines[i].Text, text) {
			likeness = max(likeness, linediff.Recognisable)
		}
		if likeness > best && likeness >= linediff.Recognisable && (i == from || document.HasWords(text)) {
			at, best = i, likeness
		}
	}
	return at
}

// discard adds the rows that result when old ones give way to a number of unrelated lines.
func (f *follower) discard(out *builder, old []*row, count int) {
	var others []int // the indexes of the lines that are no hunk's
	for i, r := range old {
		if r.present && r.addedBy == nil && r.removedBy == nil {
			others = append(others, i)
		}
	}
	// Amid a large change, nothing says where the lines that a hunk removed belong.
	adrift := len(others) > 1 && count != len(others) && max(count, len(others)) > fewLines
	if len(others) == 0 || adrift {
		out.addRun(count)
		count = 0
	}
	near := make([]bool, len(old))
	for i, r := range old {
		if adrift && others[0] < i && i < others[len(others)-1] && r.removedBy.applied() {
			f.setState(r.removedBy, displaced)
			for k := max(0, i-landmarks); k < min(len(old), i+landmarks+1); k++ {
				near[k] = true
			}
		}
	}
	for i, r := range old {
		if len(others) == 0 || others[0] != i {
			if r.present {
				r.vanish()
			}
			out.add(r)
			continue
		}
		others = others[1:]
		if near[i] {
			out.add(&row{line: r.line, landmark: true})
		}
		share := min(1, count)
		if len(others) == 0 {
			share = count
		}
		out.addRun(share)
		count -= share
	}
}

// reconsider sets the states of hunks by what is left of them among rows.
func (f *follower) reconsider(hunks []*hunk, rows []*row) {
	type remains struct{ added, standing, removed, restored int }
	counts := make(map[*hunk]*remains, len(hunks)+1)
	for _, h := range append(hunks, nil) {
		counts[h] = &remains{}
	}
	for _, r := range rows {
		author, remover := counts[r.addedBy], counts[r.removedBy]
		author.added += r.size()
		if r.present || r.removedBy != nil && r.removedBy.state == pending {
			author.standing++
		}
		remover.removed++
		remover.restored += r.size()
	}
	for _, h := range slices.Backward(hunks) {
		switch c := counts[h]; {
		case h.applied() && c.standing == 0 && c.restored == c.removed:
			f.setState(h, undone)
		case h.state == displaced && c.added > 0, h.dormant() && c.added > 0 && c.restored == 0:
			f.setState(h, pending)
			f.dirty = true
		case h.dormant() && (c.added > 0 || c.restored < c.removed):
			f.forget(h)
		}
	}
}

package edits

import (
	"iter"
	"slices"
	"strings"

	"hashline-ls/document"
)

// claim is one op's hold on some lines, or on the place between two, with what it puts there.
type claim struct {
	document.Hunk
	op     int
	source source
	// edge is -1 at BOF and 1 at EOF, which are one place in an empty file.
	edge    int
	shownAt document.Time // when its anchor was shown, or 0
	// hunks are what really differs. Lines that the op merely retypes keep their ending, and as a rule their identity.
	hunks []document.Hunk
	// spliced is hunks, widened by the retyped lines that have passed into another block and so lose their identity.
	spliced []document.Hunk
}

// source says where a claim's new lines come from, and so what the session knows of them.
type source uint8

const (
	typed   source = iota // from the op's payload
	derived               // from lines of a file: copied, indented, or with a match replaced
	blind                 // like derived, from a line that someone has added unseen
	moved                 // they are lines of this file, with their identity
)

func (c *claim) span() span { return span{c.From, c.To} }

// claim adds a claim for the op being checked. The result is valid until the next one is added.
func (p *planner) claim(s span, lines []document.Line, from source, shownAt document.Time) *claim {
	c := claim{Hunk: document.Hunk{From: s.from, To: s.to, Lines: lines}, op: p.op, source: from, shownAt: shownAt}
	switch {
	case s.len() > 0 && len(lines) > 0:
		c.hunks, c.spliced = refine(s.from, linesIn(p.Doc, s), lines)
	case s.len() > 0 || len(lines) > 0:
		c.hunks = []document.Hunk{c.Hunk}
		c.spliced = c.hunks
	}
	p.claims = append(p.claims, c)
	return &p.claims[len(p.claims)-1]
}

// claimTyped adds a claim for the payload of the op being checked, and checks the lines that it really changes.
func (p *planner) claimTyped(s span, lines []document.Line, shownAt document.Time) *claim {
	c := p.claim(s, lines, typed, shownAt)
	p.checkTyped(c)
	return c
}

// newLines makes a payload's lines. A CR in one breaks it if it would in the document.
func (p *planner) newLines(texts []string) []document.Line {
	lines := make([]document.Line, 0, len(texts))
	for _, text := range texts {
		if p.Doc.Dialect() != document.LSP {
			lines = append(lines, document.NewLine(text, document.NoEnding))
			continue
		}
		for part := range strings.SplitSeq(text, "\r") {
			lines = append(lines, document.NewLine(part, document.NoEnding))
		}
	}
	return lines
}

// refine returns a claim's hunks and spliced hunks, given its old lines, which start on line start, and its new ones.
func refine(start int, old, fresh []document.Line) (hunks, spliced []document.Hunk) {
	aligned := document.Align(hashes(old), hashes(fresh))
	kept := slices.Clone(aligned)
	// The alignment leaves twins alone. Those at the edges of a hunk are not changed by it either way.
	for gap, newGap := range gaps(aligned, len(old)) {
		for gap.len() > 0 && newGap.len() > 0 && old[gap.from].Hash == fresh[newGap.from].Hash {
			kept[newGap.from] = int32(gap.from)
			gap.from++
			newGap.from++
		}
		for gap.len() > 0 && newGap.len() > 0 && old[gap.to-1].Hash == fresh[newGap.to-1].Hash {
			gap.to--
			newGap.to--
			kept[newGap.to] = int32(gap.to)
		}
	}
	between := func(lines []document.Line) (hunks []document.Hunk) {
		for gap, newGap := range gaps(kept, len(old)) {
			hunks = append(hunks, document.Hunk{From: start + gap.from, To: start + gap.to, Lines: lines[newGap.from:newGap.to]})
		}
		return hunks
	}
	hunks = between(fresh)
	if !slices.ContainsFunc(aligned, func(match int32) bool { return match >= 0 }) {
		return hunks, hunks
	}
	renewed := slices.Clone(fresh)
	for i, successor := range document.Successors(old, fresh) {
		if successor < 0 && aligned[i] >= 0 {
			kept[i], renewed[i] = -1, document.NewLine(fresh[i].Text, old[aligned[i]].Ending())
		}
	}
	return hunks, between(renewed)
}

// gaps yields the old and the new lines that lie between matches.
func gaps(matches []int32, oldCount int) iter.Seq2[span, span] {
	return func(yield func(span, span) bool) {
		var gap, newGap span
		for i := range len(matches) + 1 {
			gap.to, newGap.to = oldCount, i
			if i < len(matches) {
				gap.to = int(matches[i])
			}
			if gap.to < 0 {
				continue
			}
			if gap.len()+newGap.len() > 0 && !yield(gap, newGap) {
				return
			}
			gap.from, newGap.from = gap.to+1, i+1
		}
	}
}

func hashes(lines []document.Line) []uint64 {
	hashes := make([]uint64, len(lines))
	for i, line := range lines {
		hashes[i] = line.Hash
	}
	return hashes
}

// touches reports whether a claim changes any of some lines. For an empty span, it reports whether the claim
// changes a line on either side of that place, or puts one there.
func (c *claim) touches(s span) bool {
	if s.len() == 0 {
		i, _ := slices.BinarySearchFunc(c.hunks, s.from, func(h document.Hunk, line int) int { return h.To - line })
		return i < len(c.hunks) && c.hunks[i].From <= s.from
	}
	i, _ := slices.BinarySearchFunc(c.hunks, s.from+1, func(h document.Hunk, line int) int { return h.To - line })
	return i < len(c.hunks) && c.hunks[i].From < s.to
}

// added returns the texts of the lines that a claim adds, by their hashes.
func (c *claim) added() map[uint64]string {
	added := map[uint64]string{}
	for _, hunk := range c.hunks {
		for _, line := range hunk.Lines {
			added[line.Hash] = line.Text
		}
	}
	return added
}

// leavesAlone reports whether a claim keeps some unseen places word for word, and brings back nothing that stood there.
func (p *planner) leavesAlone(c *claim, places []span) bool {
	if len(places) == 0 {
		return true
	}
	added := c.added()
	for _, place := range places {
		// A place below the claim is one that may have cut its block short.
		if c.touches(place) || place.len() > 0 && place.from >= c.To {
			return false
		}
		for t := range p.Doc.Tombstones(place.from, place.to+1) {
			if _, back := added[t.Hash]; back && p.known.missedDeath(t) {
				return false
			}
		}
	}
	return true
}

// bringsBack returns the places inside a span where a claim restores text that someone else changed or removed after
// a time. Even a read may not have been seen, and such a claim is what an older picture of the file would give.
func (p *planner) bringsBack(c *claim, s span, age document.Time) (places []span) {
	var added map[uint64]string
	for t := range p.Doc.Tombstones(max(0, s.from), s.to) {
		if t.Died < max(age, p.known.lastRefusal) || !t.HasText() || !p.Memory.wasShown(t.Born) || p.known.caused(t) {
			continue
		}
		if added == nil {
			added = c.added()
		}
		// Blank lines and closing brackets recur by chance, unless they are all that the claim adds.
		text, back := added[t.Hash]
		switch {
		case !back, len(added) > 2 && !document.HasWords(text):
		case t.Kind == document.Changed && c.touches(lineSpan(t.Line)):
			places = append(places, lineSpan(t.Line))
		case t.Kind == document.Removed && t.Line > s.from && c.touches(span{t.Line - contextLines, t.Line + contextLines}):
			places = append(places, span{t.Line, t.Line})
		}
	}
	return places
}

// dropsAdded returns the lines that someone else has added after a time, and that a claim drops while it retypes others.
func (p *planner) dropsAdded(c *claim, age document.Time) (places []span) {
	if len(c.hunks) == 1 && c.hunks[0].From == c.From && c.hunks[0].To == c.To {
		return nil
	}
	for _, hunk := range c.hunks {
		for index, ref := range p.Doc.Refs(hunk.From, hunk.To) {
			patch := p.Memory.patchAt(ref.ID)
			if ref.ID > max(age, p.known.lastRefusal) && (patch == nil || !p.known.ownsPatch(patch.landed)) {
				places = extend(places, index)
			}
		}
	}
	return places
}

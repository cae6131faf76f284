package merge

import (
	"slices"
	"strings"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// outcome is what becomes of a region.
type outcome uint8

const (
	takeDisk    outcome = iota // the buffer gets the disk's lines
	keepBuffer                 // the buffer has the disk's change already, or the person has dropped it
	insertAbove                // the disk has only inserted lines, which go above the person's
	insertBelow                // or below them
	conflict
)

func (m *Merge) judge(r *region) outcome {
	if len(r.mine) == 0 {
		return takeDisk
	}
	if m.agree(r.buffer, r.disk) {
		return keepBuffer
	}
	base := m.base.lines[r.base.from:r.base.to]
	mine := deltaOf(base, m.buffer.lines[r.buffer.from:r.buffer.to])
	theirs := deltaOf(base, m.disk.lines[r.disk.from:r.disk.to])
	switch {
	case mine.covers(theirs):
		return keepBuffer
	case theirs.covers(mine):
		return takeDisk
	// The opposite case is a conflict: a half-written file lacks many lines, and when they came back so would the person's.
	case len(mine.added)+len(theirs.added) == 0 && len(theirs.removed) > 0 && contains(mine.removed, theirs.removed):
		return keepBuffer
	case len(r.theirs) == 1 && m.insertsAmongBlanks(r.theirs[0]) && !shareWords(mine.added, theirs.added):
		// Any place among the blank lines is as good as another, so it takes one that the person has left.
		if r.theirs[0].To == r.base.to && m.startsWithBase(r) {
			return insertBelow
		}
		if r.theirs[0].From == r.base.from && m.endsWithBase(r) {
			return insertAbove
		}
	}
	return conflict
}

func (m *Merge) agree(buffer, disk span) bool {
	return slices.Equal(m.buffer.hashes[buffer.from:buffer.to], m.disk.hashes[disk.from:disk.to])
}

func (m *Merge) startsWithBase(r *region) bool {
	return slices.Equal(m.base.hashes[r.base.from:r.base.to], m.disk.hashes[r.disk.from:r.disk.from+r.base.len()])
}

func (m *Merge) endsWithBase(r *region) bool {
	return slices.Equal(m.base.hashes[r.base.from:r.base.to], m.disk.hashes[r.disk.to-r.base.len():r.disk.to])
}

// insertsAmongBlanks reports whether a change of the disk's adds lines, and is wide only because of blank lines.
func (m *Merge) insertsAmongBlanks(c linediff.Change) bool {
	filled := func(line document.Line) bool { return strings.TrimSpace(line.Text) != "" }
	return c.From < c.To && c.Growth() > 0 && !slices.ContainsFunc(m.base.lines[c.From:c.To], filled)
}

// related reports whether two changes that only border on each other must be judged together, because one of them
// inserts what the other may have inserted too.
func (m *Merge) related(mine, theirs linediff.Change) bool {
	if mine.To != theirs.From && theirs.To != mine.From {
		return false
	}
	above, below := min(mine.From, theirs.From), max(mine.To, theirs.To)
	around := func(c linediff.Change, side text) []uint64 {
		return slices.Concat(m.base.hashes[above:c.From], side.hashes[c.NewFrom:c.NewTo], m.base.hashes[c.To:below])
	}
	if slices.Equal(around(mine, m.buffer), around(theirs, m.disk)) {
		return true
	}
	a := deltaOf(m.base.lines[mine.From:mine.To], m.buffer.lines[mine.NewFrom:mine.NewTo])
	b := deltaOf(m.base.lines[theirs.From:theirs.To], m.disk.lines[theirs.NewFrom:theirs.NewTo])
	if mine.Growth() <= 0 || theirs.Growth() <= 0 || len(a.removed) > 0 && len(b.removed) > 0 {
		return false
	}
	return shareWords(a.added, b.added) || above == below && unfinished(a.added[0].Text, b.added[0].Text)
}

// delta is the lines that one side has added to a stretch of the base and removed from it, each in order.
type delta struct{ added, removed []document.Line }

func deltaOf(base, side []document.Line) delta {
	return delta{added: without(side, base), removed: without(base, side)}
}

// covers reports whether a side has made all of the other's change. It does not if the other has removed more lines
// than it added, since this side may have edited one of those.
func (d delta) covers(other delta) bool {
	return len(other.added) >= len(other.removed) && linediff.AnyWords(other.added) &&
		contains(d.added, other.added) && contains(d.removed, other.removed)
}

// without returns lines, less one of the same text for each of others.
func without(lines, others []document.Line) []document.Line {
	counts := make(map[uint64]int, len(others))
	for _, line := range others {
		counts[line.Hash]++
	}
	var rest []document.Line
	for _, line := range lines {
		counts[line.Hash]--
		if counts[line.Hash] < 0 {
			rest = append(rest, line)
		}
	}
	return rest
}

// contains reports whether all of part occurs in lines, in order.
func contains(lines, part []document.Line) bool {
	for _, line := range lines {
		if len(part) > 0 && part[0].Hash == line.Hash {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// shareWords reports whether a line with a word in it is among both a and b.
func shareWords(a, b []document.Line) bool { return linediff.AnyWords(without(a, without(a, b))) }

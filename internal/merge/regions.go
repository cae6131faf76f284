package merge

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// span is the lines [from, to).
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// region is a stretch of the base that the disk has changed, with the person's changes that reach into it.
type region struct {
	base, buffer, disk, merged span
	mine, theirs               []linediff.Change // the person's changes, and the disk's
	outcome                    outcome
	id                         uint64 // of a conflict
}

// findRegions walks down the changes of both sides, and gathers those that touch each other.
func (m *Merge) findRegions() []region {
	mine := m.lineByLine(linediff.ByIdentity(m.base.lines, m.buffer.lines, m.buffer.doc), m.buffer, nil)
	theirs := m.diskChanges(mine)
	var regions []region
	ids := map[uint64]bool{}
	myGrowth, theirGrowth := 0, 0
	for len(theirs) > 0 {
		var r region
		for len(mine)+len(theirs) > 0 {
			isMine := len(theirs) == 0 || len(mine) > 0 && m.comesFirst(mine[0], theirs[0])
			queue, taken, growth := &theirs, &r.theirs, &theirGrowth
			if isMine {
				queue, taken, growth = &mine, &r.mine, &myGrowth
			}
			c := (*queue)[0]
			if len(r.mine)+len(r.theirs) == 0 {
				r.base = span{c.From, c.From}
				r.buffer.from, r.disk.from = c.From+myGrowth, c.From+theirGrowth
			} else if !m.joins(&r, c, isMine) {
				break
			}
			*queue, *taken = (*queue)[1:], append(*taken, c)
			*growth += c.Growth()
			r.base.to = max(r.base.to, c.To)
		}
		if len(r.theirs) == 0 {
			continue
		}
		r.buffer.to, r.disk.to = r.base.to+myGrowth, r.base.to+theirGrowth
		r.outcome = m.judge(&r)
		if r.outcome == conflict {
			r.id = m.conflictID(r.theirs)
			for ids[r.id] {
				r.id++
			}
			ids[r.id] = true
		}
		regions = append(regions, r)
	}
	return regions
}

// joins reports whether the next change belongs to a region.
func (m *Merge) joins(r *region, c linediff.Change, isMine bool) bool {
	if c.From != r.base.to {
		return c.From < r.base.to
	}
	if isMine {
		return len(r.theirs) > 0 && m.related(c, r.theirs[len(r.theirs)-1])
	}
	return len(r.mine) > 0 && m.related(r.mine[len(r.mine)-1], c)
}

// comesFirst reports whether the person's change lies above the disk's.
func (m *Merge) comesFirst(mine, theirs linediff.Change) bool {
	if mine.From != theirs.From {
		return mine.From < theirs.From
	}
	if mine.To > mine.From || theirs.To > theirs.From {
		return mine.To <= theirs.To
	}
	// Both have inserted at one place. Lines that come back, as after git stash pop or when a slow write is finished,
	// go where they were.
	inserted := m.disk.hashes[theirs.NewFrom:theirs.NewTo]
	for _, near := range m.buffer.doc.Refs(mine.NewFrom, mine.NewFrom+1) {
		for tombstone := range m.buffer.doc.Tombstones(mine.NewFrom, mine.NewTo+1) {
			ref := document.Ref{ID: tombstone.Born, Near: near.Near}
			if tombstone.Kind == document.Removed && slices.Contains(inserted, m.buffer.doc.Find(ref).Hash) {
				return tombstone.Line > mine.NewFrom
			}
		}
	}
	return mine.From > 0
}

// diskChanges returns the disk's changes, each as small as it can safely be merged.
func (m *Merge) diskChanges(mine []linediff.Change) []linediff.Change {
	changes := linediff.ByText(m.base.hashes, m.disk.hashes)
	for i, c := range changes {
		// What only adds or only removes lines among their twins could lie anywhere among them, so it stays wide.
		if narrow := linediff.Trimmed(c, m.base.hashes, m.disk.hashes); replaces(narrow) {
			changes[i] = narrow
		}
	}
	var joined []linediff.Change
	for len(changes) > 0 {
		count := 1
		for count < len(changes) && m.oneRewrite(changes[count-1], changes[count]) {
			count++
		}
		block := changes[:count]
		changes = changes[count:]
		touched := func(c linediff.Change) bool { return overlapsAny(c, mine) }
		if count > 1 && slices.ContainsFunc(block, touched) && !slices.ContainsFunc(block, m.editsLines) {
			block[0].To, block[0].NewTo = block[count-1].To, block[count-1].NewTo
			block = block[:1]
		}
		joined = append(joined, block...)
	}
	return m.lineByLine(joined, m.disk, func(c linediff.Change) bool { return !overlapsAny(c, mine) })
}

func replaces(c linediff.Change) bool { return c.From < c.To && c.NewFrom < c.NewTo }

// oneRewrite reports whether two of the disk's changes may be parts of one rewritten block, in which a blank line or a
// brace is equal to an old one by luck.
func (m *Merge) oneRewrite(above, below linediff.Change) bool {
	const mostByLuck = 2
	single := func(c linediff.Change) bool { return c.To-c.From == 1 && c.Growth() == 0 }
	return replaces(above) && replaces(below) && (!single(above) || !single(below)) &&
		below.From-above.To <= mostByLuck && !linediff.AnyWords(m.base.lines[above.To:below.From])
}

func (m *Merge) editsLines(c linediff.Change) bool { return m.pairs(c, m.disk) != nil }

// overlapsAny reports whether a change shares a line with one of others, which are in order, or has one inside it.
func overlapsAny(c linediff.Change, others []linediff.Change) bool {
	i, _ := slices.BinarySearchFunc(others, c.From+1, func(other linediff.Change, line int) int { return other.To - line })
	return i < len(others) && others[i].From < c.To
}

func (m *Merge) conflictID(theirs []linediff.Change) uint64 {
	var data []byte
	for _, c := range theirs {
		for _, hash := range slices.Concat(m.base.hashes[c.From:c.To], []uint64{0}, m.disk.hashes[c.NewFrom:c.NewTo]) {
			data = binary.LittleEndian.AppendUint64(data, hash)
		}
	}
	return xxhash.Sum64(data)
}

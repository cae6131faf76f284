package document

import "slices"

// cut says what a ranged change left of the lines that it touched: head bytes at the start of the first,
// which now start the first new line, and tail bytes at the end of the last, which now end the last new line.
type cut struct {
	ranged     bool
	head, tail int
}

// follower passes identities from old lines to the new lines that replace them, by the rules that the package's
// documentation numbers. Rules 1 to 3 are in this file, 4 to 7 in [Successors], 8 in settle, and 9 and 10 in restore.
type follower struct {
	clock *clock
	cut
	moved map[ID]bool // lines that a patch moves: they keep their IDs, and leave Disturbed tombstones at both places

	old, new []Line
	now      Time
	placed   []Tombstone // the result, numbered by new lines
	// ends are the identities that the first and last new line took over from surviving text.
	ends [2]Tombstone
}

// follow gives every new line an ID, and returns the tombstones among the new lines.
func (f follower) follow(old []Line, tombstones []Tombstone, lines []Line) []Tombstone {
	f.old, f.new, f.now = old, lines, f.clock.take(1)
	f.ranged = f.ranged && len(lines) > 0
	if len(lines) > 0 && f.moved[lines[0].ID()] {
		f.disturb(0, 0)
		f.disturb(len(lines), 0)
	}
	oldStart, newStart := 0, 0
	for newEnd, oldEnd := range f.match() {
		if oldEnd < 0 {
			continue
		}
		count := 0
		for count < len(tombstones) && compareTombstones(tombstones[count], Tombstone{Line: int(oldEnd), Kind: Changed}) < 0 {
			count++
		}
		if count > 0 || oldStart < int(oldEnd) { // Otherwise nothing has gone from above this line, which is true of most.
			f.settle(tombstones[:count], stretch{oldStart, int(oldEnd), newStart, newEnd})
		}
		for tombstones = tombstones[count:]; len(tombstones) > 0 && tombstones[0].Line == int(oldEnd); tombstones = tombstones[1:] {
			tombstone := tombstones[0]
			tombstone.Line = newEnd
			f.placed = append(f.placed, tombstone)
		}
		oldStart, newStart = int(oldEnd)+1, newEnd+1
	}
	f.settle(tombstones, stretch{oldStart, len(old), newStart, len(lines)})
	f.markSplit()
	f.clock.identify(lines)
	slices.SortStableFunc(f.placed, compareTombstones)
	return f.placed
}

// dying returns the tombstone that an old line would leave.
func (f *follower) dying(index int) Tombstone {
	line := &f.old[index]
	return Tombstone{Line: index, Born: line.ID(), Died: f.now, Hash: line.Hash, to: int32(len(line.Text))}
}

// disturb notes that the place above a new line differs from how it was since born.
func (f *follower) disturb(line int, born Time) {
	f.placed = append(f.placed, Tombstone{Kind: Disturbed, Line: line, Born: born, Died: f.now})
}

// survival tells whether text of an old line, or of a tombstone on one, lives on in the first new line and in the last,
// and whether all of it does.
func (f *follower) survival(t Tombstone) (first, last, whole bool) {
	if !f.ranged || t.Kind != Changed {
		return false, false, false
	}
	from, to := int(t.from), int(t.to)
	if t.Line == 0 {
		first, whole = from < f.head || to <= f.head, to <= f.head
	}
	if t.Line == len(f.old)-1 {
		end := len(f.old[t.Line].Text) - f.tail
		last, whole = to > end || from >= end, whole || from >= end
	}
	return first, last, whole
}

// reclaim gives an identity to the new line that holds its surviving text, if that line is free and reads the same.
// It returns that line, or -1. This is rule 1 for an old line, and rule 3 for a tombstone.
func (f *follower) reclaim(t Tombstone) int {
	first, last, whole := f.survival(t)
	if !whole && len(f.old) > 1 {
		return -1 // it is at the edge of a replaced range, which alignment judges as a whole
	}
	end := len(f.new) - 1
	first = first && f.new[0].ID() == 0 && f.new[0].Hash == t.Hash
	last = last && f.new[end].ID() == 0 && f.new[end].Hash == t.Hash
	line := 0
	switch {
	case first && last && end > 0 && !whole, !first && !last:
		return -1
	case last:
		line = end
	}
	f.new[line].setID(t.Born)
	f.ends[min(line, 1)] = f.carried(t, line)
	return line
}

// carried returns a tombstone with surviving text as it lies on the first or last new line.
func (f *follower) carried(t Tombstone, line int) Tombstone {
	first, last, _ := f.survival(t)
	length := int32(len(f.new[line].Text))
	growth := length - int32(len(f.old[t.Line].Text))
	switch {
	case first && line == 0:
	case last:
		t.from = max(t.from+growth, length-int32(f.tail))
	}
	if last && line == len(f.new)-1 {
		t.to += growth
	} else {
		t.to = min(t.to, int32(f.head))
	}
	t.Line, t.from = line, max(0, min(t.from, length))
	t.to = max(t.from, min(t.to, length))
	return t
}

// match passes on the identities of old lines, and returns for each new line the old one that it is, or -1.
func (f *follower) match() []int32 {
	if len(f.old) == 0 {
		return nil
	}
	if !f.ranged {
		return f.align(0, len(f.old), 0, len(f.new))
	}
	// The last line goes first: of two blank lines that become one, the upper was deleted.
	last := len(f.old) - 1
	lastAt, firstAt := f.reclaim(f.dying(last)), -1
	if last > 0 {
		firstAt = f.reclaim(f.dying(0))
	}
	// A line whose text lives on at an end of the range is there or nowhere, and its copies are twins.
	oldFrom, oldTo, newFrom, newTo := 0, len(f.old), 0, len(f.new)
	if inFirst, inLast, whole := f.survival(f.dying(last)); whole || last == 0 && (inFirst || inLast) {
		oldTo--
		if f.tail > 0 || lastAt >= 0 {
			newTo--
		}
	}
	if _, _, whole := f.survival(f.dying(0)); whole && (f.head > 0 || firstAt >= 0) {
		oldFrom, newFrom = 1, 1
	}
	matches := f.align(oldFrom, oldTo, newFrom, newTo)
	if firstAt >= 0 {
		matches[firstAt] = 0
	}
	if lastAt >= 0 {
		matches[lastAt] = int32(last)
	}
	return matches
}

// mayBecome reports whether an old line can be a new one. By rule 2, a new line that holds what is left of another old line cannot be it.
func (f *follower) mayBecome(old, line int) bool {
	return !f.holdsOldText(line) || old == 0 && line == 0 && f.head > 0 || old == len(f.old)-1 && line == len(f.new)-1 && f.tail > 0
}

// align matches the old lines [oldFrom, oldTo) with the new lines [newFrom, newTo).
func (f *follower) align(oldFrom, oldTo, newFrom, newTo int) []int32 {
	matches := slices.Repeat([]int32{-1}, len(f.new))
	if oldFrom >= oldTo || newFrom >= newTo {
		return matches
	}
	aligned := Successors(f.old[oldFrom:oldTo], f.new[newFrom:newTo])
	for i, from := range aligned {
		if from >= 0 && f.mayBecome(oldFrom+int(from), newFrom+i) {
			matches[newFrom+i] = int32(oldFrom) + from
			f.new[newFrom+i].setID(f.old[oldFrom+int(from)].ID())
		}
	}
	return matches
}

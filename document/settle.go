package document

import "slices"

// settle deals with one stretch between matched lines: the old lines [s.from, s.to) and their tombstones have given way
// to the new lines [s.newFrom, s.newTo). Whatever is not restored there stays behind as a tombstone (rule 8).
func (f *follower) settle(tombstones []Tombstone, s stretch) {
	gone := f.goneFrom(tombstones, s)
	if len(gone) == 0 {
		return
	}
	restored := f.restore(gone, f.old[s.from:s.to], s.newFrom, s.newTo)
	wentBack := map[int]int{}  // the old lines that have an earlier text again, and the new lines that they are
	returned := map[int]bool{} // the new lines that had been removed
	for i, t := range gone {
		switch {
		case restored[i] < 0:
		case t.Kind == Removed:
			returned[restored[i]] = true
		case !f.ranged:
			wentBack[t.Line] = restored[i]
		}
	}
	// What stays gone keeps its place among the lines that have come back: gone[i] lies from least to most[i].
	least, most := s.newFrom, make([]int, len(gone)+1)
	most[len(gone)] = s.newTo
	for i, line := range slices.Backward(restored) {
		most[i] = most[i+1]
		if line >= 0 {
			most[i] = min(line, most[i])
		}
	}
	texts := textsOf(f.new[s.newFrom:s.newTo])
	for i, t := range gone {
		if restored[i] >= 0 {
			least = max(least, restored[i]+1)
			continue
		}
		if line, back := wentBack[t.Line]; back && t.Kind == Changed {
			t.Line, t.from, t.to = line, 0, int32(len(f.new[line].Text))
			f.placed = append(f.placed, t)
			continue
		}
		if first, last, _ := f.survival(t); t.Died == f.now && texts[t.Hash] && !first && !last {
			t.Kind, t.Hash = Removed, unknownText // its text is there, but it could not be followed
		}
		line := max(least, min(f.likelyPlace(t, s), most[i]))
		t = f.rest(t, line, s.newTo)
		if t.Kind == Changed && (t.Line < s.newFrom || t.Line >= s.newTo || returned[t.Line]) {
			t.Kind, t.Line = Removed, line // what is left of it is part of another line
		}
		f.placed = append(f.placed, t)
	}
}

// goneFrom returns, in order, a stretch's tombstones and those that its old lines leave.
func (f *follower) goneFrom(tombstones []Tombstone, s stretch) (gone []Tombstone) {
	for i := s.from; i < s.to; i++ {
		for ; len(tombstones) > 0 && tombstones[0].Line <= i; tombstones = tombstones[1:] {
			gone = append(gone, tombstones[0])
		}
		switch line := &f.old[i]; {
		case f.moved[line.ID()]:
			gone = append(gone, Tombstone{Kind: Disturbed, Line: i, Died: f.now})
		case f.clock.lookedSince(line.ID()) && !line.isTail():
			gone = append(gone, f.dying(i))
		}
	}
	return append(gone, tombstones...)
}

// likelyPlace returns the new line that is as far into a stretch as a tombstone was.
func (f *follower) likelyPlace(t Tombstone, s stretch) int {
	line := min(s.newFrom+t.Line-s.from, s.newTo)
	if t.Line == s.to && s.to > s.from {
		line = s.newTo
	}
	if last := len(f.new) - 1; f.tail > 0 && t.Line < len(f.old) && (last > 0 || f.head == 0) {
		return min(line, last) // it was above the text that survives in the last line
	}
	return line
}

// holdsOldText reports whether a new line has text that the ranged change left in place.
func (f *follower) holdsOldText(line int) bool {
	return line == 0 && f.head > 0 || line == len(f.new)-1 && f.tail > 0
}

// rest returns a tombstone as it lies among the new lines: with its surviving text, or else at the given line,
// which may be the stretch's end.
func (f *follower) rest(t Tombstone, line, end int) Tombstone {
	first, last, _ := f.survival(t)
	switch {
	case t.Kind == Removed && len(f.new) == 1 && f.head > 0 && f.tail > 0 && 0 < t.Line && t.Line < len(f.old):
		t.Line, t.Hash = line, unknownText // its place is now in the middle of a line
	case t.Kind != Changed:
		t.Line = line
	case first:
		t = f.apart(f.carried(t, 0))
	case last:
		t = f.apart(f.carried(t, len(f.new)-1))
	case f.ranged && len(f.old) == 1:
		t.Line, t.from, t.to = 0, int32(f.head), int32(f.head)
		t = f.apart(t)
	case line < end && f.new[line].ID() == 0 && !f.holdsOldText(line):
		t.Line, t.from, t.to = line, 0, int32(len(f.new[line].Text))
	default:
		t.Line, t.Kind = line, Removed
	}
	if t.Kind == Changed && f.new[t.Line].isTail() {
		t.Kind = Removed
	}
	return t
}

// apart turns a tombstone into a removal if the line that it lies on is another line that existed beside it,
// as when a blank line is joined to the line above.
func (f *follower) apart(t Tombstone) Tombstone {
	host := f.ends[min(t.Line, 1)]
	sharesText := t.from < host.to && host.from < t.to
	if host.Born == 0 || sharesText || t.Born > host.Died || host.Born > t.Died {
		return t
	}
	t.Kind = Removed
	if t.from >= host.to && host.to > 0 {
		t.Line++
	}
	return t
}

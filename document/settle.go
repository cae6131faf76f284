package document

import "slices"

// settle deals with one stretch between matched lines: the old lines [oldFrom, oldTo) and their tombstones have given way
// to the new lines [newFrom, newTo). Whatever is not restored there stays behind as a tombstone.
func (f *follower) settle(tombstones []Tombstone, oldFrom, oldTo, newFrom, newTo int) {
	var gone []Tombstone
	for i := oldFrom; i < oldTo; i++ {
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
	gone = append(gone, tombstones...)
	if len(gone) == 0 {
		return
	}
	restored := f.restore(gone, f.old[oldFrom:oldTo], newFrom, newTo)
	texts := textsOf(f.new[newFrom:newTo])
	// What stays gone keeps its place among the lines that have come back.
	least, most := newFrom, make([]int, len(gone)+1)
	most[len(gone)] = newTo
	for i, line := range slices.Backward(restored) {
		if most[i] = most[i+1]; line >= 0 {
			most[i] = min(line, most[i])
		}
	}
	for i, tombstone := range gone {
		if restored[i] >= 0 {
			least = max(least, restored[i]+1)
			continue
		}
		if first, last, _ := f.survival(tombstone); tombstone.Died == f.now && texts[tombstone.Hash] && !first && !last {
			tombstone.Kind, tombstone.Hash = Removed, unknownText
		}
		line := min(newFrom+tombstone.Line-oldFrom, newTo)
		if tombstone.Line == oldTo && oldTo > oldFrom {
			line = newTo
		}
		if last := len(f.new) - 1; f.tail > 0 && tombstone.Line < len(f.old) && (last > 0 || f.head == 0) {
			line = min(line, last) // it was above the text that survives in the last line
		}
		line = max(least, min(line, most[i]))
		if tombstone = f.rest(tombstone, line, newTo); tombstone.Kind == Changed && (tombstone.Line < newFrom || tombstone.Line >= newTo) {
			tombstone.Kind, tombstone.Line = Removed, line // what is left of it is part of another line, which has not changed
		}
		f.placed = append(f.placed, tombstone)
	}
}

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

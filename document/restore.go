package document

import (
	"cmp"
	"slices"
)

var blankHash = NewLine("", LF).Hash

// restore gives back their identity to the tombstones whose text has returned among the new lines [from, to).
// It returns the line that each has become, or -1. Those with surviving text go by rule 3, and the others by rules 9 and 10.
func (f *follower) restore(gone []Tombstone, old []Line, from, to int) []int {
	restored := slices.Repeat([]int{-1}, len(gone))
	var survivors, erased []int
	for i, tombstone := range gone {
		if tombstone.Kind == Disturbed || tombstone.Died == f.now {
			continue
		}
		first, last, whole := f.survival(tombstone)
		survives := (first || last) && (whole || len(f.old) == 1)
		if survives {
			survivors = append(survivors, i)
		}
		if !survives || tombstone.from == tombstone.to && tombstone.Hash != blankHash {
			erased = append(erased, i)
		}
	}
	slices.SortStableFunc(survivors, func(a, b int) int { return cmp.Compare(gone[b].Died, gone[a].Died) })
	for _, i := range survivors {
		restored[i] = f.reclaim(gone[i])
	}
	erased = slices.DeleteFunc(erased, func(i int) bool { return restored[i] >= 0 })
	if len(erased) == 0 || from == to {
		return restored
	}
	hashes := make([]uint64, len(erased))
	for k, i := range erased {
		hashes[k] = gone[i].Hash
	}
	revived, dying := slices.Clone(restored), textsOf(old)
	for offset, k := range Align(hashes, hashesOf(f.new[from:to])) {
		line := from + offset
		switch edited := len(old) > 0 && f.holdsOldText(line); {
		case f.new[line].ID() != 0, f.new[line].isTail():
		case dying[f.new[line].Hash]:
			return restored // it may be one of the lines that could not be followed
		case k >= 0 && (gone[erased[k]].Kind != Removed || !edited): // a neighbour edited to read the same is a twin
			revived[erased[k]] = line
		case !edited:
			return restored // this is new text, in which an old line recurs by chance
		}
	}
	if partly(gone, revived) {
		return restored
	}
	for _, i := range erased {
		if tombstone, line := gone[i], revived[i]; line >= 0 {
			if tombstone.Kind == Removed {
				f.noteAbsence(tombstone, line)
			}
			f.new[line].setID(tombstone.Born)
		}
	}
	return revived
}

func textsOf(lines []Line) map[uint64]bool {
	texts := make(map[uint64]bool, len(lines))
	for _, line := range lines {
		texts[line.Hash] = true
	}
	return texts
}

// partly reports whether only some of the lines that one change removed would come back, which no undo does.
func partly(gone []Tombstone, lines []int) bool {
	back := map[Time]bool{}
	for i, tombstone := range gone {
		if tombstone.Kind != Removed {
			continue
		}
		if others, met := back[tombstone.Died]; met && others != (lines[i] >= 0) {
			return true
		}
		back[tombstone.Died] = lines[i] >= 0
	}
	return false
}

// markSplit is for a line that is restored by splitting it off the line that it was joined to. What had been removed
// between the two has lain below both since, so each removal there may belong above it.
func (f *follower) markSplit() {
	last := len(f.new) - 1
	if f.tail == 0 || len(f.new) <= len(f.old) || f.new[last].ID() == 0 || f.new[last].ID() == f.old[len(f.old)-1].ID() {
		return
	}
	for _, tombstone := range f.placed {
		if tombstone.Line > last && tombstone.Died < f.now {
			f.placed = append(f.placed, Tombstone{Kind: Disturbed, Line: last, Born: tombstone.Born, Died: tombstone.Died})
		}
	}
}

// noteAbsence marks the place of a line that has come back, if someone may have seen the text without it.
func (f *follower) noteAbsence(t Tombstone, line int) {
	if f.clock.lookedSince(t.Died) {
		f.disturb(line, t.Died)
		f.disturb(line+1, t.Died)
	}
}

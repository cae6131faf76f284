package document

import (
	"cmp"
	"iter"
	"slices"
)

// TombstoneKind says what a tombstone stands for.
type TombstoneKind uint8

const (
	// Changed is an earlier text of the line that the tombstone is on.
	Changed TombstoneKind = iota
	// Removed is a line that stood just above the line that the tombstone is on.
	Removed
	// Disturbed is any other difference just above the line: lines moved in or out, a line that
	// was absent for a while, or removed lines that are no longer told apart.
	Disturbed
)

// Tombstone stands for something that was in the document from Born until Died.
type Tombstone struct {
	Line       int
	Born, Died Time   // unless the tombstone is a Disturbed, Born is the ID that the line had
	Hash       uint64 // of the text that the line had, if [Tombstone.HasText]
	from, to   int32  // for Changed, the bytes of the present line that descend from it
	Kind       TombstoneKind
	// Mixed says that it stands for several old tombstones of different times. Died is the latest of them.
	Mixed bool
}

// HasText reports whether Hash is that of a line's text.
func (t Tombstone) HasText() bool { return t.Hash != unknownText }

// unknownText stands for the hash of a line that could not be told from its twins. No text can restore such a line.
const unknownText = 0

const (
	// When a chunk has more than compactAbove tombstones, all but the latest keptTombstones are merged.
	keptTombstones = 32
	compactAbove   = keptTombstones + 3*chunkLines
	// One change keeps up to undoableLines tombstones until the next, so that undo restores a long deletion.
	undoableLines = 10_000
)

// compareTombstones gives document order: what is above a line comes before what is on it.
func compareTombstones(a, b Tombstone) int {
	place := func(t Tombstone) int {
		if t.Kind == Changed {
			return 2*t.Line + 1
		}
		return 2 * t.Line
	}
	return cmp.Compare(place(a), place(b))
}

func shiftTombstones(tombstones []Tombstone, by int) {
	for i := range tombstones {
		tombstones[i].Line += by
	}
}

// compact returns a bounded copy of a chunk's tombstones. The old ones at each place merge into one,
// so that place is still known to have changed.
func compact(tombstones []Tombstone) []Tombstone {
	if len(tombstones) == 0 {
		return nil
	}
	if len(tombstones) <= compactAbove {
		return slices.Clone(tombstones)
	}
	deaths := make([]Time, len(tombstones))
	for i, tombstone := range tombstones {
		deaths[i] = tombstone.Died
	}
	slices.Sort(deaths)
	horizon := min(deaths[len(deaths)-1-keptTombstones], deaths[len(deaths)-1]-1)
	if len(deaths) > undoableLines {
		horizon = max(horizon, deaths[len(deaths)-1-undoableLines])
	}
	var kept []Tombstone
	merged, edited := -1, -1
	for _, tombstone := range tombstones {
		switch {
		case tombstone.Died > horizon:
			kept, merged = append(kept, tombstone), -1 // it may be restored between two merged ones
		case tombstone.Kind == Changed && edited >= 0 && kept[edited].Line == tombstone.Line:
			kept[edited].Died = max(kept[edited].Died, tombstone.Died)
		case tombstone.Kind == Changed:
			edited = len(kept)
			tombstone.Hash, tombstone.Mixed = unknownText, true
			kept = append(kept, tombstone)
		case merged >= 0 && kept[merged].Line == tombstone.Line:
			kept[merged].Mixed = kept[merged].Mixed || tombstone.Mixed || kept[merged].Died != tombstone.Died
			kept[merged].Died = max(kept[merged].Died, tombstone.Died)
		default:
			merged = len(kept)
			kept = append(kept, Tombstone{Kind: Disturbed, Line: tombstone.Line, Died: tombstone.Died, Mixed: tombstone.Mixed})
		}
	}
	return kept
}

// Tombstones yields, in order, the tombstones on the lines [from, to) and just above each of them.
// Those below a last line that has no ending are at Len().
func (d *Document) Tombstones(from, to int) iter.Seq[Tombstone] {
	return func(yield func(Tombstone) bool) {
		for start, leaf := range d.root.leaves(min(from, d.root.lines-1), to) {
			for _, tombstone := range leaf.chunk.tombstones {
				tombstone.Line += start
				if from <= tombstone.Line && tombstone.Line < to && !yield(tombstone) {
					return
				}
			}
		}
	}
}

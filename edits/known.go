package edits

import (
	"math"

	"hashline-ls/document"
)

// unknown returns the places strictly between two lines that differ from what the session knows: lines that were
// changed or added since it saw them, and (as empty spans) places where lines were removed. Lines that it never saw
// count from the given time. above may be -1 and below the document's length, for the edges of the file.
func (r Reader) unknown(above, below int, since document.Time) []span {
	length, lines := r.Doc.Len(), r.Memory.lines
	var places []span
	for index, ref := range r.Doc.Refs(above+1, min(below, length)) {
		if ref.ID <= since {
			continue
		}
		if _, shown := lines[ref.ID]; shown {
			continue
		}
		if last := len(places) - 1; last >= 0 && places[last].to == index {
			places[last].to++
		} else {
			places = append(places, span{index, index + 1})
		}
	}
	knownAt := func(line int) document.Time {
		if line < 0 || line >= length {
			return math.MaxUint64
		}
		if known, shown := lines[r.Doc.Line(line).ID()]; shown {
			return known.last
		}
		return since
	}
	for tombstone := range r.Doc.Tombstones(above+1, below+1) {
		place := span{tombstone.Line, tombstone.Line}
		earlier, later := knownAt(tombstone.Line), knownAt(tombstone.Line)
		if tombstone.Kind == document.Changed {
			if place.to++; tombstone.Line == below {
				continue
			}
		} else {
			earlier, later = min(earlier, knownAt(tombstone.Line-1)), max(later, knownAt(tombstone.Line-1))
		}
		// A tombstone matters if the session's picture of this place dates from while it was there.
		_, shown := lines[tombstone.Born]
		pictured := shown || tombstone.Born < earlier
		if tombstone.Kind == document.Disturbed {
			pictured = tombstone.Born < later
		}
		if pictured && earlier < tombstone.Died {
			places = append(places, place)
		}
	}
	return places
}

// firstShown returns when any of some lines was first shown, or the given time if that is earlier.
func (r Reader) firstShown(s span, latest document.Time) document.Time {
	for _, ref := range r.Doc.Refs(s.from, s.to) {
		if known, shown := r.Memory.lines[ref.ID]; shown {
			latest = min(latest, known.first)
		}
	}
	return latest
}

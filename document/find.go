package document

import "iter"

// Ref is what to keep in order to find a line later.
type Ref struct {
	ID ID
	// Near says where to start looking. Any value gives the same answer; the one from Refs gives it at once.
	Near uint64
}

// Refs yields references to the lines [from, to), with their numbers.
func (d *Document) Refs(from, to int) iter.Seq2[int, Ref] {
	return func(yield func(int, Ref) bool) {
		for start, leaf := range d.root.leaves(from, to) {
			for i := max(from, start); i < min(to, start+leaf.lines); i++ {
				if !yield(i, Ref{ID: leaf.chunk.lines[i-start].ID(), Near: leaf.order}) {
					return
				}
			}
		}
	}
}

// Fate is what became of a line.
type Fate uint8

// The fates of a line.
const (
	Intact     Fate = iota // it is there, with the same text
	WasChanged             // it is there, with another text
	WasRemoved             // it stood just above the place given
	Lost                   // no one can say, and the place given is a guess
)

// Place is where a line is, or was.
type Place struct {
	Line int
	Fate Fate
	Hash uint64 // of the text that the line had, unless it is Lost
}

// Find says what became of a line. Its cost does not depend on how many changes have been made since.
func (d *Document) Find(ref Ref) Place {
	n, center := &d.root, 0
	for n.chunk == nil {
		i := 0
		for ; i < len(n.children)-1 && n.children[i+1].order <= ref.Near; i++ {
			center += n.children[i].lines
		}
		n = &n.children[i]
	}
	for radius := 1; ; radius *= 8 {
		if place, ok := d.root.find(ref.ID, 0, center-radius+1, center+radius); ok {
			if place.Fate == Intact && place.Line >= d.Len() {
				place.Fate = WasRemoved // Vim's one blank line is no line
			}
			return place
		}
		if radius > d.root.lines {
			return Place{Line: center, Fate: Lost}
		}
	}
}

// find looks for an ID in the chunks of n, which starts at the given line, that hold any of the lines [from, to).
func (n *node) find(id ID, start, from, to int) (Place, bool) {
	if id < n.oldest || id > n.newest || start >= to || start+n.lines <= from {
		return Place{}, false
	}
	for i := range n.children {
		if place, ok := n.children[i].find(id, start, from, to); ok {
			return place, true
		}
		start += n.children[i].lines
	}
	if n.chunk == nil {
		return Place{}, false
	}
	for i := range n.chunk.lines {
		if line := &n.chunk.lines[i]; line.ID() == id {
			return Place{Line: start + i, Hash: line.Hash}, true
		}
	}
	for _, tombstone := range n.chunk.tombstones {
		if tombstone.Born == id && tombstone.Kind != Disturbed {
			fate := WasChanged
			if tombstone.Hash == unknownText {
				fate = Lost
			} else if tombstone.Kind == Removed {
				fate = WasRemoved
			}
			return Place{Line: start + tombstone.Line, Fate: fate, Hash: tombstone.Hash}, true
		}
	}
	return Place{}, false
}

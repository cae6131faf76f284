package document

import (
	"math"
	"slices"
)

// window is a private copy of some neighbouring chunks, which an edit changes in place.
type window struct {
	start, end int // the lines that it was copied from
	lines      []Line
	tombstones []Tombstone // Line counts from start
	orders     []uint64    // of the chunks copied
	// whole says that the lines are a whole new text. Its chunks may share them, as they share the text itself.
	whole bool
}

// window copies the chunks that hold lines [from, to).
func (d *Document) window(from, to int) *window {
	w := &window{}
	for start, leaf := range d.root.leaves(from, to) {
		if w.lines == nil {
			w.start, w.end = start, start
			w.lines = make([]Line, 0, max(leaf.lines, to-start)+1)
		}
		w.join(&window{end: start + leaf.lines, lines: leaf.chunk.lines, tombstones: leaf.chunk.tombstones})
		w.orders = append(w.orders, leaf.order)
	}
	return w
}

// join appends the window that follows.
func (w *window) join(next *window) {
	for _, tombstone := range next.tombstones {
		tombstone.Line += len(w.lines)
		w.tombstones = append(w.tombstones, tombstone)
	}
	w.lines = append(w.lines, next.lines...)
	w.orders = append(w.orders, next.orders...)
	w.end = next.end
}

// replace puts lines in the place of the document's lines [from, to), and has them take over identities.
func (w *window) replace(from, to int, lines []Line, f follower) {
	from, to = from-w.start, to-w.start
	first, _ := slices.BinarySearchFunc(w.tombstones, Tombstone{Line: from, Kind: Removed}, compareTombstones)
	last, _ := slices.BinarySearchFunc(w.tombstones, Tombstone{Line: to, Kind: Changed}, compareTombstones)
	shiftTombstones(w.tombstones[first:last], -from)
	shiftTombstones(w.tombstones[last:], len(lines)-(to-from))
	tombstones := f.follow(w.lines[from:to], w.tombstones[first:last], lines)
	shiftTombstones(tombstones, from)
	w.lines = slices.Replace(w.lines, from, to, lines...)
	w.tombstones = slices.Replace(w.tombstones, first, last, tombstones...)
}

// with returns the document with an edited window in the place it was copied from.
func (d *Document) with(w *window) *Document {
	if len(w.lines) < chunkLines/2 {
		if w.end < d.root.lines {
			w.join(d.window(w.end, w.end+1))
		} else if w.start > 0 {
			previous := d.window(w.start-1, w.start)
			previous.join(w)
			w = previous
		}
	}
	limit := uint64(math.MaxUint64)
	if w.end < d.root.lines {
		next, _ := d.root.leafAt(w.end)
		limit = next.order
	}
	edited := *d
	edited.setRoot(newRoot(d.root.replace(w.start, w.end, w.leaves(limit))))
	return &edited
}

// leaves cuts the window into chunks, with orders below limit.
func (w *window) leaves(limit uint64) []node {
	count := len(w.orders)
	if len(w.lines) > count*chunkLines*2 || len(w.lines) < count*chunkLines/2 {
		count = max(1, len(w.lines)/chunkLines)
	}
	leaves := make([]node, count)
	tombstones := w.tombstones
	for i := range leaves {
		from, to := i*len(w.lines)/count, (i+1)*len(w.lines)/count
		lines := w.lines[from:to]
		if !w.whole && (count > 1 || cap(lines) > chunkLines*4) {
			// A copy, or one surviving chunk would keep the whole window alive.
			lines = slices.Clone(lines)
		}
		own := len(tombstones)
		if i < count-1 {
			own, _ = slices.BinarySearchFunc(tombstones, Tombstone{Line: to, Kind: Removed}, compareTombstones)
		}
		shiftTombstones(tombstones[:own], -from)
		order := w.orders[0] + (limit-w.orders[0])/uint64(count)*uint64(i)
		if count == len(w.orders) {
			order = w.orders[i]
		}
		leaves[i] = newLeaf(lines, compact(tombstones[:own]), order)
		tombstones = tombstones[own:]
	}
	return leaves
}

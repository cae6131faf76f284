package review

import (
	"slices"
	"time"

	"hashline-ls/document"
)

// The bounds of one file's ledger. Beyond them, the oldest hunks count as kept.
const (
	MaxHunks = 20_000
	MaxBytes = 64 << 20 // of removed and added text, with rowBytes more for each line
	rowBytes = 32
	// dormancy is how long a hunk that is not in the text is remembered, in case it comes back.
	dormancy = 30 * 24 * time.Hour
)

// weave is the file's lines in order, with the lines that hunks have removed still standing in their places.
// That order is what lets hunks be reverted in any order.
type weave struct {
	rows  []*row
	hunks []*hunk // oldest first
	dirty bool    // whether rows refer to forgotten hunks
	clock int     // counts the changes of hunks' states

	// The text that the present rows make up is known as a snapshot, or else by its line hashes.
	doc    *document.Document
	hashes []uint64
	text   summary
	// wantsNewline is whether the text should end in a newline. A blank last line forces one on the text itself.
	wantsNewline bool
	// ending is the file's kind of line ending, which a text of one line may no longer show.
	ending document.Ending
}

// summary is what a ledger knows of a text apart from its lines.
type summary struct {
	_            struct{} `cbor:",toarray"`
	Fingerprint  uint64
	Lines        int
	FinalNewline bool
	Ending       document.Ending // of the first line
}

func summaryOf(doc *document.Document) summary {
	return summary{Fingerprint: doc.Fingerprint(), Lines: doc.Len(), FinalNewline: doc.FinalNewline(), Ending: doc.Line(0).Ending()}
}

// orEmpty returns an empty document for a file that does not exist.
func orEmpty(doc *document.Document) *document.Document {
	if doc == nil {
		return document.New("", document.Disk)
	}
	return doc
}

// row is one line that a hunk has added or removed, or else a run of other lines.
type row struct {
	run int // how many other lines it stands for; the remaining fields are then unused

	line               document.Line
	present            bool // whether the line is in the text
	addedBy, removedBy *hunk
	// written is the line as its author wrote it, if someone has typed on it since.
	written *document.Line
	// A landmark is the hash of a line that stood near a displaced hunk. If it comes back, so does the hunk.
	landmark bool
}

// size returns how many of the text's lines the row is.
func (r *row) size() int {
	if r.present {
		return 1
	}
	return r.run
}

// original returns the line as its author wrote it.
func (r *row) original() document.Line {
	if r.written != nil {
		return *r.written
	}
	return r.line
}

// retype gives an added line the text that someone has made of it.
func (r *row) retype(line document.Line) {
	written := r.original()
	r.line, r.written = line, &written
	if line.Hash == written.Hash {
		r.written = nil
	}
}

// vanish takes the line out of the text, for another reason than that a hunk has removed it.
func (r *row) vanish() {
	r.line, r.written, r.present = r.original(), nil, false
}

// state is where a hunk is in its life.
type state uint8

const (
	pending   state = iota
	undone          // the text is as it was before the hunk, and redo may bring it back
	reverted        // likewise, by a revert
	displaced       // the text around it was replaced, so nobody knows where it belongs
	forgotten
)

type hunk struct {
	id     string
	origin *Origin
	whole  Whole
	state  state
	since  int // when the state last changed, by the weave's clock
	// flipsNewline says that the hunk added or removed the final newline.
	flipsNewline bool
}

// applied reports whether a hunk's change counts as made. It is false for nil.
func (h *hunk) applied() bool { return h != nil && (h.state == pending || h.state == displaced) }

// dormant reports whether a hunk has been taken back and may return. It is false for nil.
func (h *hunk) dormant() bool { return h != nil && (h.state == undone || h.state == reverted) }

func (w *weave) setState(h *hunk, s state) {
	if h.flipsNewline && h.dormant() != (s == undone || s == reverted) {
		w.wantsNewline = !w.wantsNewline
	}
	w.clock++
	h.state, h.since = s, w.clock
}

// forget ends a hunk's life, and leaves the text as it is. Its rows go at the next tidy.
func (w *weave) forget(h *hunk) {
	if h.state == pending && h.whole.File == Deleted {
		for _, earlier := range w.hunks[:slices.Index(w.hunks, h)] {
			earlier.state = forgotten
		}
	}
	h.state = forgotten
	w.dirty = true
}

// named returns the pending hunks with the given IDs, oldest first.
func (w *weave) named(ids []string) []*hunk {
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	return w.filter(func(h *hunk) bool { return h.state == pending && wanted[h.id] })
}

// listed returns the hunks that a person is shown. A file that someone else has deleted has none.
func (w *weave) listed(doc *document.Document) []*hunk {
	hunks := w.filter(func(h *hunk) bool { return h.state == pending })
	if doc == nil && !slices.ContainsFunc(hunks, func(h *hunk) bool { return h.whole.File == Deleted }) {
		return nil
	}
	return hunks
}

func (w *weave) filter(test func(*hunk) bool) []*hunk {
	var hunks []*hunk
	for _, h := range w.hunks {
		if test(h) {
			hunks = append(hunks, h)
		}
	}
	return hunks
}

// extent is where a hunk lies: from its first row to its last, and on the text's lines [from, to).
type extent struct{ first, last, from, to int }

// extents returns the extent of each hunk that has rows.
func (w *weave) extents() map[*hunk]*extent {
	extents := make(map[*hunk]*extent, len(w.hunks))
	line := 0
	for i, r := range w.rows {
		for _, h := range [...]*hunk{r.addedBy, r.removedBy} {
			if h == nil {
				continue
			}
			e := extents[h]
			if e == nil {
				e = &extent{first: i, from: line}
				extents[h] = e
			}
			e.last, e.to = i, line+r.size()
		}
		line += r.size()
	}
	return extents
}

// rowsOf returns the rows within an extent, which may be nil.
func (w *weave) rowsOf(e *extent) []*row {
	if e == nil {
		return nil
	}
	return w.rows[e.first : e.last+1]
}

// tidy enforces the bounds, and removes what only forgotten hunks needed.
func (w *weave) tidy() {
	w.evict()
	for w.dirty {
		w.dirty = false
		w.sweep()
	}
}

func (w *weave) evict() {
	if len(w.hunks) == 0 {
		return
	}
	count, total := len(w.hunks), 0
	for _, r := range w.rows {
		total += len(r.line.Text) + rowBytes
	}
	oldest := w.hunks[count-1].origin.Time.Add(-dormancy)
	for _, h := range w.hunks {
		total += len(h.whole.Bytes)
		if h.state != pending && h.origin.Time.Before(oldest) {
			w.forget(h)
		}
	}
	if count <= MaxHunks && total <= MaxBytes {
		return
	}
	sizes := map[*hunk]int{}
	for _, r := range w.rows {
		owner := r.removedBy
		if owner == nil {
			owner = r.addedBy
		}
		sizes[owner] += len(r.line.Text) + rowBytes
	}
	// The newest hunk stays whatever its size, so that the last change can always be taken back.
	newest := w.hunks[count-1]
	idle := w.filter(func(h *hunk) bool { return h.state != pending })
	for _, h := range append(idle, w.filter(func(h *hunk) bool { return h.state == pending && h != newest })...) {
		if count <= MaxHunks && total <= MaxBytes {
			break
		}
		count--
		total -= sizes[h] + len(h.whole.Bytes)
		w.forget(h)
	}
}

func (w *weave) sweep() {
	w.hunks = slices.DeleteFunc(w.hunks, func(h *hunk) bool { return h.state == forgotten })
	anyDisplaced := slices.ContainsFunc(w.hunks, func(h *hunk) bool { return h.state == displaced })
	rewritten, remains := map[*hunk]bool{}, map[*hunk]bool{}
	var out builder
	for _, r := range w.rows {
		if r.addedBy != nil && r.addedBy.state == forgotten {
			r.addedBy, r.written = nil, nil
		}
		if r.removedBy != nil && r.removedBy.state == forgotten {
			r.removedBy = nil
			if !r.present {
				rewritten[r.addedBy] = true
				continue
			}
		}
		if r.addedBy == nil && r.removedBy == nil && (!r.landmark || !anyDisplaced) {
			out.addRun(r.size())
			continue
		}
		if r.present || r.removedBy.applied() {
			remains[r.addedBy] = true
		}
		out.add(r)
	}
	w.rows = out.rows
	for h := range rewritten {
		if h.applied() && !remains[h] {
			w.forget(h)
		}
	}
}

// clone returns a copy whose rows and hunks may be changed. They have the same indexes in both.
func (w *weave) clone() *weave {
	c := *w
	c.hunks, c.rows = make([]*hunk, len(w.hunks)), make([]*row, len(w.rows))
	copies := make(map[*hunk]*hunk, len(w.hunks))
	for i, h := range w.hunks {
		c.hunks[i] = new(*h)
		copies[h] = c.hunks[i]
	}
	for i, r := range w.rows {
		c.rows[i] = new(*r)
		c.rows[i].addedBy, c.rows[i].removedBy = copies[r.addedBy], copies[r.removedBy]
	}
	return &c
}

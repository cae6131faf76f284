package review

import (
	"slices"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// deepestCommit is how many layers of later hunks are looked under for one that has been committed.
const deepestCommit = 8

// DropCommitted keeps the hunks that are in a committed text, which is nil if the commit has no such file,
// and returns their IDs.
//
// The time is that of the last commit that changed the file. Later hunks stay even if the text has them:
// such a hunk has thrown away uncommitted work, which is just what a person may want back.
func (l *Ledger) DropCommitted(doc, committed *document.Document, at time.Time) []string {
	l.lock()
	defer l.mu.Unlock()
	l.weave.follow(doc)
	early := func(h *hunk) bool { return h.state == pending && h.origin.Time.Unix() <= at.Unix() }
	var ids []string
	for _, h := range l.weave.filter(early) {
		exists := committed != nil
		if h.whole.File == Deleted && !exists || h.whole.File == Renamed && exists || h.whole.File == Created && exists {
			ids = append(ids, h.id)
		}
	}
	if committed == nil || !slices.ContainsFunc(l.weave.hunks, early) {
		return l.keep(ids)
	}
	hashes := linediff.DocumentHashes(committed)
	w := l.weave.clone()
	current := linediff.DocumentHashes(w.doc)
	var runs [][]uint64 // the hashes of each run of other lines, which are the same in every layer
	for _, r := range w.rows {
		if r.run > 0 {
			runs = append(runs, current[:r.run])
		}
		current = current[r.size():]
	}
	for range deepestCommit {
		// The commit may have been made before or after the person typed on the agent's lines.
		for _, asWritten := range [...]bool{false, true} {
			for _, h := range w.within(hashes, runs, asWritten) {
				if early(h) {
					ids = append(ids, h.id)
				}
			}
		}
		covering := w.topLayer()
		if len(covering) == 0 {
			break
		}
		w.takeBack(covering)
	}
	return l.keep(ids)
}

// topLayer returns the hunks that have rewritten lines of other hunks, and have not been rewritten themselves.
func (w *weave) topLayer() []string {
	covers, covered := map[*hunk]bool{}, map[*hunk]bool{}
	for _, r := range w.rows {
		if r.addedBy.applied() && r.removedBy.applied() && !r.present {
			covers[r.removedBy], covered[r.addedBy] = true, true
		}
	}
	return idsOf(w.filter(func(h *hunk) bool { return covers[h] && !covered[h] }))
}

// within returns the hunks to lines whose effect is wholly in another text.
func (w *weave) within(other []uint64, runs [][]uint64, asWritten bool) []*hunk {
	var hashes []uint64
	starts := make([]int, len(w.rows)+1)
	for i, r := range w.rows {
		switch {
		case r.run > 0:
			hashes, runs = append(hashes, runs[0]...), runs[1:]
		case asWritten && r.addedBy.applied() && !r.removedBy.applied():
			hashes = append(hashes, r.original().Hash)
		case r.present:
			hashes = append(hashes, r.line.Hash)
		}
		starts[i+1] = len(hashes)
	}
	// differs marks the lines that the other text lacks, and extra the places where it has more.
	differs, extra := make([]bool, len(hashes)+1), make([]bool, len(hashes)+1)
	for _, c := range linediff.ByText(hashes, other) {
		narrow := linediff.Trimmed(c, hashes, other)
		for line := c.From; line <= c.To; line++ {
			differs[line] = differs[line] || line < c.To
			extra[line] = narrow.NewFrom < narrow.NewTo
		}
	}
	missing, adds, unremoved := map[*hunk]bool{}, map[*hunk]bool{}, map[*hunk]bool{}
	for i, r := range w.rows {
		if starts[i+1] > starts[i] {
			adds[r.addedBy] = true
			missing[r.addedBy] = missing[r.addedBy] || differs[starts[i]]
			continue
		}
		if r.removedBy.applied() {
			missing[r.addedBy] = true
			unremoved[r.removedBy] = unremoved[r.removedBy] || extra[starts[i]]
		}
	}
	return w.filter(func(h *hunk) bool { return h.whole.File == "" && !missing[h] && (adds[h] || !unremoved[h]) })
}

// Package merge brings a change on the disk into a buffer with unsaved work, and an agent's patch to that buffer
// onto the disk. It does no I/O.
//
// A buffer keeps a base: the saved text, as a snapshot from the buffer's own history, so that the lines which the
// person has not touched have the same identities in both. Only a base's lines count. Its line endings and byte order
// mark need not be the file's, so it is never written to the disk.
//
// Conflicts are not stored. Where there is one, the base keeps its old lines, and the next merge finds it again.
// It is gone as soon as the disk goes back or the two sides agree.
package merge

import (
	"slices"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// Merge is what a text on the disk means for a buffer.
type Merge struct {
	// Hunks and FinalNewline are the arguments of the buffer's Splice.
	Hunks        []document.Hunk
	FinalNewline bool
	// Conflicts are the disk's changes that stay out of the buffer, in order.
	Conflicts []Conflict

	base, buffer, disk text
	regions            []region
}

// Conflict is a change on the disk to lines that the person has changed too.
type Conflict struct {
	// ID depends only on the disk's change, so it stays the same while the person types.
	ID uint64
	// From and To span the person's lines, in the buffer as it is once the merge's hunks have landed.
	From, To int
	// Disk is the disk's version of those lines.
	Disk []string
}

// text is one of the three sides of a merge.
type text struct {
	doc    *document.Document
	lines  []document.Line
	hashes []uint64
}

func textOf(doc *document.Document) text {
	lines := linediff.Lines(doc, 0, doc.Len())
	return text{doc, lines, linediff.Hashes(lines)}
}

// Disk merges the file's present text into a buffer.
func Disk(base, buffer *document.Document, diskText string) *Merge {
	disk := document.New(diskText, buffer.Dialect())
	m := &Merge{FinalNewline: buffer.FinalNewline(), base: text{doc: base}, disk: text{doc: disk}}
	m.buffer.doc = buffer
	if disk.Fingerprint() == base.Fingerprint() {
		return m
	}
	m.base, m.buffer, m.disk = textOf(base), textOf(buffer), textOf(disk)
	m.regions = m.findRegions()
	m.layOut()
	return m
}

// Changes reports whether the merge changes the buffer.
func (m *Merge) Changes() bool {
	return len(m.Hunks) > 0 || m.FinalNewline != m.buffer.doc.FinalNewline()
}

// Take settles a conflict with the disk's version, which joins the hunks. It reports whether there is such a conflict.
func (m *Merge) Take(id uint64) bool { return m.settle(id, takeDisk) }

// Drop settles a conflict with the person's version. It reports whether there is such a conflict.
func (m *Merge) Drop(id uint64) bool { return m.settle(id, keepBuffer) }

func (m *Merge) settle(id uint64, how outcome) bool {
	i := slices.IndexFunc(m.regions, func(r region) bool { return r.outcome == conflict && r.id == id })
	if i < 0 {
		return false
	}
	m.regions[i].outcome = how
	m.layOut()
	return true
}

// layOut derives the exported fields from the regions.
func (m *Merge) layOut() {
	m.Hunks, m.Conflicts = nil, nil
	growth, endHeld := 0, false
	for i := range m.regions {
		r := &m.regions[i]
		r.merged.from = r.buffer.from + growth
		if c, lands := m.landing(r); lands {
			m.addHunk(c)
			growth += c.Growth()
		}
		r.merged.to = r.buffer.to + growth
		if r.outcome == conflict {
			held := Conflict{ID: r.id, From: r.merged.from, To: r.merged.to, Disk: []string{}}
			for _, line := range m.disk.lines[r.disk.from:r.disk.to] {
				held.Disk = append(held.Disk, line.Text)
			}
			m.Conflicts = append(m.Conflicts, held)
		}
		endHeld = r.outcome == conflict && r.base.to == len(m.base.lines)
	}
	// The final newline belongs to the last line. An empty file says nothing about it.
	m.FinalNewline = m.buffer.doc.FinalNewline()
	emptied := len(m.disk.lines) == 0 && len(m.buffer.lines)+growth > 0
	if !endHeld && !emptied && m.disk.doc.FinalNewline() != m.base.doc.FinalNewline() {
		m.FinalNewline = m.disk.doc.FinalNewline()
	}
}

// landing returns which of the buffer's lines give way to which of the disk's in a region.
func (m *Merge) landing(r *region) (c linediff.Change, lands bool) {
	c = linediff.Change{From: r.buffer.from, To: r.buffer.to, NewFrom: r.disk.from, NewTo: r.disk.to}
	switch r.outcome {
	case takeDisk:
		c = linediff.Trimmed(c, m.buffer.hashes, m.disk.hashes)
	case insertAbove:
		c.To, c.NewTo = c.From, c.NewTo-r.base.len()
	case insertBelow:
		c.From, c.NewFrom = c.To, c.NewFrom+r.base.len()
	case keepBuffer, conflict:
		return c, false
	}
	return c, c.From < c.To || c.NewFrom < c.NewTo
}

func (m *Merge) addHunk(c linediff.Change) {
	lines := linediff.Detached(m.disk.lines[c.NewFrom:c.NewTo])
	if last := len(m.Hunks) - 1; last >= 0 && m.Hunks[last].To == c.From {
		m.Hunks[last].To = c.To
		m.Hunks[last].Lines = append(m.Hunks[last].Lines, lines...)
		return
	}
	m.Hunks = append(m.Hunks, document.Hunk{From: c.From, To: c.To, Lines: lines})
}

// Base returns the next base, given the buffer just after the hunks have landed. It has the disk's lines, except that
// it keeps the old base's where there is a conflict.
func (m *Merge) Base(merged *document.Document) *document.Document {
	var hunks []document.Hunk
	finalNewline := m.disk.doc.FinalNewline()
	for _, r := range m.regions {
		if r.outcome == conflict {
			if r.base.to == len(m.base.lines) {
				finalNewline = m.base.doc.FinalNewline()
			}
			continue
		}
		lines := linediff.Detached(m.disk.lines[r.disk.from:r.disk.to])
		landed := linediff.Lines(merged, r.merged.from, r.merged.to)
		for i, match := range document.Align(linediff.Hashes(landed), linediff.Hashes(lines)) {
			if match >= 0 {
				lines[i] = landed[match]
			}
		}
		hunks = append(hunks, document.Hunk{From: r.base.from, To: r.base.to, Lines: lines})
	}
	return graft(m.base.doc, hunks, finalNewline)
}

package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"hashline-ls/document"
	"hashline-ls/internal/merge"
)

// Change describes a pending hunk, as it lies in the text now.
type Change struct {
	ID string
	Origin
	File    FileChange
	OldName string // of a renamed file
	// Typed says that someone has typed on its lines or between them, which a revert leaves in the text.
	Typed bool
	// From and To span its lines. They are equal where it has none.
	From, To int
	// Lines are the author's lines among those, as pairs of from and to.
	Lines [][2]int
	// Removed and Added are the lines that it took out and put in.
	Removed, Added []string
	// Diff shows both as a unified diff.
	Diff string
}

// Pending returns the pending hunks, in the order of their lines. The path names the file in diffs.
func (l *Ledger) Pending(path string, doc *document.Document) []Change {
	l.lock()
	defer l.mu.Unlock()
	l.weave.follow(doc)
	return l.weave.describe(path, l.weave.listed(doc))
}

func (w *weave) describe(path string, hunks []*hunk) []Change {
	extents := w.extents()
	changes := make([]Change, len(hunks))
	for i, h := range hunks {
		c := &changes[i]
		*c = Change{ID: h.id, Origin: *h.origin, File: h.whole.File, OldName: cmp.Or(h.whole.OldName, h.whole.OldPath)}
		if e := extents[h]; e != nil {
			c.From, c.To = e.from, e.to
		}
		var body diffBody
		line := c.From
		for _, r := range w.rowsOf(extents[h]) {
			c.Typed = c.Typed || r.size() > 0 && (r.addedBy == nil || r.addedBy == h && r.written != nil)
			switch {
			case r.addedBy == h:
				c.Added = append(c.Added, r.original().Text)
				body.add('+', r.original(), h.flipsNewline)
				if r.present {
					c.addLine(line)
				}
			case r.removedBy == h:
				c.Removed = append(c.Removed, r.line.Text)
				body.add('-', r.line, h.flipsNewline)
			case c.File == "":
				body.addLines(' ', w.doc, line, line+r.size())
			}
			line += r.size()
		}
		c.Diff = body.unified(path, c, w.doc)
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.From, b.From) })
	return changes
}

func (c *Change) addLine(line int) {
	if last := len(c.Lines) - 1; last >= 0 && c.Lines[last][1] == line {
		c.Lines[last][1]++
	} else {
		c.Lines = append(c.Lines, [2]int{line, line + 1})
	}
}

// OfConflict describes a conflict in a buffer, whose lines are the ones removed. The file's absolute path
// goes into the ID, and path into the diff. The caller adds the author and time.
func OfConflict(absolute, path string, doc *document.Document, conflict merge.Conflict) Change {
	c := Change{ID: ConflictID(absolute, conflict), Origin: Origin{Kind: Conflict}, From: conflict.From, To: conflict.To, Added: conflict.Disk}
	var body diffBody
	for i, line := range doc.Lines(c.From, c.To) {
		c.Removed = append(c.Removed, line.Text)
		c.addLine(i)
		body.add('-', line, false)
	}
	for _, text := range conflict.Disk {
		body.add('+', document.Line{Text: text}, false)
	}
	c.Diff = body.unified(path, &c, doc)
	return c
}

// ConflictID returns the ID under which a conflict in the file at an absolute path is reviewed.
func ConflictID(absolute string, conflict merge.Conflict) string {
	return idOf(xxhash.Sum64String(absolute) + conflict.ID)
}

// diffBody is the lines of a unified diff, and how many of them each side has.
type diffBody struct {
	text       strings.Builder
	old, fresh int
}

func (b *diffBody) add(sign byte, line document.Line, showsNewline bool) {
	b.text.WriteByte(sign)
	b.text.WriteString(line.Text)
	b.text.WriteByte('\n')
	if showsNewline && line.Ending() == document.NoEnding {
		b.text.WriteString("\\ No newline at end of file\n")
	}
	if sign != '+' {
		b.old++
	}
	if sign != '-' {
		b.fresh++
	}
}

func (b *diffBody) addLines(sign byte, doc *document.Document, from, to int) {
	for _, line := range doc.Lines(from, to) {
		b.add(sign, line, false)
	}
}

// unified returns the body as a whole diff, with headers and the lines around the change.
func (b *diffBody) unified(path string, c *Change, doc *document.Document) string {
	oldName, newName, context := "a/"+path, "b/"+path, 3
	switch c.File {
	case Created:
		oldName, context = "/dev/null", 0
	case Deleted:
		newName, context = "/dev/null", 0
	case Renamed:
		return fmt.Sprintf("rename from %s\nrename to %s\n", c.OldName, path)
	}
	header := fmt.Sprintf("--- %s\n+++ %s\n", oldName, newName)
	if b.old+b.fresh == 0 {
		return header
	}
	from := max(0, c.From-context)
	var above diffBody
	above.addLines(' ', doc, from, c.From)
	b.addLines(' ', doc, c.To, min(doc.Len(), c.To+context))
	side := func(count int) string { return fmt.Sprintf("%d,%d", from+min(1, count), count) }
	return fmt.Sprintf("%s@@ -%s +%s @@\n%s%s", header, side(above.old+b.old), side(above.fresh+b.fresh), &above.text, &b.text)
}

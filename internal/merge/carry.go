package merge

import (
	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// Carry turns a patch's hunks to a buffer into hunks to its base. It fails if they touch lines that are only in the
// buffer, or lie between such lines. Its cost depends on the hunks and the person's changes beside them, and not on
// the size of the file.
//
// The result fits the file too, provided that the file has the base's lines.
func Carry(base, buffer *document.Document, hunks []document.Hunk) (onBase []document.Hunk, ok bool) {
	end := 0
	for _, hunk := range hunks {
		from, ok := place(base, buffer, span{hunk.From, hunk.To})
		if !ok || from < end {
			return nil, false
		}
		end = from + hunk.To - hunk.From
		onBase = append(onBase, document.Hunk{From: from, To: end, Lines: linediff.Detached(hunk.Lines)})
	}
	return onBase, true
}

// place returns where some of the buffer's lines start in the base.
func place(base, buffer *document.Document, lines span) (int, bool) {
	// The comparison is confined to what lies between the nearest lines that both have.
	above, baseAbove := nearestShared(base, buffer, lines.from-1, -1)
	below, baseBelow := nearestShared(base, buffer, lines.to, 1)
	if baseBelow <= baseAbove {
		return 0, false
	}
	from := baseAbove + lines.from - above
	for _, c := range linediff.ByIdentity(linediff.Lines(base, baseAbove+1, baseBelow), linediff.Lines(buffer, above+1, below), buffer) {
		c = c.Shifted(baseAbove+1, above+1)
		switch {
		case c.NewFrom >= lines.to:
			return from, true
		case c.NewTo > lines.from:
			return 0, false
		}
		from -= c.Growth()
	}
	return from, true
}

// nearestShared steps from a line of the buffer to the first that the base has too, or to just beyond the edge.
func nearestShared(base, buffer *document.Document, line, step int) (inBuffer, inBase int) {
	for length := buffer.Len(); line >= 0 && line < length; line += step {
		for _, ref := range buffer.Refs(line, line+1) {
			if found := base.Find(ref); found.Fate == document.Intact {
				return line, found.Line
			}
		}
	}
	if step < 0 {
		return -1, -1
	}
	return buffer.Len(), base.Len()
}

// Rebase returns the base once a carried patch is in both the file and the buffer. The hunks and onBase are those
// of [Carry], patched is the buffer just after the patch, and finalNewline is the file's.
func Rebase(base, patched *document.Document, hunks, onBase []document.Hunk, finalNewline bool) *document.Document {
	grafts := make([]document.Hunk, len(hunks))
	growth := 0
	for i, hunk := range hunks {
		from := hunk.From + growth
		grafts[i] = document.Hunk{From: onBase[i].From, To: onBase[i].To, Lines: linediff.Lines(patched, from, from+len(hunk.Lines))}
		growth += len(hunk.Lines) - (hunk.To - hunk.From)
	}
	return graft(base, grafts, finalNewline)
}

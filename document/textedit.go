package document

import (
	"strings"
	"unicode/utf8"
)

// TextEdit replaces the text between two positions.
type TextEdit struct {
	Start, End Position
	Text       string
}

// stretch is the lines or bytes [from, to) of one text, which became [newFrom, newTo) of another.
type stretch struct{ from, to, newFrom, newTo int }

// maxFineEdits is the most edits into which changed stretches are divided. Editors take thousands of edits slowly.
const maxFineEdits = 4000

// TextEdits returns the edits that turn d into after, which is d with the hunks spliced in.
//
// They leave as much text in place as they can, so that cursors, marks and folds stay on it: old and new lines are
// paired, and a line that is re-indented changes only in its indentation. They are in order and never touch each other,
// since Neovim garbles edits that do. Text is appended before a final newline, where Neovim adds no blank line.
func (d *Document) TextEdits(after *Document, hunks []Hunk, encoding Encoding) []TextEdit {
	// Vim supplies an empty buffer's one line, and a CR that was left for its ending could stay behind as text.
	if d.dialect == Vim && d.Len() > 0 && after.Len() == 0 {
		return []TextEdit{{End: Position{Line: d.Len()}}}
	}
	moved := movedLines(hunks)
	var edits []TextEdit
	for _, s := range d.stretches(after, hunks) {
		was, is := d.text(s.from, s.to), after.text(s.newFrom, s.newTo)
		if was == is {
			continue
		}
		kept := keptText(d.slice(s.from, s.to), after.slice(s.newFrom, s.newTo), moved)
		if s.to == d.root.lines {
			kept = keepLastEnding(kept, was, is)
		}
		differences := differencesAround(kept, was, is)
		if len(edits)+len(differences) > maxFineEdits {
			differences = differencesAround(nil, was, is)
		}
		cursor := cursor{doc: d, encoding: encoding, line: s.from}
		for _, diff := range differences {
			edits = append(edits, TextEdit{Start: cursor.seek(diff.from), End: cursor.seek(diff.to), Text: is[diff.newFrom:diff.newTo]})
		}
	}
	return edits
}

// stretches returns the lines in which d and after may differ, with at least one unchanged line between any two.
func (d *Document) stretches(after *Document, hunks []Hunk) []stretch {
	var stretches []stretch
	add := func(s stretch) {
		for len(stretches) > 0 && s.from <= stretches[len(stretches)-1].to {
			previous := stretches[len(stretches)-1]
			stretches = stretches[:len(stretches)-1]
			if previous.from <= s.from {
				s.from, s.newFrom = previous.from, previous.newFrom
			}
		}
		stretches = append(stretches, s)
	}
	length, growth := d.Len(), 0
	atEnd := d.FinalNewline() != after.FinalNewline()
	for _, hunk := range hunks {
		s := stretch{from: hunk.From, to: hunk.To, newFrom: hunk.From + growth}
		growth += len(hunk.Lines) - (hunk.To - hunk.From)
		s.newTo = hunk.To + growth
		if s.to == length {
			atEnd = true
		} else if s.newTo < after.Len() && d.Line(s.to).Ending() != after.Line(s.newTo).Ending() {
			s.to, s.newTo = s.to+1, s.newTo+1
		}
		add(s)
	}
	if atEnd {
		add(stretch{from: length, newFrom: after.Len(), to: d.root.lines, newTo: after.root.lines})
		// The line above the last stretch may gain or lose its ending, and an edit may have to start there.
		if last := stretches[len(stretches)-1]; last.from > 0 {
			last.from, last.newFrom = last.from-1, last.newFrom-1
			add(last)
		}
	}
	return stretches
}

// slice returns the lines [from, to), without the empty place after a final newline.
func (d *Document) slice(from, to int) []Line {
	lines := make([]Line, 0, max(0, to-from))
	for _, line := range d.Lines(from, to) {
		if !line.isTail() {
			lines = append(lines, line)
		}
	}
	return lines
}

// sharedEnding returns the length of the line ending with which both texts end, or 0.
func sharedEnding(was, is string) int {
	for _, ending := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(was, ending) && strings.HasSuffix(is, ending) {
			return len(ending)
		}
	}
	return 0
}

// keepLastEnding has the document's final newline stay the final one, so that no edit lies beyond it.
func keepLastEnding(kept []run, was, is string) []run {
	size := sharedEnding(was, is)
	if size == 0 {
		return kept
	}
	final := run{old: len(was) - size, new: len(is) - size, size: size}
	var runs []run
	for _, r := range kept {
		r.size = min(r.size, final.old-r.old, final.new-r.new)
		runs = append(runs, r)
	}
	return append(runs, final)
}

// differencesAround returns the bytes in which two texts differ, given runs of bytes that stay.
func differencesAround(kept []run, was, is string) []stretch {
	var differences []stretch
	var gap stretch
	closeGap := func(to, newTo int) {
		gap.to, gap.newTo = to, newTo
		if was[gap.from:to] != is[gap.newFrom:newTo] {
			differences = append(differences, trim(gap, was, is))
		}
	}
	for _, r := range kept {
		if r.size > 0 && canCut(was, r.old) && canCut(is, r.new) && canCut(was, r.old+r.size) && canCut(is, r.new+r.size) {
			closeGap(r.old, r.new)
			gap = stretch{from: r.old + r.size, newFrom: r.new + r.size}
		}
	}
	closeGap(len(was), len(is))
	return differences
}

// trim cuts a stretch of bytes down to what differs.
func trim(s stretch, was, is string) stretch {
	was, is = was[s.from:s.to], is[s.newFrom:s.newTo]
	shorter := min(len(was), len(is))
	// A shared last ending is set aside first, so the common start cannot swallow it.
	prefix, suffix := 0, sharedEnding(was, is)
	for prefix < shorter-suffix && was[prefix] == is[prefix] {
		prefix++
	}
	for suffix < shorter-prefix && was[len(was)-1-suffix] == is[len(is)-1-suffix] {
		suffix++
	}
	for !canCut(was, prefix) || !canCut(is, prefix) {
		prefix--
	}
	for !canCut(was, len(was)-suffix) || !canCut(is, len(is)-suffix) {
		suffix--
	}
	return stretch{from: s.from + prefix, to: s.to - suffix, newFrom: s.newFrom + prefix, newTo: s.newTo - suffix}
}

// canCut reports whether an offset is neither inside a character nor inside a CRLF.
func canCut(text string, at int) bool {
	return at == 0 || at == len(text) || utf8.RuneStart(text[at]) && text[at-1:at+1] != "\r\n"
}

// cursor turns rising byte offsets, counted from the start of some line, into positions.
type cursor struct {
	doc            *Document
	encoding       Encoding
	line, start    int // the present line, and the offset of its text
	bytes, columns int // how much of that line has been passed
}

func (c *cursor) seek(offset int) Position {
	line := c.doc.Line(c.line)
	for offset > c.start+len(line.Text) {
		c.line, c.start = c.line+1, c.start+line.size()
		c.bytes, c.columns = 0, 0
		line = c.doc.Line(c.line)
	}
	c.columns += c.encoding.Width(line.Text[c.bytes : offset-c.start])
	c.bytes = offset - c.start
	return Position{Line: c.line, Column: c.encoding.Width(c.doc.markOn(c.line)) + c.columns}
}

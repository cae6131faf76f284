package feedback

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"hashline-ls/document"
)

// Edit is one of a language server's text edits. Its columns do not count a byte order mark.
type Edit struct {
	Start, End document.Position
	Text       string
}

// ErrStale reports edits that cannot have been computed for the text at hand.
var ErrStale = errors.New("the edits do not fit the file's text")

// RenameHunks turns the edits of a rename in one file into hunks of whole lines, and says whether the text then ends in a newline.
// Each edit that writes the new name must replace the old one, and no other word may be replaced. That catches a server
// which has not seen the present text.
func RenameHunks(doc *document.Document, edits []Edit, encoding document.Encoding, oldName, newName string) ([]document.Hunk, bool, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start.Line, b.Start.Line), cmp.Compare(a.Start.Column, b.Start.Column))
	})
	var hunks []document.Hunk
	finalNewline := doc.FinalNewline()
	for len(edits) > 0 {
		// Edits that share a line go into one hunk.
		first, last, count := edits[0].Start.Line, edits[0].End.Line, 1
		for ; count < len(edits) && edits[count].Start.Line <= last; count++ {
			last = max(last, edits[count].End.Line)
		}
		if first < 0 || first > doc.Len() || last < first {
			return nil, false, ErrStale
		}
		old := newPassage(doc, first, min(last+1, doc.Len()))
		text, err := old.apply(edits[:count], encoding, oldName, newName)
		if err != nil {
			return nil, false, err
		}
		replaces := slices.ContainsFunc(edits[:count], func(e Edit) bool { return e.Start != e.End })
		if replaces && !slices.Equal(otherWords(old.text, oldName, newName), otherWords(text, oldName, newName)) {
			return nil, false, ErrStale
		}
		if last >= doc.Len()-1 {
			finalNewline = strings.HasSuffix(text, "\n")
		}
		hunks = append(hunks, old.hunks(text)...)
		edits = edits[count:]
	}
	return hunks, finalNewline, nil
}

// otherWords returns the words of a text that a rename has no business with. It may add or drop the "as" of an import.
func otherWords(text, oldName, newName string) []string {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	}
	own := words(oldName + " " + newName + " as")
	return slices.DeleteFunc(words(text), func(word string) bool { return slices.Contains(own, word) })
}

// passage is some lines of a document, with a line feed for each ending.
type passage struct {
	first  int
	lines  []string
	starts []int // the offset of each line in text
	text   string
}

func newPassage(doc *document.Document, from, to int) passage {
	p := passage{first: from}
	var text strings.Builder
	for _, line := range doc.Lines(from, to) {
		p.lines, p.starts = append(p.lines, line.Text), append(p.starts, text.Len())
		text.WriteString(line.Text)
		if line.Ending() != document.NoEnding {
			text.WriteByte('\n')
		}
	}
	p.text = text.String()
	return p
}

// offset returns where a position is in the text. As LSP asks, a column past the end of its line means that end.
func (p passage) offset(at document.Position, encoding document.Encoding) int {
	index := at.Line - p.first
	if index >= len(p.lines) {
		return len(p.text)
	}
	width := 0
	for offset, c := range p.lines[index] {
		if width >= at.Column {
			return p.starts[index] + offset
		}
		width += encoding.Width(string(c))
	}
	return p.starts[index] + len(p.lines[index])
}

func (p passage) apply(edits []Edit, encoding document.Encoding, oldName, newName string) (string, error) {
	var text strings.Builder
	done := 0
	for _, edit := range edits {
		if edit.End.Line < edit.Start.Line {
			return "", ErrStale
		}
		start, end := p.offset(edit.Start, encoding), p.offset(edit.End, encoding)
		if start < done || end < start {
			return "", ErrStale
		}
		// Some servers insert the new name beside the old one, as in "old as new".
		replaced := cmp.Or(p.text[start:end], p.text)
		if strings.Contains(edit.Text, newName) && !strings.Contains(replaced, oldName) {
			return "", ErrStale
		}
		text.WriteString(p.text[done:start])
		text.WriteString(strings.ReplaceAll(edit.Text, "\r\n", "\n"))
		done = end
	}
	return text.String() + p.text[done:], nil
}

// hunks returns what turns the passage into a text. A server may send the whole file, and unchanged lines keep their anchors.
func (p passage) hunks(text string) []document.Hunk {
	var lines []document.Line
	for _, line := range document.Split(text, document.Disk) {
		lines = append(lines, document.NewLine(line.Text, document.NoEnding))
	}
	if len(lines) != len(p.lines) {
		return []document.Hunk{{From: p.first, To: p.first + len(p.lines), Lines: lines}}
	}
	var hunks []document.Hunk
	for i, line := range lines {
		if line.Text != p.lines[i] {
			hunks = append(hunks, document.Hunk{From: p.first + i, To: p.first + i + 1, Lines: lines[i : i+1]})
		}
	}
	return hunks
}

package syntax

import (
	"math"
	"slices"

	"hashline-ls/document"
)

// reach is how many lines are scanned to learn the context of a line. In a file up to this length every answer
// rests on the whole text. Beyond it, scanning starts at a line that looks like the start of a top-level block.
const reach = 20_000

// reader scans a document on demand, and keeps what it found on each line.
type reader struct {
	*Language
	doc     *document.Document
	scanner scanner
	// first is the first line that is kept.
	first int
	lines []line
}

// readerAt returns a reader that knows the context of the given line.
func (l *Language) readerAt(doc *document.Document, number int) *reader {
	r := &reader{Language: l, doc: doc, scanner: scanner{language: l}, first: max(number-longestPreamble, 0)}
	switch {
	case l.parser == noParser:
	case number <= reach:
		r.skip(0)
	default:
		// A start inside a long string turns code into text and text into code, which shows as a fault or an endless string.
		for distance := reach / 10; distance < reach; distance *= 3 {
			if r.skip(l.topLevelAbove(doc, number-distance)) && r.scanner.top().kind < inString {
				break
			}
		}
	}
	return r
}

// skip scans anew from a line up to r.first, without keeping what it finds. It reports whether there was no fault.
func (r *reader) skip(from int) bool {
	r.scanner = scanner{language: r.Language}
	sound := true
	for index, text := range r.doc.Lines(from, r.first) {
		sound = r.scanner.scan(index, text.Text).fault == nil && sound
	}
	return sound
}

// line returns what is on a line, which must be in the document and not above r.first.
func (r *reader) line(number int) *line {
	if next := r.first + len(r.lines); number >= next {
		const batch = 32
		for index, text := range r.doc.Lines(next, min(number+batch, r.doc.Len())) {
			r.lines = append(r.lines, r.scanner.scan(index, text.Text))
		}
	}
	return &r.lines[number-r.first]
}

// nextCode returns the first line from the given one on that has code, or the document's length.
func (r *reader) nextCode(number int) int {
	for number < r.doc.Len() && r.line(number).code == "" {
		number++
	}
	return number
}

// topLevelAbove returns a line above the given one where scanning can start. It prefers a declaration in the first
// column, which is the least likely to be in a string or a comment, and otherwise takes the least indented line.
func (l *Language) topLevelAbove(doc *document.Document, from int) int {
	const searched = 1000
	best, least := from, math.MaxInt
	for index := from; index >= max(from-searched, 0); index-- {
		indent, text := indentation(doc.Line(index).Text)
		if text == "" || l.continuesBlock(text) {
			continue
		}
		if indent == 0 && (len(l.declarations) == 0 || slices.Contains(l.declarations, leadingWord(text))) {
			return index
		}
		if indent < least {
			best, least = index, indent
		}
	}
	return best
}

// continuesBlock reports whether a line with this text, by its looks alone, cannot be the first of a block.
func (l *Language) continuesBlock(text string) bool {
	return isOneOf(text[0], ")]}*") || text[0] == '{' && !l.isData() ||
		startsWithAny(text, "</", "/>", "end", "fi", "done", "esac", "else", "elsif", "elseif", "elif", "until", "rescue", "ensure") ||
		startsWithAny(text, l.continuations...)
}

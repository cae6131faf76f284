package syntax

import (
	"math"
	"slices"

	"hashline-ls/document"
)

// reach is the most lines that are scanned to learn the context of a line or a change.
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
//
// It starts at a nearby line that looks like the start of a block. A start inside a string turns code into text and text
// into code, which shows as a fault or as an endless string. It then tries again from further up.
func (l *Language) readerAt(doc *document.Document, number int) *reader {
	r := &reader{Language: l, doc: doc, scanner: scanner{language: l}, first: max(number-longestPreamble, 0)}
	if l.parser == noParser || number >= doc.Len() {
		return r
	}
	distance := longestPreamble
	// Markdown has no faults by which a start inside a fence would show.
	if l.statements == atHeading {
		distance = reach
	}
	for ; ; distance = min(distance*4, reach) {
		from := l.topLevelAbove(doc, max(number-distance, 0))
		if r.scanFrom(from, number) || from == 0 || distance == reach {
			return r
		}
	}
}

// scanFrom scans anew from one line to another, and reports whether it has reached that one in code and without a fault.
func (r *reader) scanFrom(from, to int) bool {
	r.scanner, r.lines = scanner{language: r.Language}, make([]line, 0, 2*longestPreamble)
	sound := true
	for index, text := range r.doc.Lines(from, to+1) {
		scanned := r.scanner.scan(index, text.Text)
		sound = sound && scanned.fault == nil
		if index >= r.first {
			r.lines = append(r.lines, scanned)
		}
	}
	return sound && !r.line(to).inText()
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
	const searched = 500
	best, least := from, math.MaxInt
	for index := from; index >= max(from-searched, 0); index-- {
		indent, text := indentation(doc.Line(index).Text)
		if index == 0 {
			return 0
		}
		if text == "" || indent > 0 && indent >= least || l.continuesBlock(text) {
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

package syntax

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"hashline-ls/document"
)

// Change says that the lines [From, To) of a document gave way to NewLines others.
type Change struct {
	From, To, NewLines int
}

// Fault is a place where a text is not well formed.
type Fault struct {
	Line    int
	Message string

	// unclosed is set if Line opens something whose closer was not found.
	unclosed bool
}

// span is the lines [from, to).
type span struct{ from, to int }

// excerpt is some parts of a document, which are checked as if nothing stood between them.
type excerpt struct {
	doc   *document.Document
	spans []span
}

func (e excerpt) isWhole() bool { return len(e.spans) == 1 && e.spans[0] == span{0, e.doc.Len()} }

func (e excerpt) lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, s := range e.spans {
			for number, line := range e.doc.Lines(s.from, s.to) {
				if !yield(number, line.Text) {
					return
				}
			}
		}
	}
}

// Check returns the first fault of after, if before was well formed and after is not. The changes address before, in order.
//
// It first looks only at the blocks around the changes. If those are well formed by themselves both before and after,
// nothing else can have broken. Otherwise it checks the whole file, or in a very long file the top-level blocks around the changes.
func (l *Language) Check(before, after *document.Document, changes []Change) *Fault {
	if l.parser == noParser || l.changesOnlyProse(before, after, changes) {
		return nil
	}
	var fault *Fault
	// Only the top level of Go parses by itself, and any line of Markdown may be in a fence.
	if l.statements != atHeading {
		if was, is, found := l.surroundings(before, after, changes, l.parser == goParser); found {
			var judged bool
			fault, judged = l.compare(was, is, changes[0].From)
			if judged && (fault == nil || is.isWhole()) {
				return fault
			}
		}
	}
	was, is := excerpt{before, []span{{0, before.Len()}}}, excerpt{after, []span{{0, after.Len()}}}
	if max(before.Len(), after.Len()) > reach || max(before.Size(), after.Size()) > mostBytes {
		var found bool
		was, is, found = l.surroundings(before, after, changes, true)
		if !found || l.isData() {
			return fault
		}
	}
	if wider, judged := l.compare(was, is, changes[0].From); judged || was.isWhole() {
		return wider
	}
	return fault
}

// changesOnlyProse reports whether every changed line is blank, or a line comment of plain words.
// Such a line means nothing even where it turns out to be inside a string or a block comment.
func (l *Language) changesOnlyProse(before, after *document.Document, changes []Change) bool {
	isProse := func(doc *document.Document, from, to int) bool {
		for _, line := range doc.Lines(from, to) {
			_, text := indentation(line.Text)
			words, isComment := strings.CutPrefix(text, l.lineComment)
			if text != "" && (!isComment || l.lineComment == "" || strings.ContainsAny(words, "\"'`\\/*$()[]{}<>")) {
				return false
			}
		}
		return true
	}
	growth := 0
	for _, c := range changes {
		if !isProse(before, c.From, c.To) || !isProse(after, c.From+growth, c.From+growth+c.NewLines) {
			return false
		}
		growth += c.NewLines - (c.To - c.From)
	}
	return true
}

// mostBytes bounds the text that is checked, since lines may be of any length.
const mostBytes = 2 << 20

// surroundings returns, of both documents, the blocks that hold the changes. Each starts at an unchanged line that is
// indented no deeper than any changed one, or not at all if topLevel is set. It gives up if they are too long.
func (l *Language) surroundings(before, after *document.Document, changes []Change, topLevel bool) (was, is excerpt, found bool) {
	was.doc, is.doc = before, after
	w := walker{language: l, doc: before, lines: reach, bytes: mostBytes}
	growth := 0
	for _, c := range changes {
		indent := min(w.leastIndent(before, c.From, c.To), w.leastIndent(after, c.From+growth, c.From+growth+c.NewLines))
		if topLevel {
			indent = 0
		}
		s := w.blocksAround(span{c.From, c.To}, indent, was.spans)
		if w.exhausted() {
			return was, is, false
		}
		grown := span{s.from + growth, s.to + growth + c.NewLines - (c.To - c.From)}
		growth += c.NewLines - (c.To - c.From)
		for count := len(was.spans); count > 0 && s.from <= was.spans[count-1].to; count-- {
			if previous := was.spans[count-1]; previous.from <= s.from {
				s.from, grown.from = previous.from, is.spans[count-1].from
			}
			s.to = max(s.to, was.spans[count-1].to)
			grown.to = s.to + growth
			was.spans, is.spans = was.spans[:count-1], is.spans[:count-1]
		}
		was.spans, is.spans = append(was.spans, s), append(is.spans, grown)
	}
	return was, is, true
}

// walker looks at the indentation of lines, within a budget.
type walker struct {
	language     *Language
	doc          *document.Document
	lines, bytes int
}

func (w *walker) exhausted() bool { return w.lines < 0 || w.bytes < 0 }

func (w *walker) look(text string) (indent int, rest string) {
	w.lines--
	w.bytes -= len(text)
	return indentation(text)
}

func (w *walker) leastIndent(doc *document.Document, from, to int) int {
	least := math.MaxInt
	for _, line := range doc.Lines(from, to) {
		if indent, rest := w.look(line.Text); rest != "" {
			least = min(least, indent)
		}
		if w.exhausted() {
			break
		}
	}
	return least
}

// blocksAround widens a span to whole blocks that are indented no deeper than the given width.
func (w *walker) blocksAround(s span, indent int, earlier []span) span {
	l := w.language
	isComment := func(text string) bool { return l.lineComment != "" && startsWithAny(text, l.lineComment, "/*") }
	for s.from > 0 && !w.exhausted() {
		s.from--
		width, text := w.look(w.doc.Line(s.from).Text)
		if text == "" || width > indent || isComment(text) {
			continue
		}
		indent = width
		if !l.continuesBlock(text) {
			break
		}
	}
	if count := len(earlier); count > 0 {
		s.to = max(s.to, earlier[count-1].to)
	}
	for _, line := range w.doc.Lines(s.to, w.doc.Len()) {
		width, text := w.look(line.Text)
		if w.exhausted() || text != "" && !isComment(text) && (width < indent || width == indent && !l.continuesBlock(text)) {
			break
		}
		s.to++
	}
	return s
}

// compare returns the first fault of the second excerpt. It can judge that only if the first excerpt is well formed.
func (l *Language) compare(was, is excerpt, firstChange int) (fault *Fault, judged bool) {
	switch l.parser {
	case jsonParser, jsoncParser:
		return l.compareJSON(was, is)
	case goParser:
		if parseGo(was) != nil {
			return nil, false
		}
		fault = parseGo(is)
		// The parser notices a lost brace only at the next declaration, while the scanner can say which block lost it.
		if fault != nil {
			if scanned, _ := l.scanExcerpt(is, firstChange); scanned != nil && scanned.unclosed && scanned.Line <= fault.Line {
				return scanned, true
			}
		}
		return fault, true
	}
	earlier, odditiesBefore := l.scanExcerpt(was, firstChange)
	if earlier != nil {
		return nil, false
	}
	fault, oddities := l.scanExcerpt(is, firstChange)
	if fault == nil && len(oddities) > len(odditiesBefore) {
		nearest := slices.MinFunc(oddities, func(a, b frame) int {
			return cmp.Compare(max(a.line-firstChange, firstChange-a.line), max(b.line-firstChange, firstChange-b.line))
		})
		return nearest.unclosed(), true
	}
	return fault, true
}

// scanExcerpt returns the first fault that the scanner finds, and its oddities.
func (l *Language) scanExcerpt(e excerpt, firstChange int) (*Fault, []frame) {
	s := scanner{language: l}
	layout := layout{parser: l.parser, partial: e.spans[0].from > 0}
	var fault *Fault
	for number, text := range e.lines() {
		line := s.scan(number, text)
		fault = line.fault
		if fault == nil {
			fault = layout.add(number, &line)
		}
		if fault != nil {
			break
		}
	}
	if fault == nil {
		fault = s.finish()
	}
	if fault == nil {
		return layout.finish(), s.oddities
	}
	// When an inner block loses its closer, it takes that of the block around it. The indentation tells which it was.
	for _, suspect := range s.suspects {
		if fault.unclosed && suspect.line > fault.Line && suspect.closedOn >= firstChange {
			return suspect.unclosed(), s.oddities
		}
	}
	return fault, s.oddities
}

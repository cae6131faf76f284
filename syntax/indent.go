package syntax

import (
	"strings"

	"hashline-ls/document"
)

// IndentUnit returns one level of a file's indentation, a tab or some spaces, judged by the lines around a given one.
// Where none is indented, it returns what is customary in the language.
func (l *Language) IndentUnit(doc *document.Document, near int) string {
	const around = 200
	// steps counts how often a line is indented by so many spaces more than the one before it.
	var steps [tabWidth + 1]int
	tabs := 0
	r := l.readerAt(doc, max(near-around, 0))
	previous := &line{}
	for number := r.nextCode(r.first); number < min(near+around, doc.Len()); number = r.nextCode(number + 1) {
		current := r.line(number)
		if current.inText() || current.code[0] == '*' {
			continue
		}
		// A line after a comma is often aligned with something, and not indented.
		if step := current.indent - previous.indent; step > 0 && step <= tabWidth && previous.last != "," {
			if step == tabWidth && doc.Line(number).Text[0] == '\t' {
				tabs++
			} else {
				steps[step]++
			}
		}
		previous = current
	}
	width := 0
	for step, count := range steps {
		if count > steps[width] {
			width = step
		}
	}
	switch {
	case tabs > 0 && tabs >= steps[width]:
		return "\t"
	case width > 0:
		return strings.Repeat(" ", width)
	}
	return l.indentUnit
}

// InStrings reports for each of the lines [from, to) whether it starts inside a string whose value its indentation is part of.
// That leaves out Python's docstrings, and the text of YAML and Markdown.
func (l *Language) InStrings(doc *document.Document, from, to int) []bool {
	inside := make([]bool, to-from)
	if l.scanLine != nil || l.parser == noParser {
		return inside
	}
	r := l.readerAt(doc, from)
	docstring := false
	for number := from; number < to; number++ {
		line := r.line(number)
		if line.within != inString && line.within != inHeredoc {
			// A string that is a statement by itself has no other use.
			code := strings.TrimLeft(line.code, "rRuU")
			docstring = l.parser == pythonParser && line.startDepth == 0 && (strings.HasPrefix(code, `"""`) || strings.HasPrefix(code, "'''"))
			continue
		}
		inside[number-from] = !docstring
	}
	return inside
}

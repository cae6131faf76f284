package syntax

import (
	"strings"

	"hashline-ls/document"
)

// longestPreamble bounds the comments and decorators that are looked for above a line.
const longestPreamble = 200

// Preamble returns the first line of the comments and decorators directly above a line, or that line if there are none.
func (l *Language) Preamble(doc *document.Document, line int) int {
	first, _ := l.preamble(doc, line)
	return first
}

// FirstDecorator returns the first line of the decorators, attributes or template header above a line,
// or that line if there are none.
func (l *Language) FirstDecorator(doc *document.Document, line int) int {
	_, decorator := l.preamble(doc, line)
	return decorator
}

func (l *Language) preamble(doc *document.Document, line int) (start, decorator int) {
	decorator = line
	if line <= 0 || line >= doc.Len() || l.statements == atHeading {
		return line, line
	}
	r := l.readerAt(doc, line)
	depth := r.line(line).startDepth
	for line > r.first {
		// A comment or a decorator may take several lines.
		above := line - 1
		for above > r.first && r.line(above).startDepth > depth {
			above--
		}
		first, last := r.line(above), r.line(line-1)
		isComment := first.code == "" && !first.blank && !first.directive ||
			l.parser == noParser && startsWithAny(first.code, "#", "//", "/*", "*", "--", ";", "@")
		isTemplate := l.preprocessor && startsWithAny(first.code, "template") && strings.HasSuffix(last.code, ">")
		if first.startDepth != depth || !isComment && !isTemplate && !r.isDecorator(first, last) {
			break
		}
		line = above
		if !isComment {
			decorator = line
		}
	}
	return line, decorator
}

// Commented returns the line of code directly below the comment that a line is in, or else that line itself.
func (l *Language) Commented(doc *document.Document, line int) int {
	if line < 0 || line >= doc.Len() || l.statements == atHeading {
		return line
	}
	r := l.readerAt(doc, line)
	if first := r.line(line); first.code != "" || first.blank || first.directive || first.inText() {
		return line
	}
	code := r.nextCode(line)
	if code < doc.Len() && code-line <= longestPreamble && l.Preamble(doc, code) <= line {
		return code
	}
	return line
}

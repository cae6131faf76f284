package syntax

import (
	"iter"
	"slices"
	"strings"

	"hashline-ls/document"
)

// Block is an entry of an outline.
type Block struct {
	Line int
	// Length counts the block's lines. It is 0 if its end is in doubt.
	Length int
	// Depth is 0 at the top level, 1 for a member of such a block, and so on.
	Depth int
}

// Outline yields the blocks that start on or after a line, in order: those at the top level and the members of
// classes and their like, but no statements inside functions. It scans only as far as the caller reads.
func (l *Language) Outline(doc *document.Document, from int) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		r := &reader{Language: l, doc: doc, scanner: scanner{language: l}}
		wanted := func(b Block) bool { return b.Line < from || yield(b) }
		if l.statements == atHeading {
			r.headings(wanted)
			return
		}
		// A later page starts from the top-level block that it is in, if that is near.
		start := l.topLevelAbove(doc, max(min(from, doc.Len()-1), 0))
		if indent, _ := indentation(doc.Line(start).Text); start > 0 && indent == 0 && !l.isData() {
			if near := l.readerAt(doc, start); near.line(start).startDepth == 0 {
				near.members(start, doc.Len(), 0, wanted)
				return
			}
		}
		r.members(0, doc.Len(), 0, wanted)
	}
}

func (r *reader) headings(yield func(Block) bool) {
	for number := range r.doc.Len() {
		rank := r.headingRank(number)
		if rank == 0 {
			continue
		}
		block := Block{Line: number, Depth: rank - 1}
		if last, err := r.markdownEnd(number); err == nil {
			block.Length = last - number + 1
		}
		if !yield(block) {
			return
		}
	}
}

// members yields the blocks among the lines [from, to), and reports whether the caller wants more.
func (r *reader) members(from, to, depth int, yield func(Block) bool) bool {
	for number := r.nextCode(from); number < to; number = r.nextCode(number + 1) {
		first := r.line(number)
		if first.inText() || first.closesFirst || r.isClause(first) || r.isLabel(first) {
			continue
		}
		if first.code == "{" && !r.isData() {
			continue
		}
		if end, err := r.closingLine(statement{first: first, depth: first.lowDepth}, number, number); err == nil && r.isDecorator(first, r.line(end)) {
			number = end
			continue
		}
		block := Block{Line: number, Depth: depth}
		last, err := r.blockEnd(number)
		if err == nil {
			block.Length = last - number + 1
		} else {
			last = r.lastIndented(number, to)
		}
		// The brackets around a whole JSON file are not worth an entry.
		isRoot := r.isData() && first.startDepth == 0 && (first.code == "{" || first.code == "[")
		if isRoot {
			continue
		}
		if r.isListed(first, last > number, depth) && !yield(block) {
			return false
		}
		if body := r.body(number, last, depth); body > 0 && !r.members(body, last+1, depth+1, yield) {
			return false
		}
		number = last
	}
	return true
}

// lastIndented returns the last of the lines below a line that are indented deeper, as a guess at where its block ends.
func (r *reader) lastIndented(start, limit int) int {
	last := start
	for next := r.nextCode(start + 1); next < limit; next = r.nextCode(next + 1) {
		if l := r.line(next); l.indent <= r.line(start).indent && !l.inText() && l.code != "{" {
			break
		}
		last = next
	}
	return last
}

func (r *reader) isListed(first *line, long bool, depth int) bool {
	switch {
	case r.isData():
		return long || depth == 0
	case startsWithAny(first.code, "import", "from", "use", "using", `"""`, "'''"):
		return false
	case long || r.parser == noParser:
		return long
	}
	// A function may have its body on its one line, or be only a signature.
	isFunction := strings.Contains(first.code, "(") && !strings.Contains(first.code, "=") &&
		(first.last == "}" || r.statements == atSemicolon || r.statements == maybeSemicolon && depth > 0 && strings.Contains(first.code, "):"))
	return isFunction || hasKeyword(first.code, r.declarations)
}

// hasKeyword reports whether one of the keywords is among the words and type parameters with which a line starts.
func hasKeyword(code string, keywords []string) bool {
	code = strings.Replace(code, "pub(", "", 1)
	if end := strings.IndexAny(code, `({="'`); end >= 0 {
		code = code[:end]
	}
	for word := range strings.FieldsFuncSeq(code, func(c rune) bool { return c < 0x80 && !isWordByte(byte(c)) }) {
		if slices.Contains(keywords, word) {
			return true
		}
	}
	return false
}

// body returns the line where the members of a block start, or 0 if it has none to list.
func (r *reader) body(start, last, depth int) int {
	if r.isData() || r.parser == noParser {
		if depth > 0 {
			return 0
		}
		return start + 1
	}
	head := start
	for head < last && startsWithAny(r.line(head).code, "template") && r.line(head).endDepth == r.line(start).startDepth {
		head++
	}
	code := r.line(head).code
	// A C function may return a struct, and a Rust function may be extern.
	isFunction := r.preprocessor && strings.Contains(code, "(") && !startsWithAny(code, "class", "namespace") && !strings.Contains(code, " class ") ||
		slices.Contains(strings.Fields(code), "fn")
	if isFunction || !hasKeyword(code, r.containers) {
		return 0
	}
	for number := head; number < last; number++ {
		l := r.line(number)
		if l.last == "{" || r.statements == atDedent && (r.parser != pythonParser || l.last == ":") {
			return number + 1
		}
	}
	return 0
}

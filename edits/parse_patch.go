package edits

import (
	"fmt"
	"strings"

	"hashline-ls/anchors"
)

// Section is the ops for one file. Its Path is empty if no header names it.
type Section struct {
	Path string
	Ops  []Op
}

// ParsePatch reads oh-my-pi's patch language, with anchors in the given notation. A text that starts like JSON
// is read as JSON ops. An error is a [*Refusal].
func ParsePatch(text string, notation *anchors.Notation) ([]Section, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if startsLikeJSON(text) {
		ops, err := ParseJSON([]byte(text))
		return []Section{{Ops: ops}}, err
	}
	if err := checkPieces(max(strings.Count(text, "\n"), strings.Count(text, "\r"))); err != nil {
		return nil, err
	}
	p := parser{notation: notation}
	for line := range strings.Lines(text) {
		p.number++
		if err := p.line(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")); err != nil {
			return nil, err
		}
		if p.ended {
			break
		}
	}
	if p.begun && !p.ended {
		return nil, p.fail(p.number, `the patch is cut off; expected "*** End Patch"`)
	}
	if err := p.endSection(); err != nil {
		return nil, err
	}
	if p.sections == nil {
		return nil, Refuse(InvalidPatch, "The patch is empty. Send at least one op.")
	}
	return p.sections, nil
}

type parser struct {
	notation     *anchors.Notation
	number       int // of the line being read
	begun, ended bool
	sections     []Section
	section      Section
	headerLine   int
	op           *Op // the one that takes payload lines
	blanks       int // empty lines since the last op or payload line
	count        int
}

func (p *parser) fail(line int, format string, args ...any) error {
	return Refuse(InvalidPatch, "Patch line %d: %s. Correct the patch and send it again.", line, fmt.Sprintf(format, args...))
}

func (p *parser) line(line string) error {
	if text, isPayload := strings.CutPrefix(line, "~"); isPayload {
		return p.payload(text)
	}
	switch marker := strings.TrimSpace(line); {
	case marker == "":
		p.blanks++
		return nil
	case marker == "*** Begin Patch":
		p.begun = true
		return nil
	case marker == "*** End Patch":
		p.ended = true
		return nil
	case marker == "*** Abort":
		return p.fail(p.number, `the patch is cut off by "*** Abort"; expected the rest of it`)
	case line[0] == '@':
		return p.header(line)
	}
	if err := p.endOp(); err != nil {
		return err
	}
	return p.startOp(line)
}

func (p *parser) payload(text string) error {
	switch {
	case p.op == nil && p.headerLine > 0:
		return p.fail(p.number, `expected an op after the header on line %d; if that line is text, start it with "~"`, p.headerLine)
	case p.op == nil:
		return p.fail(p.number, `expected an op ("+", "<", "-" or "=") before the first "~" line`)
	case p.op.Kind == Delete:
		return p.fail(p.number, `expected another op, since "-" takes no "~" lines; use "=" to replace`)
	}
	if len(p.op.Lines) > 0 {
		p.op.Lines = append(p.op.Lines, make([]string, p.blanks)...)
	}
	p.op.Lines, p.blanks = append(p.op.Lines, text), 0
	return nil
}

func (p *parser) header(line string) error {
	path := strings.TrimLeft(line, "@")
	// A decorator in a payload, not a file: "@cache".
	if p.op != nil && p.op.Kind != Delete && p.blanks == 0 && len(path) == len(line)-1 && !strings.HasPrefix(path, " ") {
		return p.fail(p.number, `expected "~" before %.40q if it is text, or "@@ PATH" if it names a file`, line)
	}
	if err := p.endSection(); err != nil {
		return err
	}
	path = strings.TrimSpace(path)
	if len(path) >= 2 && path[0] == path[len(path)-1] && strings.ContainsAny(path[:1], `"'`) {
		path = path[1 : len(path)-1]
	}
	if path == "" {
		return p.fail(p.number, `expected a path after "@@"`)
	}
	p.section, p.headerLine = Section{Path: path}, p.number
	return nil
}

func (p *parser) startOp(line string) error {
	kind, known := map[byte]Kind{'+': InsertAfter, '<': InsertBefore, '-': Delete, '=': Replace}[line[0]]
	if !known {
		return p.fail(p.number, `expected an op ("+", "<", "-" or "=" in column one) or "~" before a line of text, not %.40q`, line)
	}
	p.count++
	if p.count > MaxOps {
		return p.fail(p.number, "expected at most %d ops", MaxOps)
	}
	op := Op{Kind: kind, Anchor: strings.TrimSpace(line[1:]), sourceLine: p.number}
	if kind == Delete || kind == Replace {
		op.Anchor, op.End = p.splitRange(op.Anchor)
	}
	if kind == Delete || kind == Replace || edgeOf(op.Anchor) == "" {
		if _, _, err := p.notation.Parse(op.Anchor); err != nil {
			expected := "ANCHOR, BOF or EOF"
			if kind == Delete || kind == Replace {
				expected = "ANCHOR..ANCHOR"
			}
			return p.fail(p.number, "expected %s after %q, but %v", expected, line[:1], err)
		}
	}
	p.op, p.blanks = &op, 0
	return nil
}

// splitRange cuts at the ".." that an anchor follows. The text of a copied row may hold others.
func (p *parser) splitRange(text string) (anchor, end string) {
	for at := 0; ; at++ {
		next := strings.Index(text[at:], "..")
		if next < 0 {
			return text, ""
		}
		at += next
		// An anchor is short, and looking no further keeps a long line of dots linear.
		if _, _, err := p.notation.Parse(text[at+2 : min(len(text), at+64)]); err == nil || strings.TrimRight(text[at+2:min(len(text), at+64)], " ") == BlockEnd {
			return text[:at], text[at+2:]
		}
	}
}

func (p *parser) endOp() error {
	op := p.op
	if op == nil {
		return nil
	}
	if len(op.Lines) == 0 && op.Kind == Replace {
		op.Lines, op.blanked = []string{""}, true
	}
	if len(op.Lines) == 0 && op.Kind != Delete {
		return p.fail(op.sourceLine, `expected at least one "~" line after this insert`)
	}
	p.section.Ops, p.op = append(p.section.Ops, *op), nil
	return nil
}

func (p *parser) endSection() error {
	if err := p.endOp(); err != nil {
		return err
	}
	if len(p.section.Ops) > 0 {
		p.sections = append(p.sections, p.section)
	} else if p.headerLine > 0 {
		return p.fail(p.headerLine, `expected an op after this header; if the line is text, start it with "~"`)
	}
	return nil
}

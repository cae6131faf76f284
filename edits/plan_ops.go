package edits

import (
	"slices"
	"strings"
	"unicode/utf8"

	"hashline-ls/document"
	"hashline-ls/syntax"
)

// This file has the ops that work on lines.

func (p *planner) replace(op *Op) {
	r, ok := p.resolveRange(op)
	if !ok {
		return
	}
	c := p.claimTyped(r.span, p.newLines(op.Lines), r.shownAt)
	if !p.leavesAlone(c, r.unseen) {
		p.refuseUnseen(r)
		return
	}
	if r.len() == 1 || r.shownAt == 0 {
		return
	}
	places := p.bringsBack(c, r.span, r.age)
	if r.namedLength > 0 && r.namedLength < r.len() {
		places = append(places, p.dropsAdded(c, r.age)...)
	}
	if len(places) > 0 {
		p.refuseRange(r, places, "its new lines would undo a change that is newer than its anchors")
	}
}

func (p *planner) insert(op *Op) {
	if at, ok := p.resolveGap(op.Anchor, op.Kind == InsertAfter); ok {
		p.claimTyped(at.span(), p.newLines(op.Lines), at.shownAt).edge = at.edge
	}
}

// ownDestination returns an op's To if it names a line of this file.
func (p *planner) ownDestination(op *Op) string {
	if op.ToPath == "" || op.ToPath == p.Path {
		return op.To
	}
	return ""
}

// transfer checks a move or a copy, whose lines go to the file of the given planner.
func (p *planner) transfer(op *Op, destination *planner) {
	if destination == nil {
		p.fault(InvalidPatch, "", "%.200q is not one of the patch's files.", op.ToPath)
		return
	}
	r, ok := p.resolveKnownRange(op)
	if ok && op.Kind == Copy && !p.afford(p.bytesIn(r.span)/bytesPerPiece) {
		return
	}
	lines := linesIn(p.Doc, r.span)
	indent := p.partner(op, Move, Indent)
	if ok && indent != nil {
		lines, ok = p.shifted(r.span, indent.By)
	}
	if destination != p {
		destination.receive(p, r.from, lines)
		if ok && op.Kind == Move {
			p.claim(r.span, nil, moved, r.shownAt)
		}
		return
	}
	at, gapOK := p.resolveGap(op.To, true)
	if !ok || !gapOK {
		return
	}
	switch {
	case indent != nil:
		p.claim(r.span, nil, moved, r.shownAt)
		p.claim(at.span(), lines, derived, at.shownAt).edge = at.edge
	case op.Kind == Copy:
		p.claim(at.span(), p.newLines(textsOf(lines)), derived, at.shownAt).edge = at.edge
	case at.line == r.from || at.line == r.to:
		p.claim(r.span, lines, moved, r.shownAt) // they stay where they are, and still no other op may have them
	default:
		p.claim(r.span, nil, moved, r.shownAt)
		p.claim(at.span(), lines, moved, at.shownAt).edge = at.edge
	}
}

// receive inserts lines of another file, for the op that its planner is checking. They start on the given line there,
// and there are none if that op is at fault.
func (p *planner) receive(sender *planner, from int, lines []document.Line) {
	sent := &sender.Ops[sender.op]
	p.op = len(p.Ops)
	p.Ops = append(p.Ops, Op{Kind: InsertAfter, Anchor: sent.To, origin: &origin{sender.Path, sender.op}})
	p.digest = newHasher("receive").numbers(p.digest).texts(sender.Path).ops(*sent).sum()
	if slices.ContainsFunc(p.Ops[:p.ownOps], func(op Op) bool { return op.Kind == Write && p.Doc.Len() > 0 || op.Kind == DeleteFile }) {
		p.fault(InvalidPatch, "", "lines cannot go to a file that the same patch overwrites or deletes.")
		return
	}
	p.known.prove(p.retried(&p.Ops[p.op]))
	at, ok := p.resolveGap(sent.To, true)
	if !ok || len(lines) == 0 {
		return
	}
	for i, line := range lines {
		// A new file on disk has no encoding yet, and two files in legacy encodings are taken to share one.
		fits := p.ASCIIOnly && sender.ASCIIOnly || p.Missing || !p.ASCIIOnly && utf8.ValidString(line.Text)
		if !fits && !isASCII(line.Text) {
			p.fault(InvalidPatch, "", "line %d of %s has text beyond ASCII, and %s is in another encoding.", from+i+1, sender.Path, p.Path)
			return
		}
	}
	fresh := p.newLines(textsOf(lines))
	if p.Doc.Len() == 0 && p.Doc.Dialect() != document.Vim {
		// With no lines to take endings from, the file follows the one that its lines come from.
		p.finalNewline = true
		for i := range fresh {
			fresh[i] = document.NewLine(fresh[i].Text, sender.Doc.Line(from).Ending())
		}
	}
	p.claim(at.span(), fresh, derived, at.shownAt).edge = at.edge
}

func (p *planner) bytesIn(s span) (size int) {
	for _, line := range p.Doc.Lines(s.from, s.to) {
		size += len(line.Text)
	}
	return size
}

func textsOf(lines []document.Line) []string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	return texts
}

// partner returns, for an op of one kind, the op of another kind that names the same lines, if any.
func (p *planner) partner(op *Op, kind, other Kind) *Op {
	if op.Kind != kind {
		return nil
	}
	if p.byRange == nil {
		p.byRange = map[[3]string]*Op{}
		for i := range p.ownOps {
			o := &p.Ops[i]
			p.byRange[[3]string{string(o.Kind), o.Anchor, o.End}] = o
		}
	}
	return p.byRange[[3]string{string(other), op.Anchor, op.End}]
}

func (p *planner) indent(op *Op) {
	// A move shifts its lines on the way, by the last such op. Any other then overlaps it.
	if p.partner(op, Indent, Move) != nil && p.partner(op, Indent, Indent) == op {
		return
	}
	r, ok := p.resolveKnownRange(op)
	if !ok {
		return
	}
	if lines, ok := p.shifted(r.span, op.By); ok {
		p.indents = append(p.indents, claim{Hunk: document.Hunk{From: r.from, To: r.to, Lines: lines}, op: p.op, shownAt: r.shownAt})
	}
}

// shifted returns some lines indented by a number of levels. Those inside a string stay, so that its value does.
func (p *planner) shifted(s span, by int) ([]document.Line, bool) {
	language := syntax.ForPath(p.Path)
	shift := strings.Repeat(language.IndentUnit(p.Doc, s.from), min(max(by, -by), maxIndent))
	texts, inString, spared := textsOf(linesIn(p.Doc, s)), language.InStrings(p.Doc, s.from, s.to), 0
	for i, text := range texts {
		switch {
		case strings.TrimSpace(text) == "":
		case inString[i]:
			spared++
		case by > 0:
			texts[i] = shift + text
		case strings.HasPrefix(text, shift):
			texts[i] = text[len(shift):]
		default:
			p.fault(InvalidPatch, "", "line %s does not start with the %q that would be taken off.", p.name(s.from+i), shift)
			p.show(lineSpan(s.from + i))
			return nil, false
		}
	}
	if spared > 0 {
		p.note("%s inside a string did not shift.", plural(spared, "line"))
	}
	return p.newLines(texts), true
}

// claimIndents claims the indented lines in pieces, so that other ops may insert among them.
func (p *planner) claimIndents() {
	if len(p.indents) == 0 {
		return
	}
	var inserts []int
	for _, c := range p.claims {
		if c.From == c.To {
			inserts = append(inserts, c.From)
		}
	}
	slices.Sort(inserts)
	for _, whole := range p.indents {
		p.op = whole.op
		for piece := (span{whole.From, whole.From}); piece.to < whole.To; {
			piece = span{piece.to, whole.To}
			if next, _ := slices.BinarySearch(inserts, piece.from+1); next < len(inserts) {
				piece.to = min(piece.to, inserts[next])
			}
			p.claim(piece, whole.Lines[piece.from-whole.From:piece.to-whole.From], derived, whole.shownAt)
		}
	}
}

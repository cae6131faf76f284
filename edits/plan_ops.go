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
	if destination != p {
		destination.receive(p, r.span)
		if ok && op.Kind == Move {
			p.claim(r.span, nil, moved, r.shownAt)
		}
		return
	}
	at, gapOK := p.resolveGap(op.To, true)
	if !ok || !gapOK {
		return
	}
	lines := linesIn(p.Doc, r.span)
	switch {
	case op.Kind == Copy:
		p.claim(at.span(), p.newLines(textsOf(lines)), derived, at.shownAt).edge = at.edge
	case at.line == r.from || at.line == r.to:
		p.claim(r.span, lines, moved, r.shownAt) // they stay where they are, and still no other op may have them
	default:
		p.claim(r.span, nil, moved, r.shownAt)
		p.claim(at.span(), lines, moved, at.shownAt).edge = at.edge
	}
}

// receive inserts lines of another file, for the op that its planner is checking. The span is empty if that op is at fault.
func (p *planner) receive(sender *planner, s span) {
	sent := &sender.Ops[sender.op]
	p.op = len(p.Ops)
	p.Ops = append(p.Ops, Op{Kind: InsertAfter, Anchor: sent.To, origin: &origin{sender.Path, sender.op}})
	p.digest = newHasher("receive").numbers(p.digest).texts(sender.Path).ops(*sent).sum()
	if slices.ContainsFunc(p.Ops[:p.ownOps], func(op Op) bool { return op.Kind == Write || op.Kind == DeleteFile }) {
		p.fault(InvalidPatch, "", "lines cannot go to a file that the same patch writes or deletes.")
		return
	}
	p.known.prove(p.retried(&p.Ops[p.op]))
	at, ok := p.resolveGap(sent.To, true)
	if !ok || s.len() == 0 {
		return
	}
	lines := linesIn(sender.Doc, s)
	for i, line := range lines {
		// A new file on disk has no encoding yet, and two files in legacy encodings are taken to share one.
		fits := p.ASCIIOnly && sender.ASCIIOnly || p.Missing || !p.ASCIIOnly && utf8.ValidString(line.Text)
		if !fits && !isASCII(line.Text) {
			p.fault(InvalidPatch, "", "line %d of %s has text beyond ASCII, and %s is in another encoding.", s.from+i+1, sender.Path, p.Path)
			return
		}
	}
	fresh := p.newLines(textsOf(lines))
	if p.Doc.Len() == 0 && p.Doc.Dialect() != document.Vim {
		// With no lines to take endings from, the file follows the one that its lines come from.
		p.finalNewline = true
		for i := range fresh {
			fresh[i] = document.NewLine(fresh[i].Text, lines[0].Ending())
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

func (p *planner) indent(op *Op) {
	r, ok := p.resolveKnownRange(op)
	if !ok {
		return
	}
	unit := syntax.ForPath(p.Path).IndentUnit(p.Doc, r.from)
	shift := strings.Repeat(unit, max(op.By, -op.By))
	texts := textsOf(linesIn(p.Doc, r.span))
	for i, text := range texts {
		switch {
		case strings.TrimSpace(text) == "":
		case op.By > 0:
			texts[i] = shift + text
		case strings.HasPrefix(text, shift):
			texts[i] = text[len(shift):]
		default:
			p.fault(InvalidPatch, "", "line %s does not start with the %q that would be taken off.", p.name(r.from+i), shift)
			p.show(lineSpan(r.from + i))
			return
		}
	}
	p.indents = append(p.indents, claim{Hunk: document.Hunk{From: r.from, To: r.to, Lines: p.newLines(texts)}, op: p.op, shownAt: r.shownAt})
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

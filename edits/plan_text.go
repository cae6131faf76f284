package edits

import (
	"cmp"
	"slices"
	"strings"

	"hashline-ls/document"
)

// This file has the op replace_text.

// bytesPerPiece is how much new text costs as much of a planner's budget as one line.
const bytesPerPiece = 100

// point is a place in a document, by line and byte.
type point struct{ line, offset int }

func (a point) compare(b point) int { return cmp.Or(a.line-b.line, a.offset-b.offset) }

// match is text that an op replaces. If it takes in a line's ending, it ends at the start of the next line.
type match struct {
	start, end point
	text       string
	op         int
	shownAt    document.Time
}

func (m match) lines() span { return span{m.start.line, m.end.line + min(m.end.offset, 1)} }

// bytesIn returns the part of one of its lines that the match takes.
func (m match) bytesIn(index int, line document.Line) span {
	bytes := span{0, len(line.Text)}
	if index == m.start.line {
		bytes.from = m.start.offset
	}
	if index == m.end.line {
		bytes.to = m.end.offset
	}
	return bytes
}

// joinedText is some lines with an LF for each ending, so that text can be found whatever the file's endings are.
type joinedText struct {
	text   string
	first  int   // the number of the first line
	starts []int // the offset of each line, and of the one after a last ending
}

func join(d *document.Document, s span) *joinedText {
	j := &joinedText{first: s.from, starts: make([]int, 1, s.len()+1)}
	var text strings.Builder
	for _, line := range d.Lines(s.from, s.to) {
		text.WriteString(line.Text)
		if line.Ending() != document.NoEnding {
			text.WriteByte('\n')
			j.starts = append(j.starts, text.Len())
		}
	}
	j.text = text.String()
	return j
}

func (j *joinedText) pointAt(offset int) point {
	after, _ := slices.BinarySearch(j.starts, offset+1)
	return point{j.first + after - 1, offset - j.starts[after-1]}
}

func (p *planner) replaceText(op *Op) {
	scope := lineRange{span: span{0, p.Doc.Len()}}
	if op.Anchor != "" {
		var ok bool
		scope, ok = p.resolveRange(op)
		if !ok {
			return
		}
	}
	matches := p.findMatches(op, scope)
	if len(matches) == 0 && p.Optional || !p.checkMatchCount(op, scope, matches) {
		return
	}
	for line := range strings.SplitSeq(op.NewText, "\n") {
		if !strings.Contains(op.OldText, line) && !p.checkNewText(line, strings.Contains(op.OldText, replacementCharacter)) {
			return
		}
	}
	if unseen := merge(slices.Clone(scope.unseen)); slices.ContainsFunc(matches, func(m match) bool { return covers(unseen, m.start.line) }) {
		p.refuseUnseen(scope)
		p.expectMatches(matches)
		return
	}
	p.checkMatchesKnown(op, matches)
	p.matches = append(p.matches, matches...)
	if op.All {
		p.note("replaced %s.", plural(len(matches), "match"))
	}
}

// findMatches returns every match for an op with All, and otherwise the first few, including those that overlap.
func (p *planner) findMatches(op *Op, scope lineRange) (matches []match) {
	oldText, newText := strings.ReplaceAll(op.OldText, "\r\n", "\n"), strings.ReplaceAll(op.NewText, "\r\n", "\n")
	var j *joinedText
	switch {
	case op.Anchor == "":
		if p.joined == nil {
			p.joined = join(p.Doc, scope.span)
		}
		j = p.joined
	case op.End == "":
		// A match need only start on the anchor's line.
		j = join(p.Doc, span{scope.from, min(scope.to+strings.Count(oldText, "\n"), p.Doc.Len())})
	default:
		j = join(p.Doc, scope.span)
	}
	end := 0
	for at := range occurrences(j.text, oldText, op.Word) {
		if op.All && at < end {
			continue
		}
		end = at + len(oldText)
		m := match{start: j.pointAt(at), end: j.pointAt(end), text: newText, op: p.op, shownAt: scope.shownAt}
		if m.start.line >= scope.to || !op.All && len(matches) > maxCandidates || !p.afford(1+len(newText)/bytesPerPiece) {
			break
		}
		matches = append(matches, m)
	}
	return matches
}

func (p *planner) checkMatchCount(op *Op, scope lineRange, matches []match) bool {
	if len(matches) == 1 || op.All && len(matches) > 0 || p.budget < 0 {
		return p.budget >= 0
	}
	where := "the file"
	if op.Anchor != "" {
		where = "line " + p.name(scope.from)
		if scope.len() > 1 {
			where = "lines " + p.name(scope.from) + " to " + p.name(scope.to-1)
		}
		p.showRange(scope.widen(contextLines, p.Doc), nil)
	}
	if len(matches) == 0 {
		if op.Word {
			where += " as a whole word"
		}
		p.fault(NoMatch, "", "oldText is not in %s.", where)
		return false
	}
	f := p.fault(MultiMatch, "", "oldText is in %s more than once.", where)
	p.expectMatches(matches)
	if matches[0].start.line == matches[len(matches)-1].start.line {
		f.step = `Make oldText longer, or set "all": true.`
		p.show(lineSpan(matches[0].start.line))
		return false
	}
	lines := make([]int, len(matches))
	for i, m := range matches {
		lines[i] = m.start.line
	}
	p.suggest(f, slices.Compact(lines))
	return false
}

// checkMatchesKnown refuses matches that touch a place which the session has seen, and someone has changed since.
func (p *planner) checkMatchesKnown(op *Op, matches []match) {
	if p.Memory.firstShown == 0 {
		return
	}
	var stale []match
	var run newRun
	for _, m := range matches {
		for index, line := range p.Doc.Lines(m.lines().from, m.lines().to) {
			p.proveByMatch(line, m.bytesIn(index, line))
		}
	}
	for _, m := range matches {
		if p.touchesChange(m, &run, !op.All && op.Anchor == "") {
			stale = append(stale, m)
			p.show(m.lines())
		}
	}
	if len(stale) == 0 {
		return
	}
	f := p.fault(StaleAnchor, "", "oldText matches at %s, where the text has changed since it was read.", p.name(stale[0].start.line))
	if len(stale) > 1 {
		f.Message += " That is so for " + plural(len(stale), "match") + "."
	}
	f.step = "Check the rows above. Send the patch again if it still fits them, or else correct it."
	p.expectMatches(stale)
}

// proveByMatch notes what a match shows that its sender has read: a refusal of a match at the same place,
// or the reply to the patch that brought in a word which it quotes.
func (p *planner) proveByMatch(line document.Line, bytes span) {
	if len(p.known.tickets()) > 0 {
		p.known.prove(p.known.redeem(ticket{matchKey(line.ID()), bytes}))
	}
	record := p.Memory.line(line.ID())
	if record.novel == 0 {
		return
	}
	for bit, word := range firstWords(line.Text) {
		if record.novel&bit != 0 && bytes.from <= word.from && word.to <= bytes.to {
			p.known.prove(record.wrote)
		}
	}
}

func (p *planner) expectMatches(matches []match) {
	for _, m := range matches[:min(len(matches), PageLines)] {
		for index, line := range p.Doc.Lines(m.lines().from, m.lines().to) {
			p.issued = append(p.issued, ticket{matchKey(line.ID()), m.bytesIn(index, line)})
		}
	}
}

// newRun is neighbouring lines that are new to the sender, and whether they have taken the place of lines that it saw.
type newRun struct {
	span
	replacedSeen bool
}

// touchesChange reports whether a match touches an unseen change to lines that the session has seen. run caches the last run
// of new lines. If the match is the file's only one, a new line may also be a seen line that was moved and edited.
func (p *planner) touchesChange(m match, run *newRun, only bool) bool {
	lines := m.lines()
	for line := lines.from; line < lines.to; line++ {
		if !p.known.isNew(line) {
			if p.wentBack(line) {
				return true
			}
			continue
		}
		if line < run.from || line >= run.to {
			run.span = lineSpan(line)
			for p.known.isNew(run.from - 1) {
				run.from--
			}
			for p.known.isNew(run.to) {
				run.to++
			}
			run.replacedSeen = p.missedAny(run.span, true) || only && p.missedAny(span{0, p.Doc.Len()}, false)
		}
		if run.replacedSeen {
			return true
		}
	}
	return lines.len() > 1 && p.missedAny(span{lines.from + 1, lines.to - 1}, false)
}

// wentBack reports whether a line has an old text again, after the sender saw a newer one.
func (p *planner) wentBack(line int) bool {
	for t := range p.Doc.Tombstones(line, line+1) {
		if t.Kind == document.Changed && !t.Mixed && p.known.missedDeath(t) {
			return true
		}
	}
	return false
}

// missedAny reports whether lines that the session saw were removed unseen from among or beside some lines,
// or, if changes count, were changed into one of them.
func (p *planner) missedAny(s span, changesCount bool) bool {
	for t := range p.Doc.Tombstones(s.from, s.to+1) {
		if (t.Kind != document.Changed || changesCount && t.Line < s.to) && p.known.missedDeath(t) {
			return true
		}
	}
	return false
}

// claimMatches turns the matches of all ops into claims. Matches that share a line share a claim.
func (p *planner) claimMatches() {
	slices.SortStableFunc(p.matches, func(a, b match) int { return a.start.compare(b.start) })
	for rest := p.matches; len(rest) > 0; {
		rest = rest[p.claimGroup(rest):]
	}
}

// claimGroup claims the lines of the first match and of those that share lines with it. It returns how many it took.
func (p *planner) claimGroup(matches []match) (count int) {
	first := matches[0]
	var text strings.Builder
	at := point{line: first.start.line}
	// The line that at is on belongs to the group unless both the old text and the new one have just ended a line.
	open := func() bool { return at.offset > 0 || text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") }
	for _, m := range matches {
		if count > 0 && (m.start.line > at.line || m.start.line == at.line && !open()) {
			break
		}
		count++
		if m.start.compare(at) < 0 {
			p.op = m.op
			other := matches[count-2].op
			p.fault(Overlap, "", "its match on line %d overlaps one of %s.", m.start.line+1, p.Ops[other].label(other))
			p.show(m.lines())
			continue
		}
		text.WriteString(p.Doc.Line(at.line).Text[at.offset:m.start.offset])
		text.WriteString(m.text)
		at = m.end
	}
	s := span{first.start.line, at.line}
	if open() && at.line < p.Doc.Len() {
		s.to++
		line := p.Doc.Line(at.line)
		text.WriteString(line.Text[at.offset:])
		// An ending that Vim only assumes is the very one that the op adds.
		supplied := s.to == p.Doc.Len() && p.Doc.ImpliedNewline() && strings.HasSuffix(text.String(), "\n")
		if line.Ending() != document.NoEnding && !supplied {
			text.WriteByte('\n')
		}
	}
	var lines []string
	if text.Len() > 0 {
		lines = strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	}
	if s.to == p.Doc.Len() {
		p.finalNewline = text.Len() == 0 || strings.HasSuffix(text.String(), "\n")
	}
	from := derived
	for line := s.from; line < s.to; line++ {
		if p.known.isNew(line) {
			from = blind
		}
	}
	p.op = first.op
	p.claim(s, p.newLines(lines), from, first.shownAt)
	return count
}

package edits

import (
	"slices"
	"strings"

	"hashline-ls/anchors"
	"hashline-ls/document"
	"hashline-ls/syntax"
)

// shownWhole is the longest range that a refusal shows in full rather than by its ends and changes.
const shownWhole = 40

// gap is the place just above a line.
type gap struct {
	line, edge int
	shownAt    document.Time
}

func (g gap) span() span { return span{g.line, g.line} }

// resolveGap finds the place before or after an anchor's line.
func (p *planner) resolveGap(anchor string, after bool) (gap, bool) {
	switch edgeOf(anchor) {
	case BOF:
		return gap{edge: -int(bit(p.Doc.Len() == 0))}, true
	case EOF:
		return gap{line: p.Doc.Len(), edge: int(bit(p.Doc.Len() == 0))}, true
	}
	found, ok := p.resolveOne(anchor)
	return gap{line: found.line + int(bit(after)), shownAt: found.shownAt}, ok
}

// lineRange is the lines that an op names.
type lineRange struct {
	span
	shownAt document.Time // when the earlier of its anchors was last shown, or 0 if one never was
	age     document.Time // when the newer of its anchors was first shown
	// namedLength is how many lines it has by its anchors' numbers, or 0 if that says nothing.
	namedLength int
	// unseen is the places in it that differ from what the sender knows.
	unseen []span
	// firstNames and lastNames are what a retry may call its ends.
	firstNames, lastNames func() []anchors.Anchor
}

// resolveKnownRange finds an op's lines, and checks that the sender knows all of them.
func (p *planner) resolveKnownRange(op *Op) (lineRange, bool) {
	r, ok := p.resolveRange(op)
	if ok && len(r.unseen) > 0 {
		p.refuseUnseen(r)
		return lineRange{}, false
	}
	return r, ok
}

// resolveRange finds an op's lines.
func (p *planner) resolveRange(op *Op) (lineRange, bool) {
	if op.End == "" || op.End == op.Anchor {
		found, ok := p.resolveOne(op.Anchor)
		if !ok {
			return lineRange{}, false
		}
		return lineRange{span: lineSpan(found.line), shownAt: found.shownAt}, true
	}
	resolve := p.resolveEnds
	if op.endsBlock() {
		resolve = p.resolveBlock
	}
	faults := len(p.faults)
	r, ok := resolve(op)
	if len(p.faults) > faults {
		p.expectRange(r)
	}
	switch {
	case !ok || !p.afford(r.len()):
		return lineRange{}, false
	case r.shownAt != 0:
		since := p.known.firstShown(r.span, r.shownAt)
		r.unseen = p.known.unseen(r.from, r.to-1, since)
		if op.endsBlock() {
			r.unseen = append(r.unseen, p.unseenAtBlockEnd(r.span, since)...)
		}
	case !p.Pinned:
		p.rows = append(p.rows, r.span)
	}
	return r, true
}

func (p *planner) resolveEnds(op *Op) (r lineRange, ok bool) {
	start, startOK := p.parse(op.Anchor)
	end, endOK := p.parse(op.End)
	if !startOK || !endOK {
		return r, false
	}
	preferShownTogether(&start, &end)
	preferShownTogether(&end, &start)
	first, firstOK := p.resolve(start)
	last, lastOK := p.resolve(end)
	r = lineRange{
		span: span{first.line, last.line + 1}, shownAt: min(first.shownAt, last.shownAt), age: max(first.since, last.since),
		firstNames: func() []anchors.Anchor { return p.presentNames(start, first) },
		lastNames:  func() []anchors.Anchor { return p.presentNames(end, last) },
	}
	if start.name.Number > 0 {
		r.namedLength = end.name.Number - start.name.Number + 1
	}
	switch {
	case !firstOK || !lastOK:
		// The retry will be checked between its ends too, so show all that it may cover.
		if offered := slices.Concat(first.offered, last.offered); len(offered) > 0 {
			p.showUnseen(span{slices.Min(offered), slices.Max(offered) + 1}.widen(contextLines, p.Doc))
		}
		return r, false
	case first.line > last.line:
		p.fault(InvalidPatch, "", "the range is reversed: it starts on line %d and ends on line %d.", first.line+1, last.line+1)
		return r, false
	}
	return r, true
}

// preferShownTogether settles an ambiguous end of a range if its latest line was shown at one time with the other end,
// and the session did not have that other line before.
func preferShownTogether(end, other *reference) {
	if last := len(end.meanings) - 1; last > 0 && len(other.meanings) == 1 &&
		other.meanings[0].at == end.meanings[last].at && other.meanings[0].since > end.meanings[last-1].at {
		end.meanings = end.meanings[last:]
	}
}

func (p *planner) resolveBlock(op *Op) (r lineRange, ok bool) {
	start, ok := p.parse(op.Anchor)
	if !ok {
		return r, false
	}
	first, ok := p.resolve(start)
	r = lineRange{
		shownAt: first.shownAt, age: first.since,
		firstNames: func() []anchors.Anchor { return p.presentNames(start, first) },
		lastNames:  func() []anchors.Anchor { return []anchors.Anchor{{}} },
	}
	language := syntax.ForPath(p.Path)
	if !ok {
		for _, line := range first.offered {
			if line < 0 || line >= p.Doc.Len() || len(p.faults) > faultsInFull {
				continue
			}
			if last, err := language.BlockEnd(p.Doc, language.Commented(p.Doc, line)); err == nil {
				p.showUnseen(span{line, last + 1}.widen(contextLines, p.Doc))
			}
		}
		return r, false
	}
	last, err := language.BlockEnd(p.Doc, language.Commented(p.Doc, first.line))
	if err != nil {
		p.fault(InvalidPatch, "", `no block can be told to start on %s: %v. Give the last line's anchor as "end".`, p.name(first.line), err)
		p.show(lineSpan(first.line))
		return r, false
	}
	r.span = span{first.line, last + 1}
	carries := op.Kind != Replace && op.Kind != ReplaceText
	if decorator := language.FirstDecorator(p.Doc, r.from); carries && decorator < r.from {
		p.fault(InvalidPatch, "", `that would part the block from its decorators. Start at %s; or, to leave them, give the last line, %s, as "end".`,
			p.name(decorator), p.name(last))
		p.show(span{decorator, r.from + 1})
		p.show(lineSpan(last))
		return r, false
	}
	comment := ""
	if (op.Kind == Delete || op.Kind == Move) && language.Preamble(p.Doc, r.from) < r.from {
		comment = " The comment above it was not part of it."
	}
	p.note("the block was lines %d-%d (%s).%s", r.from+1, r.to, plural(r.len(), "line"), comment)
	return r, true
}

// unseenAtBlockEnd returns the unseen places on a block's last line, for which no anchor vouches. Where no bracket closes
// the block, it adds those just below, since lines may have been removed from its end or cut off by a new header.
func (p *planner) unseenAtBlockEnd(block span, since document.Time) []span {
	var places []span
	if block.len() > 1 {
		places = p.known.unseen(block.to-2, block.to, since)
	}
	head, tail := p.Doc.Line(block.from).Text, p.Doc.Line(block.to-1).Text
	if block.len() > 1 && indentOf(tail) == indentOf(head) && isCloser(tail) {
		return slices.DeleteFunc(places, func(s span) bool { return s.from == block.to })
	}
	next := p.nextFilled(block.to)
	for _, place := range p.known.unseen(block.to-1, next, since) {
		if place.len() == 0 {
			places = append(places, place)
		}
	}
	if !p.known.isNew(next) || p.Doc.Line(next).ID() <= since {
		return places
	}
	below := p.nextFilled(next + 1)
	for p.known.isNew(below) {
		below = p.nextFilled(below + 1)
	}
	if below < p.Doc.Len() && (indentOf(p.Doc.Line(below).Text) > indentOf(head) || strings.HasPrefix(head, "#")) {
		places = append(places, lineSpan(next))
	}
	return places
}

// nextFilled returns the first line from the given one on that is not blank, or the document's length.
func (p *planner) nextFilled(from int) int {
	for index, line := range p.Doc.Lines(from, p.Doc.Len()) {
		if strings.TrimSpace(line.Text) != "" {
			return index
		}
	}
	return p.Doc.Len()
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

func isCloser(text string) bool {
	text = strings.TrimSpace(text)
	return strings.IndexAny(text, ")]}") == 0 || slices.Contains([]string{"end", "fi", "done", "esac"}, text)
}

func (p *planner) refuseUnseen(r lineRange) {
	reason := "lines were changed, added or removed inside the range"
	if p.Shared && !slices.ContainsFunc(r.unseen, p.changedByOthers) {
		reason = "an earlier patch changed lines inside the range, and no read has shown them since"
	}
	p.refuseRange(r, r.unseen, reason)
}

// changedByOthers reports whether a place has a change that did not come from this session.
func (p *planner) changedByOthers(place span) bool {
	for _, ref := range p.Doc.Refs(place.from, place.to) {
		if p.Memory.patchAt(ref.ID) == nil {
			return true
		}
	}
	for t := range p.Doc.Tombstones(place.from, place.from+1) {
		if p.Memory.patchAt(t.Died) != nil {
			return false
		}
	}
	return place.len() == 0
}

func (p *planner) refuseRange(r lineRange, places []span, reason string) {
	p.fault(StaleAnchor, "", "%s. The range is now %s to %s.", reason, p.name(r.from), p.name(r.to-1))
	p.showRange(r.span, slices.Concat(places, r.unseen))
	p.expectRange(r)
}

func (p *planner) expectRange(r lineRange) {
	if r.firstNames == nil {
		return
	}
	lastNames := r.lastNames()
	for _, first := range r.firstNames() {
		for _, last := range lastNames {
			p.expect(rangeKey(first, last))
		}
	}
}

// showUnseen has a refusal show what the sender does not know of some lines.
func (p *planner) showUnseen(s span) {
	if s.len() > 0 && p.afford(s.len()) {
		p.showRange(s, p.known.unseen(s.from, s.to-1, p.known.firstShown(s, p.Now)))
	}
}

func (p *planner) showRange(s span, places []span) {
	if s.len() <= shownWhole {
		p.rows = append(p.rows, s)
	} else {
		p.show(lineSpan(s.from))
		p.show(lineSpan(s.to - 1))
	}
	for _, place := range places {
		if s.len() > shownWhole || place.to >= s.to {
			p.show(place)
		}
	}
}

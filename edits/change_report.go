package edits

import (
	"slices"

	"hashline-ls/document"
)

const (
	// contextLines is how many lines a reply shows on either side of a change or a fault.
	contextLines = 3
	// A reply shows a longer stretch of typed lines by its two ends, since the sender knows what it wrote.
	// Lines that were moved, copied or indented are shown by their ends sooner.
	longestTyped, longestCarried = 100, 12
	// listedMatches is how many lines a reply shows for a file in which every match was replaced.
	listedMatches = 10

	notAllShown = "Not every changed line is shown; read the others if you need their anchors.\n"
)

// report chooses what the reply says of a change.
func (p *planner) report(c *Change, room *page) {
	var first []span
	switch {
	case !c.Idle():
		if line := p.checkSyntax(c); line >= 0 {
			first = []span{lineSpan(line)}
		}
	case c.hasEffect(), len(p.claims) == 0: // such as the source of a copy
	case p.asksVimForNewline():
		p.warnings, p.notes = []Warning{{Noop, "nothing changed: the editor adds or leaves out the final newline by its own settings when it saves."}}, nil
	default:
		p.warnings, p.notes = []Warning{{Noop, "The file already holds this text, so nothing changed."}}, nil
	}
	c.Warnings = p.warnings
	for _, warning := range c.Warnings {
		c.say(string(warning.Code)+": "+warning.Message, room)
	}
	for _, note := range p.notes[:min(len(p.notes), maxWarnings)] {
		c.say(note, room)
	}
	if c.Idle() || c.rewrites && len(p.Ops) == p.ownOps {
		// The sender has just written every line.
		c.chooseRows(first, nil, false, room)
		return
	}
	c.listed = !slices.ContainsFunc(p.Ops, func(op Op) bool { return !op.All })
	spans, cut := p.changedRows(c.After)
	c.chooseRows(first, spans, cut, room)
}

// asksVimForNewline reports whether a replace_text adds or removes a final newline that is not part of a Vim buffer's text.
func (p *planner) asksVimForNewline() bool {
	differs := func(op Op) bool { return op.Kind == ReplaceText && op.OldText != op.NewText }
	return p.Doc.Dialect() == document.Vim && len(p.matches) > 0 && differs(p.Ops[p.matches[len(p.matches)-1].op]) &&
		p.claims[len(p.claims)-1].To == p.Doc.Len()
}

// changedRows returns the lines of after that are worth showing, and whether that leaves out changed ones.
func (p *planner) changedRows(after *document.Document) (spans []span, cut bool) {
	matches := 0
	for c, lines := range p.landings() {
		op := &p.Ops[c.op]
		longest, growth := longestTyped, lines.from-c.From
		if c.source != typed && op.Kind != ReplaceText {
			longest = longestCarried
		}
		hunks := c.hunks
		if op.Kind == Indent && len(hunks) > 0 {
			hunks = []document.Hunk{c.Hunk}
		}
		for _, hunk := range hunks {
			s := span{hunk.From + growth, hunk.From + growth + len(hunk.Lines)}
			growth += len(hunk.Lines) - (hunk.To - hunk.From)
			switch {
			case op.All && matches >= listedMatches:
				cut = true
			case op.All && s.len() <= longest:
				spans = append(spans, s)
				matches++
			case s.len() > longest:
				spans = append(spans, span{s.from, s.from + longest/4}.widen(contextLines, after), span{s.to - longest/4, s.to}.widen(contextLines, after))
				cut = true
			default:
				spans = append(spans, s.widen(contextLines, after))
			}
		}
	}
	return spans, cut
}

func (c *Change) say(sentence string, room *page) {
	if room.spend(len(sentence) + 1) {
		c.text = append(append(c.text, sentence...), '\n')
	}
}

// chooseRows has the reply show some lines of After, as far as there is room. Those in first have the first claim on it.
func (c *Change) chooseRows(first, spans []span, cut bool, room *page) {
	after := Reader{Doc: c.After, Scheme: c.scheme}
	first = slices.DeleteFunc(first, func(s span) bool { return room.take(after, s, false) == 0 })
	shown := first
	for _, s := range merge(spans) {
		count := room.take(after, s, true)
		shown = append(shown, span{s.from, s.from + count})
		cut = cut || count < s.len()
	}
	for _, s := range merge(shown) {
		c.blocks = append(c.blocks, after.block(s))
	}
	if cut && len(c.blocks) > 0 {
		room.spend(len(notAllShown))
		c.cut = true
	}
}

// AppendReport appends the warnings, what the ops covered, and the changed rows with their context.
// The reports of one patch's changes fit in a page together.
func (c *Change) AppendReport(text []byte) []byte {
	between := leftOutMark
	if c.listed {
		between = ""
	}
	text = Reader{Doc: c.After, Scheme: c.scheme}.appendBlocks(append(text, c.text...), c.blocks, between)
	if c.cut {
		text = append(text, notAllShown...)
	}
	return text
}

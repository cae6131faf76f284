package edits

import (
	"strings"
	"unicode/utf8"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

const replacementCharacter = "\ufffd"

// checkEcho refuses text that was copied from a row together with its anchor. Shape alone is never enough:
// the anchor must be one that this file has now, or that the session was shown.
func (p *planner) checkEcho(op *Op) {
	if op.Literal {
		return
	}
	lines := op.Lines
	if text := op.NewText + orEmpty(op.Content); text != "" {
		lines = splitLines(text)
	}
	bare := false
	for i, line := range lines {
		name, isRow := p.Scheme.Notation().RowAnchor(line)
		switch {
		case !isRow:
		case name.Number > 0 && (len(p.meanings(name)) > 0 || p.holds(name, name.Number-1)):
			anchor := p.Scheme.Notation().Format(name)
			p.fault(InvalidPatch, anchor, `new line %d starts with the anchor %s, which is not part of the text. `+
				`Leave it out, or set "literal": true if you do want it in the file.`, i+1, anchor)
			return
		case name.Number == 0 && !bare && p.hasTagNearby(op, name.Tag):
			bare = true
			p.warn(BareTag, "new line %d starts with what looks like an anchor's tag; it was written as sent.", i+1)
		}
	}
}

// hasTagNearby reports whether a tag was shown for a line near an op's anchor. Other text has that shape by chance.
func (p *planner) hasTagNearby(op *Op, tag anchors.Tag) bool {
	near, _ := p.nameIn(op.Anchor)
	for number := max(1, near.Number-shiftReach); number <= near.Number+min(len(op.Lines), shownWhole)+shiftReach; number++ {
		if p.Memory.names.get(uint64(number)).latest.tag == tag {
			return true
		}
	}
	return false
}

// checkTyped refuses to retype a line of which the sender's copy must be imperfect, and checks each line that is new.
func (p *planner) checkTyped(c *claim) {
	literal := p.Ops[p.op].Literal
	hadReplacement := false
	for _, hunk := range c.hunks {
		for index, line := range p.Doc.Lines(hunk.From, hunk.To) {
			hadReplacement = hadReplacement || strings.Contains(line.Text, replacementCharacter)
			if len(c.Lines) > 0 && !literal && p.wasShownClipped(line) {
				p.fault(InvalidPatch, p.name(index), `line %s was shown clipped, and the rest of it would be lost. `+
					`Change it with replace_text, or set "literal": true to replace all of it.`, p.name(index))
				return
			}
		}
	}
	for _, hunk := range c.hunks {
		for _, line := range hunk.Lines {
			if !p.checkNewText(line.Text, hadReplacement) {
				return
			}
		}
	}
}

func (p *planner) wasShownClipped(line document.Line) bool {
	if _, clipped := anchors.Clip(line.Text); !clipped {
		return false
	}
	record := p.Memory.line(line.ID())
	return record.first != 0 && record.flags&knownInFull == 0
}

// checkNewText refuses a line that would spoil the file, or that holds a row's stand-in for text that it could not show.
// hadReplacement says that the text which it replaces has a real U+FFFD.
func (p *planner) checkNewText(text string, hadReplacement bool) bool {
	const byOtherOps = "Carry such a line over with move or copy, or change part of it with replace_text."
	literal := p.Ops[p.op].Literal
	holdsNote, endsWithNote := anchors.HasClipNote(text)
	switch {
	case strings.Contains(text, "\x00"):
		p.fault(InvalidPatch, "", "the new text holds a NUL, which would make the file binary.")
	case holdsNote && len(text) > anchors.ClipAt/2, endsWithNote && !literal:
		p.fault(InvalidPatch, "", `the new text holds a row's "[clipped: …]" note in place of the rest of a line. %s`, byOtherOps)
	case strings.Contains(text, replacementCharacter) && (p.ASCIIOnly || !literal && !hadReplacement):
		advice := ` Set "literal": true if you do want that character.`
		if p.ASCIIOnly {
			advice = ""
		}
		p.fault(InvalidPatch, "", "the new text holds U+FFFD, which a row shows in place of a byte that is not UTF-8. %s%s", byOtherOps, advice)
	case p.ASCIIOnly && !isASCII(text):
		p.fault(InvalidPatch, "", "the file is not UTF-8, and its encoding is unknown, so new text must be ASCII.")
	default:
		return true
	}
	return false
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

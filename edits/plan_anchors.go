package edits

import (
	"slices"
	"strings"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

const (
	shiftReach    = 15   // lines searched either way for an anchor's hash
	hintReach     = 2000 // and for its text hint
	maxCandidates = 5
)

// reference is an anchor of an op, parsed.
type reference struct {
	name     anchors.Anchor
	hint     anchors.Hint
	meanings []binding
}

// target is the line that an anchor names.
type target struct {
	line int
	// shownAt is when the anchor was last shown, and since when it first was. Both are 0 if it never was.
	shownAt, since document.Time
	// offered is the lines whose rows a refusal would offer for the anchor.
	offered []int
}

func (p *planner) parse(anchor string) (reference, bool) {
	name, hint, err := p.Scheme.Notation().Parse(anchor)
	if err != nil {
		p.fault(InvalidPatch, "", "%v.", err)
		return reference{}, false
	}
	return reference{name: name, hint: hint, meanings: p.afterRefusal(p.meanings(name))}, true
}

// afterRefusal settles a name with several meanings, if the sender has read a refusal that dealt with it.
func (p *planner) afterRefusal(meanings []binding) []binding {
	last := len(meanings) - 1
	if last < 1 {
		return meanings
	}
	op, latest := &p.Ops[p.op], meanings[last]
	if p.known.redeem(ticket{key: soundOpKey(op)}) == latest.at {
		return meanings[:last] // the op was fine, and still means what it meant
	}
	if p.known.redeem(ticket{key: contestedKey(op)}) == latest.at {
		return meanings
	}
	retries := p.retried(op) >= latest.at
	if retries || p.known.lastRefusal > meanings[last-1].at && p.known.provenRows[latest.ID] == latest.at {
		return meanings[last:]
	}
	return meanings
}

// resolveOne finds the line that one anchor names.
func (p *planner) resolveOne(anchor string) (target, bool) {
	ref, ok := p.parse(anchor)
	if !ok {
		return target{}, false
	}
	faults := len(p.faults)
	found, ok := p.resolve(ref)
	if len(p.faults) > faults {
		op := &p.Ops[p.op]
		// In a shared session, another agent may well have the same ambiguous name for the other line.
		if !p.Shared || len(ref.meanings) < 2 {
			p.expect(lineKey(op.Kind, ref.name))
		}
		for _, name := range p.presentNames(ref, found) {
			p.expect(offeredKey(op, name))
		}
	}
	return found, ok
}

// resolve finds the line that a reference names, or records why it cannot.
func (p *planner) resolve(ref reference) (target, bool) {
	text := p.Scheme.Notation().Format(ref.name)
	line := ref.name.Number - 1
	if ref.name.Number == 0 {
		holders := p.holders(ref.name.Tag)
		if len(holders) > 1 || len(holders) == 0 && len(ref.meanings) == 0 {
			p.suggest(p.fault(InvalidPatch, text, "%s has no line number, and %d lines have that hash.", text, len(holders)), holders)
			return target{offered: holders[:min(len(holders), maxCandidates)]}, false
		}
		if len(holders) == 1 {
			line = holders[0]
		}
	}
	if len(ref.meanings) == 0 {
		return p.resolveUnseen(ref, text, line)
	}
	meanings, places := p.narrow(ref, line)
	// A pinned version says that the anchor describes the present text, and memory says otherwise.
	contested := p.Pinned && places[0].Fate == document.Intact && places[0].Line != line && p.holds(ref.name, line)
	if contested {
		places = append(places, document.Place{Line: line})
	}
	if len(places) > 1 {
		return target{offered: p.ambiguous(text, places)}, false
	}
	place := places[0]
	switch {
	case place.Fate == document.WasChanged && p.forgives(ref, text, place.Line, place.Hash):
	case place.Fate != document.Intact:
		p.fault(StaleAnchor, text, "%s is stale: %s.", text, p.fate(place))
		p.show(lineSpan(place.Line))
		return target{offered: []int{place.Line - 1, place.Line}}, false
	case !ref.hint.Allows(p.Doc.Line(place.Line).Text):
		return target{offered: p.mismatch(ref, text, place.Line, "the text after it is not that line's")}, false
	}
	p.sound = append(p.sound, soundName{p.op, place.Line, ref.name})
	return target{line: place.Line, shownAt: meanings[0].at, since: meanings[0].since, offered: []int{place.Line}}, true
}

// narrow returns the meanings of a name that its hint and a pinned version leave, with their places.
func (p *planner) narrow(ref reference, line int) (meanings []binding, places []document.Place) {
	all := make([]document.Place, len(ref.meanings))
	for i, s := range ref.meanings {
		all[i] = p.Doc.Find(s.Ref)
	}
	if len(all) == 1 {
		return ref.meanings, all
	}
	// A hint that is the whole text of a present line rules out a vanished line with another hash.
	var whole []uint64
	for _, place := range all {
		if place.Fate == document.Intact && ref.hint != "" && slices.Contains(ref.hint.Readings(), p.Doc.Line(place.Line).Text) {
			whole = append(whole, place.Hash)
		}
	}
	for i, place := range all {
		intact := place.Fate == document.Intact
		if p.Pinned && intact && place.Line == line && p.holds(ref.name, line) {
			return ref.meanings[i : i+1], all[i : i+1]
		}
		if intact && ref.hint.Allows(p.Doc.Line(place.Line).Text) ||
			!intact && (whole == nil || place.Fate == document.Lost || slices.Contains(whole, place.Hash)) {
			meanings, places = append(meanings, ref.meanings[i]), append(places, place)
		}
	}
	if places == nil {
		return ref.meanings, all
	}
	return meanings, places
}

// resolveUnseen checks an anchor that the session was never shown against the present text.
func (p *planner) resolveUnseen(ref reference, text string, line int) (target, bool) {
	switch length := p.Doc.Len(); {
	case line >= length:
		f := p.fault(AnchorNotFound, text, "%s is past the end; the file has %d lines.", text, length)
		candidates := p.lookalikes(f, ref, line)
		p.suggest(f, candidates)
		p.show(span{length, length})
		return target{offered: candidates}, false
	case !p.holds(ref.name, line) && !p.forgives(ref, text, line, 0):
		return target{offered: p.mismatch(ref, text, line, "that line's hash is different now")}, false
	case !ref.hint.Allows(p.Doc.Line(line).Text):
		return target{offered: p.mismatch(ref, text, line, "the text after it is not that line's")}, false
	case p.Pinned:
	case p.retried(&p.Ops[p.op]) != 0 && p.known.provenRows[p.Doc.Line(line).ID()] != 0:
		// The line has drifted, so the refusal showed it under another name. The same patch is to land all the same.
		return target{line: line, shownAt: p.known.lastRefusal, offered: []int{line}}, true
	default:
		p.fault(UnseenAnchor, text, "%s was not shown to this session, so it may be another line with the same hash.", text)
		p.show(lineSpan(line))
	}
	return target{line: line, offered: []int{line}}, true
}

// holds reports whether a line has an anchor's tag now.
func (p *planner) holds(name anchors.Anchor, line int) bool {
	return line >= 0 && line < p.Doc.Len() && anchors.Of(p.Scheme, p.Doc, line).Tag == name.Tag
}

// holders returns the lines that have a tag.
func (p *planner) holders(tag anchors.Tag) []int {
	if p.byTag == nil {
		p.byTag = map[anchors.Tag][]int{}
		for line, tag := range p.Scheme.Tags(p.Doc, 0, p.Doc.Len()) {
			p.byTag[tag] = append(p.byTag[tag], line)
		}
	}
	return p.byTag[tag]
}

// forgives reports whether the hint is the line as it was, and the line has since drifted only in trailing
// whitespace or typography. The hint is the line as it was if it has the line's old hash, or gives the anchor's tag.
func (p *planner) forgives(ref reference, text string, line int, oldHash uint64) bool {
	if ref.hint == "" {
		return false
	}
	for _, reading := range ref.hint.Readings() {
		if !anchors.Alike(reading, p.Doc.Line(line).Text) {
			continue
		}
		old := document.NewLine(reading, document.NoEnding)
		restored := p.Doc.Splice([]document.Hunk{{From: line, To: line + 1, Lines: []document.Line{old}}}, p.Doc.FinalNewline())
		if old.Hash == oldHash || line < restored.Len() && anchors.Of(p.Scheme, restored, line).Tag == ref.name.Tag {
			p.warn(WhitespaceDrift, "%s had changed in whitespace or typography only, and was edited all the same.", text)
			return true
		}
	}
	return false
}

// mismatch records that an anchor does not fit a line, and returns the lines that it may have meant.
func (p *planner) mismatch(ref reference, text string, line int, reason string) []int {
	f := p.fault(StaleAnchor, text, "%s does not match line %d: %s.", text, line+1, reason)
	p.show(lineSpan(line))
	candidates := p.lookalikes(f, ref, line)
	p.suggest(f, candidates)
	if len(candidates) == 0 && len(p.faults) <= faultsInFull {
		f.Message += " No line nearby matches it."
	}
	return append(candidates, line)
}

// lookalikes returns the other lines near a line that have a reference's tag or fit its hint.
func (p *planner) lookalikes(f *fault, ref reference, line int) []int {
	if len(p.faults) > faultsInFull {
		return nil
	}
	var found []int
	near := lineSpan(line).widen(shiftReach, p.Doc)
	for i, tag := range p.Scheme.Tags(p.Doc, near.from, near.to) {
		other := near.from + i
		if tag == ref.name.Tag && other != line && max(other-line, line-other) <= shiftReach && ref.hint.Allows(p.Doc.Line(other).Text) {
			found = append(found, other)
		}
	}
	if len(found) == 1 {
		f.ShiftedTo = p.name(found[0])
	}
	if ref.hint != "" {
		far := lineSpan(line).widen(hintReach, p.Doc)
		for other, l := range p.Doc.Lines(far.from, far.to) {
			if len(found) < maxCandidates && other != line && ref.hint.Allows(l.Text) && !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

// suggest adds lines to a fault as candidates, and shows them.
func (p *planner) suggest(f *fault, lines []int) {
	for _, line := range lines[:min(len(lines), maxCandidates)] {
		f.Candidates = append(f.Candidates, p.name(line))
		p.show(lineSpan(line))
	}
	if len(lines) == 1 {
		f.Message += " It may be " + f.Candidates[0] + "."
	} else if len(lines) > 1 {
		f.Message += " It may be one of " + strings.Join(f.Candidates, ", ") + "."
	}
}

// ambiguous records that a name has stood for several lines, and returns where they are.
func (p *planner) ambiguous(text string, places []document.Place) (lines []int) {
	fates := make([]string, len(places))
	var candidates []string
	for i, place := range places {
		fates[i] = p.fate(place)
		if place.Fate == document.Intact {
			candidates = append(candidates, p.name(place.Line))
		}
		p.show(lineSpan(place.Line))
		lines = append(lines, place.Line)
	}
	p.fault(AmbiguousAnchor, text, "%s has stood for %d lines. First, %s.", text, len(places), strings.Join(fates, "; then, ")).Candidates = candidates
	return lines
}

func (p *planner) fate(place document.Place) string {
	switch place.Fate {
	case document.Intact:
		return "the line that is now " + p.name(place.Line)
	case document.WasChanged:
		return "the line was changed, and its place is now " + p.name(place.Line)
	case document.WasRemoved:
		if place.Line < p.Doc.Len() {
			return "the line is gone from above " + p.name(place.Line)
		}
		return "the line is gone from the end of the file"
	default:
		return "the line was changed or removed, or cannot be told from others like it"
	}
}

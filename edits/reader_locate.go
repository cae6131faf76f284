package edits

import "hashline-ls/document"

// Locate returns the line that an anchor names, or what that line has changed into, for a person to go to.
// A person sees the present anchors, so those come first. An error is a [*Refusal].
func (r Reader) Locate(anchor string) (int, error) {
	p := r.plannerFor(Op{Anchor: anchor})
	if name, isName := p.nameIn(anchor); isName && p.holds(name, name.Number-1) {
		return name.Number - 1, nil
	}
	return r.follow(anchor)
}

// follow returns the line for which an anchor was last shown, even if it has changed since, or else the line that has it now.
func (r Reader) follow(anchor string) (int, error) {
	p := r.plannerFor(Op{Anchor: anchor})
	p.Pinned = true
	ref, ok := p.parse(anchor)
	if !ok {
		return 0, Refuse(InvalidPatch, "%s", p.faults[0].Message)
	}
	if len(ref.meanings) > 0 {
		if place := r.Doc.Find(ref.meanings[len(ref.meanings)-1].Ref); place.Fate <= document.WasChanged {
			return place.Line, nil
		}
	}
	if found, ok := p.resolve(ref); ok {
		return found.line, nil
	}
	return 0, Refuse(p.faults[0].Code, "%s", p.faults[0].Message)
}

// FindName returns the first place where a name stands as a whole word in an anchor's line. It refuses as a patch would.
func (r Reader) FindName(anchor, name string) (line, byteColumn int, err error) {
	p := r.plannerFor(Op{Kind: RenameSymbol, Anchor: anchor, OldText: name})
	found, ok := p.resolveOne(anchor)
	if ok && !p.faulty() {
		for at := range occurrences(r.Doc.Line(found.line).Text, name, true) {
			return found.line, at, nil
		}
		p.fault(NoMatch, "", "%.60q is not in line %s as a whole word.", name, p.name(found.line)).step = "Copy the name exactly from its row."
		p.show(lineSpan(found.line))
	}
	return 0, 0, refuseAll([]*planner{p})
}

func (r Reader) plannerFor(op Op) *planner { return newPlanner(File{Reader: r, Ops: []Op{op}}) }

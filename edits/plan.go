package edits

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

// File is one file's part of a patch.
type File struct {
	Reader
	Path string // for messages
	Ops  []Op
	// Pinned says that the sender vouches for this very snapshot, so an anchor that it was never shown may land.
	Pinned bool
	// Missing says that the file does not exist yet, and Doc is empty.
	Missing bool
	// DryRun says that the change is only to be looked at.
	DryRun bool
	// ASCIIOnly says that the file is in an unknown legacy encoding, so new text beyond ASCII is refused.
	ASCIIOnly bool
	// Optional says that a glob matched the file, so it is no fault if replace_text finds nothing in it.
	Optional bool
}

// Plan checks every op of a patch, and returns a change for each file, or else a [*Refusal].
// The rows in a refusal count as shown. Those of a change do so once [Change.Landed] is called.
func Plan(files ...File) ([]*Change, error) {
	digest := digestOf(files)
	if len(files) > 0 && !slices.ContainsFunc(files, func(f File) bool { return f.Missing || !slices.Contains(f.Memory.landed, digest) }) {
		return nil, Refuse(DuplicateEdit, "This patch has landed once already. Read the file to see what it holds now; after that you may send the patch again.")
	}
	planners := make([]*planner, len(files))
	faulty := false
	for i, file := range files {
		planners[i] = &planner{File: file, finalNewline: file.Missing || file.Doc.FinalNewline()}
		planners[i].check()
		faulty = faulty || len(planners[i].faults) > 0
	}
	if faulty {
		return nil, refuseAll(planners)
	}
	changes, room := make([]*Change, len(files)), newPage()
	for i, p := range planners {
		changes[i] = p.change(digest, room)
	}
	return changes, countNoops(files, changes, digest)
}

// countNoops warns of a patch that changes nothing, and refuses the third like it in a row.
func countNoops(files []File, changes []*Change, digest uint64) error {
	idle := !slices.ContainsFunc(changes, func(c *Change) bool { return !c.Idle() })
	for i, file := range files {
		m := file.Memory
		if !idle || m.noop != digest {
			m.noop, m.noopsInRow = digest, 0
		}
		if idle && !file.DryRun {
			m.noopsInRow++
		}
		if m.noopsInRow >= 3 {
			return Refuse(NoopLoop, "The file already holds this text, and this is the third such patch in a row. "+
				"Do not send it again; read the file to see what else is wrong.")
		}
		if changes[i].Idle() {
			changes[i].Warnings = []Warning{{Noop, "The file already holds this text, so nothing changed."}}
		}
	}
	return nil
}

func digestOf(files []File) uint64 {
	var digest xxhash.Digest
	digest.Reset()
	add := func(texts ...string) {
		for _, text := range texts {
			_, _ = digest.WriteString(text)
			_, _ = digest.WriteString("\x00")
		}
	}
	for _, file := range files {
		for _, op := range file.Ops {
			add(string(op.Kind), op.Anchor, op.End, op.To, op.OldText, op.NewText, orEmpty(op.Content))
			add(op.Lines...)
		}
	}
	return digest.Sum64()
}

// claim is one op's hold on some lines, or on the place between two, with what it puts there.
type claim struct {
	document.Hunk
	op      int
	moves   bool          // it is one half of a move
	shownAt document.Time // when its anchor was shown, or 0
}

type namedLine struct {
	name anchors.Anchor
	line int
}

// planner checks one file's ops.
type planner struct {
	File
	op           int // the one being checked
	claims       []claim
	hunks        []document.Hunk // the claims, in order and cut down to what differs
	finalNewline bool
	renamesTo    string
	faults       []*Fault
	warnings     []Warning

	// For a refusal: the rows to show, the anchors that were fine, the lines whose fate it tells,
	// and names that it accepts for rows although they are not theirs.
	rows      []span
	named     []namedLine
	explained []sighting
	aliases   []namedLine

	byTag  map[anchors.Tag][]int // filled when an anchor lacks its number
	joined *joinedText           // filled when replace_text searches the whole file
}

func (p *planner) fault(code Code, anchor, format string, args ...any) *Fault {
	fault := &Fault{Op: p.op + 1, Path: p.Path, Code: code, Anchor: anchor, Message: fmt.Sprintf(format, args...)}
	p.faults = append(p.faults, fault)
	return fault
}

// show has a refusal show some lines and their context.
func (p *planner) show(s span) { p.rows = append(p.rows, s.widen(contextLines, p.Doc)) }

func (p *planner) check() {
	p.Memory.use(p.Scheme, 0)
	for p.op = range p.Ops {
		op := &p.Ops[p.op]
		if err := op.checkFields(); err != nil {
			p.fault(InvalidPatch, "", "%v.", err)
			continue
		}
		p.checkPayload(op)
		switch op.Kind {
		case Replace, Delete:
			p.replace(op)
		case InsertBefore, InsertAfter:
			p.insert(op)
		case Move:
			p.move(op)
		case ReplaceText:
			p.replaceText(op)
		case Write:
			p.write(op)
		case RenameFile:
			p.renamesTo = op.ToPath
		default:
			p.fault(InvalidPatch, "", "%s cannot be planned here.", op.Kind)
		}
	}
	// Inserts at one place keep their order, ahead of a range that starts there.
	slices.SortStableFunc(p.claims, func(a, b claim) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	p.checkOverlaps()
	for _, c := range p.claims {
		p.op = c.op
		p.refine(c)
	}
}

func (p *planner) checkOverlaps() {
	var widest claim
	for _, c := range p.claims {
		if c.From < widest.To {
			p.op = c.op
			other := p.Ops[widest.op].label(widest.op)
			switch {
			case c.op == widest.op:
				p.fault(Overlap, "", `"to" lies inside the lines that are moved.`)
			case c.From == c.To:
				p.fault(Overlap, "", "it inserts inside the range of %s.", other)
			default:
				p.fault(Overlap, "", "it claims line %d, and so does %s.", c.From+1, other)
			}
			p.show(span{c.From, c.From + 1})
		}
		if c.To > widest.To {
			widest = c
		}
	}
}

// refine adds the hunks for what a claim really changes, so lines that it merely retypes keep their identity and ending.
func (p *planner) refine(c claim) {
	if c.From == c.To || len(c.Lines) == 0 {
		if c.From < c.To || len(c.Lines) > 0 {
			p.hunks = append(p.hunks, c.Hunk)
		}
		return
	}
	before, after := make([]uint64, 0, c.To-c.From), make([]uint64, len(c.Lines))
	for _, line := range p.Doc.Lines(c.From, c.To) {
		before = append(before, line.Hash)
	}
	for i, line := range c.Lines {
		after[i] = line.Hash
	}
	first := len(p.hunks)
	from, newFrom := 0, 0
	for newTo, match := range append(document.Align(before, after), int32(len(before))) {
		if match < 0 {
			continue
		}
		old, fresh := span{from, int(match)}, span{newFrom, newTo}
		from, newFrom = old.to+1, fresh.to+1
		for old.len() > 0 && fresh.len() > 0 && before[old.from] == after[fresh.from] {
			old.from, fresh.from = old.from+1, fresh.from+1
		}
		for old.len() > 0 && fresh.len() > 0 && before[old.to-1] == after[fresh.to-1] {
			old.to, fresh.to = old.to-1, fresh.to-1
		}
		if old.len() > 0 || fresh.len() > 0 {
			p.hunks = append(p.hunks, document.Hunk{From: c.From + old.from, To: c.From + old.to, Lines: c.Lines[fresh.from:fresh.to]})
		}
	}
	if op := &p.Ops[c.op]; op.Kind != ReplaceText && !op.Literal {
		p.checkSeenInFull(p.hunks[first:], c.Lines)
	}
}

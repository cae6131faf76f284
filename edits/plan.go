package edits

import (
	"cmp"
	"fmt"
	"slices"

	"hashline-ls/anchors"
)

// File is one file's part of a patch.
type File struct {
	Reader
	// Path names the file in messages and in an op's ToPath, and decides its language.
	Path string
	Ops  []Op
	// Pinned says that the sender vouches for this very snapshot, so an anchor that it was never shown may land.
	Pinned bool
	// Missing says that the file does not exist yet, and Doc is empty.
	Missing bool
	// DryRun says that the change is only to be looked at.
	DryRun bool
	// ASCIIOnly says that the file is in an unknown legacy encoding, so new text beyond ASCII is refused.
	ASCIIOnly bool
	// EndsFirstText says that the first lines to go into an empty Doc get a final newline, as in a new buffer of Vim.
	EndsFirstText bool
	// Optional says that a glob matched the file, so it is no fault if replace_text finds nothing in it.
	Optional bool
}

// Plan checks every op of a patch, and returns a change for each file, or else a [*Refusal].
//
// Checking changes nothing. Afterwards the memories learn what a refusal has shown, or that a patch was idle.
// They learn of a change once [Change.Landed] is called.
func Plan(files ...File) ([]*Change, error) {
	planners := check(files)
	if isDuplicate(planners) {
		return nil, Refuse(DuplicateEdit, "This patch has landed once already. Read the file to see what it holds now; after that you may send the patch again.")
	}
	if slices.ContainsFunc(planners, (*planner).faulty) {
		return nil, refuseAll(planners)
	}
	if err := checkGlobMatched(planners); err != nil {
		return nil, err
	}
	changes, room := make([]*Change, len(files)), newPage()
	for _, p := range planners {
		if !p.unmatched() {
			room.spend(len(p.Path) + headlineBytes)
		}
	}
	for i, p := range planners {
		changes[i] = p.change(room)
	}
	return changes, countNoops(planners, changes)
}

// headlineBytes is the room that a reply needs for the caller's sentence about each file, besides its path.
const headlineBytes = 40

// check returns a planner for each file, with its claims or its faults.
func check(files []File) []*planner {
	planners := make([]*planner, len(files))
	byPath := make(map[string]*planner, len(files))
	for i, file := range files {
		planners[i] = newPlanner(file)
		byPath[file.Path] = planners[i]
	}
	for _, p := range planners {
		p.checkOps(byPath)
	}
	for _, p := range planners {
		p.finish()
	}
	return planners
}

// isDuplicate reports whether every file that a patch would change has had its part already.
func isDuplicate(planners []*planner) bool {
	duplicate := false
	for _, p := range planners {
		if !p.Missing && p.Memory.repeats(p.digest, p.Doc) {
			duplicate = true
		} else if p.faulty() || p.deletes || p.renamesTo != "" || slices.ContainsFunc(p.claims, func(c claim) bool { return len(c.hunks) > 0 }) {
			return false
		}
	}
	return duplicate
}

// checkGlobMatched refuses a replace_text that found nothing in any of a glob's files.
func checkGlobMatched(planners []*planner) error {
	matched, files := map[string]bool{}, 0
	for _, p := range planners {
		files += int(bit(p.Optional))
		for _, m := range p.matches {
			matched[p.Ops[m.op].OldText] = true
		}
	}
	for _, p := range planners {
		for i, op := range p.Ops {
			if p.Optional && op.Kind == ReplaceText && !matched[op.OldText] {
				return Refuse(NoMatch, "%s: oldText is not in the %s that the glob matches. Search for the text, and copy it exactly.",
					op.label(i), plural(files, "file"))
			}
		}
	}
	return nil
}

// countNoops refuses the third like patch in a row that changes nothing.
func countNoops(planners []*planner, changes []*Change) error {
	idle := !slices.ContainsFunc(changes, (*Change).hasEffect)
	for _, p := range planners {
		if !p.unmatched() && p.Memory.countNoop(p.digest, idle, p.DryRun) >= 3 {
			return Refuse(NoopLoop, "The file already holds this text, and this is the third such patch in a row. "+
				"Do not send it again; read the file to see what else is wrong.")
		}
	}
	return nil
}

// planner checks one file's ops. It writes to nothing but itself, and to the planners that its lines are sent to.
type planner struct {
	File
	known  knowledge
	digest uint64
	// ownOps counts the file's own ops. After them Ops has an insert for each move or copy from another file.
	ownOps int
	op     int // the one being checked
	// budget is how many more lines the ops may cover or make.
	budget int

	claims       []claim
	matches      []match // of replace_text; they become claims once all are known
	indents      []claim // they become claims once the inserts among their lines are known
	finalNewline bool
	deletes      bool
	renamesTo    string
	notes        []string
	warnings     []Warning

	// What a refusal needs: the faults, the rows to show, the anchors that were fine, and the tickets for its retry.
	faults []*fault
	rows   []span
	sound  []soundName
	issued []ticket

	byRange map[[3]string]*Op     // by kind, anchor and end; filled for a move or an indent
	byTag   map[anchors.Tag][]int // filled when an anchor lacks its number
	joined  *joinedText           // filled when replace_text searches the whole file
}

// soundName is an anchor of an op that named a line without fault.
type soundName struct {
	op, line int
	name     anchors.Anchor
}

func newPlanner(file File) *planner {
	p := &planner{
		File: file, known: knowledge{Reader: file.Reader}, digest: newHasher("patch").ops(file.Ops...).sum(),
		ownOps: len(file.Ops), budget: 4*file.Doc.Len() + MaxPieces,
		finalNewline: file.Missing || file.Doc.FinalNewline() || file.EndsFirstText && file.Doc.Len() == 0,
	}
	p.Ops = slices.Clip(p.Ops)
	p.gatherEvidence()
	return p
}

func (p *planner) faulty() bool { return len(p.faults) > 0 }

// unmatched reports whether a glob brought in the file, and nothing in it is to change.
func (p *planner) unmatched() bool {
	return p.Optional && len(p.claims) == 0 && !p.faulty() && !p.deletes && p.renamesTo == ""
}

// fault records what is wrong with the op being checked.
func (p *planner) fault(code Code, anchor, format string, args ...any) *fault {
	op := &p.Ops[p.op]
	f := &fault{Fault: Fault{Op: p.op + 1, Path: p.Path, Code: code, Anchor: anchor, Message: fmt.Sprintf(format, args...)}, label: op.label(p.op)}
	if op.origin != nil {
		f.Op, f.Path = op.origin.index+1, op.origin.path
	}
	if len(p.faults) == 0 || p.faults[len(p.faults)-1].label != f.label {
		p.expect(sameOpKey(op))
	}
	p.faults = append(p.faults, f)
	return f
}

// note adds a sentence about the op being checked to the reply.
func (p *planner) note(format string, args ...any) {
	p.notes = append(p.notes, p.Ops[p.op].label(p.op)+": "+fmt.Sprintf(format, args...))
}

// show has a refusal show some lines and their context.
func (p *planner) show(s span) { p.rows = append(p.rows, s.widen(contextLines, p.Doc)) }

// afford takes lines from the budget, which keeps a short patch from asking for endless work.
func (p *planner) afford(lines int) bool {
	spent := p.budget < 0
	p.budget -= lines
	if p.budget < 0 && !spent {
		p.fault(TooLarge, "", "the ops up to this one cover or make too much text.")
	}
	return p.budget >= 0
}

func (p *planner) checkOps(byPath map[string]*planner) {
	for index := range p.ownOps {
		p.op = index
		op := &p.Ops[index]
		if err := op.checkFields(); err != nil {
			p.fault(InvalidPatch, "", "%v.", err)
			continue
		}
		if (op.Kind == Write || op.Kind == DeleteFile) && p.ownOps > 1 {
			p.fault(InvalidPatch, "", "%s must be the only op for its file.", op.Kind)
			continue
		}
		p.checkEcho(op)
		switch op.Kind {
		case Replace, Delete:
			p.replace(op)
		case InsertBefore, InsertAfter:
			p.insert(op)
		case Move, Copy:
			p.transfer(op, byPath[cmp.Or(op.ToPath, p.Path)])
		case Indent:
			p.indent(op)
		case ReplaceText:
			p.replaceText(op)
		case Write:
			p.write(op)
		case DeleteFile:
			p.deleteFile()
		case RenameFile:
			p.renameFile(op)
		case RenameSymbol:
			p.fault(InvalidPatch, "", "rename_symbol must be the only op of its patch.")
		}
	}
}

// finish makes the checks that need all of the file's ops.
func (p *planner) finish() {
	p.claimMatches()
	p.claimIndents()
	if len(p.Ops) > 0 {
		p.op = len(p.Ops) - 1
		p.checkStillWanted()
	}
	// Inserts at one place keep their order, ahead of a range that starts there.
	slices.SortStableFunc(p.claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.edge, b.edge))
	})
	var widest claim
	for _, c := range p.claims {
		if c.From < widest.To {
			p.overlap(c, widest)
		}
		if c.To > widest.To {
			widest = c
		}
	}
}

func (p *planner) overlap(c, earlier claim) {
	p.op = c.op
	other := p.Ops[earlier.op].label(earlier.op)
	switch {
	case c.op == earlier.op:
		p.fault(Overlap, "", `"to" lies inside the lines that are moved.`)
	case c.From < c.To && (p.Ops[c.op].Kind == Indent || p.Ops[earlier.op].Kind == Indent):
		p.fault(Overlap, "", "it claims line %d, and so does %s.", c.From+1, other).
			step = "Send the indent in a patch of its own. It can go with a move that has the very same anchor and end."
	case c.From == c.To:
		p.fault(Overlap, "", "it inserts inside the range of %s.", other)
	default:
		p.fault(Overlap, "", "it claims line %d, and so does %s.", c.From+1, other)
	}
	p.show(lineSpan(c.From))
}

func plural(count int, noun string) string {
	switch {
	case count == 1:
		return "1 " + noun
	case noun == "match":
		return fmt.Sprintf("%d matches", count)
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

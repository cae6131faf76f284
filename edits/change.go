package edits

import (
	"iter"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

// Change is what a patch that has passed every check does to one file.
type Change struct {
	Before, After *document.Document
	Warnings      []Warning
	// Deletes says that the file is to be deleted, and RenamesTo gives its new name. The caller does either.
	Deletes   bool
	RenamesTo string
	// Replaced counts the matches that replace_text replaced.
	Replaced int

	// Three lists of hunks give the same text. See the type claim for hunks and spliced; claimed is the ops' whole ranges,
	// in which lines are paired best for an editor.
	hunks, spliced, claimed []document.Hunk
	finalNewline            bool
	missing                 bool // the file does not exist yet
	unmatched               bool // a glob brought the file in, and nothing matched

	// What the reply shows: sentences, and rows of After.
	scheme anchors.Scheme
	text   []byte
	blocks []anchors.Block
	listed bool // the rows are a list of changed lines, with no context
	cut    bool // some changed lines are not shown, and the reply says so

	// What the session's memory learns when the change lands.
	digest   uint64
	planned  document.Time
	shared   bool
	rewrites bool // the session has written all of the file
	written  []written
}

// written is lines of After that the session knows because it made them.
type written struct {
	span
	flags lineFlags
	novel []uint64 // for each line, in a shared session
}

// NewChange returns a change that does not come from ops, such as a merge. The hunks address r.Doc, in order and
// without overlap. r.Memory may be nil.
func NewChange(r Reader, hunks []document.Hunk, finalNewline bool) *Change {
	c := &Change{
		Before: r.Doc, hunks: hunks, spliced: hunks, claimed: hunks, finalNewline: finalNewline,
		scheme: r.Scheme, planned: r.Now, shared: r.Shared,
	}
	c.splice()
	var spans []span
	for from, to := range c.NewLines() {
		spans = append(spans, span{from, to})
		if r.Memory != nil {
			c.written = append(c.written, written{span: span{from, to}, flags: derivedUnread})
		}
	}
	if r.Memory != nil {
		c.chooseRows(nil, spans[:min(len(spans), listedMatches)], len(spans) > listedMatches, newPage())
	}
	return c
}

// change turns a faultless planner's claims into a change, whose reply takes its room from the given page.
func (p *planner) change(room *page) *Change {
	c := &Change{
		Before: p.Doc, Deletes: p.deletes, RenamesTo: p.renamesTo, Replaced: len(p.matches),
		finalNewline: p.finalNewline, missing: p.Missing, unmatched: p.unmatched(), scheme: p.Scheme,
		digest: p.digest, planned: p.Now, shared: p.Shared, rewrites: p.Missing || p.ownOps == 1 && p.Ops[0].Kind == Write,
	}
	for _, claim := range p.claims {
		c.hunks, c.spliced = append(c.hunks, claim.hunks...), append(c.spliced, claim.spliced...)
		if len(claim.hunks) > 0 {
			c.claimed = append(c.claimed, claim.Hunk)
		}
	}
	c.splice()
	if c.unmatched {
		return c
	}
	if !c.Idle() {
		for claim, lines := range p.landings() {
			p.review(claim, c.After, lines.from)
			if claim.source == typed || claim.source == derived {
				c.written = append(c.written, p.writtenBy(claim, lines))
			}
		}
	}
	p.report(c, room)
	return c
}

// landings yields each claim with the lines that it becomes.
func (p *planner) landings() iter.Seq2[*claim, span] {
	return func(yield func(*claim, span) bool) {
		growth := 0
		for i := range p.claims {
			c := &p.claims[i]
			if !yield(c, span{c.From + growth, c.From + growth + len(c.Lines)}) {
				return
			}
			growth += len(c.Lines) - (c.To - c.From)
		}
	}
}

func (p *planner) writtenBy(c *claim, lines span) written {
	w := written{span: lines}
	if c.source == typed {
		w.flags = knownInFull
	}
	for _, ref := range p.Doc.Refs(c.From, c.To) {
		if c.source == derived && !p.Memory.hasRead(ref.ID) {
			w.flags = derivedUnread
		}
	}
	if p.Shared && max(c.To-c.From, len(c.Lines)) <= maxNovelLines {
		w.novel = novelWords(linesIn(p.Doc, c.span()), c.Lines)
	}
	return w
}

// splice computes After.
func (c *Change) splice() {
	c.After = c.Redo()
	if c.After.Fingerprint() == c.Before.Fingerprint() && c.After.Size() == c.Before.Size() {
		// The hunks cancel out.
		c.After, c.finalNewline = c.Before, c.Before.FinalNewline()
		c.hunks, c.spliced, c.claimed = nil, nil, nil
	}
}

// Idle reports whether the change leaves the file's text as it is.
func (c *Change) Idle() bool { return !c.missing && c.After == c.Before }

func (c *Change) hasEffect() bool { return !c.Idle() || c.Deletes || c.RenamesTo != "" }

// Hunks returns what the change does, as hunks that address Before, in order.
func (c *Change) Hunks() []document.Hunk { return c.hunks }

// FinalNewline reports whether the change asks for an ending on the last line.
func (c *Change) FinalNewline() bool { return c.finalNewline }

// Redo returns a document like After, whose new lines date from now. Take it when the change lands later than
// it was planned, so that they do not pass for lines that other sessions could have seen meanwhile.
func (c *Change) Redo() *document.Document { return c.Before.Splice(c.spliced, c.finalNewline) }

// TextEdits returns the change as edits to Before.
func (c *Change) TextEdits(encoding document.Encoding) []document.TextEdit {
	return c.Before.TextEdits(c.After, c.claimed, encoding)
}

// NewLines yields each range of lines [from, to) of After that the change wrote. It is empty where lines were deleted.
func (c *Change) NewLines() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		growth := 0
		for _, hunk := range c.hunks {
			if !yield(hunk.From+growth, hunk.From+growth+len(hunk.Lines)) {
				return
			}
			growth += len(hunk.Lines) - (hunk.To - hunk.From)
		}
	}
}

// Moved is the lines [From, To) of Before, which start on line At of After. Lines count from 0.
type Moved struct{ From, To, At int }

// Moved returns the ranges of lines that the change moves within the file.
func (c *Change) Moved() []Moved {
	var moved []Moved
	hunks := c.hunks
	for at := range c.NewLines() {
		if lines := hunks[0].Lines; len(lines) > 0 && lines[0].ID() != 0 {
			if place := c.Before.Find(document.Ref{ID: lines[0].ID()}); place.Fate == document.Intact {
				moved = append(moved, Moved{From: place.Line, To: place.Line + len(lines), At: at})
			}
		}
		hunks = hunks[1:]
	}
	return moved
}

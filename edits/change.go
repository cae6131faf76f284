package edits

import (
	"fmt"
	"iter"
	"slices"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

const (
	// contextLines is how many lines a reply shows on either side of a change or a fault.
	contextLines = 3
	// A reply shows a longer stretch of new lines by its two ends, since the sender knows what it wrote.
	longestShown = 200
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

	hunks        []document.Hunk
	claimed      []document.Hunk // what the ops replace, before it is cut down to what differs
	finalNewline bool
	missing      bool
	scheme       anchors.Scheme
	digest       uint64
	blocks       []anchors.Block // the rows of After that the reply shows
	cutShort     bool
}

func (p *planner) change(digest uint64, room *page) *Change {
	for _, c := range p.claims {
		p.review(c)
	}
	c := &Change{
		Before: p.Doc, Warnings: p.warnings, RenamesTo: p.renamesTo,
		hunks: p.hunks, finalNewline: p.finalNewline, missing: p.Missing, scheme: p.Scheme, digest: digest,
	}
	for _, claim := range p.claims {
		c.claimed = append(c.claimed, claim.Hunk)
	}
	c.complete(room)
	return c
}

// NewChange returns a change that does not come from ops, such as a merge. The hunks address r.Doc, in order and
// without overlap. r.Memory may be nil.
func NewChange(r Reader, hunks []document.Hunk, finalNewline bool) *Change {
	c := &Change{Before: r.Doc, hunks: hunks, claimed: hunks, finalNewline: finalNewline, scheme: r.Scheme}
	c.complete(newPage())
	return c
}

// Hunks returns what the change does, as hunks that address Before, in order.
func (c *Change) Hunks() []document.Hunk { return c.hunks }

// FinalNewline reports whether the change asks for an ending on the last line.
func (c *Change) FinalNewline() bool { return c.finalNewline }

// complete computes After, and chooses the rows of the reply.
func (c *Change) complete(room *page) {
	c.After = c.Redo()
	if c.After.Fingerprint() == c.Before.Fingerprint() && c.After.Size() == c.Before.Size() {
		c.After, c.hunks, c.claimed, c.finalNewline = c.Before, nil, nil, c.Before.FinalNewline() // the ops cancel out
	}
	var spans []span
	for from, to := range c.NewLines() {
		spans = append(spans, span{from, to}.widen(contextLines, c.After))
	}
	after := Reader{Doc: c.After, Scheme: c.scheme}
	for _, s := range merge(spans) {
		parts := []span{s}
		if s.len() > longestShown {
			parts, c.cutShort = []span{{s.from, s.from + longestShown/4}, {s.to - longestShown/4, s.to}}, true
		}
		for _, part := range parts {
			count := room.take(after, part, true)
			if count > 0 {
				c.blocks = append(c.blocks, after.block(span{part.from, part.from + count}))
			}
			c.cutShort = c.cutShort || count < part.len()
		}
	}
}

// Idle reports whether the change leaves the file as it is.
func (c *Change) Idle() bool {
	return !c.missing && c.After == c.Before
}

// Redo returns a document like After, whose new lines date from now. Take it when the change lands later than
// it was planned, so that they do not pass for lines that other sessions could have seen meanwhile.
func (c *Change) Redo() *document.Document { return c.Before.Splice(c.hunks, c.finalNewline) }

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

// AppendReport appends the warnings, and the changed rows with their context.
func (c *Change) AppendReport(text []byte) []byte {
	for _, warning := range c.Warnings {
		text = fmt.Appendf(text, "%s: %s\n", warning.Code, warning.Message)
	}
	text = Reader{Doc: c.After, Scheme: c.scheme}.appendBlocks(text, c.blocks)
	if c.cutShort {
		text = append(text, "Not every changed line is shown; read the others if you need their anchors.\n"...)
	}
	return text
}

// Landed tells the session's memory that the change is in the file. doc has the text of After, and now is from its Look.
func (c *Change) Landed(doc *document.Document, now document.Time, memory *Memory) {
	if memory == nil {
		return
	}
	r := Reader{Doc: doc, Now: now, Scheme: c.scheme, Memory: memory}
	memory.use(c.scheme, 0)
	for _, block := range c.blocks {
		r.remember(block, glimpse)
	}
	hunks := c.hunks
	for from, to := range c.NewLines() {
		if to > from && hunks[0].Lines[0].ID() == 0 && to-from <= mostNames {
			for _, ref := range doc.Refs(from, to) {
				known := memory.lines[ref.ID].shownAt(now)
				known.written = true
				memory.lines[ref.ID] = known
			}
		}
		hunks = hunks[1:]
	}
	memory.landed = append(slices.Delete(memory.landed, 0, max(0, len(memory.landed)-rememberedPatches+1)), c.digest)
}

// Moved is the lines [From, To) of Before, which start on line At of After. Lines count from 0.
type Moved struct{ From, To, At int }

// Moved returns the ranges of lines that the change moves within the file.
func (c *Change) Moved() []Moved {
	var moved []Moved
	hunks := c.hunks
	for at := range c.NewLines() {
		if lines := hunks[0].Lines; len(lines) > 0 && lines[0].ID() != 0 {
			from := c.Before.Find(document.Ref{ID: lines[0].ID()}).Line
			moved = append(moved, Moved{From: from, To: from + len(lines), At: at})
		}
		hunks = hunks[1:]
	}
	return moved
}

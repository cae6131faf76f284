package edits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hashline-ls/document"
	"hashline-ls/syntax"
)

// The warnings. A patch that draws one has landed exactly as sent.
const (
	Noop            Code = "W_NOOP"
	BoundaryEcho    Code = "W_BOUNDARY_ECHO"
	NearbyChange    Code = "W_NEARBY_CHANGE"
	WhitespaceDrift Code = "W_WHITESPACE_DRIFT"
	MissingEnd      Code = "W_MISSING_END"
	BareTag         Code = "W_BARE_TAG"
	LargeRange      Code = "W_LARGE_RANGE"
	Blanked         Code = "W_BLANKED"
	Syntax          Code = "W_SYNTAX"
)

const (
	nearbyLines = 3
	longestEcho = 8
	// largeRange is the length from which a range draws a warning, if some of its lines were never shown.
	largeRange  = 6
	maxWarnings = 20
)

// Warning is something that the sender of a patch should check.
type Warning struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (p *planner) warn(code Code, format string, args ...any) {
	if len(p.warnings) < maxWarnings {
		p.warnings = append(p.warnings, Warning{code, p.Ops[p.op].label(p.op) + ": " + fmt.Sprintf(format, args...)})
	}
}

// review warns of what may be a mistake in a claim that is going to land, whose new lines start on the given line of after.
func (p *planner) review(c *claim, after *document.Document, start int) {
	p.op = c.op
	op := &p.Ops[c.op]
	if len(c.hunks) == 0 || op.Kind == Write {
		return
	}
	if !slices.ContainsFunc(p.warnings, func(w Warning) bool { return w.Code == NearbyChange }) && p.changedNearby(c) {
		p.warn(NearbyChange, "someone changed a line within %d of it since you saw it; their change stays.", nearbyLines)
	}
	if c.source != typed {
		return
	}
	p.reviewEdges(c, after, start)
	switch {
	case op.blanked:
		p.warn(Blanked, `"=" had no "~" lines, so it left one blank line. Use "-" to delete.`)
	case op.Kind == Replace && op.End == "" && rewritesWhatFollows(c.Lines, after, start+len(c.Lines)):
		p.warn(MissingEnd, `the new text repeats lines that follow it. If those were meant to go, they are still there: "end" was not given.`)
	}
	if c.To-c.From >= largeRange && (op.Kind != Delete || !op.endsBlock()) {
		if count := p.neverShown(c); count > 0 {
			p.warn(LargeRange, "it took out %s that this session was never shown.", plural(count, "line"))
		}
	}
}

// edgeReach is how far from BOF or EOF a line is looked for that tells when the session saw that end of the file.
const edgeReach = 50

func (p *planner) changedNearby(c *claim) bool {
	known := knowledge{Reader: p.Reader, generous: true}
	since := c.shownAt
	if op := &p.Ops[c.op]; edgeOf(op.Anchor) != "" {
		since = known.firstShown(c.span().widen(edgeReach, p.Doc), p.Now)
	}
	near := c.span().widen(nearbyLines, p.Doc)
	for _, place := range known.unseen(near.from-1, near.to, cmp.Or(since, p.Now)) {
		if place.from < c.From || place.to > c.To || place.len() == 0 && (place.from == c.From || place.from == c.To) {
			return true
		}
	}
	return false
}

func (p *planner) neverShown(c *claim) (count int) {
	for _, hunk := range c.hunks {
		for _, line := range p.Doc.Lines(hunk.From, hunk.To) {
			if !p.Memory.wasShown(line.ID()) {
				count++
			}
		}
	}
	return count
}

// reviewEdges warns of new lines that repeat those beside them, unless the lines that they replace did so too.
func (p *planner) reviewEdges(c *claim, after *document.Document, start int) {
	for count := 1; count <= min(len(c.Lines), longestEcho); count++ {
		head, tail := c.Lines[:count], c.Lines[len(c.Lines)-count:]
		replaced := count <= c.To-c.From
		if repeats(head, after, start-count) && (!replaced || !repeats(head, p.Doc, c.From)) {
			p.warn(BoundaryEcho, "the new text starts with what is already just above it; both copies are in the file.")
			return
		}
		if repeats(tail, after, start+len(c.Lines)) && (!replaced || !repeats(tail, p.Doc, c.To-count)) {
			p.warn(BoundaryEcho, "the new text ends with what is already just below it; both copies are in the file.")
			return
		}
	}
}

// repeats reports whether new lines are those of a document from a given line on, and are not all blank.
func repeats(lines []document.Line, doc *document.Document, from int) bool {
	if from < 0 || from+len(lines) > doc.Len() {
		return false
	}
	blank := true
	for index, line := range doc.Lines(from, from+len(lines)) {
		if lines[index-from].Hash != line.Hash {
			return false
		}
		blank = blank && strings.TrimSpace(line.Text) == ""
	}
	return !blank
}

// rewritesWhatFollows reports whether new lines look like a new version of the lines from a given one on:
// they end as those do, and have at least half of their lines with words.
func rewritesWhatFollows(lines []document.Line, doc *document.Document, from int) bool {
	if len(lines) < 2 {
		return false
	}
	fresh := map[uint64]bool{}
	for _, line := range lines[1:] {
		fresh[line.Hash] = true
	}
	worded, repeated := 0, 0
	for _, line := range doc.Lines(from, min(from+len(lines)+nearbyLines, doc.Len())) {
		if document.HasWords(line.Text) {
			worded++
			repeated += int(bit(fresh[line.Hash]))
		}
		if line.Hash == lines[len(lines)-1].Hash && line.Text != "" {
			return repeated > 0 && 2*repeated >= worded
		}
	}
	return worded > 1 && repeated == worded
}

// checkSyntax warns if the change breaks a file that was well formed, and returns the line to show, or -1.
func (p *planner) checkSyntax(c *Change) int {
	changes := make([]syntax.Change, len(c.hunks))
	for i, hunk := range c.hunks {
		changes[i] = syntax.Change{From: hunk.From, To: hunk.To, NewLines: len(hunk.Lines)}
	}
	broken := syntax.ForPath(p.Path).Check(c.Before, c.After, changes)
	if broken == nil || c.After.Len() == 0 {
		return -1
	}
	line := min(broken.Line, c.After.Len()-1)
	name := Reader{Doc: c.After, Scheme: p.Scheme}.name(line)
	lead := "the file was well formed before this patch, and is not now"
	if c.Before.Len() == 0 {
		lead = "the new text is not well formed"
	}
	p.warnings = append(p.warnings, Warning{Syntax, fmt.Sprintf("%s. At %s: %s.", lead, name, strings.TrimSuffix(broken.Message, "."))})
	return line
}

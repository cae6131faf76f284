// Package linediff finds where two texts differ, by the identities of their lines or by their hashes.
//
// It never picks one of several equally good answers. Lines that could be taken for their twins are inside a change.
package linediff

import (
	"slices"
	"sync"

	"hashline-ls/document"
)

// Change says that the old lines [From, To) became the new lines [NewFrom, NewTo).
type Change struct{ From, To, NewFrom, NewTo int }

// Growth returns how many lines the change adds to the text.
func (c Change) Growth() int { return (c.NewTo - c.NewFrom) - (c.To - c.From) }

// Shifted returns the change as it lies in longer texts, which have the given numbers of lines above it.
func (c Change) Shifted(old, fresh int) Change {
	return Change{c.From + old, c.To + old, c.NewFrom + fresh, c.NewTo + fresh}
}

// Trimmed returns the change without the equal lines at its start and then at its end.
func Trimmed[T comparable](c Change, before, after []T) Change {
	for c.From < c.To && c.NewFrom < c.NewTo && before[c.From] == after[c.NewFrom] {
		c.From++
		c.NewFrom++
	}
	for c.From < c.To && c.NewFrom < c.NewTo && before[c.To-1] == after[c.NewTo-1] {
		c.To--
		c.NewTo--
	}
	return c
}

// Differing returns the one change that turns a sequence into another.
func Differing[T comparable](before, after []T) Change {
	return Trimmed(Change{To: len(before), NewTo: len(after)}, before, after)
}

// Lines returns a document's lines [from, to).
func Lines(doc *document.Document, from, to int) []document.Line {
	lines := make([]document.Line, 0, to-from)
	for _, line := range doc.Lines(from, to) {
		lines = append(lines, line)
	}
	return lines
}

// Hashes returns the hashes of lines.
func Hashes(lines []document.Line) []uint64 {
	hashes := make([]uint64, len(lines))
	for i := range lines {
		hashes[i] = lines[i].Hash
	}
	return hashes
}

// DocumentHashes returns the hashes of all of a document's lines.
func DocumentHashes(doc *document.Document) []uint64 {
	hashes := make([]uint64, doc.Len())
	for i, line := range doc.Lines(0, len(hashes)) {
		hashes[i] = line.Hash
	}
	return hashes
}

// Detached returns lines without their identities and endings, for a hunk to another document.
func Detached(lines []document.Line) []document.Line {
	fresh := make([]document.Line, len(lines))
	for i, line := range lines {
		fresh[i] = document.Line{Text: line.Text, Hash: line.Hash}
	}
	return fresh
}

// ByText returns the changes between two texts, given as line hashes.
func ByText(before, after []uint64) []Change {
	changes := between(document.Align(before, after), len(before))
	return slices.DeleteFunc(changes, func(c Change) bool {
		return slices.Equal(before[c.From:c.To], after[c.NewFrom:c.NewTo])
	})
}

// between returns the changes that lie between matched lines. For each new line, matches has the old one or -1.
func between(matches []int32, oldCount int) []Change {
	var changes []Change
	from, newFrom := 0, 0
	for line := 0; line <= len(matches); line++ {
		old := oldCount
		if line < len(matches) {
			old = int(matches[line])
		}
		if old < 0 {
			continue
		}
		if old > from || line > newFrom {
			changes = append(changes, Change{from, old, newFrom, line})
		}
		from, newFrom = old+1, line+1
	}
	return changes
}

// ByIdentity returns the changes between two runs of lines from one document's history. A line that has moved counts
// as removed and added. One that has lost its identity is unchanged if its text is clearly still in its place.
//
// If typedIn is the document that has the later lines, what it remembers as typed over is not taken for unchanged
// merely because the same text stands there again.
func ByIdentity(before, after []document.Line, typedIn *document.Document) []Change {
	oldIDs, newIDs := identities(before), identities(after)
	middle := Differing(oldIDs, newIDs)
	// A line has a twin also in a copy that is indented or commented out.
	counts := sync.OnceValue(func() map[string]int {
		counts := make(map[string]int, len(before))
		for _, lines := range [...][]document.Line{before, after} {
			for i := range lines {
				counts[core(lines[i].Text)]++
			}
		}
		return counts
	})
	unique := func(line document.Line) bool {
		return document.HasWords(line.Text) && counts()[core(line.Text)] == 2
	}
	var changes []Change
	for _, c := range ByText(oldIDs[middle.From:middle.To], newIDs[middle.NewFrom:middle.NewTo]) {
		c = c.Shifted(middle.From, middle.NewFrom)
		old, fresh := before[c.From:c.To], after[c.NewFrom:c.NewTo]
		sameText := slices.EqualFunc(old, fresh, func(a, b document.Line) bool { return a.Hash == b.Hash })
		if sameText && !typedOver(typedIn, old[0]) {
			continue
		}
		unchanged := func(line document.Line) bool {
			return unique(line) && (len(old) > mostAsked || !typedOver(typedIn, line))
		}
		for _, rest := range retyped(old, fresh, unchanged) {
			changes = append(changes, rest.Shifted(c.From, c.NewFrom))
		}
	}
	return changes
}

// Between is [ByIdentity] for two whole snapshots.
func Between(before, after *document.Document) []Change {
	prefix, suffix := before.Shared(after)
	changes := ByIdentity(Lines(before, prefix, before.Len()-suffix), Lines(after, prefix, after.Len()-suffix), nil)
	for i, c := range changes {
		changes[i] = c.Shifted(prefix, prefix)
	}
	return changes
}

// identities includes each line's hash, so that lines of unrelated documents never match with different texts.
func identities(lines []document.Line) []uint64 {
	ids := make([]uint64, len(lines))
	for i := range lines {
		ids[i] = lines[i].Hash + uint64(lines[i].ID())*0x9e3779b97f4a7c15
	}
	return ids
}

// mostAsked bounds the lines of one change whose history is looked up, since each look costs more the more there are.
const mostAsked = 1000

func typedOver(doc *document.Document, line document.Line) bool {
	if doc == nil {
		return false
	}
	fate := doc.Find(document.Ref{ID: line.ID()}).Fate
	return fate == document.WasChanged || fate == document.WasRemoved
}

// retyped returns the changes between lines that share no identity. An equal line counts only if it passes a test.
// A common line may be equal by luck, as the brace is that closes a new else branch.
func retyped(before, after []document.Line, unchanged func(document.Line) bool) []Change {
	if len(before) == 0 || len(after) == 0 {
		return []Change{{To: len(before), NewTo: len(after)}}
	}
	matches := document.Align(Hashes(before), Hashes(after))
	for i, match := range matches {
		if match >= 0 && !unchanged(before[match]) {
			matches[i] = -1
		}
	}
	return between(matches, len(before))
}

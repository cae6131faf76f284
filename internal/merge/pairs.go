package merge

import (
	"strings"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// lineByLine divides the changes that edit each line in its place, as sed or a formatter does.
// It does not spend time on those for which skip is true.
func (m *Merge) lineByLine(changes []linediff.Change, side text, skip func(linediff.Change) bool) []linediff.Change {
	var divided []linediff.Change
	for _, c := range changes {
		var parts []linediff.Change
		if c.To-c.From > 1 && (skip == nil || !skip(c)) {
			parts = m.pairs(c, side)
		}
		if parts == nil {
			divided = append(divided, c)
		}
		divided = append(divided, parts...)
	}
	return divided
}

// pairs returns a change as one for each line, or nil unless old and new lines pair up and more than two in three are
// recognisably the same line. Neighbours that are not stay together.
func (m *Merge) pairs(c linediff.Change, side text) []linediff.Change {
	if c.Growth() != 0 {
		return nil
	}
	count := c.To - c.From
	// Short lines may have no word left in common, but then sed has made the same substitution in several.
	substitutions := map[[2]string]int{}
	made := make([][2]string, count)
	for i := range made {
		was, is := m.base.lines[c.From+i].Text, side.lines[c.NewFrom+i].Text
		made[i] = substitution(was, is)
		substitutions[made[i]]++
	}
	var parts []linediff.Change
	strangers, afterStranger := 0, false
	for i := range made {
		was, is := m.base.lines[c.From+i], side.lines[c.NewFrom+i]
		stranger := substitutions[made[i]] == 1 && linediff.Likeness(was.Text, is.Text) < linediff.Recognisable
		switch {
		case was.Hash == is.Hash && side.doc == m.disk.doc:
			// In the buffer, an equal line that is part of a change has been typed anew, and stays the person's.
		case stranger && afterStranger:
			parts[len(parts)-1].To++
			parts[len(parts)-1].NewTo++
		default:
			parts = append(parts, linediff.Change{To: 1, NewTo: 1}.Shifted(c.From+i, c.NewFrom+i))
		}
		if stranger {
			strangers++
		}
		afterStranger = stranger
	}
	if 3*strangers >= count {
		return nil
	}
	return parts
}

// substitution returns the part of a line that was replaced, and what replaced it.
func substitution(was, is string) [2]string {
	c := linediff.Differing([]byte(was), []byte(is))
	return [2]string{was[c.From:c.To], is[c.NewFrom:c.NewTo]}
}

// unfinished reports whether one line is the other as it was while it was being typed.
func unfinished(a, b string) bool {
	return document.HasWords(a) && document.HasWords(b) && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

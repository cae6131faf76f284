package edits

import (
	"cmp"
	"slices"

	"hashline-ls/document"
)

// span is the lines [from, to). An empty span is the place just above line from.
type span struct{ from, to int }

func lineSpan(line int) span { return span{line, line + 1} }

func (s span) len() int { return s.to - s.from }

func (s span) widen(by int, d *document.Document) span {
	length := d.Len()
	return span{max(0, min(s.from, length)-by), min(s.to+by, length)}
}

// extend adds a line to spans that all lie above it.
func extend(spans []span, line int) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].to == line {
		spans[last].to++
		return spans
	}
	return append(spans, lineSpan(line))
}

// merge sorts spans, joins those that touch and drops empty ones.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var merged []span
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.from <= merged[last].to {
			merged[last].to = max(merged[last].to, s.to)
		} else if s.len() > 0 {
			merged = append(merged, s)
		}
	}
	return merged
}

// covers reports whether merged spans hold a line.
func covers(spans []span, line int) bool {
	i, _ := slices.BinarySearchFunc(spans, line+1, func(s span, to int) int { return s.to - to })
	return i < len(spans) && spans[i].from <= line
}

func linesIn(d *document.Document, s span) []document.Line {
	lines := make([]document.Line, 0, s.len())
	for _, line := range d.Lines(s.from, s.to) {
		lines = append(lines, line)
	}
	return lines
}

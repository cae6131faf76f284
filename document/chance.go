package document

import (
	"slices"
	"strings"
	"unicode"
)

// The best alignment may beat the true one by a blank line or a brace. The functions here undo matches that
// could be such luck.

// convincingRun is the length from which a run of matched lines is believed without a unique line in it.
const convincingRun = 8

// dropIslands applies rule 5. It undoes short runs of common lines amid changed text, where those lines have gained or lost twins.
func (a *aligner) dropIslands(before, after []item) {
	a.count(before, after)
	var stretches []stretch // between convincing runs, and holding others
	open, islands := stretch{}, false
	var end int
	for start := 0; start < len(after); start = end {
		end = start + 1
		if a.matches[start] < 0 {
			continue
		}
		for end < len(after) && a.matches[end] == a.matches[end-1]+1 {
			end++
		}
		from, to := int(a.matches[start]), int(a.matches[end-1])+1
		atEdge := start == 0 && from == 0 || end == len(after) && to == len(before)
		unique := func(it item) bool { return a.counts[it.kind] == [2]int32{1, 1} }
		if !atEdge && end-start < convincingRun && !slices.ContainsFunc(after[start:end], unique) {
			islands = true
			continue
		}
		if islands {
			stretches = append(stretches, stretch{open.from, from, open.newFrom, start})
		}
		open, islands = stretch{from: to, newFrom: end}, false
	}
	if islands {
		stretches = append(stretches, stretch{open.from, len(before), open.newFrom, len(after)})
	}
	for _, s := range stretches {
		a.count(before[s.from:s.to], after[s.newFrom:s.newTo])
		for _, it := range after[s.newFrom:s.newTo] {
			if count := a.counts[it.kind]; count[0] != count[1] {
				a.matches[it.index] = -1
			}
		}
	}
}

// dropExtendedClosers applies rule 7. It undoes the match of a line like "}" below new lines of which one is like "} else {".
// The old line may just as well have become that one.
func dropExtendedClosers(matches []int32, lines []Line) {
	gap := 0
	for i, match := range matches {
		if match < 0 {
			continue
		}
		if gap == i {
			gap++
			continue
		}
		closer := lines[i].Text
		extends := func(line Line) bool { return len(line.Text) > len(closer) && strings.HasPrefix(line.Text, closer) }
		if slices.ContainsFunc(lines[gap:i], extends) && strings.ContainsAny(closer, ")]}") && !strings.ContainsFunc(closer, unicode.IsLetter) {
			matches[i] = -1
		}
		gap = i + 1
	}
}

package document

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// The functions here decide which text an edit leaves in place. A poor choice moves a cursor and nothing else,
// so unlike the follower they may guess.

const (
	// maxComparisons bounds the pairs of lines that are tried for likeness in one gap.
	maxComparisons = 10_000
	// Lines are paired if they share at least this part of their text.
	leastLikeness = 0.5
	// Only the first words of a long line count towards its likeness.
	likenessWords = 16
	// Two lines with more bytes than this are compared only from their ends.
	longestCompared = 20_000
	// Shorter runs that two lines share amid differences are mostly chance.
	shortestRun = 3
)

// run is bytes that an edit leaves in place: their offset in the old text and in the new one.
type run struct{ old, new, size int }

// keptText returns, in order, the runs of bytes that stay when old lines give way to new ones.
func keptText(old, fresh []Line, moved map[ID]bool) []run {
	if len(old) == 0 || len(fresh) == 0 {
		return nil
	}
	var kept []run
	oldIndex, oldOffset, newOffset := 0, 0, 0
	for i, partner := range pairLines(old, fresh, moved) {
		if partner >= 0 {
			for ; oldIndex < int(partner); oldIndex++ {
				oldOffset += old[oldIndex].size()
			}
			was, is := old[oldIndex], fresh[i]
			for _, r := range keptInLine(was.Text, is.Text) {
				kept = append(kept, run{oldOffset + r.old, newOffset + r.new, r.size})
			}
			if was.Ending() == is.Ending() {
				kept = append(kept, run{oldOffset + len(was.Text), newOffset + len(is.Text), len(is.Ending().String())})
			}
		}
		newOffset += fresh[i].size()
	}
	return kept
}

// pairLines returns for each new line the old line that it continues, or -1. A line that moves continues none.
func pairLines(old, fresh []Line, moved map[ID]bool) []int32 {
	keys := func(lines []Line, side uint64) []uint64 {
		keys := make([]uint64, len(lines))
		for i, line := range lines {
			keys[i] = xxhash.Sum64String(strings.TrimSpace(line.Text))
			if moved[line.ID()] {
				keys[i] = side
			}
		}
		return keys
	}
	p := pairer{old: old, new: fresh, oldKeys: keys(old, 1), newKeys: keys(fresh, 2), moved: moved}
	p.pairs = Align(p.oldKeys, p.newKeys)
	var gap stretch
	for i := range len(fresh) + 1 {
		gap.to, gap.newTo = len(old), i
		if i < len(fresh) {
			gap.to = int(p.pairs[i])
		}
		if gap.to >= 0 {
			p.fill(gap)
			gap = stretch{from: gap.to + 1, newFrom: i + 1}
		}
	}
	return p.pairs
}

type pairer struct {
	old, new         []Line
	oldKeys, newKeys []uint64 // equal for lines that differ at most in the space around them
	moved            map[ID]bool
	pairs            []int32
}

// fill pairs the lines of a gap that the alignment left: twins, and lines that were edited.
func (p *pairer) fill(gap stretch) {
	for gap.from < gap.to && gap.newFrom < gap.newTo && p.oldKeys[gap.from] == p.newKeys[gap.newFrom] {
		p.pairs[gap.newFrom] = int32(gap.from)
		gap.from++
		gap.newFrom++
	}
	for gap.from < gap.to && gap.newFrom < gap.newTo && p.oldKeys[gap.to-1] == p.newKeys[gap.newTo-1] {
		gap.to--
		gap.newTo--
		p.pairs[gap.newTo] = int32(gap.to)
	}
	rows, columns := gap.to-gap.from, gap.newTo-gap.newFrom
	if rows*columns <= 1 || rows*columns > maxComparisons {
		p.pairByPlace(gap)
		return
	}
	// best[x][y] is the greatest sum of likenesses that the lines from x and from y on can reach.
	oldWords, newWords := p.words(p.old[gap.from:gap.to]), p.words(p.new[gap.newFrom:gap.newTo])
	best := make([][]float32, rows+1)
	best[rows] = make([]float32, columns+1)
	for x := rows - 1; x >= 0; x-- {
		best[x] = make([]float32, columns+1)
		for y := columns - 1; y >= 0; y-- {
			best[x][y] = max(best[x+1][y], best[x][y+1])
			if like := likeness(oldWords[x], newWords[y]); like >= leastLikeness {
				best[x][y] = max(best[x][y], best[x+1][y+1]+like)
			}
		}
	}
	rest := gap
	for x, y := 0, 0; x < rows && y < columns; {
		switch best[x][y] {
		case best[x+1][y]:
			x++
		case best[x][y+1]:
			y++
		default:
			p.pairByPlace(stretch{rest.from, gap.from + x, rest.newFrom, gap.newFrom + y})
			p.pairs[gap.newFrom+y] = int32(gap.from + x)
			x, y = x+1, y+1
			rest.from, rest.newFrom = gap.from+x, gap.newFrom+y
		}
	}
	p.pairByPlace(rest)
}

// pairByPlace pairs lines one for one, if there are as many new ones as old ones.
func (p *pairer) pairByPlace(gap stretch) {
	if gap.to-gap.from != gap.newTo-gap.newFrom {
		return
	}
	for i := range gap.to - gap.from {
		if !p.moved[p.old[gap.from+i].ID()] && !p.moved[p.new[gap.newFrom+i].ID()] {
			p.pairs[gap.newFrom+i] = int32(gap.from + i)
		}
	}
}

// words returns each line's words. Space and punctuation say little about which line is which.
func (p *pairer) words(lines []Line) [][]token {
	all := make([][]token, len(lines))
	for i, line := range lines {
		if p.moved[line.ID()] {
			continue
		}
		all[i] = make([]token, 0, 4)
		for t := range tokens(line.Text, true) {
			if len(all[i]) == likenessWords {
				break
			}
			all[i] = append(all[i], t)
		}
	}
	return all
}

// likeness returns the part of two lines' words, by length, that both have.
func likeness(a, b []token) float32 {
	shared, total := 0, 1
	for _, pair := range [2][2][]token{{a, b}, {b, a}} {
		for _, t := range pair[0] {
			total += t.size
			if slices.ContainsFunc(pair[1], func(other token) bool { return other.hash == t.hash }) {
				shared += t.size
			}
		}
	}
	return float32(shared) / float32(total)
}

// token is a word, or any other single byte.
type token struct {
	hash        uint64
	start, size int
}

func inWord(b byte) bool {
	return b >= utf8.RuneSelf || b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func tokens(text string, wordsOnly bool) iter.Seq[token] {
	return func(yield func(token) bool) {
		var end int
		for start := 0; start < len(text); start = end {
			end = start + 1
			word := inWord(text[start])
			for word && end < len(text) && inWord(text[end]) {
				end++
			}
			if (word || !wordsOnly) && !yield(token{xxhash.Sum64String(text[start:end]), start, end - start}) {
				return
			}
		}
	}
}

// keptInLine returns the runs of bytes that two texts of a line share.
func keptInLine(was, is string) []run {
	oldBody, newBody := strings.TrimLeft(was, " \t"), strings.TrimLeft(is, " \t")
	oldIndent, newIndent := len(was)-len(oldBody), len(is)-len(newBody)
	var indent run
	for indent.size < min(oldIndent, newIndent) && was[indent.size] == is[indent.size] {
		indent.size++
	}
	if oldBody == newBody {
		return []run{indent, {oldIndent, newIndent, len(oldBody)}}
	}
	if len(oldBody)+len(newBody) > longestCompared {
		return []run{indent}
	}
	oldTokens, newTokens := slices.Collect(tokens(oldBody, false)), slices.Collect(tokens(newBody, false))
	hashes := func(tokens []token) []uint64 {
		hashes := make([]uint64, len(tokens))
		for i, t := range tokens {
			hashes[i] = t.hash
		}
		return hashes
	}
	var runs []run
	for i, partner := range Align(hashes(oldTokens), hashes(newTokens)) {
		if partner < 0 {
			continue
		}
		next := run{oldIndent + oldTokens[partner].start, newIndent + newTokens[i].start, newTokens[i].size}
		if last := len(runs) - 1; last >= 0 && runs[last].old+runs[last].size == next.old && runs[last].new+runs[last].size == next.new {
			runs[last].size += next.size
		} else {
			runs = append(runs, next)
		}
	}
	return append([]run{indent}, slices.DeleteFunc(runs, func(r run) bool { return r.size < shortestRun })...)
}

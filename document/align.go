package document

import (
	"math/bits"
	"slices"
)

// Align matches two texts, given as line hashes. For each new line it returns the old line that it is, or -1.
// A pair is matched only if every longest common subsequence holds it, so no line is taken for its twin.
//
// Texts that differ too much for an exact answer in linear time are first divided at the lines that occur once in each.
func Align(before, after []uint64) []int32 {
	if slices.Equal(before, after) {
		return identity(len(after))
	}
	if smallAndDisjoint(before, after) {
		return slices.Repeat([]int32{-1}, len(after))
	}
	a, _, _ := newAlignment(before, after)
	return a.matches
}

// Successors returns for each new line the old line whose identity it may take, or -1.
// It is [Align] without the matches that could be luck: see rules 4 to 7 in the package's documentation.
func Successors(old, fresh []Line) []int32 {
	before, after := hashesOf(old), hashesOf(fresh)
	if slices.Equal(before, after) {
		return identity(len(after))
	}
	if smallAndDisjoint(before, after) {
		return slices.Repeat([]int32{-1}, len(after))
	}
	a, oldKinds, newKinds := newAlignment(before, after)
	if !slices.ContainsFunc(a.matches, func(match int32) bool { return match >= 0 }) {
		return a.matches
	}
	a.dropIslands(oldKinds, newKinds)
	a.dropStrays(old, fresh, oldKinds, newKinds)
	dropExtendedClosers(a.matches, fresh)
	return a.matches
}

// smallAndDisjoint recognises the usual edit, in which a few lines give way to others.
func smallAndDisjoint(before, after []uint64) bool {
	return len(before)*len(after) <= 256 && !slices.ContainsFunc(after, func(hash uint64) bool { return slices.Contains(before, hash) })
}

func identity(count int) []int32 {
	matches := make([]int32, count)
	for i := range matches {
		matches[i] = int32(i)
	}
	return matches
}

func newAlignment(before, after []uint64) (a *aligner, oldKinds, newKinds []item) {
	oldKinds, newKinds, kinds := classify(before, after)
	a = &aligner{
		matches: slices.Repeat([]int32{-1}, len(after)),
		counts:  make([][2]int32, kinds),
		work:    1<<22 + 16*(len(before)+len(after)),
	}
	a.align(slices.Clone(oldKinds), slices.Clone(newKinds), true)
	return a, oldKinds, newKinds
}

// item is a line: where it is, and a small number that it shares with the lines of the same text.
type item struct{ index, kind int32 }

// classify numbers the distinct texts. It keeps its own table because a map takes several times as long.
func classify(texts ...[]uint64) (before, after []item, kinds int) {
	size := 1 << bits.Len(uint(len(texts[0])+len(texts[1])))
	slots := make([]int32, size) // a kind plus one
	hashes := make([]uint64, 0, len(texts[0]))
	var items [2][]item
	for side, text := range texts {
		items[side] = make([]item, len(text))
		for i, hash := range text {
			slot := int(hash) & (size - 1)
			for slots[slot] != 0 && hashes[slots[slot]-1] != hash {
				slot = (slot + 1) & (size - 1)
			}
			if slots[slot] == 0 {
				hashes = append(hashes, hash)
				slots[slot] = int32(len(hashes))
			}
			items[side][i] = item{int32(i), slots[slot] - 1}
		}
	}
	return items[0], items[1], len(hashes)
}

type aligner struct {
	matches []int32
	counts  [][2]int32 // scratch: how often each kind occurs on either side
	reach   []int32    // scratch for exact
	work    int        // steps left; lines that are not reached in time stay unmatched
}

// count sets the counts of the kinds in two runs of lines.
func (a *aligner) count(before, after []item) {
	for _, items := range [2][]item{before, after} {
		for _, it := range items {
			a.counts[it.kind] = [2]int32{}
		}
	}
	for side, items := range [2][]item{before, after} {
		for _, it := range items {
			a.counts[it.kind][side]++
		}
	}
}

// align matches two runs of lines, which it may reorder.
func (a *aligner) align(before, after []item, divide bool) {
	if len(before) == 0 || len(after) == 0 {
		return
	}
	a.count(before, after)
	// A line that only one text has is in no common subsequence.
	before = slices.DeleteFunc(before, func(it item) bool { return a.counts[it.kind][1] == 0 })
	after = slices.DeleteFunc(after, func(it item) bool { return a.counts[it.kind][0] == 0 })
	if !divide {
		a.exact(before, after)
		return
	}
	if least := a.leastDistance(); least*least/2 <= a.work/4 && a.exact(before, after) {
		return
	}
	from := [2]int{}
	for _, pair := range a.landmarks(before, after) {
		a.matches[after[pair[1]].index] = before[pair[0]].index
		a.align(before[from[0]:pair[0]], after[from[1]:pair[1]], false)
		from = [2]int{pair[0] + 1, pair[1] + 1}
	}
	if from[0] > 0 {
		a.align(before[from[0]:], after[from[1]:], false)
	}
}

// leastDistance returns how many edits it takes at least to even out the counts of the kinds that both texts have.
func (a *aligner) leastDistance() (edits int) {
	for _, count := range a.counts {
		if count[0] > 0 && count[1] > 0 {
			edits += int(max(count[0]-count[1], count[1]-count[0]))
		}
	}
	return edits
}

// exact finds the pairs that are in every longest common subsequence, unless that takes over a quarter of the work left.
//
// It fills the table of Myers's O(ND) algorithm and walks back through it twice, along the two outermost
// shortest paths. Every other shortest path lies between those two, so what they share is in all.
func (a *aligner) exact(before, after []item) bool {
	n, m := len(before), len(after)
	limit := a.work - a.work/4
	// Row d holds, for the diagonals x-y = -d, -d+2 ... d, the furthest x that d edits reach.
	a.reach = a.reach[:0]
	distance := -1
	for d := 0; distance < 0; d++ {
		if a.work < limit {
			return false
		}
		previous := len(a.reach) - d
		if cap(a.reach) <= len(a.reach)+d {
			a.reach = slices.Grow(a.reach, 3*len(a.reach)+d+1) // append would copy it many more times
		}
		for i := 0; i <= d; i++ {
			x := 0
			if i < d {
				x = int(a.reach[previous+i])
			}
			if i > 0 {
				x = max(x, int(a.reach[previous+i-1])+1)
			}
			start, k := x, 2*i-d
			for x < n && x-k < m && before[x].kind == after[x-k].kind {
				x++
			}
			a.reach = append(a.reach, int32(x))
			a.work -= 1 + (x-start)/4
			if k == n-m && x >= n {
				distance = d
			}
		}
	}
	partner := make([]int32, m)
	a.walkBack(before, after, distance, 1, func(x, y int) { partner[y] = int32(x) + 1 })
	a.walkBack(before, after, distance, 0, func(x, y int) {
		if partner[y] == int32(x)+1 {
			a.matches[after[y].index] = before[x].index
		}
	})
	return true
}

// walkBack visits the pairs on the shortest path that drops an old line (if dx is 1) or a new one (if 0) whenever it can.
func (a *aligner) walkBack(before, after []item, d, dx int, pair func(x, y int)) {
	dy := 1 - dx
	for x, y := len(before), len(after); x > 0 && y > 0; {
		k := (x - dx) - (y - dy)
		switch {
		case -d < k && k < d && int(a.reach[(d-1)*d/2+(k+d-1)/2]) >= x-dx:
			x, y, d = x-dx, y-dy, d-1
		case before[x-1].kind == after[y-1].kind:
			x, y = x-1, y-1
			pair(x, y)
		default:
			x, y, d = x-dy, y-dx, d-1
		}
	}
}

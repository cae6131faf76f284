package document

import "slices"

// keptPerChanged is how many lines of a block must stay for each one that goes, if the block is to count as the same
// although its header has changed.
const keptPerChanged = 12

// ownerCheck applies rule 6: a line does not pass from one block to another.
type ownerCheck struct {
	*aligner
	old, new             []Line
	oldBlocks, newBlocks blocks
	oldKinds, newKinds   []item
	taken                []bool // which old lines have a match
	// oldKept[i] counts the matches among the old lines before i, and oldLost[i] the others. Blank lines and comments do not count.
	oldKept, oldLost, newLost []int32
}

// dropStrays undoes the matches of lines whose block is not the one that they were in.
func (a *aligner) dropStrays(old, fresh []Line, oldKinds, newKinds []item) {
	c := ownerCheck{
		aligner: a, old: old, new: fresh, oldKinds: oldKinds, newKinds: newKinds,
		oldBlocks: blocksOf(old), newBlocks: blocksOf(fresh),
	}
	var end int
	for line := 0; line < len(fresh); line = end {
		end = line + 1
		if a.matches[line] < 0 || fresh[line].nesting() == transparent {
			continue
		}
		was, is := c.oldBlocks.header[a.matches[line]], c.newBlocks.header[line]
		if c.sameBlock(was, is) {
			continue
		}
		// In text without indentation, a closer says nothing of the line above it.
		flat := fresh[line].nesting()&continues != 0 && was+1 == a.matches[line] && int(is)+1 == line
		if flat && c.counts[newKinds[line].kind] == [2]int32{1, 1} {
			continue
		}
		// The run of matches that starts here is judged as one, as far as it stays in the block.
		limit := len(fresh)
		if is >= 0 {
			limit = int(c.newBlocks.end[is])
		}
		for end < limit && a.matches[end] == a.matches[end-1]+1 && (was < 0 || a.matches[end] < c.oldBlocks.end[was]) {
			end++
		}
		// Where one block took the place of another, even a line that occurs once may be boilerplate.
		convincing := !c.bothReplaced(was, is) || end-line >= convincingRun
		if !convincing || !slices.ContainsFunc(newKinds[line:end], c.isDistinctive) {
			for i := line; i < end; i++ {
				c.taken[a.matches[i]] = false
				a.matches[i] = -1
			}
		}
	}
}

// isDistinctive reports whether a new line occurs once in each text, and is more than a closer.
func (c *ownerCheck) isDistinctive(it item) bool {
	return c.counts[it.kind] == [2]int32{1, 1} && c.new[it.index].nesting()&continues == 0 && c.new[it.index].Text != ""
}

// sameBlock reports whether two headers are the same line, or a header was edited above a body that has stayed.
func (c *ownerCheck) sameBlock(was, is int32) bool {
	if was < 0 && is < 0 || was >= 0 && is >= 0 && c.matches[is] == was {
		return true
	}
	c.prepare()
	if !c.bothReplaced(was, is) {
		return false
	}
	if c.movedAway(c.oldKinds[was]) || c.movedAway(c.newKinds[is]) {
		return false
	}
	oldEnd, newEnd := c.oldBlocks.end[was], c.newBlocks.end[is]
	kept := c.oldKept[oldEnd] - c.oldKept[was+1]
	return kept >= keptPerChanged*(c.oldLost[oldEnd]-c.oldLost[was+1]) && c.newLost[newEnd]-c.newLost[is+1] <= kept &&
		c.sameBlock(c.oldBlocks.header[was], c.newBlocks.header[is])
}

// movedAway reports whether an unmatched header is as common in one text as in the other, so that it was not edited.
func (c *ownerCheck) movedAway(header item) bool {
	return c.counts[header.kind][0] == c.counts[header.kind][1]
}

func (c *ownerCheck) bothReplaced(was, is int32) bool {
	return was >= 0 && is >= 0 && !c.taken[was] && c.matches[is] < 0
}

// prepare does the counting, which most changes do not need.
func (c *ownerCheck) prepare() {
	if c.taken != nil {
		return
	}
	c.count(c.oldKinds, c.newKinds)
	c.taken = make([]bool, len(c.old))
	for _, match := range c.matches {
		if match >= 0 {
			c.taken[match] = true
		}
	}
	c.oldKept = runningCount(c.old, func(i int) bool { return c.taken[i] })
	c.oldLost = runningCount(c.old, func(i int) bool { return !c.taken[i] })
	c.newLost = runningCount(c.new, func(i int) bool { return c.matches[i] < 0 })
}

func runningCount(lines []Line, counts func(int) bool) []int32 {
	sums := make([]int32, len(lines)+1)
	for i := range lines {
		sums[i+1] = sums[i]
		if lines[i].nesting() != transparent && counts(i) {
			sums[i+1]++
		}
	}
	return sums
}

package document

import "slices"

// Shared returns how many lines at the start, and how many at the end, two documents are known to have in common,
// because they hold the very same chunks. More may be equal. It takes logarithmic time.
func (d *Document) Shared(other *Document) (prefix, suffix int) {
	most := min(d.Len(), other.Len())
	prefix = min(sharedLines(d.root, other.root, false), most)
	// The empty place after a final newline is in the last chunk, and is no line.
	suffix = sharedLines(d.root, other.root, true) - (d.root.lines - d.Len())
	return prefix, max(0, min(suffix, most-prefix))
}

// sharedLines counts the lines in the subtrees with which two trees both start, or both end.
func sharedLines(a, b node, fromEnd bool) (count int) {
	stacks := [2][]node{{a}, {b}}
	for len(stacks[0]) > 0 && len(stacks[1]) > 0 {
		x, y := stacks[0][len(stacks[0])-1], stacks[1][len(stacks[1])-1]
		if x.chunk == y.chunk && (x.chunk != nil || &x.children[0] == &y.children[0]) {
			count += x.lines
			stacks[0], stacks[1] = stacks[0][:len(stacks[0])-1], stacks[1][:len(stacks[1])-1]
			continue
		}
		side, larger := 0, x
		if x.chunk != nil || y.chunk == nil && y.lines > x.lines {
			side, larger = 1, y
		}
		if larger.chunk != nil {
			break
		}
		top := len(stacks[side]) - 1
		stacks[side] = append(stacks[side][:top], larger.children...)
		if !fromEnd {
			slices.Reverse(stacks[side][top:])
		}
	}
	return count
}

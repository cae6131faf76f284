package document

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
)

const (
	// A chunk is made with about chunkLines lines, and holds from half to twice as many.
	chunkLines = 32
	// A branch is made with about fanout children, and splits beyond half as many again.
	fanout = 8
)

// chunk is a run of lines, with the tombstones of what has gone from among them.
type chunk struct {
	lines      []Line
	tombstones []Tombstone // in order; Line counts from the chunk's start
	digests    atomic.Pointer[digests]
}

// node is a leaf with a chunk, or a branch with children. Children are held by value, so a descent reads
// one block of memory on each level.
type node struct {
	lines, size    int
	sum, scale     uint64 // a polynomial over the line hashes, and its base to the power of lines
	oldest, newest ID     // bounds on the IDs of the lines and tombstones below
	order          uint64 // never decreases along the document, and stays with a chunk as it is edited
	children       []node
	chunk          *chunk
}

const (
	fingerprintPrime = 1<<61 - 1
	fingerprintBase  = 0x1b87359de4c1a2f3
)

// mulAdd returns (a*b + c) modulo the fingerprint's prime, for operands below 2^61.
func mulAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	sum := (high<<3 | low>>61) + low&fingerprintPrime + c
	sum = sum>>61 + sum&fingerprintPrime
	if sum >= fingerprintPrime {
		sum -= fingerprintPrime
	}
	return sum
}

func newLeaf(lines []Line, tombstones []Tombstone, order uint64) node {
	n := node{lines: len(lines), scale: 1, oldest: math.MaxUint64, order: order}
	n.chunk = &chunk{lines: lines, tombstones: tombstones}
	for i := range lines {
		line := &lines[i]
		n.size += line.size()
		n.sum = mulAdd(n.sum, fingerprintBase, line.Hash>>3)
		n.scale = mulAdd(n.scale, fingerprintBase, 0)
		n.oldest, n.newest = min(n.oldest, line.ID()), max(n.newest, line.ID())
	}
	for _, tombstone := range tombstones {
		if tombstone.Kind != Disturbed {
			n.oldest, n.newest = min(n.oldest, tombstone.Born), max(n.newest, tombstone.Born)
		}
	}
	return n
}

func newBranch(children []node) node {
	n := node{scale: 1, oldest: math.MaxUint64, order: children[0].order, children: children}
	for i := range children {
		child := &children[i]
		n.lines += child.lines
		n.size += child.size
		n.sum = mulAdd(n.sum, child.scale, child.sum)
		n.scale = mulAdd(n.scale, child.scale, 0)
		n.oldest, n.newest = min(n.oldest, child.oldest), max(n.newest, child.newest)
	}
	return n
}

// group puts nodes under as few branches as hold them.
func group(nodes []node) []node {
	if len(nodes) == 0 {
		return nil
	}
	if len(nodes) <= fanout*3/2 {
		return []node{newBranch(nodes)}
	}
	branches := make([]node, (len(nodes)+fanout-1)/fanout)
	for i := range branches {
		// A copy, or one surviving branch would keep its replaced siblings alive.
		branches[i] = newBranch(slices.Clone(nodes[i*len(nodes)/len(branches) : (i+1)*len(nodes)/len(branches)]))
	}
	return branches
}

func newRoot(nodes []node) node {
	for len(nodes) > 1 {
		nodes = group(nodes)
	}
	root := nodes[0]
	for len(root.children) == 1 {
		root = root.children[0]
	}
	return root
}

// replace returns what stands for n once the whole chunks in lines [from, to) have given way to leaves.
func (n *node) replace(from, to int, leaves []node) []node {
	if n.chunk != nil {
		return leaves
	}
	children := make([]node, 0, len(n.children))
	start := 0
	for i := range n.children {
		child := &n.children[i]
		end := start + child.lines
		switch {
		case end <= from || start >= to:
			children = append(children, *child)
		case start <= from:
			children = append(children, child.replace(from-start, to-start, leaves)...)
		case end > to:
			children = append(children, child.replace(0, to-start, nil)...)
		}
		start = end
	}
	return group(children)
}

// leafAt returns the leaf that holds a line, and the number of the leaf's first line.
func (n *node) leafAt(line int) (leaf *node, start int) {
	for n.chunk == nil {
		i := 0
		for ; i < len(n.children)-1 && line >= start+n.children[i].lines; i++ {
			start += n.children[i].lines
		}
		n = &n.children[i]
	}
	return n, start
}

// leaves yields each leaf that holds any of the lines [from, to), with the number of its first line.
func (n *node) leaves(from, to int) func(yield func(int, *node) bool) {
	return func(yield func(int, *node) bool) {
		for line := from; line < min(to, n.lines); {
			leaf, start := n.leafAt(line)
			if !yield(start, leaf) {
				return
			}
			line = start + leaf.lines
		}
	}
}

package anchors

import (
	"cmp"
	"fmt"
	"strings"

	"hashline-ls/document"
)

// Grok Build's three schemes share a line hash, FNV-1a of the text with its whitespace normalised.
// Two of them add a second part that folds in the hashes of a group of lines.

const (
	fnvOffset = 2166136261
	fnvPrime  = 16777619
)

var grokDigest = document.Digest{Sum: grokHash}

func grokHash(text string) uint32 {
	sum, previous := uint32(fnvOffset), byte(0)
	for _, c := range []byte(strings.TrimSpace(text)) {
		if c == '\t' || c == '\n' || c == '\f' || c == '\r' {
			c = ' '
		}
		if c != ' ' || previous != ' ' {
			sum = fold(sum, uint32(c))
		}
		previous = c
	}
	return sum
}

func fold(sum, value uint32) uint32 { return (sum ^ value) * fnvPrime }

func grokNotation(letters, parts int) *Notation {
	return &Notation{
		infix: ":", alphabet: lowercase, letters: cmp.Or(letters, 3), parts: parts,
		separators: []string{"→", "->", ":", "-"},
		grep:       grepStyle{match: rowStyle{"", ":"}, context: rowStyle{"", "-"}, gap: "--\n"},
	}
}

// spell writes a hash as one part of a tag. The shifted value is not masked to a byte, as upstream.
func (n *Notation) spell(sum uint32) Tag {
	const fourAs = 'a' * 0x01010101
	return Tag(fourAs+(sum%26|(sum>>8)%26<<8|(sum>>16)%26<<16|(sum>>24)%26<<24)) & (1<<(8*n.letters) - 1)
}

// spellBoth writes a line's hash and its group's.
func (n *Notation) spellBoth(line, group uint32) Tag {
	return n.spell(line) | n.spell(group)<<(8*n.letters)
}

type contentOnly struct{ notation *Notation }

func (c contentOnly) String() string      { return fmt.Sprintf("content_only/%d", c.notation.letters) }
func (c contentOnly) Notation() *Notation { return c.notation }

func (c contentOnly) Tags(d *document.Document, from, to int) []Tag {
	tags := make([]Tag, to-from)
	for i, sum := range d.Digests(&grokDigest, from, to) {
		tags[i] = c.notation.spell(sum)
	}
	return tags
}

// chunk folds the line's whole group, in which the empty place after a final newline counts as a line.
type chunk struct {
	notation *Notation
	size     int
}

func (c chunk) String() string      { return fmt.Sprintf("chunk/%d/%d", c.notation.letters, c.size) }
func (c chunk) Notation() *Notation { return c.notation }

func (c chunk) Tags(d *document.Document, from, to int) []Tag {
	start := from - from%c.size
	sums := d.Digests(&grokDigest, start, (to+c.size-1)/c.size*c.size)
	tags, seed := make([]Tag, 0, to-from), grokHash("chunk")
	for first := 0; first < len(sums); first += c.size {
		lines, group := sums[first:min(first+c.size, len(sums))], seed
		for _, sum := range lines {
			group = fold(group, sum)
		}
		for i, sum := range lines {
			if line := start + first + i; from <= line && line < to {
				tags = append(tags, c.notation.spellBoth(sum, group))
			}
		}
	}
	return tags
}

// checkpoint folds the line's group from its first line through this one.
type checkpoint struct {
	notation *Notation
	interval int
}

func (c checkpoint) String() string {
	return fmt.Sprintf("checkpoint/%d/%d", c.notation.letters, c.interval)
}
func (c checkpoint) Notation() *Notation { return c.notation }

func (c checkpoint) Tags(d *document.Document, from, to int) []Tag {
	start := from - from%c.interval
	tags := make([]Tag, 0, to-from)
	var group uint32
	for i, sum := range d.Digests(&grokDigest, start, to) {
		if i%c.interval == 0 {
			group = grokHash("ckpt")
		}
		group = fold(group, sum)
		if start+i >= from {
			tags = append(tags, c.notation.spellBoth(sum, group))
		}
	}
	return tags
}

package document

import (
	"iter"
	"math"
	"strings"
)

// Document is a text at one moment.
type Document struct {
	root node
	// length and finalNewline follow from root. They are asked for all the time.
	length       int
	finalNewline bool
	clock        *clock
	dialect      Dialect
	bom          bool
	// impliedNewline is set in the Vim dialect if the text came without the final newline that the document has.
	impliedNewline bool
}

// New makes a document with no history.
func New(text string, dialect Dialect) *Document {
	d, lines := parse(&clock{}, text, dialect)
	d.clock.identify(lines)
	return d.fill(lines, nil)
}

// Follow returns the document with a whole new text. A line keeps its identity only if every
// best alignment of the two texts agrees on where it went.
func (d *Document) Follow(text string, dialect Dialect) *Document {
	w := d.window(0, d.root.lines)
	next, lines := parse(d.clock, text, dialect)
	return next.fill(lines, follower{clock: d.clock}.follow(w.lines, w.tombstones, lines))
}

// parse returns a document that has no lines yet, and the lines of a text, which have no IDs yet.
func parse(clock *clock, text string, dialect Dialect) (*Document, []Line) {
	d := &Document{clock: clock, dialect: dialect}
	text, d.bom = strings.CutPrefix(text, byteOrderMark)
	lines := Split(text, dialect)
	if dialect == Vim {
		d.impliedNewline = text != "" && !strings.HasSuffix(text, "\n")
		lines = endLastLine(lines)
	}
	return d, withTail(lines)
}

// fill gives a document from parse its lines.
func (d *Document) fill(lines []Line, tombstones []Tombstone) *Document {
	w := window{lines: lines, tombstones: tombstones, orders: []uint64{0}, whole: true}
	d.setRoot(newRoot(w.leaves(math.MaxUint64)))
	return d
}

// endLastLine gives a text the final newline that Vim leaves out when it opens a file, and assumes from then on.
func endLastLine(lines []Line) []Line {
	last := len(lines) - 1
	switch {
	case last < 0:
		return []Line{NewLine("", LF)}
	case lines[last].Ending() != NoEnding:
	case strings.HasSuffix(lines[last].Text, "\r"):
		lines[last] = NewLine(strings.TrimSuffix(lines[last].Text, "\r"), CRLF)
	case last > 0:
		lines[last].setEnding(lines[last-1].Ending())
	default:
		lines[last].setEnding(LF)
	}
	return lines
}

// Dialect returns the rules by which the text is divided into lines.
func (d *Document) Dialect() Dialect { return d.dialect }

// Len returns the number of lines. An empty text has none, and a final newline adds none.
func (d *Document) Len() int { return d.length }

// FinalNewline reports whether the last line has an ending.
func (d *Document) FinalNewline() bool { return d.finalNewline }

func (d *Document) setRoot(root node) {
	d.root, d.length, d.finalNewline = root, root.lines, false
	if !d.Line(root.lines - 1).isTail() {
		return
	}
	d.length, d.finalNewline = root.lines-1, root.lines > 1
	if d.dialect == Vim && d.length == 1 && d.Line(0).Text == "" {
		d.length = 0
	}
}

// ImpliedNewline reports whether the final newline is only one that Vim assumes, and was not in the text that it opened.
func (d *Document) ImpliedNewline() bool { return d.impliedNewline }

// Size returns the length of the text in bytes.
func (d *Document) Size() int { return len(d.mark()) + d.root.size }

// Fingerprint returns a hash of the lines and of whether there is a final newline.
// Kinds of ending and a byte order mark do not count.
func (d *Document) Fingerprint() uint64 { return d.root.sum }

// Line returns a line. After a final newline, line Len() is an empty one with no ending.
func (d *Document) Line(index int) Line {
	leaf, start := d.root.leafAt(index)
	return leaf.chunk.lines[index-start]
}

// Lines yields the lines [from, to) with their numbers.
func (d *Document) Lines(from, to int) iter.Seq2[int, Line] {
	return func(yield func(int, Line) bool) {
		for start, leaf := range d.root.leaves(from, to) {
			for i := max(from, start); i < min(to, start+leaf.lines); i++ {
				if !yield(i, leaf.chunk.lines[i-start]) {
					return
				}
			}
		}
	}
}

// String returns the text, byte for byte.
func (d *Document) String() string {
	return d.join(d.mark(), 0, d.root.lines, d.Size())
}

// text returns the lines [from, to) with their endings.
func (d *Document) text(from, to int) string {
	size := 0
	for _, line := range d.Lines(from, to) {
		size += line.size()
	}
	return d.join("", from, to, size)
}

// join returns a prefix and the lines [from, to), which have the given size together.
func (d *Document) join(prefix string, from, to, size int) string {
	var text strings.Builder
	text.Grow(size)
	text.WriteString(prefix)
	for _, line := range d.Lines(from, to) {
		text.WriteString(line.Text)
		text.WriteString(line.Ending().String())
	}
	return text.String()
}

func (d *Document) mark() string {
	if d.bom {
		return byteOrderMark
	}
	return ""
}

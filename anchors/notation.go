package anchors

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hashline-ls/document"
)

// ClipAt is the number of characters at which a row is clipped.
const ClipAt = 2000

const lowercase = "abcdefghijklmnopqrstuvwxyz"

// Notation says how anchors and rows are written.
type Notation struct {
	infix          string // between number and tag
	alphabet       string
	letters, parts int      // a tag has this many parts of this many letters, with colons between
	separators     []string // accepted between anchor and text; the first is the one written
	padNumbers     bool     // to the width of the block's last number
	grep           grepStyle
}

type rowStyle struct{ prefix, separator string }

type grepStyle struct {
	match, context      rowStyle
	afterPath, gap, end string
}

// appendTag writes all eight bytes at once, and keeps those that are letters.
func (n *Notation) appendTag(dst []byte, tag Tag) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(tag))[:len(dst)+n.letters]
	if n.parts == 2 {
		dst = binary.LittleEndian.AppendUint64(append(dst, ':'), uint64(tag)>>(8*n.letters))[:len(dst)+1+n.letters]
	}
	return dst
}

// AppendAnchor appends an anchor.
func (n *Notation) AppendAnchor(dst []byte, a Anchor) []byte {
	if a.Number > 0 {
		dst = append(strconv.AppendInt(dst, int64(a.Number), 10), n.infix...)
	}
	return n.appendTag(dst, a.Tag)
}

// Format returns an anchor as text.
func (n *Notation) Format(a Anchor) string { return string(n.AppendAnchor(nil, a)) }

// Separator returns what stands between an anchor and its line's text.
func (n *Notation) Separator() string { return n.separators[0] }

// AppendRows appends a row for each tag, starting with the given line.
func (n *Notation) AppendRows(dst []byte, d *document.Document, from int, tags []Tag) []byte {
	size := len(tags)*n.RowSize(from+len(tags), "") + 8
	for _, line := range d.Lines(from, from+len(tags)) {
		size += min(len(line.Text), 2*ClipAt)
	}
	return n.appendBlock(slices.Grow(dst, size), d, Block{from, tags}, rowStyle{"", n.Separator()}, nil)
}

// RowSize returns the bytes that a row takes at most, given its line's number and text.
func (n *Notation) RowSize(number int, text string) int {
	size := Digits(number) + len(n.infix) + (n.letters+1)*n.parts + len(n.Separator())
	if kept, clipped := Clip(text); clipped {
		return size + len(kept) + len(clipNote(len(text)))
	}
	return size + len(text)
}

// appendBlock writes rows in one style, except those of a search's matching lines.
// Rendering is a third of the server's work for a read, which is why it counts and copies by hand.
func (n *Notation) appendBlock(dst []byte, d *document.Document, block Block, usual rowStyle, matches []int) []byte {
	to := block.From + len(block.Tags)
	number, width := strconv.AppendInt(make([]byte, 0, 24), int64(block.From), 10), 0
	if n.padNumbers {
		width = Digits(to)
	}
	for index, line := range d.Lines(block.From, to) {
		style := &usual
		if len(matches) > 0 {
			if _, found := slices.BinarySearch(matches, index); found {
				style = &n.grep.match
			}
		}
		number = increment(number)
		dst = appendShort(dst, style.prefix)
		for range width - len(number) {
			dst = append(dst, ' ')
		}
		dst = n.appendTag(appendShort(appendShort(dst, number), n.infix), block.Tags[index-block.From])
		kept, clipped := Clip(line.Text)
		dst = append(appendShort(dst, style.separator), kept...)
		if clipped {
			dst = append(dst, clipNote(len(line.Text)-len(kept))...)
		}
		dst = append(dst, '\n')
	}
	return dst
}

// appendShort is append without the call that would take longer than copying a few bytes.
func appendShort[Text string | []byte](dst []byte, text Text) []byte {
	for i := range len(text) {
		dst = append(dst, text[i])
	}
	return dst
}

// increment adds one to a decimal number in place.
func increment(digits []byte) []byte {
	for i := len(digits) - 1; i >= 0; i-- {
		digits[i]++
		if digits[i] <= '9' {
			return digits
		}
		digits[i] = '0'
	}
	digits[0] = '1'
	return append(digits, '0')
}

// Block is neighbouring rows: a line, counted from 0, and the tags from there on.
type Block struct {
	From int
	Tags []Tag
}

// AppendMatches appends one file's part of a search result. The matching lines are in order.
// If any row is context, a mark stands between the blocks.
func (n *Notation) AppendMatches(dst []byte, path string, d *document.Document, blocks []Block, matches []int) []byte {
	rows := 0
	for _, block := range blocks {
		rows += len(block.Tags)
	}
	dst = append(dst, path+n.grep.afterPath+"\n"...)
	for i, block := range blocks {
		if i > 0 && rows > len(matches) {
			dst = append(dst, n.grep.gap...)
		}
		dst = n.appendBlock(dst, d, block, n.grep.context, matches)
	}
	return append(dst, n.grep.end...)
}

// Clip returns as much of a line as a row shows, and whether that is less than all.
func Clip(text string) (string, bool) {
	if len(text) <= ClipAt {
		return text, false
	}
	end := 0
	for range ClipAt {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return text[:end], end < len(text)
}

// clipNote starts with an ellipsis, so a clipped row that is copied whole is still a valid text hint.
func clipNote(bytes int) string { return "… [clipped: " + strconv.Itoa(bytes) + " more bytes]" }

// Digits returns how many digits a line number has.
func Digits(number int) int {
	digits := 1
	for ; number >= 10; number /= 10 {
		digits++
	}
	return digits
}

// HasClipNote reports whether text holds the note that ends a clipped row, and whether it ends with it.
func HasClipNote(text string) (holds, ends bool) {
	for {
		var found bool
		_, text, found = strings.Cut(text, "[clipped: ")
		if !found {
			return holds, false
		}
		count, rest := cutRun(text, digits)
		if rest, found := strings.CutPrefix(rest, " more bytes]"); found && count != "" {
			holds = true
			if strings.TrimSpace(rest) == "" {
				return true, true
			}
		}
	}
}

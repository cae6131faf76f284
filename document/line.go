package document

import (
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Ending is what ends a line.
type Ending uint8

// The line endings. Only a text's last line has NoEnding.
const (
	NoEnding Ending = iota
	LF
	CRLF
	CR
)

var endings = [...]string{"", "\n", "\r\n", "\r"}

// String returns the ending's bytes.
func (e Ending) String() string { return endings[e] }

// Dialect says how the owner of a text divides it into lines.
type Dialect uint8

const (
	// LSP breaks lines at LF, CRLF and a lone CR.
	LSP Dialect = iota
	// Disk takes a lone CR as text.
	Disk
	// Vim is Disk where every line has an ending, a column may lie between CR and LF,
	// and one blank line is an empty file.
	Vim
)

const byteOrderMark = "\ufeff"

// tailHash is the hash of the empty place after a final newline. It differs from a blank line's,
// so the two are never taken for each other.
const tailHash = 0x9e3779b97f4a7c15

// Line is one line of a document.
type Line struct {
	Text string // without its ending or a byte order mark
	Hash uint64 // XXH64 of Text
	// stamp holds the nesting in its top byte, the ending in its lowest two bits and the ID between them,
	// which keeps a line at 32 bytes.
	stamp uint64
}

const (
	nestingShift = 56
	idBits       = 1<<nestingShift - 4
)

// NewLine makes a line that is in no document yet.
func NewLine(text string, ending Ending) Line {
	return Line{Text: text, Hash: xxhash.Sum64String(text), stamp: uint64(nestingOf(text))<<nestingShift | uint64(ending)}
}

// ID returns the line's identity, or 0 if it is in no document.
func (l Line) ID() ID { return ID(l.stamp & idBits >> 2) }

// Ending returns what ends the line.
func (l Line) Ending() Ending { return Ending(l.stamp & 3) }

func (l *Line) setID(id ID)             { l.stamp = uint64(id)<<2 | l.stamp&^idBits }
func (l Line) nesting() nesting         { return nesting(l.stamp >> nestingShift) }
func (l *Line) setEnding(ending Ending) { l.stamp = l.stamp&^3 | uint64(ending) }
func (l Line) size() int                { return len(l.Text) + len(l.Ending().String()) }
func (l Line) isTail() bool             { return l.Text == "" && l.Ending() == NoEnding }

// Split divides text into lines. A final newline ends the last line and adds none.
func Split(text string, dialect Dialect) []Line {
	// The spare element is for the tail that a document adds.
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	loneCR := dialect == LSP && strings.Contains(text, "\r")
	for text != "" {
		var end int
		if loneCR {
			end = strings.IndexAny(text, "\r\n")
		} else {
			end = strings.IndexByte(text, '\n')
		}
		ending := LF
		switch {
		case end < 0:
			end, ending = len(text), NoEnding
		case text[end] == '\r' && strings.HasPrefix(text[end:], "\r\n"):
			ending = CRLF
		case text[end] == '\r':
			ending = CR
		case end > 0 && text[end-1] == '\r':
			end, ending = end-1, CRLF
		}
		lines = append(lines, NewLine(text[:end], ending))
		text = text[end+len(ending.String()):]
	}
	return lines
}

// withTail makes lines the end of a document. After a final newline comes an empty line without an ending,
// the tail, which positions can name although it is no line of the text.
func withTail(lines []Line) []Line {
	if len(lines) > 0 && lines[len(lines)-1].Ending() == NoEnding {
		return lines
	}
	return append(lines, Line{Hash: tailHash, stamp: uint64(transparent) << nestingShift})
}

func hashesOf(lines []Line) []uint64 {
	hashes := make([]uint64, len(lines))
	for i := range lines {
		hashes[i] = lines[i].Hash
	}
	return hashes
}

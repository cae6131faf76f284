package edits

import (
	"fmt"
	"strings"
)

// Kind is what an op does.
type Kind string

// The kinds of op.
const (
	Replace      Kind = "replace"
	Delete       Kind = "delete"
	InsertBefore Kind = "insert_before"
	InsertAfter  Kind = "insert_after"
	Move         Kind = "move"
	ReplaceText  Kind = "replace_text"
	Write        Kind = "write"
	Copy         Kind = "copy"
	Indent       Kind = "indent"
	RenameFile   Kind = "rename_file"
	DeleteFile   Kind = "delete_file"
	// RenameSymbol needs a language server, so the caller turns it into a change with [NewChange]. [Plan] refuses it.
	RenameSymbol Kind = "rename_symbol"
)

// BlockEnd stands in an op's End for the last line of the block that starts on its anchor.
const BlockEnd = "block"

// The places that stand for an anchor in an insert, and in a move's destination.
const (
	BOF = "BOF"
	EOF = "EOF"
)

// Op is one edit. Anchors are as they were sent.
type Op struct {
	Kind             Kind
	Anchor, End, To  string
	Lines            []string // without line breaks
	OldText, NewText string
	// ToPath is a rename's new name, or the file in which To lies. For a move or a copy, [Plan] needs it to be the Path of one of its files.
	ToPath string
	// All has replace_text replace every match, and Word has it match only whole words.
	All, Word bool
	// By is how many levels an indent adds, or removes if it is negative.
	By int
	// Content is a write's whole text, in place of Lines. It decides whether there is a final newline.
	Content *string
	// Literal vouches for a payload that looks like a copied row, or that replaces a line not shown in full.
	Literal bool

	sourceLine int     // in the patch language, for messages
	blanked    bool    // the payload was left out, and one blank line stands for it
	origin     *origin // for the insert that stands for a move or a copy from another file
}

// origin is an op of another file.
type origin struct {
	path  string
	index int
}

func (op *Op) endsBlock() bool { return strings.EqualFold(strings.TrimSpace(op.End), BlockEnd) }

// CanCreate reports whether ops make sense for a file that does not exist.
func CanCreate(ops []Op) bool {
	for _, op := range ops {
		inserts := op.Kind == InsertBefore || op.Kind == InsertAfter
		if op.Kind != Write && (!inserts || edgeOf(op.Anchor) == "") {
			return false
		}
	}
	return true
}

// edgeOf returns BOF or EOF if an anchor is a spelling of one, and otherwise "".
func edgeOf(anchor string) string {
	anchor = strings.TrimSpace(anchor)
	switch {
	case strings.EqualFold(anchor, BOF), anchor == "0:":
		return BOF
	case strings.EqualFold(anchor, EOF):
		return EOF
	}
	return ""
}

// label names an op in a message.
func (op *Op) label(index int) string {
	if op.origin != nil {
		return fmt.Sprintf("op %d of %s", op.origin.index+1, op.origin.path)
	}
	if op.sourceLine > 0 {
		return fmt.Sprintf("op %d (patch line %d)", index+1, op.sourceLine)
	}
	return fmt.Sprintf("op %d", index+1)
}

// splitLines divides a payload at LF and CRLF. One break at the end adds no line.
func splitLines(text string) []string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	return lines
}

package edits

import (
	"fmt"
	"unicode/utf8"

	"hashline-ls/anchors"
	"hashline-ls/document"
	"hashline-ls/syntax"
)

// Reader is one session looking at one snapshot of a file. Lines count from 0.
type Reader struct {
	Doc    *document.Document
	Now    document.Time // from Doc.Look, taken together with the snapshot
	Scheme anchors.Scheme
	Memory *Memory
	// Shared says that the session was neither named nor identified, so several agents may be using it.
	Shared bool
}

// Read shows up to limit lines, starting with the given one. A limit of 0 means one page.
func (r Reader) Read(from, limit int) (rows []byte, block anchors.Block) {
	if limit == 0 {
		return r.ReadPage(from, 0)
	}
	from = min(from, r.Doc.Len())
	return r.read(span{from, from + min(limit, r.Doc.Len()-from)})
}

// ReadPage is like Read, but shows one page at most whatever the limit. Agents' hosts cut longer replies.
func (r Reader) ReadPage(from, limit int) (rows []byte, block anchors.Block) {
	if limit == 0 || limit > PageLines {
		limit = PageLines
	}
	from = min(from, r.Doc.Len())
	return r.read(span{from, from + newPage().take(r, span{from, min(from+limit, r.Doc.Len())}, true)})
}

func (r Reader) read(s span) (rows []byte, block anchors.Block) {
	block = r.block(s)
	r.rememberRead(block)
	return r.Scheme.Notation().AppendRows(nil, r.Doc, s.from, block.Tags), block
}

// Rows shows single lines, in the order given. The rows give anchors and vouch for nothing.
func (r Reader) Rows(lines []int) []byte {
	var text []byte
	var blocks []anchors.Block
	for _, line := range lines {
		if line >= 0 && line < r.Doc.Len() {
			block := r.block(lineSpan(line))
			blocks = append(blocks, block)
			text = r.Scheme.Notation().AppendRows(text, r.Doc, line, block.Tags)
		}
	}
	r.rememberReply(blocks, nil)
	return text
}

// lengthBytes is the room for the length that follows a row of an outline.
const lengthBytes = 24

// Outline shows the first line of each block from the given line on, with the block's length, for one page at most.
// The path decides the language. The rows vouch for nothing.
func (r Reader) Outline(path string, from int) []byte {
	var text []byte
	room := newPage()
	for block := range syntax.ForPath(path).Outline(r.Doc, min(from, r.Doc.Len())) {
		if !room.spend(lengthBytes) || room.take(r, lineSpan(block.Line), false) == 0 {
			return fmt.Appendf(text, "[The page ends here. Go on with offset %d.]\n", block.Line+1)
		}
		text = append(text, r.Rows([]int{block.Line})...)
		// After an ellipsis, so that a row which is copied whole is still an anchor with a valid hint.
		if block.Length > 1 {
			text = fmt.Appendf(text[:len(text)-1], " … [%d lines]\n", block.Length)
		}
	}
	if text == nil {
		return []byte("[No block was found.]\n")
	}
	return text
}

// Block reads the block that starts on an anchor's line, with the comment above it, for one page at most.
// The path decides the language. An error is a [*Refusal].
func (r Reader) Block(path, anchor string) (rows []byte, block anchors.Block, err error) {
	line, err := r.follow(anchor)
	if err != nil {
		return nil, block, err
	}
	language := syntax.ForPath(path)
	last, err := language.BlockEnd(r.Doc, language.Commented(r.Doc, line))
	if err != nil {
		return nil, block, Refuse(InvalidRequest, "No block can be told to start on line %d: %v. Read with offset %d instead.", line+1, err, line+1)
	}
	from := language.Preamble(r.Doc, line)
	rows, block = r.ReadPage(from, last+1-from)
	if end := from + len(block.Tags); end <= last {
		rows = fmt.Appendf(rows, "[The page ends here, and the block on line %d. Go on with offset %d.]\n", last+1, end+1)
	}
	return rows, block, nil
}

// ReadColumn shows a line from a column on, for one page at most. Columns are characters, and count from 0.
// An error is a [*Refusal].
func (r Reader) ReadColumn(line, column int) ([]byte, error) {
	if line < 0 || line >= r.Doc.Len() {
		return nil, Refuse(InvalidRequest, "There is no line %d; the file has %s.", line+1, plural(r.Doc.Len(), "line"))
	}
	whole := r.Doc.Line(line)
	length := utf8.RuneCountInString(whole.Text)
	if column < 0 || column >= max(length, 1) {
		return nil, Refuse(InvalidRequest, "There is no column %d; line %d has %s.", column+1, line+1, plural(length, "character"))
	}
	part := whole.Text
	for range column {
		_, size := utf8.DecodeRuneInString(part)
		part = part[size:]
	}
	part = part[:runeStart(part, PageBytes)]
	end := column + utf8.RuneCountInString(part)
	r.rememberReply([]anchors.Block{r.block(lineSpan(line))}, nil)
	text := fmt.Appendf(nil, "[Line %s, columns %d-%d of %d:]\n%s\n", r.name(line), column+1, end, length, part)
	if end < length {
		return fmt.Appendf(text, "[The page ends here. Go on with column %d.]\n", end+1), nil
	}
	if column <= anchors.ClipAt {
		r.rememberWholeLine(whole.ID())
	}
	return text, nil
}

// runeStart returns the last offset up to the given one at which text can be cut between characters.
func runeStart(text string, at int) int {
	if at >= len(text) {
		return len(text)
	}
	for least := max(0, at-utf8.UTFMax); at > least && !utf8.RuneStart(text[at]); {
		at--
	}
	return max(0, at)
}

func (r Reader) block(s span) anchors.Block {
	return anchors.Block{From: s.from, Tags: r.Scheme.Tags(r.Doc, s.from, s.to)}
}

// name returns a line's present anchor.
func (r Reader) name(line int) string {
	return r.Scheme.Notation().Format(anchors.Of(r.Scheme, r.Doc, line))
}

// leftOutMark stands between rows where lines are left out.
const leftOutMark = "...\n"

// appendBlocks appends the rows of several blocks, with a mark between any two.
func (r Reader) appendBlocks(text []byte, blocks []anchors.Block, between string) []byte {
	for i, block := range blocks {
		if i > 0 {
			text = append(text, between...)
		}
		text = r.Scheme.Notation().AppendRows(text, r.Doc, block.From, block.Tags)
	}
	return text
}

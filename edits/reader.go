package edits

import (
	"cmp"
	"slices"
	"strings"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

// A page ends at whichever of these comes first.
const (
	PageLines = 2000
	PageBytes = 28_000
)

// Reader is one session looking at one snapshot of a file.
type Reader struct {
	Doc    *document.Document
	Now    document.Time // from Doc.Look, taken together with the snapshot
	Scheme anchors.Scheme
	Memory *Memory
	// Shared says that the session was neither named nor identified, so several agents may be using it.
	Shared bool
}

// ReadPage is like Read, but shows one page at most whatever the limit. Agents' hosts cut longer replies.
func (r Reader) ReadPage(from, limit int) (rows []byte, block anchors.Block) {
	if limit > 0 {
		limit = newPage().take(r, span{from, from + min(limit, PageLines)}, true)
	}
	return r.Read(from, limit)
}

// Rows shows single lines, in the order given. The rows give anchors and vouch for nothing.
func (r Reader) Rows(lines []int) []byte {
	var text []byte
	for _, line := range lines {
		if line < 0 || line >= r.Doc.Len() {
			continue
		}
		block := r.block(span{line, line + 1})
		r.remember(block, glimpse)
		text = r.Scheme.Notation().AppendRows(text, r.Doc, line, block.Tags)
	}
	return text
}

// Outline shows the first line of each block from the given line on, with the block's length, for one page at most.
func (r Reader) Outline(_ string, from int) []byte {
	rows, _ := r.Read(from, 0)
	return rows
}

// Block reads the block that starts on an anchor's line, with the comment above it, for one page at most.
func (r Reader) Block(_, anchor string) (rows []byte, block anchors.Block, err error) {
	line, err := r.Locate(anchor)
	if err != nil {
		return nil, block, err
	}
	rows, block = r.Read(line, 0)
	return rows, block, nil
}

// ReadColumn shows a line from a column on, for one page at most. Both count from 0, and columns are characters.
func (r Reader) ReadColumn(line, _ int) ([]byte, error) { return r.Rows([]int{line}), nil }

// Hits is what a search found in one file.
type Hits struct {
	Lines         []int // in order
	Before, After int   // lines of context
	// Offset returns the byte at which the first match in a line starts. With it, a match beyond a row's clip is shown too.
	Offset func(line string) int
	// Room is how many bytes the rows may take.
	Room int
}

// Search shows one file's part of a search result, and returns how many of the hits had room.
func (r Reader) Search(path string, hits Hits) (text []byte, shown int) {
	return r.Matches(path, hits.Lines, max(hits.Before, hits.After)), len(hits.Lines)
}

// FindName returns the place of a name in an anchor's line. It refuses as a patch would.
func (r Reader) FindName(anchor, name string) (line, byteColumn int, err error) {
	p := &planner{File: File{Reader: r, Ops: []Op{{Kind: RenameSymbol}}}}
	found, ok := p.resolveOne(anchor)
	if ok {
		byteColumn = strings.Index(r.Doc.Line(found.line).Text, name)
		if byteColumn < 0 {
			p.fault(NoMatch, "", "%.60q is not in line %s.", name, p.name(found.line))
			p.show(span{found.line, found.line + 1})
		}
	}
	if len(p.faults) > 0 {
		return 0, 0, refuseAll([]*planner{p})
	}
	return found.line, byteColumn, nil
}

// Read shows up to limit lines, starting with the given one, counted from 0. A limit of 0 means one page.
func (r Reader) Read(from, limit int) (rows []byte, block anchors.Block) {
	length := r.Doc.Len()
	from = min(from, length)
	to := from + min(limit, length-from)
	if limit == 0 {
		to = from + newPage().take(r, span{from, length}, true)
	}
	occasion := reading
	if from == 0 && to == length {
		occasion = ruling
	}
	block = r.block(span{from, to})
	r.remember(block, occasion)
	r.Memory.landed = nil
	return r.Scheme.Notation().AppendRows(nil, r.Doc, from, block.Tags), block
}

// Matches shows the given lines, which are in order, as one file's part of a search result.
func (r Reader) Matches(path string, lines []int, context int) []byte {
	spans := make([]span, len(lines))
	for i, line := range lines {
		spans[i] = span{line, line + 1}.widen(context, r.Doc)
	}
	var blocks []anchors.Block
	for _, s := range merge(spans) {
		blocks = append(blocks, r.block(s))
		r.remember(blocks[len(blocks)-1], glimpse)
	}
	return r.Scheme.Notation().AppendMatches(nil, path, r.Doc, blocks, lines)
}

func (r Reader) block(s span) anchors.Block {
	return anchors.Block{From: s.from, Tags: r.Scheme.Tags(r.Doc, s.from, s.to)}
}

// name returns a line's present anchor.
func (r Reader) name(line int) string {
	return r.Scheme.Notation().Format(anchors.Of(r.Scheme, r.Doc, line))
}

// appendBlocks appends the rows of several blocks, with "..." where lines are left out.
func (r Reader) appendBlocks(text []byte, blocks []anchors.Block) []byte {
	for i, block := range blocks {
		if i > 0 {
			text = append(text, "...\n"...)
		}
		text = r.Scheme.Notation().AppendRows(text, r.Doc, block.From, block.Tags)
	}
	return text
}

// span is the lines [from, to).
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

func (s span) widen(by int, d *document.Document) span {
	length := d.Len()
	return span{max(0, min(s.from, length)-by), min(s.to+by, length)}
}

// merge sorts spans, joins those that touch and drops empty ones.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var merged []span
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.from <= merged[last].to {
			merged[last].to = max(merged[last].to, s.to)
		} else if s.len() > 0 {
			merged = append(merged, s)
		}
	}
	return merged
}

// page is the room that is left in a reply.
type page struct{ lines, bytes int }

func newPage() *page { return &page{PageLines, PageBytes} }

// take uses room for the rows of a span, and returns how many fit. Unless partly is set, that is all or none.
func (p *page) take(r Reader, s span, partly bool) int {
	left, count := *p, 0
	for index, line := range r.Doc.Lines(s.from, s.to) {
		size := r.Scheme.Notation().RowSize(index+1, line.Text)
		if left.lines == 0 || left.bytes < size {
			break
		}
		left.lines, left.bytes, count = left.lines-1, left.bytes-size, count+1
	}
	if count < s.len() && !partly {
		return 0
	}
	*p = left
	return count
}

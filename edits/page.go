package edits

// A page ends at whichever of these comes first. Agents' hosts cut a reply at 30,000 bytes, and notes need room too.
const (
	PageLines = 2000
	PageBytes = 28_000
)

// blockBytes is the room for the mark between two blocks of rows.
const blockBytes = 8

// page is the room that is left in a reply.
type page struct{ lines, bytes int }

func newPage() *page { return &page{PageLines, PageBytes} }

// spend uses room for other text than rows, and reports whether there was enough.
func (p *page) spend(bytes int) bool {
	p.bytes -= bytes
	return p.bytes >= 0
}

// take uses room for the rows of a span, and returns how many fit. Unless partly is set, that is all or none.
func (p *page) take(r Reader, s span, partly bool) int {
	left, count := page{p.lines, p.bytes - blockBytes}, 0
	for _, line := range r.Doc.Lines(s.from, min(s.to, r.Doc.Len())) {
		// Some schemes pad each number to the width of the last.
		size := r.Scheme.Notation().RowSize(min(s.to, s.from+PageLines), line.Text)
		if left.lines == 0 || left.bytes < size {
			break
		}
		left.lines, left.bytes, count = left.lines-1, left.bytes-size, count+1
	}
	if count == 0 || count < s.len() && !partly {
		return 0
	}
	*p = left
	return count
}

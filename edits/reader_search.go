package edits

import (
	"fmt"
	"math"
	"unicode/utf8"

	"hashline-ls/anchors"
)

// excerptReach is how many bytes are shown on either side of the start of a match that a row clips.
const excerptReach = 100

// Hits is what a search found in one file.
type Hits struct {
	Lines         []int // in order
	Before, After int   // lines of context
	// Offset returns the byte at which the first match in a line starts. With it, a match beyond a row's clip is shown too.
	Offset func(line string) int
	// Room is how many bytes the text may take.
	Room int
}

// Search shows one file's part of a search result, and returns how many of the hits had room.
// The rows give anchors and vouch for nothing.
func (r Reader) Search(path string, hits Hits) (text []byte, shown int) {
	room := &page{lines: math.MaxInt, bytes: hits.Room - len(path) - blockBytes}
	var spans []span
	var excerpts []byte
	end := 0
	for _, line := range hits.Lines {
		excerpt := r.excerpt(line, hits.Offset)
		s := span{max(end, line-hits.Before), min(line+1+min(hits.After, PageLines), r.Doc.Len())}
		if !room.spend(len(excerpt) + s.len()) {
			break
		}
		if s.len() > 0 && room.take(r, s, false) == 0 {
			// The first hit is worth showing without its context.
			s = lineSpan(line)
			if shown > 0 || room.take(r, s, false) == 0 {
				break
			}
		}
		spans, excerpts, end = append(spans, s), append(excerpts, excerpt...), s.to
		shown++
	}
	if shown == 0 {
		return nil, 0
	}
	var blocks []anchors.Block
	for _, s := range merge(spans) {
		blocks = append(blocks, r.block(s))
	}
	r.rememberReply(blocks, nil)
	return append(r.Scheme.Notation().AppendMatches(nil, path, r.Doc, blocks, hits.Lines[:shown]), excerpts...), shown
}

// excerpt returns a note with the text around a match that its row does not show, or else "".
func (r Reader) excerpt(line int, offset func(string) int) string {
	text := r.Doc.Line(line).Text
	kept, clipped := anchors.Clip(text)
	if !clipped || offset == nil {
		return ""
	}
	at := offset(text)
	if at < len(kept)-excerptReach {
		return ""
	}
	return fmt.Sprintf("[Line %d matches at column %d: …%s…]\n", line+1, utf8.RuneCountInString(text[:at])+1,
		text[runeStart(text, at-excerptReach):runeStart(text, at+excerptReach)])
}

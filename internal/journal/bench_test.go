package journal

import (
	"fmt"
	"testing"

	"hashline-ls/document"
	"hashline-ls/internal/review"
)

// withPending returns a file and its saved entry, with hunks spread over it.
func withPending(b *testing.B, lines, pending int) (*Journal, *Entry, *document.Document) {
	j, doc := Open(b.TempDir()), numbered(lines)
	e := load(b, j, "/f")
	var hunks []document.Hunk
	for i := range pending {
		line := i * (lines / pending)
		hunks = append(hunks, document.Hunk{From: line, To: line + 1, Lines: []document.Line{document.NewLine(fmt.Sprint("new ", i), document.NoEnding)}})
	}
	after := doc.Splice(hunks, true)
	e.Record(review.Edit{Origin: review.Origin{Time: noon}, Before: doc, After: after, Hunks: hunks})
	must(b, e.Save())
	return j, e, after
}

func eachSize(b *testing.B, run func(b *testing.B, j *Journal, e *Entry, doc *document.Document)) {
	for _, size := range [][2]int{{1000, 0}, {100_000, 0}, {100_000, 1000}, {100_000, 10_000}, {1_000_000, 1000}} {
		b.Run(fmt.Sprintf("lines=%d/pending=%d", size[0], size[1]), func(b *testing.B) {
			j, e, doc := withPending(b, size[0], size[1])
			run(b, j, e, doc)
		})
	}
}

// What a patch to an open file pays for review, with the splice itself.
func BenchmarkRecordInAnOpenFile(b *testing.B) {
	eachSize(b, func(b *testing.B, j *Journal, e *Entry, doc *document.Document) {
		for i := 1; b.Loop(); i++ {
			e.Record(replaceLine(doc, 1, "new"))
			if i%4000 == 0 {
				b.StopTimer()
				e = load(b, j, "/f")
				b.StartTimer()
			}
		}
	})
}

// What a patch to a closed file pays, with its share of rewriting the entry. Each one adds a pending hunk.
func BenchmarkRecordInAClosedFile(b *testing.B) {
	eachSize(b, func(b *testing.B, j *Journal, _ *Entry, doc *document.Document) {
		for i := 0; b.Loop(); i++ {
			doc = record(b, j, "/f", doc, i*7919%doc.Len(), fmt.Sprint("newer ", i))
		}
	})
}

// What an editor's request for a file's hunks costs when typing pauses.
func BenchmarkPendingAfterAKeystroke(b *testing.B) {
	eachSize(b, func(b *testing.B, _ *Journal, e *Entry, doc *document.Document) {
		for i := 0; b.Loop(); i++ {
			at := document.Position{Line: i * 7919 % doc.Len()}
			doc, _ = doc.Change(at, at, "x", document.UTF8)
			e.Pending("f", doc)
		}
	})
}

func BenchmarkLoadAndSave(b *testing.B) {
	eachSize(b, func(b *testing.B, j *Journal, _ *Entry, doc *document.Document) {
		for i := 0; b.Loop(); i++ {
			e, edit := load(b, j, "/f"), replaceLine(doc, 1, fmt.Sprint("newer ", i))
			e.Record(edit)
			e.Keep(e.IDs(edit.After, func(o review.Origin) bool { return o.Patch != "" }))
			must(b, e.Save())
			doc = edit.After
		}
	})
}

func BenchmarkNoNews(b *testing.B) {
	j := Open(b.TempDir())
	for b.Loop() {
		j.TakeNews("s")
	}
}

// What a patch to a closed file pays when another program has written the file since the last one.
func BenchmarkRecordAfterAnOutsideWrite(b *testing.B) {
	j, _, doc := withPending(b, 1000, 0)
	for i := 0; b.Loop(); i++ {
		if i%100 == 0 {
			j = Open(b.TempDir())
		}
		doc = record(b, j, "/f", replaceLine(doc, 0, fmt.Sprint("outside ", i)).After, 1+i*7919%999, fmt.Sprint("newer ", i))
	}
}

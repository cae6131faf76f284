package merge

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"hashline-ls/document"
)

// The person, another program and an agent take turns on a file that is full of twins.
func TestNoWorkIsLostAndNoneLeaks(t *testing.T) {
	for seed := range uint64(1500) {
		random, words := rand.New(rand.NewPCG(seed, 0)), 0
		// edit returns a hunk that spares the person's lines, so that only a merge could lose one.
		edit := func(doc *document.Document, author string) []document.Hunk {
			hunk := document.Hunk{From: random.IntN(doc.Len() + 1)}
			for hunk.To = hunk.From; hunk.To < doc.Len() && random.IntN(2) == 0 && !strings.HasPrefix(doc.Line(hunk.To).Text, "mine"); {
				hunk.To++
			}
			for range random.IntN(4) {
				words++
				text := []string{"", "}", fmt.Sprintf("%s%d.", author, words)}[min(2, random.IntN(5))]
				hunk.Lines = append(hunk.Lines, document.NewLine(text, document.NoEnding))
			}
			return []document.Hunk{hunk}
		}
		dialect := []document.Dialect{document.LSP, document.Vim}[seed%2]
		disk := document.New("", dialect)
		for range 20 {
			disk = disk.Splice(edit(disk, "old"), true)
		}
		b := open(disk.String(), disk.String(), dialect)
		for range 12 {
			typed := strings.Count(b.doc.String(), "mine")
			switch random.IntN(3) {
			case 0:
				b.doc = b.doc.Splice(edit(b.doc, "mine"), true)
				continue
			case 1:
				written := edit(disk, "disk")
				disk = disk.Splice(written, true)
				m := b.merge(disk.String())
				offered := b.doc.String() + describe(m.Conflicts)
				for _, line := range written[0].Lines {
					if len(line.Text) > 1 && strings.Count(offered, line.Text) != 1 {
						t.Fatalf("seed %d: %s is not once in %q", seed, line.Text, offered)
					}
				}
				for len(m.Conflicts) > 0 && random.IntN(2) == 0 {
					m = Disk(b.base, b.doc, disk.String())
					if len(m.Conflicts) > 0 {
						m.Drop(m.Conflicts[0].ID)
					}
					b.land(m)
				}
				if len(m.Conflicts) == 0 && !sameLines(b.base, disk.String()) {
					t.Fatalf("seed %d: the base is %q and the disk %q", seed, b.base, disk)
				}
			case 2:
				hunks := edit(b.doc, "agent")
				onBase, ok := Carry(b.base, b.doc, hunks)
				if !ok || !sameLines(b.base, disk.String()) {
					continue
				}
				for i := range hunks[0].To - hunks[0].From {
					if disk.Line(onBase[0].From+i).Text != b.doc.Line(hunks[0].From+i).Text {
						t.Fatalf("seed %d: the patch was carried to other lines", seed)
					}
				}
				b.doc, disk = b.doc.Splice(hunks, true), disk.Splice(onBase, true)
				b.base = Rebase(b.base, b.doc, hunks, onBase, true)
				if !sameLines(b.base, disk.String()) {
					t.Fatalf("seed %d: the base is %q and the disk %q", seed, b.base, disk)
				}
			}
			if strings.Count(b.doc.String(), "mine") != typed || strings.Contains(b.base.String(), "mine") {
				t.Fatalf("seed %d: the buffer is %q and the base %q", seed, b.doc, b.base)
			}
		}
	}
}

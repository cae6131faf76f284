package merge

import (
	"fmt"
	"strings"
	"testing"

	"hashline-ls/document"
)

// typedIn returns a buffer in which the person has changed twenty lines.
func typedIn(lines int) (*buffer, string) {
	var text strings.Builder
	for i := range lines / 4 {
		fmt.Fprintf(&text, "func f%d() {\n\treturn value(%d)\n}\n\n", i, i)
	}
	b := open(text.String(), text.String(), document.LSP)
	for i := range 20 {
		at := document.Position{Line: i*(lines/80)*4 + 1}
		b.doc, _ = b.doc.Change(at, at, "mine", document.UTF8)
	}
	return b, text.String()
}

func BenchmarkDisk(b *testing.B) {
	for _, lines := range []int{10_000, 1_000_000} {
		typed, saved := typedIn(lines)
		for _, write := range [][2]string{
			{"one line", strings.Replace(saved, "f77(", "g(", 1)},
			{"every other line", strings.NewReplacer("func", "fn", "}", "end").Replace(saved)},
			{"every line", strings.ReplaceAll(saved, "\n", ";\n")},
		} {
			if lines > 10_000 && write[0] != "one line" {
				continue
			}
			b.Run(fmt.Sprintf("lines=%d/%s", lines, write[0]), func(b *testing.B) {
				for b.Loop() {
					(&buffer{typed.base, typed.doc}).merge(write[1])
				}
			})
		}
	}
}

func BenchmarkCarry(b *testing.B) {
	for _, lines := range []int{1000, 1_000_000} {
		typed, _ := typedIn(lines)
		line := 10*(lines/80)*4 + 2
		hunks := []document.Hunk{{From: line, To: line + 1, Lines: []document.Line{document.NewLine("new", document.NoEnding)}}}
		patched := typed.doc.Splice(hunks, true)
		b.Run(fmt.Sprintf("lines=%d", lines), func(b *testing.B) {
			for b.Loop() {
				onBase, ok := Carry(typed.base, typed.doc, hunks)
				if !ok {
					b.Fatal("the patch was not carried")
				}
				Rebase(typed.base, patched, hunks, onBase, true)
			}
		})
	}
}

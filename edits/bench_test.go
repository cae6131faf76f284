package edits

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

func sourceText(lines int) string {
	var text strings.Builder
	for i := range lines / 6 {
		fmt.Fprintf(&text, "func f%d(n int) error {\n\tif err := step(n, %d); err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}\n", i, i)
	}
	return text.String()
}

func newReader(doc *document.Document) Reader {
	scheme, _ := anchors.New(anchors.Options{})
	return Reader{Doc: doc, Now: doc.Look(), Scheme: scheme, Memory: new(Memory)}
}

func BenchmarkRead60(b *testing.B) {
	r, rng := newReader(document.New(sourceText(1_000_000), document.LSP)), rand.New(rand.NewPCG(1, 1))
	for i := 0; b.Loop(); i++ {
		if i%400 == 0 {
			r.Memory = new(Memory)
		}
		r.Now = r.Doc.Look()
		r.Read(rng.IntN(r.Doc.Len()), 60)
	}
}

// BenchmarkPatchClosedFile does a command's work but for the I/O, on a file that has changed since a page of it was read.
func BenchmarkPatchClosedFile(b *testing.B) {
	text := sourceText(100_000)
	r := newReader(document.New(text, document.Disk))
	r.Read(50_000, 0)
	ops := []Op{{Kind: Replace, Anchor: r.name(50_006), Lines: []string{"\t\treturn nil"}}}
	outline := r.Doc.Outline()
	memory, _ := r.Memory.AppendBinary(nil)
	for name, text := range map[string]string{"same": text, "changed": "// top\n" + text} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				doc, _ := outline.Follow(text, document.Disk, r.Now)
				reader := newReader(doc)
				_ = reader.Memory.UnmarshalBinary(memory)
				changes, err := Plan(File{Reader: reader, Path: "f.go", Ops: ops})
				if err != nil {
					b.Fatal(err)
				}
				after := changes[0].After
				changes[0].Landed(after, after.Look(), reader.Memory)
				_, _ = reader.Memory.AppendBinary([]byte(after.String()[:1]))
				after.Outline()
			}
		})
	}
}

func BenchmarkPatchOpenFile(b *testing.B) {
	r := newReader(document.New(sourceText(1_000_000), document.LSP))
	r.Read(500_000, 60)
	patch := fmt.Appendf(nil, `[{"op":"replace","anchor":%q,"end":%q,"lines":["patched(17)"]}]`, r.name(500_028), r.name(500_030))
	for b.Loop() {
		ops, _ := ParseJSON(patch)
		changes, err := Plan(File{Reader: r, Path: "untitled:f", Ops: ops})
		if err != nil {
			b.Fatal(err)
		}
		changes[0].AppendReport(nil)
		changes[0].TextEdits(document.UTF16)
	}
}

package grep

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var benchmarks = []struct {
	name string
	q    Query
}{
	{"literal", Query{Pattern: "ErrDeadlineExceeded", Literal: true}},
	{"folded", Query{Pattern: "deadline exceeded", IgnoreCase: true}},
	{"inner-literal", Query{Pattern: `func \w+Handler\(`}},
	{"alternatives", Query{Pattern: "foo|bar|baz"}},
	{"common-literal", Query{Pattern: `[A-Z]\w+Error\b`, IgnoreCase: true}},
	{"no-literal", Query{Pattern: `\w{70}`}},
}

// BenchmarkFiles searches the whole of Go's own source tree.
func BenchmarkFiles(b *testing.B) {
	out, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	must(b, err)
	src, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(out)), "src"))
	must(b, err)
	for _, bench := range benchmarks {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				if slices.Collect(compile(b, bench.q).Matching(b.Context(), Scope{Root: src, Start: src})) == nil {
					b.Fatal("no file matched")
				}
			}
		})
	}
}

func BenchmarkMatchLine(b *testing.B) {
	const line = "\tif err := conn.SetReadDeadline(time.Now().Add(timeout)); err != nil {"
	for _, bench := range benchmarks {
		b.Run(bench.name, func(b *testing.B) {
			s := compile(b, bench.q)
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				s.MatchLine(line)
			}
		})
	}
}

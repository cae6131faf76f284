package syntax_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"hashline-ls/document"
	"hashline-ls/syntax"
)

func parse(text string) *document.Document { return document.New(text, document.LSP) }

// eachSample runs a test on every file of testdata/blocks.txtar, with both kinds of line ending.
func eachSample(t *testing.T, test func(t *testing.T, l *syntax.Language, doc *document.Document, margins []string)) {
	archive, err := txtar.ParseFile("testdata/blocks.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		var margins, lines []string
		for line := range strings.Lines(string(file.Data)) {
			margins, lines = append(margins, line[:3]), append(lines, line[3:len(line)-1])
		}
		t.Run(file.Name, func(t *testing.T) {
			test(t, syntax.ForPath(file.Name), parse(strings.Join(lines, "\n")+"\n"), margins)
			test(t, syntax.ForPath(file.Name), parse("\ufeff"+strings.Join(lines, "\r\n")), margins)
		})
	}
}

func TestBlockEnd(t *testing.T) {
	eachSample(t, func(t *testing.T, l *syntax.Language, doc *document.Document, margins []string) {
		for first, margin := range margins {
			// A block whose letter is not in the second column ends together with the one around it, at the next earlier letter.
			want := first + slices.IndexFunc(margins[first:], func(m string) bool { return m[1] != ' ' && m[1] <= margin[0] })
			last, err := l.BlockEnd(doc, first)
			switch {
			case margin[0] == ' ':
			case margin[0] == '?' && err == nil:
				t.Errorf("%q is not refused, but ends on line %d", doc.Line(first).Text, last+1)
			case margin[0] != '?' && (err != nil || last != want):
				t.Errorf("%q ends on line %d (%v), want %d", doc.Line(first).Text, last+1, err, want+1)
			}
		}
	})
}

func TestOutline(t *testing.T) {
	eachSample(t, func(t *testing.T, l *syntax.Language, doc *document.Document, margins []string) {
		var got, want []int
		for number, margin := range margins {
			if margin[2] == '*' {
				want = append(want, number+1)
			}
		}
		for block := range l.Outline(doc, 0) {
			got = append(got, block.Line+1)
			if last, err := l.BlockEnd(doc, block.Line); err == nil && block.Length != last-block.Line+1 || err != nil && block.Length != 0 {
				t.Errorf("%+v does not agree with the block's end, %d (%v)", block, last, err)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("the outline has lines %v, want %v", got, want)
		}
	})
}

func TestOutlineGoesOnFromALine(t *testing.T) {
	doc := parse("def e(): pass\nclass A:\n  def f(): pass\n  def g():\n    pass\ndef h(): pass\n")
	got := slices.Collect(syntax.ForPath("a.py").Outline(doc, 3))
	if want := []syntax.Block{{Line: 3, Length: 2, Depth: 1}, {Line: 5, Length: 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBlockFarDownAFileIsNotMisledByAString(t *testing.T) {
	text := strings.Repeat("def f():\n    pass\n", 15_000) + "text = '''\n" + strings.Repeat("def g():\n    it's\n", 1500) + "'''\ndef h():\n    pass\n"
	doc := parse(text)
	if last, err := syntax.ForPath("a.py").BlockEnd(doc, doc.Len()-2); err != nil || last != doc.Len()-1 {
		t.Errorf("got line %d of %d, %v", last, doc.Len(), err)
	}
}

func TestPreamble(t *testing.T) {
	// The line in question is the last, and its preamble starts on the line that holds "first".
	for path, text := range map[string]string{
		"a.go":   "// other\n\n// first\n// second\nfunc A() {}",
		"b.go":   "var x = 1 // other\nfunc first() {}",
		"a.py":   "x = 1\n# first\n@a(\n  1)\n@b\ndef f(): pass",
		"a.ts":   "class A {\n  @Input() other: string;\n  /** first\n\n   */\n  f() {}",
		"a.rs":   "#![other]\n/// first\n#[test]\nfn f() {}",
		"a.c":    "#include <a>\n/* first */\nint f();",
		"a.yaml": "a: |\n  # other\n# first\nb: 1",
		"a.conf": "other\n# first\nb",
	} {
		doc := parse(text)
		if got := doc.Line(syntax.ForPath(path).Preamble(doc, doc.Len()-1)).Text; !strings.Contains(got, "first") {
			t.Errorf("%s: the preamble starts at %q", path, got)
		}
	}
}

func TestIndentUnit(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"a.py", "def f():\n  one()\n", "  "},
		{"a.py", "def f():\n\tone()\n", "\t"},
		{"a.py", "x = 1\n", "    "},
		{"a.go", "package p\n", "\t"},
		{"a.c", "/*\n * a\n */\n/*\n * b\n */\nint f(int a,\n      int b);\nint g(int a,\n      int b) {\n}\nint h() {\n   i();\n}\n", "   "},
		{"", "a\n    b\n        c\n    d\n", "    "},
	} {
		if got := syntax.ForPath(c.path).IndentUnit(parse(c.text), 0); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

// BenchmarkBlocks finds a block and the next entry of an outline in the middle of a file.
func BenchmarkBlocks(b *testing.B) {
	function := "func F() {\n" + strings.Repeat("\tx := call(a, \"b\")\n", 18) + "}\n"
	for _, lines := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			l, doc := syntax.ForPath("a.go"), parse(strings.Repeat(function, lines/20))
			for b.Loop() {
				if _, err := l.BlockEnd(doc, lines/2); err != nil {
					b.Fatal(err)
				}
				for range l.Outline(doc, lines/2) {
					break
				}
			}
		})
	}
}

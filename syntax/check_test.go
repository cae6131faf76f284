package syntax_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"hashline-ls/document"
	"hashline-ls/syntax"
)

// check applies a diff whose lines start with " ", "-" or "+", and checks the result.
func check(path, diff string) (*document.Document, *syntax.Fault) {
	var before, after strings.Builder
	var changes []syntax.Change
	number, changing := 0, false
	for line := range strings.Lines(diff) {
		if line[0] != ' ' && !changing {
			changes = append(changes, syntax.Change{From: number, To: number})
		}
		changing = line[0] != ' '
		if line[0] != '+' {
			before.WriteString(line[1:])
			number++
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
		switch line[0] {
		case '-':
			changes[len(changes)-1].To++
		case '+':
			changes[len(changes)-1].NewLines++
		}
	}
	doc := parse(after.String())
	return doc, syntax.ForPath(path).Check(parse(before.String()), doc, changes)
}

func TestCheck(t *testing.T) {
	long := func(unit string) string { return strings.Repeat(unit, 30_000/strings.Count(unit, "\n")) }
	functions, members := long(" func F() {\n }\n"), long(`   "k": 1,`+"\n")
	// at is part of the line with the fault, or empty if there is none.
	for name, c := range map[string]struct{ path, diff, at string }{
		"Go loses an inner brace":   {"a.go", " package p\n func A() {\n \tif x {\n-\t}\n }\n func B() {}\n", "if x"},
		"Go loses an operand":       {"a.go", " package p\n func A() {\n-\tx := 1\n+\tx := )\n }\n", "x :="},
		"Go was already broken":     {"a.go", " package p\n func A() {\n-}\n func B() {\n", ""},
		"Go is wrapped":             {"a.go", " package p\n+func A() {\n var x = 1\n \n var y = 2\n var z = 3\n+}\n", ""},
		"Go has code in a string":   {"a.go", " package p\n var s = `\n func A() {\n-}\n var b int\n `\n", ""},
		"Go is long":                {"a.go", " package p\n" + functions + " func A() {\n-}\n" + functions, "func A"},
		"a brace is extra":          {"a.ts", " f(() => {\n });\n+} // here\n", "here"},
		"a string is open":          {"a.ts", "-a('b');\n+a('b); // here\n", "here"},
		"a comment is edited":       {"a.ts", " /*\n-a\n+it's (\n */\n", ""},
		"a comment ends another":    {"a.ts", " /* here\n-// a */\n+// a\n", "here"},
		"a tag is lost":             {"a.jsx", " x = (\n   <a>\n     <b>\n-    </b>\n   </a>\n );\n", "<b>"},
		"an #endif is lost":         {"a.h", " #if A\n int a;\n-#endif\n", "#if"},
		"a branch loses a brace":    {"a.c", " #if A\n void a() {\n-}\n #else\n int b;\n #endif\n", "void a"},
		"Lua loses an end":          {"a.lua", " function a()\n   if b then\n-  end\n end\n", "if b"},
		"Ruby loses an end":         {"a.rb", " def a\n   b do\n-  end\n end\n", "b do"},
		"shell loses a fi":          {"a.sh", " if a; then\n   b\n-fi\n", "if a"},
		"Python loses an indent":    {"a.py", " def a():\n-    b()\n+b()\n", "def a"},
		"Python loses a body":       {"a.py", " class A:\n   def a():\n-    b()\n   def c(): pass\n", "def a"},
		"Python gains an indent":    {"a.py", " def a():\n     b()\n+      c()\n", "c()"},
		"Python dedents to nowhere": {"a.py", " def a():\n     b()\n+  c()\n", "c()"},
		"Python loses a header":     {"a.py", " a()\n-if b:\n     c()\n", "c()"},
		"Python starts indented":    {"a.py", "+  a()\n b()\n", "a()"},
		"Python leaves a block":     {"a.py", " if a:\n     b()\n-    c()\n+c()\n", ""},
		"JSON loses a comma":        {"a.json", " {\n-  \"a\": 1,\n+  \"a\": 1\n   \"b\": 2\n }\n", `"b"`},
		"JSON keeps a last comma":   {"a.json", " {\n   \"a\": 1,\n-  \"b\": 2\n }\n", "}"},
		"JSON gains a comment":      {"a.json", " {\n+  // it's \"\n   \"a\": \"//\" /* b */\n }\n", ""},
		"JSON had last commas":      {"a.json", " {\n   \"a\": [1,],\n-  \"b\": 2\n }\n", ""},
		"JSON may have last commas": {"tsconfig.base.json", " {\n   \"a\": 1,\n-  \"b\": 2\n }\n", ""},
		"JSON is long":              {"a.json", " {\n" + members + "+  \"a\": 1\n   \"b\": 2,\n" + members + "   \"z\": 0\n }\n", `"a"`},
		"JSON is long and mended":   {"a.json", " {\n" + members + "+  \"z\": 0\n }\n", ""},
		"YAML dedents to nowhere":   {"a.yml", " a:\n     b: 1\n+  c: 2\n", "c:"},
		"YAML nests under a value":  {"a.yml", " a: 1\n+  b: 2\n", "b:"},
		"YAML loses a bracket":      {"a.yml", " a: [\n   1,\n-]\n", "a:"},
		"YAML gains an item":        {"a.yml", " a:\n - b:\n     c: 1\n+  d: it's\n+- e\n", ""},
		"a fence takes the next's":  {"a.md", " ```go\n a\n-```\n b\n ```sh\n c\n ```\n", "```go"},
		"plain text has no form":    {"a.txt", " {\n-}\n", ""},
	} {
		doc, fault := check(c.path, c.diff)
		switch {
		case fault == nil && c.at != "":
			t.Errorf("%s: no fault", name)
		case fault != nil && (c.at == "" || !strings.Contains(doc.Line(fault.Line).Text, c.at)):
			t.Errorf("%s: %s at %q, want a fault at %q", name, fault.Message, doc.Line(fault.Line).Text, c.at)
		}
	}
}

// FuzzAnyText checks that no text makes the package panic or name a line that is not there.
func FuzzAnyText(f *testing.F) {
	samples, err := os.ReadFile("testdata/blocks.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range txtar.Parse(samples).Files {
		var text strings.Builder
		for line := range strings.Lines(string(file.Data)) {
			text.WriteString(line[3:])
		}
		f.Add(file.Name, text.String(), uint8(3), uint8(1))
	}
	f.Fuzz(func(t *testing.T, path, text string, at, count uint8) {
		l, doc := syntax.ForPath(path), parse(text)
		for number := range min(doc.Len(), 50) {
			if last, err := l.BlockEnd(doc, number); err == nil && (last < number || last >= doc.Len()) || l.Preamble(doc, number) > number {
				t.Fatalf("the block on line %d is out of bounds", number)
			}
		}
		for block := range l.Outline(doc, int(at)) {
			if block.Line+block.Length > doc.Len() {
				t.Fatalf("%+v is out of bounds", block)
			}
		}
		l.IndentUnit(doc, int(at))
		from := min(int(at), doc.Len())
		to := min(from+int(count), doc.Len())
		after := doc.Splice([]document.Hunk{{From: from, To: to}}, true)
		if fault := l.Check(doc, after, []syntax.Change{{From: from, To: to}}); fault != nil && fault.Line >= max(after.Len(), 1) {
			t.Fatalf("%+v is out of bounds", fault)
		}
		l.Check(after, doc, []syntax.Change{{From: from, To: from, NewLines: to - from}})
	})
}

// BenchmarkCheck times a valid change to one line, which should cost the same in a file of any length.
func BenchmarkCheck(b *testing.B) {
	for _, c := range []struct{ path, head, unit, tail string }{
		{"a.go", "package p\n", "func F() {\n" + strings.Repeat("\tx := call(a, \"b\")\n", 18) + "}\n", ""},
		{"a.ts", "class A {\n", "  f() {\n" + strings.Repeat("    x = call(a, \"b\");\n", 18) + "  }\n", "}\n"},
		{"a.json", "[\n", "  {\n" + strings.Repeat("    \"a\": 1,\n", 17) + "    \"b\": 2\n  },\n", "  0\n]\n"},
	} {
		for _, lines := range []int{1000, 1_000_000} {
			b.Run(fmt.Sprint(c.path, "/", lines), func(b *testing.B) {
				doc, at := parse(c.head+strings.Repeat(c.unit, lines/20)+c.tail), lines/2+10
				after := doc.Splice([]document.Hunk{{From: at, To: at + 1}}, true)
				for b.Loop() {
					if fault := syntax.ForPath(c.path).Check(doc, after, []syntax.Change{{From: at, To: at + 1}}); fault != nil {
						b.Fatal(fault)
					}
				}
			})
		}
	}
}

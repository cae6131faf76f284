package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"hashline-ls/internal/corpus"
)

// These time merging, review, the ops for whole changes, outlines, lists and hooks, from outside the built program.

// awaitPush returns a channel that gets a value whenever the editor has applied a push.
func (e *editor) awaitPush() <-chan struct{} {
	pushed := make(chan struct{}, 10_000)
	e.onPush(nil, func() { pushed <- struct{}{} })
	return pushed
}

// unsaved opens a file in which the person has typed a first line. The editor does not keep its text up.
func (p *project) unsaved(e *editor, name, text string) *buffer {
	b := e.openFile(p.write(name, text))
	b.do(func() {
		b.hollow = true
		b.report(position{}, position{}, "typed\n")
	})
	return b
}

// marked returns a text with a new line in its middle.
func marked(text string) string {
	middle := len(text)/2 + strings.Index(text[len(text)/2:], "\n") + 1
	return fmt.Sprintf("%s// mark %d\n%s", text[:middle], rand.Int(), text[middle:])
}

// The time runs from the end of another program's write until the editor has the change.
func BenchmarkMerge(b *testing.B) {
	p := newProject(b).built()
	e, _ := p.process()
	pushed := e.awaitPush()
	write := func(size string) contender {
		text := source(size)
		p.unsaved(e, size, text)
		return contender{size, func() func() {
			p.cli("read", size, "--limit=1") // The last merge is then over.
			p.write(size, marked(text))
			return func() { <-pushed }
		}}
	}
	compare(b, write("1k"), write("10k"), write("100k"))
}

// The patch goes to the buffer and to the saved file, which must be written whole.
func BenchmarkWriteThrough(b *testing.B) {
	p := newProject(b).built()
	e, _ := p.process()
	a := p.agent()
	for _, size := range []string{"1k", "100k"} {
		p.unsaved(e, size, source(size))
	}
	bySize(b, "mcp", "100k", func(size string) func() {
		edits := someEdit(a.use("read", object{"path": size, "offset": someOffset(size), "limit": 60}).Text)
		return func() { mostlyLands(b, a.edit(size, edits)) }
	})
}

func BenchmarkBranchSwitch(b *testing.B) {
	text := source("1k")
	under := func(buffers int) contender {
		p := newProject(b).built()
		e, _ := p.process()
		pushed := e.awaitPush()
		for i := range buffers {
			p.unsaved(e, strconv.Itoa(i), text)
		}
		return contender{strconv.Itoa(buffers), func() func() {
			p.cli("keep", "--all")
			next := marked(text)
			return func() {
				for i := range buffers {
					must(b, os.Remove(p.root+"/"+strconv.Itoa(i)))
					p.write(strconv.Itoa(i), next)
				}
				for range buffers {
					<-pushed
				}
			}
		}}
	}
	compare(b, under(20), under(200))
}

// hunked returns a text with so many lines to patch, ten lines apart.
func hunked(hunks, lines int) string {
	all := strings.SplitAfter(corpus.Text(lines), "\n")
	for i := range hunks {
		all[10*i] = fmt.Sprintf("// HUNK %d\n", i)
	}
	return strings.Join(all, "")
}

func BenchmarkReview(b *testing.B) {
	p := newProject(b).built()
	e, _ := p.process()
	a, buffers := p.agent("--save", "never"), map[int]*buffer{}
	for _, hunks := range []int{0, 1000, 10_000} {
		name := strconv.Itoa(hunks)
		buffers[hunks] = p.unsaved(e, name, hunked(hunks, 100_000))
		if hunks > 0 {
			lands(b, a.edit(name, everywhere("HUNK", "hunk")))
		}
	}
	time.Sleep(2 * time.Second)
	each := func(name string, counts []int, job func(buffer *buffer) func()) {
		var contenders []contender
		for _, hunks := range counts {
			contenders = append(contenders, contender{strconv.Itoa(hunks), func() func() { return job(buffers[hunks]) }})
		}
		b.Run(name, func(b *testing.B) { compare(b, contenders...) })
	}
	each("keystroke", []int{0, 1000, 10_000}, func(buffer *buffer) func() {
		line := position{Line: someOffset("100k")}
		return func() {
			buffer.do(func() { buffer.report(line, line, "x") })
			buffer.hints(line.Line, line.Line+60)
		}
	})
	each("lsp-list", []int{1000, 10_000}, func(buffer *buffer) func() {
		return func() { same(b, e.call("hashline/changes", object{"path": buffer.path}, nil), nil) }
	})
	each("cli-list", []int{1000, 10_000}, func(buffer *buffer) func() { return func() { p.cli("changes", buffer.path) } })
	each("mcp-patch", []int{0, 1000, 10_000}, func(buffer *buffer) func() {
		edits := someEdit(a.use("read", object{"path": buffer.path, "offset": someOffset("100k"), "limit": 60}).Text)
		return func() { mostlyLands(b, a.edit(buffer.path, edits)) }
	})
	revert := func(hunks int) contender {
		return contender{strconv.Itoa(hunks), func() func() {
			p.write("closed", hunked(hunks, 100_000))
			a.read("closed")
			lands(b, p.agent().edit("closed", everywhere("HUNK", "hunk")))
			return func() { p.cli("revert", "--all", "closed") }
		}}
	}
	b.Run("cli-revert-all", func(b *testing.B) { compare(b, revert(1000), revert(10_000)) })
}

func BenchmarkRenameAcrossFiles(b *testing.B) {
	text := corpus.Text(200)
	across := func(files int) contender {
		p := newProject(b).built()
		a, serial := p.agent(), 0
		for i := range files {
			p.write(fmt.Sprintf("%d/%d.go", i%20, i), text+"var _ = name0\n")
		}
		return contender{strconv.Itoa(files), func() func() {
			serial++
			return func() {
				lands(b, a.use("edit", object{"glob": "*.go", "edits": everywhere(fmt.Sprint("name", serial-1), fmt.Sprint("name", serial))}))
			}
		}}
	}
	compare(b, across(200), across(2000))
}

// goFunctions returns a well-formed Go file of about so many lines.
func goFunctions(lines int) string {
	var text strings.Builder
	text.WriteString("package p\n")
	for i := range lines / 10 {
		fmt.Fprintf(&text, "\n// f%d counts.\nfunc f%[1]d(items []string) (n int) {\n\tfor _, item := range items {\n\t\tif item != \"}\" {\n\t\t\tn += %[1]d\n\t\t}\n\t}\n\treturn n\n}\n", i)
	}
	return text.String()
}

func BenchmarkBlocks(b *testing.B) {
	p := newProject(b).built()
	e, _ := p.process()
	a := p.agent("--save", "never")
	for _, size := range []string{"1k", "1M"} {
		p.unsaved(e, size+".go", goFunctions(sizes[size])).report(position{}, position{Character: len("typed")}, "")
	}
	time.Sleep(2 * time.Second)
	function := func(size string) string {
		rows := a.use("read", object{"path": size + ".go", "offset": 5 + someOffset(size)/10*10, "limit": 10}).Text
		anchor, _, _ := strings.Cut(rows, "|")
		return anchor
	}
	bySize(b, "outline-page", "1M", func(size string) func() {
		return func() { lands(b, a.use("read", object{"path": size + ".go", "outline": true})) }
	})
	bySize(b, "read-block", "1M", func(size string) func() {
		anchor := function(size)
		return func() { lands(b, a.use("read", object{"path": size + ".go", "anchor": anchor})) }
	})
	bySize(b, "indent-block", "1M", func(size string) func() {
		edits := []object{{"op": "indent", "anchor": function(size), "end": "block", "by": 1}}
		return func() { mostlyLands(b, a.edit(size+".go", edits)) }
	})
}

func BenchmarkFiles(b *testing.B) {
	p := newProject(b).built()
	a := p.agent("--root", corpus.Folder())
	compare(b, plain("cli", func() { p.cli("files", "--root", corpus.Folder()) }), plain("mcp", func() { lands(b, a.use("files", object{})) }))
}

func BenchmarkHooks(b *testing.B) {
	p := newProject(b).built()
	path := p.write("1k", source("1k"))
	hook := func(event, tool string) func() {
		input := fmt.Sprintf(`{"hook_event_name":%q,"tool_name":%q,"session_id":"s","cwd":%q,"tool_input":{"file_path":%q}}`, event, tool, p.root, path)
		return func() {
			_, ok := p.run(input, "hook", "claude")
			same(b, ok, true)
		}
	}
	afterEdit := contender{"after-edit", func() func() {
		p.write("1k", marked(source("1k")))
		return hook("PostToolUse", "Edit")
	}}
	compare(b, plain("version", func() { p.cli("--version") }), plain("after-read", hook("PostToolUse", "Read")),
		plain("before-edit", hook("PreToolUse", "Edit")), afterEdit)
}

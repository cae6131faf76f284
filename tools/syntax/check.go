package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hashline-ls/document"
	"hashline-ls/syntax"
)

// editsPerFile is how many edits of each kind are tried on a file.
const editsPerFile = 5

// closingLine matches a line that does nothing but close something.
var closingLine = regexp.MustCompile(`^\s*([\])}]+|end\)?|fi|done|esac|</[\w.]*>)[;,]?\s*$`)

// measureCheck deletes closing lines, which should be reported, and makes valid edits, which should not.
// A valid edit puts back a block that was taken out, so its result is the real file.
//
// The command is given a file's path, and succeeds if the file is valid. It is asked only about cases that go
// against the package, to leave out files that were never valid, and deleted lines that were in a string or a comment.
func measureCheck(paths, command []string) error {
	folder, err := os.MkdirTemp("", "syntax")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	m := measurement{command: command, folder: folder, random: rand.New(rand.NewPCG(1, 1))}
	for _, path := range paths {
		doc, err := load(path)
		if err != nil {
			return err
		}
		m.deleteClosers(path, doc)
		m.restoreBlocks(path, doc)
	}
	fmt.Printf("%d files: caught %s; fired on %s valid edits\n", len(paths), share(m.caught, m.caught+m.missed), share(m.fired, m.valid))
	return nil
}

type measurement struct {
	command []string
	folder  string
	random  *rand.Rand

	caught, missed, valid, fired int
}

// sample returns a few of the lines that pass a test.
func (m *measurement) sample(doc *document.Document, test func(string) bool) []int {
	var lines []int
	for number, line := range doc.Lines(0, doc.Len()) {
		if test(line.Text) {
			lines = append(lines, number)
		}
	}
	m.random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return lines[:min(len(lines), editsPerFile)]
}

// judges reports whether there is a parser, and it finds the text valid or invalid as stated.
func (m *measurement) judges(path string, doc *document.Document, valid bool) bool {
	if len(m.command) == 0 {
		return false
	}
	copied := filepath.Join(m.folder, filepath.Base(path))
	if err := os.WriteFile(copied, []byte(doc.String()), 0o600); err != nil {
		log.Fatal(err)
	}
	err := exec.Command(m.command[0], slices.Concat(m.command[1:], []string{copied})...).Run()
	return (err == nil) == valid
}

func (m *measurement) deleteClosers(path string, doc *document.Document) {
	closes := closingLine.MatchString
	if syntax.ForPath(path).Name == "Markdown" {
		closes = func(text string) bool { return strings.TrimSpace(text) == "```" }
	}
	for _, number := range m.sample(doc, closes) {
		// The last line of a C macro closes nothing in the file itself.
		if number > 0 && strings.HasSuffix(doc.Line(number-1).Text, `\`) {
			continue
		}
		after := doc.Splice([]document.Hunk{{From: number, To: number + 1}}, true)
		switch {
		case syntax.ForPath(path).Check(doc, after, []syntax.Change{{From: number, To: number + 1}}) != nil:
			m.caught++
		case m.judges(path, after, true) || m.judges(path, doc, false):
		default:
			m.missed++
			log.Printf("missed %s:%d", path, number+1)
		}
	}
}

func (m *measurement) restoreBlocks(path string, doc *document.Document) {
	for _, first := range m.sample(doc, func(text string) bool { return strings.TrimSpace(text) != "" }) {
		// The block is found by indentation alone, so that the scanner does not choose its own test.
		last, err := syntax.ForPath("").BlockEnd(doc, first)
		if err != nil {
			continue
		}
		before := doc.Splice([]document.Hunk{{From: first, To: last + 1}}, true)
		fault := syntax.ForPath(path).Check(before, doc, []syntax.Change{{From: first, To: first, NewLines: last + 1 - first}})
		if fault != nil && m.judges(path, doc, false) {
			continue
		}
		m.valid++
		if fault != nil {
			m.fired++
			log.Printf("fired %s:%d-%d: line %d: %s", path, first+1, last+1, fault.Line+1, fault.Message)
		}
	}
}

// Package feedback decides which of an editor's problems a patch has caused, and turns the answers of the editor's
// other language servers into lines and hunks. It does no I/O, and knows files only by their keys.
package feedback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Severity is LSP's number for how grave a problem is.
type Severity int

// The severities that are reported.
const (
	Error   Severity = 1
	Warning Severity = 2
)

// Problem is an error or a warning, as a client relays it.
type Problem struct {
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Source   string   `json:"source"`
}

// longestMessage is in characters. A type error in TypeScript can fill a page.
const longestMessage = 300

// String describes the problem on one line, so that no part of its message can pass for a row.
func (p Problem) String() string {
	label := "warning"
	if p.Severity == Error {
		label = "error"
	}
	if p.Source != "" {
		label += " (" + p.Source + ")"
	}
	return OneLine(label + ": " + p.Message)
}

// OneLine makes another program's message fit on one line of a reply.
func OneLine(message string) string {
	words := strings.FieldsFunc(message, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) })
	line := []rune(strings.Join(words, " "))
	if len(line) > longestMessage {
		return string(line[:longestMessage]) + "…"
	}
	return string(line)
}

// gist is the message without the line and column numbers that it may quote, which change when lines move.
func (p Problem) gist() string {
	var gist strings.Builder
	for rest := p.Message; rest != ""; {
		start := strings.IndexAny(rest, "0123456789")
		if start < 0 {
			start = len(rest)
		}
		before, after := rest[:start], strings.TrimLeft(rest[start:], "0123456789")
		gist.WriteString(before)
		if !strings.HasSuffix(before, ":") && !strings.HasSuffix(before, "line ") {
			gist.WriteString(rest[start : len(rest)-len(after)])
		}
		rest = after
	}
	return gist.String()
}

// Found is a problem in a file. Its line is one of the file's present text.
type Found struct {
	Key string
	Problem
}

// Select returns at most limit problems, errors before warnings, and then by file and line.
func Select(found []Found, limit int) []Found {
	found = slices.Clone(found)
	slices.SortFunc(found, func(a, b Found) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return found[:min(len(found), limit)]
}

// Tally counts problems in words, as in "2 errors and 1 warning".
func Tally(found []Found) string {
	errors := 0
	for _, problem := range found {
		if problem.Severity == Error {
			errors++
		}
	}
	switch warnings := len(found) - errors; {
	case warnings == 0:
		return Count(errors, "error")
	case errors == 0:
		return Count(warnings, "warning")
	default:
		return Count(errors, "error") + " and " + Count(warnings, "warning")
	}
}

// Count puts a number before a noun whose plural ends in s.
func Count(number int, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", number, noun)
}

package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"hashline-ls/anchors"
	"hashline-ls/internal/rpc"
)

const (
	bold   = "\x1b[1m"
	dim    = "\x1b[2m"
	red    = "\x1b[31m"
	green  = "\x1b[32m"
	yellow = "\x1b[33m"
	reset  = "\x1b[0m"
)

// output writes exact bytes to a pipe. On a terminal it adds colour, and keeps a file's text from acting as commands.
type output struct {
	file             io.Writer
	terminal, colour bool
	err              error
}

func isTerminal(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func newOutput(file *os.File) *output {
	terminal := isTerminal(file)
	return &output{file: file, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (o *output) write(text string) {
	if _, err := io.WriteString(o.file, text); err != nil {
		o.err = err
	}
}

func (o *output) print(text string) { o.write(o.paint("", text)) }

func (o *output) printNote(note string) { o.write(o.paint(dim, note) + "\n") }

func (o *output) printJSON(value any) error {
	data, err := rpc.Marshal(value)
	if err != nil {
		return err
	}
	o.print(string(data) + "\n")
	return o.err
}

func (o *output) printHeading(text string) { o.write(o.paint(bold, text) + "\n") }

// printDiff prints a unified diff.
func (o *output) printDiff(text string) {
	var painted strings.Builder
	for line := range strings.Lines(text) {
		body := strings.TrimSuffix(line, "\n")
		colour := map[byte]string{'+': green, '-': red, '@': dim}[line[0]]
		painted.WriteString(o.paint(colour, body) + line[len(body):])
	}
	o.write(painted.String())
}

// printRows prints rows or a reply.
func (o *output) printRows(text string, notation *anchors.Notation) {
	if !o.colour {
		o.print(text)
		return
	}
	var painted strings.Builder
	for line := range strings.Lines(text) {
		colour, end := "", 0
		switch anchor, isRow := notation.RowAnchor(line); {
		case isRow && anchor.Number > 0:
			name := notation.Format(anchor)
			colour, end = dim, strings.Index(line, name)+len(name)
		case strings.HasPrefix(line, "E_"):
			colour, end = red, strings.Index(line, ":")+1
		case strings.HasPrefix(line, "W_"):
			colour, end = yellow, strings.Index(line, ":")+1
		}
		painted.WriteString(o.paint(colour, line[:end]) + o.paint("", line[end:]))
	}
	o.write(painted.String())
}

// paint returns text as it is to be written.
func (o *output) paint(colour, text string) string {
	if !o.terminal {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && r != '\n' && r != '\t' {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	if !o.colour || colour == "" {
		return safe.String()
	}
	return colour + safe.String() + reset
}

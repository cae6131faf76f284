// Command syntax measures package syntax on real files, whose paths it reads from standard input, one a line.
//
//	find "$(go env GOROOT)/src/" -name '*.go' | go run ./tools/syntax blocks
//	find . -name '*.py' | go run ./tools/syntax blocks python3 tools/syntax/blocks.py
//	find . -name '*.sh' | go run ./tools/syntax check bash -n
//
// The words after the mode are a command that stands for the language's own parser. Each case that goes
// against the package is printed on standard error. See docs/syntax.md for the method.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"hashline-ls/document"
)

func main() {
	log.SetFlags(0)
	modes := map[string]func(paths, parser []string) error{"blocks": measureBlocks, "check": measureCheck}
	if len(os.Args) < 2 || modes[os.Args[1]] == nil {
		log.Fatal("usage: syntax blocks|check [PARSER COMMAND...] <PATHS")
	}
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	paths := strings.FieldsFunc(string(input), func(c rune) bool { return c == '\n' })
	if err := modes[os.Args[1]](paths, os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func load(path string) (*document.Document, error) {
	text, err := os.ReadFile(path)
	return document.New(string(text), document.Disk), err
}

func share(part, whole int) string {
	return fmt.Sprintf("%d of %d (%.3f%%)", part, whole, 100*float64(part)/float64(whole))
}

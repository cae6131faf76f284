package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"os/exec"
	"strings"

	"hashline-ls/syntax"
)

// parsedFile holds the first and last line of each function, type and class in a file, counted from 1.
type parsedFile struct {
	Path   string   `json:"path"`
	Blocks [][2]int `json:"blocks"`
}

// measureBlocks compares block ends with those of a real parser: go/ast, or a command that takes paths on
// standard input and prints a parsedFile for each one that it accepts.
func measureBlocks(paths, command []string) error {
	files, err := parseAll(paths, command)
	if err != nil {
		return err
	}
	var total, wrong, refused int
	for _, file := range files {
		doc, err := load(file.Path)
		if err != nil {
			return err
		}
		// Of several blocks that start on one line, the longest is meant.
		ends := map[int]int{}
		for _, block := range file.Blocks {
			ends[block[0]] = max(ends[block[0]], block[1])
		}
		for first, want := range ends {
			total++
			last, err := syntax.ForPath(file.Path).BlockEnd(doc, first-1)
			if err != nil {
				refused++
				log.Printf("refused %s:%d: %v", file.Path, first, err)
			} else if last+1 != want {
				wrong++
				log.Printf("wrong %s:%d: ends on %d, not %d", file.Path, first, want, last+1)
			}
		}
	}
	fmt.Printf("%d files: right %s, wrong %d, refused %d\n", len(files), share(total-wrong-refused, total), wrong, refused)
	return nil
}

func parseAll(paths, command []string) ([]parsedFile, error) {
	var files []parsedFile
	if len(command) == 0 {
		for _, path := range paths {
			files = append(files, parseGo(path)...)
		}
		return files, nil
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(paths, "\n")), os.Stderr
	output, err := cmd.Output()
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		var file parsedFile
		err = decoder.Decode(&file)
		files = append(files, file)
	}
	return files, err
}

// parseGo returns the file's blocks, or nothing if it is not valid Go.
func parseGo(path string) []parsedFile {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	file := parsedFile{Path: path}
	for node := range ast.Preorder(tree) {
		switch node.(type) {
		case *ast.FuncDecl, *ast.TypeSpec:
			first, last := positions.PositionFor(node.Pos(), false), positions.PositionFor(node.End()-1, false)
			file.Blocks = append(file.Blocks, [2]int{first.Line, last.Line})
		}
	}
	return []parsedFile{file}
}

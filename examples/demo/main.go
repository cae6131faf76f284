// Command demo plays a person, an editor and an agent against the real server, in a temporary folder.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/jsonrpc2"
)

const source = "func area(r float64) float64 {\n\treturn 3 * r * r\n}\n"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: demo PATH-OF-HASHLINE-LS")
	}
	folder, err := os.MkdirTemp("", "hashline-demo")
	check(err)
	path := filepath.Join(folder, "area.go")
	check(os.WriteFile(path, []byte(source), 0o644))
	e := start(os.Args[1], path, source)
	showMerge(e, path)
	showAnchors(e)
	showReview(e)
	e.stop()
	check(os.RemoveAll(folder))
}

func showMerge(e *editor, path string) {
	step("The person types a comment, and does not save.")
	e.typeAt(0, "// area returns the area of a circle.\n")
	fmt.Print(e.content())

	step("An agent changes the file on disk, with a tool of its own. The change reaches the buffer.")
	check(os.WriteFile(path, []byte(strings.Replace(source, "3 *", "3.14 *", 1)), 0o644))
	fmt.Printf("[%s]\n", <-e.notices)
	fmt.Print(e.content())

	step("The person saves, and is asked nothing. The file has both changes.")
	e.save()
	saved, err := os.ReadFile(path)
	check(err)
	fmt.Print(string(saved))
}

func showAnchors(e *editor) {
	step("An agent reads the file through hashline-ls. Each line has an anchor.")
	read := e.must("hashline/read", object{"anchors": true})
	fmt.Print(read.Text)

	step("The person types two lines above. The agent replaces " + read.Anchors[2] + ", and its patch still finds the line.")
	e.typeAt(0, "package shapes\n\n")
	patched, err := e.replace(read.Anchors[2], "\treturn math.Pi * r * r")
	check(err)
	fmt.Print(patched.Text)

	anchor := e.must("hashline/read", object{"anchors": true}).Anchors[4]
	step("The person types in that line, and the agent tries to replace " + anchor + " again. It is refused.")
	e.typeAt(strings.Index(e.content(), "\n}"), " // checked")
	_, err = e.replace(anchor, "\treturn math.Pi * math.Pow(r, 2)")
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	if !refused {
		log.Fatal("the patch was not refused: ", err)
	}
	fmt.Println(refusal.Message)
}

func showReview(e *editor) {
	step("Both of the agent's changes wait in review.")
	for _, change := range e.must("hashline/changes", object{}).Changes {
		fmt.Printf("by %s:\n%s", change.Author, change.Diff)
	}

	step("The person reverts them. All that the person typed stays.")
	fmt.Printf("[%s]\n", e.must("hashline/revert", object{"all": true}).Text)
	fmt.Print(e.content())
}

func step(what string) { fmt.Printf("\n== %s\n", what) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

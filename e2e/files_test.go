package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func everywhere(old, text string) []object {
	return []object{{"op": "replace_text", "oldText": old, "newText": text, "all": true, "word": true}}
}

func TestAGlobReachesBuffersAndClosedFiles(t *testing.T) {
	p, b := typedIn(t)
	a, other := p.agent(), p.write("b.md", "mine\n")
	b.openFile(p.write("idle.txt", "nothing\n"))
	for i := range 700 {
		p.write(fmt.Sprintf("a/folder/with/a/long/name/%d.txt", i), "mine mined\n")
	}
	reply := lands(t, a.use("edit", object{"files": []object{{"glob": "*.txt", "edits": everywhere("mine", "ours")}}})).Text
	contains(t, reply, "more files")
	lacks(t, reply, "idle.txt")
	same(t, len(reply) <= 30_000, true)
	same(t, b.content()+readFile(t, other)+readFile(t, filepath.Join(p.root, "a/folder/with/a/long/name/699.txt")), with(five, "two", "ours")+"mine\nours mined\n")
	for glob, code := range map[string]string{"*.md": "E_NO_MATCH", "*.go": "E_FILE_NOT_FOUND", "[": "E_INVALID_PATCH"} {
		same(t, a.use("edit", object{"glob": glob, "edits": everywhere("absent", "x")}).Code, code)
	}
}

func TestFilesAreNeverLostToARenameOrADeletion(t *testing.T) {
	p, b := typedIn(t)
	a := p.agent()
	p.write("b.txt", "b\n")
	a.read("a.txt")
	same(t, a.edit("a.txt", []object{{"op": "delete_file"}}).Code, "E_UNSAVED_WORK")
	same(t, a.edit("b.txt", []object{{"op": "rename_file", "toPath": "a.txt"}}).Code, "E_FILE_EXISTS")
	same(t, a.edit("b.txt", []object{{"op": "rename_file", "toPath": "../b.txt"}}).Code, "E_OUTSIDE_WORKSPACE")
	same(t, a.edit("b.txt", []object{{"op": "rename_file", "toPath": ".git/hooks/x"}}).Code, "E_OUTSIDE_WORKSPACE")
	same(t, a.edit("b.txt", []object{{"op": "delete_file"}}).Code != "", true)
	same(t, b.save(), true)
	lands(t, a.edit("a.txt", []object{{"op": "delete_file"}}))
	same(t, p.cli("files"), "b.txt\n1 file.\n")
	p.cli("revert", "--all")
	same(t, readFile(t, b.path), b.content())
}

func TestTheListSaysWhereThePersonIs(t *testing.T) {
	p, b := typedIn(t)
	b.do(func() { b.cursor = object{"uri": b.uri, "selection": object{"start": at(1, 0), "end": at(3, 0)}} })
	contains(t, p.cli("files"), "a.txt [open, unsaved, active]", "selected lines 2-3 of a.txt")
}

func TestNoReplyToAnAgentExceedsAPage(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	long, a := strings.Repeat(strings.Repeat("match ", 100)+"\n", 3000), p.agent()
	p.editor(nil).openFile(p.write("open.txt", long))
	p.write("closed.txt", long)
	for _, name := range []string{"open.txt", "closed.txt"} {
		for _, r := range []result{a.use("read", object{"path": name, "limit": 3000}), a.use("grep", object{"path": name, "pattern": "match", "limit": 3000})} {
			same(t, len(lands(t, r).Text) > 20_000 && len(r.Text) <= 30_000, true)
		}
	}
}

func TestAnEditorsOptionsBindAgents(t *testing.T) {
	p := newProject(t)
	p.editor(options(object{"grep": false}))
	same(t, p.agent().use("grep", object{"pattern": "a"}).Code, "E_DISABLED")
}

func TestADryRunSavesNothingAndASaveThatFailsIsARefusal(t *testing.T) {
	p, b := typedIn(t)
	p.cli("apply", "a.txt", "--dry-run", "--save")
	same(t, readFile(t, b.path), five)
	same(t, b.editor.open("untitled:a", "a\n").request("apply", object{"edits": "[ ]", "push": true, "save": true}).Code, "E_NOT_SAVED")
}

func TestASaveForAnAgentLeavesAHardLinkAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	path, store, a := p.write("a.txt", five), filepath.Join(p.root, "..", "store.txt"), p.agent()
	must(t, os.Link(path, store))
	p.mergingEditor().openFile(path)
	contains(t, lands(t, a.edit("a.txt", replace(anchorOf(t, a.read("a.txt"), "one"), "1"))).Text, "and saved it")
	same(t, readFile(t, store), five)
}

func TestASaveLeavesFilesAloneThatThePatchOnlyLookedAt(t *testing.T) {
	p, b := typedIn(t)
	a := p.agent()
	p.write("b.txt", "old\n")
	lands(t, a.use("edit", object{"glob": "*.txt", "edits": everywhere("old", "new"), "save": true}))
	copied := []object{{"op": "copy", "anchor": anchorOf(t, a.read("a.txt"), "one"), "toPath": "b.txt", "to": "EOF"}}
	lands(t, a.use("edit", object{"path": "a.txt", "edits": copied, "save": true}))
	same(t, readFile(t, b.path)+readFile(t, p.root+"/b.txt"), five+"new\none\n")
}

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

type pendingHunk struct{ ID, Path, Author, Why, Kind, File, Diff string }

func (p *project) changes() []pendingHunk {
	p.t.Helper()
	var result struct{ Changes []pendingHunk }
	must(p.t, json.Unmarshal([]byte(p.cli("changes", "--json")), &result))
	return result.Changes
}

func (p *project) git(args ...string) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = p.root, p.command().Env
	if output, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("git %v: %s", args, output)
	}
}

func TestHunksOutliveTheEditorAndTheStateFolder(t *testing.T) {
	p, b := typedIn(t)
	a := p.agent()
	rows := a.read("a.txt")
	edits := append(replace(anchorOf(t, rows, "one"), "1"), replace(anchorOf(t, rows, "four"), "4a", "4b")...)
	lands(t, a.use("edit", object{"path": "a.txt", "edits": edits, "why": "shorter\nnames"}))
	b.hears("hashline/changed", "a.txt")
	b.retype("4a\n", "4a\ntyped\n")
	same(t, b.save(), true)
	same(t, b.call("shutdown", nil, nil), nil)
	must(t, os.RemoveAll(p.state))

	p.write("a.txt", "top\n"+b.content())
	hunks := p.changes()
	same(t, len(hunks), 2)
	same(t, hunks[1].Why, "shorter names")
	p.cli("revert", hunks[1].ID, "--reason", "too short")
	same(t, with(readFile(t, b.path), "typed\n", ""), "top\n1\nmine\nthree\nfour\nfive\n")
	contains(t, readFile(t, b.path), "typed\n")
	contains(t, a.read("a.txt"), "too short")
	lacks(t, a.read("a.txt"), "too short")
	contains(t, p.cli("keep", hunks[0].ID), "Kept 1 change.")
	output, ok := p.run("", "revert", hunks[0].ID)
	same(t, ok, false)
	contains(t, output, "E_NO_SUCH_HUNK")
}

func TestUndoTakesBackAWholePatchOnce(t *testing.T) {
	p, b := typedIn(t)
	a, script, moved := p.agent(), p.write("run.sh", "echo\r\n"), p.write("picture.bin", "\x00\x01")
	must(t, os.Chmod(script, 0o751))
	a.read("run.sh")
	rows := a.read("a.txt")
	lands(t, a.edit("a.txt", replace(anchorOf(t, rows, "one"), "earlier")))
	contains(t, lands(t, a.use("edit", object{"files": []object{
		{"path": "a.txt", "edits": replace(anchorOf(t, rows, "five"), "5")},
		{"path": "new/b.txt", "edits": []object{{"op": "write", "lines": []string{"b"}}}},
		{"path": "run.sh", "edits": []object{{"op": "delete_file"}}},
		{"path": "picture.bin", "edits": []object{{"op": "rename_file", "toPath": "images/p.bin"}}},
	}})).Text, "Created new/b.txt", "Deleted run.sh", "Renamed picture.bin to images/p.bin")
	same(t, len(p.changes()), 5)
	lands(t, a.use("edit", object{"undo": true}))
	same(t, b.content(), with(five, "one", "earlier", "two", "mine"))
	same(t, readFile(t, b.path)+readFile(t, script)+readFile(t, moved), with(five, "one", "earlier")+"echo\r\n\x00\x01")
	info, err := os.Stat(script)
	must(t, err)
	same(t, info.Mode().Perm(), 0o751)
	same(t, p.cli("files"), "a.txt [open, unsaved]\npicture.bin\nrun.sh\n3 files.\n")
	same(t, a.use("edit", object{"undo": true}).Code, "E_NO_SUCH_HUNK")
	same(t, len(p.changes()), 1)
	lands(t, a.edit("new/b.txt", []object{{"op": "write", "lines": []string{"again"}}}))
}

func TestACommitKeepsWhatItHolds(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.git("init", "-q")
	a := p.agent()
	for _, name := range []string{"a.txt", "b.txt"} {
		p.write(name, five)
		lands(t, a.edit(name, replace(anchorOf(t, a.read(name), "two"), "2")))
	}
	p.git("add", "a.txt")
	p.git("commit", "-qm", "first")
	hunks := p.changes()
	same(t, len(hunks) == 1 && hunks[0].Path == "b.txt", true)
}

func TestWorkThatGitThrowsAwayStaysInReview(t *testing.T) {
	p, b := typedIn(t)
	p.git("init", "-q")
	p.git("add", "a.txt")
	p.git("commit", "-qm", "first")
	same(t, b.save(), true)
	p.git("reset", "-q", "--hard")
	b.shows(five)
	p.write("other.txt", "other\n")
	p.git("add", "other.txt")
	p.git("commit", "-qm", "second")
	p.cli("revert", "--all")
	same(t, readFile(t, b.path), with(five, "two", "mine"))
}

func TestSecretsAreKeptFromAgentsAndTheJournal(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e, a := p.editor(object{"capabilities": merging, "initializationOptions": object{"secrets": []string{".env", "*.token"}}}), p.agent()
	b := e.openFile(p.write(".env", "KEY=hidden\n"))
	p.write("closed.token", "KEY=hidden\n")
	p.write("plain.txt", "KEY=plain\n")
	must(t, os.Symlink(".env", filepath.Join(p.root, "link")))
	for _, name := range []string{".env", "link", "closed.token"} {
		same(t, a.use("read", object{"path": name}).Code, "E_SECRET")
		for _, op := range []object{{"op": "rename_file", "toPath": "out"}, {"op": "copy", "anchor": "1aa", "to": "EOF", "toPath": "out"}} {
			same(t, a.edit(name, []object{op}).Code, "E_SECRET")
		}
	}
	same(t, b.request("read", object{"agent": true}).Code, "E_SECRET")
	contains(t, b.request("read", nil).Text, "hidden")
	found := a.use("grep", object{"pattern": "KEY"}).Text + p.cli("files")
	contains(t, found, "plain", "Left out as secret or denied: 2 files")
	lacks(t, found, "hidden", ".env")

	b.retype("KEY", "MINE=1\nKEY")
	p.write(".env", "KEY=hidden\nMORE=hidden\n")
	b.shows("MINE=1\nKEY=hidden\nMORE=hidden\n")
	var own struct{ Changes []pendingHunk }
	same(t, e.call("hashline/changes", object{}, &own), nil)
	same(t, len(own.Changes), 1)
	same(t, len(p.changes()), 0)
	p.journalLacks(e, "hidden")
}

func TestTwoEditorsRecordAWriteOnceAndASaveNever(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	path := p.write("a.txt", five)
	first, second := p.mergingEditor().openFile(path), p.mergingEditor().openFile(path)
	theirs := with(five, "five", "5")
	p.write("a.txt", theirs)
	for _, b := range []*buffer{first, second} {
		b.shows(theirs)
		b.request("read", nil) // The write has then been recorded.
	}
	first.retype("two", "mine")
	same(t, first.save(), true)
	second.shows(with(theirs, "two", "mine"))
	for _, b := range []*buffer{first, second} {
		same(t, b.call("shutdown", nil, nil), nil)
	}
	same(t, len(p.changes()), 1)
	p.cli("revert", "--all")
	same(t, readFile(t, path), with(five, "two", "mine"))
}

func TestAnEditorRevertsTheDeletionOfItsOwnFile(t *testing.T) {
	p, b := typedIn(t)
	same(t, b.save(), true)
	a := p.agent()
	a.read("a.txt")
	lands(t, a.edit("a.txt", []object{{"op": "delete_file"}}))
	contains(t, lands(t, b.ask("revert", object{"all": true, "reason": "needed"})).Text, "Reverted 1 change")
	same(t, readFile(t, b.path), b.content())
	lacks(t, a.use("edit", object{"path": "a.txt", "oldText": "one", "newText": "1", "dryRun": true}).Text, "needed")
	contains(t, a.read("a.txt"), "needed")
}

func TestAFileThatBecomesSecretLeavesTheJournal(t *testing.T) {
	p, b := typedIn(t)
	a := p.agent()
	lands(t, a.edit("a.txt", replace(anchorOf(t, a.read("a.txt"), "one"), "1")))
	must(t, os.Rename(b.path, filepath.Join(p.root, ".env")))
	b.hears("hashline/notice", "renamed")
	p.write(".env", with(five, "one", "1")+"hidden\n")
	b.shows(with(five, "one", "1", "two", "mine") + "hidden\n")
	p.journalLacks(b.editor, "hidden")
}

// journalLacks ends an editor, and then looks for a text in the journal.
func (p *project) journalLacks(e *editor, text string) {
	same(p.t, e.call("shutdown", nil, nil), nil)
	must(p.t, filepath.Walk(p.home, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			lacks(p.t, readFile(p.t, path), text)
		}
		return err
	}))
}

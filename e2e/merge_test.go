package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/uri"
)

const five = "one\ntwo\nthree\nfour\nfive\n"

func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func (p *project) mergingEditor() *editor { return p.editor(object{"capabilities": merging}) }

// typedIn opens a file of five lines, in which the person has changed the second without saving.
func typedIn(t *testing.T) (*project, *buffer) {
	t.Parallel()
	p := newProject(t)
	b := p.mergingEditor().openFile(p.write("a.txt", five))
	b.retype("two", "mine")
	return p, b
}

func TestAWriteIsMergedUnaskedAndSavingAsksNothing(t *testing.T) {
	p, b := typedIn(t)
	a := p.agent()
	rows := a.read("a.txt")
	theirs := "top\n" + with(five, "three", "theirs")
	p.write("a.txt", theirs)
	b.shows(with(theirs, "two", "mine"))
	b.hears("hashline/notice", "merged 2 changes")
	same(t, readFile(t, b.path), theirs)
	lands(t, a.edit("a.txt", replace(anchorOf(t, rows, "five"), "5")))
	same(t, b.save(), true)
	same(t, readFile(t, b.path), with(theirs, "two", "mine", "five", "5"))
	contains(t, p.cli("changes"), "by another program", "+theirs")
}

func TestACleanBufferIsReloadedUnaskedAndTheChangeCanBeReverted(t *testing.T) {
	p, b := typedIn(t)
	same(t, b.save(), true)
	saved := b.content()
	p.write("a.txt", with(saved, "four", "4"))
	b.shows(with(saved, "four", "4"))
	same(t, len(p.changes()), 1)
	p.cli("revert", "--all")
	same(t, readFile(t, b.path), saved)
}

func TestAConflictStaysOutOfTheTextUntilThePersonChooses(t *testing.T) {
	for decision, want := range map[string]string{"keep": "two!", "revert": "mine"} {
		t.Run(decision, func(t *testing.T) {
			p, b := typedIn(t)
			a := p.agent()
			p.write("a.txt", with(five, "two", "two!", "five", "5"))
			contains(t, a.read("a.txt"), "|mine", "|5", "W_CONFLICT", "  two!")
			contains(t, p.cli("files"), "a.txt [open, unsaved, conflict]")
			same(t, b.save(), false)
			same(t, a.use("edit", object{"path": "a.txt", "save": true}).Code, "E_NOT_SAVED")
			contains(t, p.cli("keep", "--all"), "Left 1 conflict")
			p.cli(decision, p.changes()[0].ID)
			same(t, b.content(), with(five, "two", want, "five", "5"))
			lacks(t, a.read("a.txt"), "W_CONFLICT")
			same(t, b.save(), true)
		})
	}
}

func TestAHalfWrittenFileCostsNothing(t *testing.T) {
	for _, pause := range []time.Duration{20 * time.Millisecond, time.Second} {
		t.Run(pause.String(), func(t *testing.T) {
			p, b := typedIn(t)
			for _, part := range []string{"", "one\ntw", "one\ntwo\nthree\n"} {
				p.write("a.txt", part)
				time.Sleep(pause)
			}
			p.write("a.txt", five+"six\n")
			lacks(t, p.cli("read", "a.txt"), "W_CONFLICT")
			same(t, b.content(), with(five, "two", "mine")+"six\n")
			same(t, b.save(), true)
		})
	}
}

func TestAFileThatIsNoLongerTextIsLeftAlone(t *testing.T) {
	p, b := typedIn(t)
	p.write("a.txt", "\x00\x01")
	b.hears("hashline/notice", "binary")
	contains(t, p.cli("read", "a.txt"), "|mine", "not merged because it is binary")
	same(t, b.save(), false)
	must(t, os.Remove(b.path))
	b.hears("hashline/notice", "deleted")
	contains(t, p.cli("read", "a.txt"), "|mine", "deleted on disk")
	p.write("a.txt", five+"back\n")
	b.shows(with(five, "two", "mine") + "back\n")
}

func TestTypingDuringASaveIsNoConflict(t *testing.T) {
	p, b := typedIn(t)
	same(t, b.call("hashline/willSave", object{"uri": b.uri}, nil), nil)
	b.retype("mine", "mine 1")
	p.write("a.txt", b.content())
	b.retype("mine 1", "mine 12")
	b.notify("textDocument/didSave", object{"textDocument": object{"uri": b.uri}})
	lacks(t, p.cli("read", "a.txt"), "W_CONFLICT")
	same(t, b.content(), with(five, "two", "mine 12"))
	same(t, len(p.changes()), 0)
}

func TestTheDiskGetsThePatchAndNoneOfThePersonsWork(t *testing.T) {
	p, b := typedIn(t)
	a := p.agent()
	rows := a.read("a.txt")
	contains(t, lands(t, a.edit("a.txt", replace(anchorOf(t, rows, "three"), "3"))).Text, "in the editor and on disk")
	same(t, readFile(t, b.path), with(five, "three", "3"))
	contains(t, lands(t, a.edit("a.txt", replace(anchorOf(t, rows, "mine"), "ours"))).Text, "only in the user's unsaved work")
	same(t, readFile(t, b.path), with(five, "three", "3"))
	same(t, b.save(), true)
	same(t, readFile(t, b.path), with(five, "two", "ours", "three", "3"))
}

func TestEncodingsAndEndingsSurviveBothWays(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e, a, path := p.mergingEditor(), p.agent(), p.write("a.txt", "Jos\xe9\r\nb\r\nc\r\n")
	e.encoding = "latin1"
	b := e.open(string(uri.File(path)), "José\r\nb\r\nc\r\n")
	e.settle()
	rows := a.read("a.txt")
	b.retype("b", "mine")
	p.write("a.txt", "Ren\xe9\r\nb\r\nc\r\n")
	b.shows("René\r\nmine\r\nc\r\n")
	lands(t, a.edit("a.txt", replace(anchorOf(t, rows, "c"), "ü")))
	same(t, readFile(t, path), "Ren\xe9\r\nb\r\n\xfc\r\n")
}

func TestABufferFollowsItsFile(t *testing.T) {
	p, b := typedIn(t)
	a := p.agent()
	rows := a.read("a.txt")
	must(t, os.Mkdir(filepath.Join(p.root, "sub"), 0o755))
	must(t, os.Rename(b.path, filepath.Join(p.root, "sub", "b.txt")))
	b.hears("hashline/notice", "renamed to sub/b.txt")
	lands(t, a.edit("sub/b.txt", replace(anchorOf(t, rows, "four"), "4")))
	lands(t, a.edit("sub/b.txt", []object{{"op": "rename_file", "toPath": "c.txt"}}))
	lands(t, a.edit("c.txt", replace(anchorOf(t, rows, "five"), "5")))
	same(t, readFile(t, filepath.Join(p.root, "c.txt")), with(five, "four", "4", "five", "5"))
	same(t, b.content(), with(five, "two", "mine", "four", "4", "five", "5"))
	p.cli("revert", "--all")
	same(t, readFile(t, filepath.Join(p.root, "sub", "b.txt")), five)
	same(t, b.content(), with(five, "two", "mine"))
}

func TestWithMergeOffTheQuestionStays(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	b := p.editor(object{"capabilities": merging, "initializationOptions": object{"merge": false}}).openFile(p.write("a.txt", five))
	b.retype("two", "mine")
	p.write("a.txt", five+"six\n")
	contains(t, p.cli("read", "a.txt"), "changed on disk too")
	same(t, b.content(), with(five, "two", "mine"))
	same(t, b.save(), false)
}

func TestUnsavedWorkOfUnknownOriginIsNeitherMergedNorBlamed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e := p.mergingEditor()
	b := e.restore(&buffer{editor: &editor{}, uri: string(uri.File(p.write("a.txt", five))), path: filepath.Join(p.root, "a.txt"), text: "mine\n", saved: "older\n"})
	lacks(t, p.cli("read", "a.txt"), "changed on disk")
	same(t, b.save(), false)
	p.write("a.txt", "new\n")
	contains(t, p.cli("read", "a.txt"), "|mine", "changed on disk too")
}

func TestABackupIsNoNewName(t *testing.T) {
	p, b := typedIn(t)
	must(t, os.Rename(b.path, b.path+".bak"))
	b.hears("hashline/notice", "deleted")
	p.write("a.txt", five+"six\n")
	b.shows(with(five, "two", "mine") + "six\n")
}

func TestAChangeOfLineEndingsIsNotOverwrittenUnasked(t *testing.T) {
	p, b := typedIn(t)
	p.write("a.txt", with(five, "\n", "\r\n"))
	same(t, b.save(), false)
	b.do(b.write) // The person says yes.
	b.retype("mine", "more")
	same(t, b.save(), true)
}

func TestAWriteRightAfterASaveFindsWhatWasSaved(t *testing.T) {
	p, b := typedIn(t)
	same(t, b.call("hashline/willSave", object{"uri": b.uri}, nil), nil)
	b.retype("mine", "mine 1")
	written := b.content()
	b.retype("mine 1", "mine 12")
	p.write("a.txt", with(written, "five", "5"))
	b.notify("textDocument/didSave", object{"textDocument": object{"uri": b.uri}})
	b.shows(with(five, "two", "mine 12", "five", "5"))
	same(t, b.save(), true)
}

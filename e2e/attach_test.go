package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAgentPatchesUnsavedText(t *testing.T) {
	p := newProject(t)
	path, a := p.write("a.txt", "a\nb\n"), p.agent()
	b := p.editor(nil).openFile(path)
	b.typeAt(0, 0, "unsaved\n")
	rows := a.read("a.txt")
	contains(t, rows, "|unsaved\n", "from the editor, with unsaved work")
	contains(t, a.use("grep", object{"pattern": "unsaved"}).Text, "a.txt\n*1", "from the editor")
	b.typeAt(0, 0, "more\n")
	contains(t, lands(t, a.edit("a.txt", replace(anchorOf(t, rows, "b"), "B"))).Text, "left it unsaved", `"save": true`)
	same(t, b.content(), "more\nunsaved\na\nB\n")
	same(t, readFile(t, path), "a\nb\n")
	contains(t, lands(t, a.use("edit", object{"path": "a.txt", "edits": []object{}, "save": true})).Text, "Saved a.txt.")
	same(t, readFile(t, path), b.content())
}

func TestSavePolicy(t *testing.T) {
	for _, c := range []struct{ policy, typed, want string }{
		{"clean", "", "A\n"}, {"clean", "x\n", "a\n"}, {"always", "x\n", "x\nA\n"}, {"never", "", "a\n"},
	} {
		p := newProject(t)
		path, a := p.write("a.txt", "a\n"), p.agent()
		p.editor(options(object{"save": c.policy})).openFile(path).typeAt(0, 0, c.typed)
		lands(t, a.edit("a.txt", replace(anchorOf(t, a.read("a.txt"), "a"), "A")))
		same(t, readFile(t, path), c.want)
	}
}

func TestACleanBufferIsReloadedFirst(t *testing.T) {
	p := newProject(t)
	path, a := p.write("a.txt", "a\nb\n"), p.agent()
	b := p.editor(nil).openFile(path)
	anchor := anchorOf(t, a.read("a.txt"), "b")
	p.write("a.txt", "checked out\na\nb\n")
	lands(t, a.edit("a.txt", replace(anchor, "B")))
	same(t, readFile(t, path), "checked out\na\nB\n")
	p.write("a.txt", "formatted\n")
	contains(t, a.use("grep", object{"pattern": "format"}).Text, "|formatted")
	p.write("a.txt", "again\n")
	contains(t, a.read("a.txt"), "|again")
	same(t, b.content(), "again\n")
}

func TestBesideAnEditorThatCannotTakeAPush(t *testing.T) {
	p := newProject(t)
	path, a := p.write("a.txt", "a\nb\n"), p.agent()
	b := p.editor(object{"capabilities": object{}}).openFile(path)
	rows := a.read("a.txt")
	contains(t, lands(t, a.edit("a.txt", replace(anchorOf(t, rows, "a"), "A"))).Text, "on disk", "reload")
	b.hears("window/showMessage", "Reload it")
	for range 3 {
		contains(t, a.read("a.txt"), "|A\n", "from the disk")
	}
	whole := object{"op": "replace", "anchor": anchorOf(t, a.read("a.txt"), "A"), "end": anchorOf(t, rows, "b"), "lines": "A\nb\nc"}
	lacks(t, lands(t, a.edit("a.txt", []object{whole})).Text, "W_")
	b.resend("A\nb\nc\n") // a reload, which a formatter then overtakes
	b.settle()
	p.write("a.txt", "formatted\n")
	contains(t, a.read("a.txt"), "|formatted")
	p.write("a.txt", "A\nb\nc\n")
	same(t, readFile(t, path), "A\nb\nc\n")
	b.close()
	b.open(b.uri, "unsaved\nA\nb\nc\n").settle()
	p.write("a.txt", "A\nb\nc\n")
	b.notify("textDocument/didSave", object{"textDocument": object{"uri": b.uri}}) // as after writing a copy
	b.settle()
	contains(t, a.edit("a.txt", replace(anchorOf(t, rows, "b"), "B")).Text, "E_UNSAFE_EDITOR", "install")
	same(t, readFile(t, path), "A\nb\nc\n")
}

func TestASessionFollowsAFileInAndOutOfEditors(t *testing.T) {
	p := newProject(t)
	path, a := p.write("a.txt", "1\n2\n3\n4\n5\n"), p.agent()
	rows := a.read("a.txt")
	patch := func(line, where string) {
		t.Helper()
		contains(t, lands(t, a.edit("a.txt", replace(anchorOf(t, rows, line), line+"!"))).Text, where)
	}
	b := p.editor(nil).openFile(path) // the editor starts later
	b.do(func() { b.splice(0, 0, "a\n"); b.write() })
	patch("1", "in the editor")
	b.close()
	b.settle()
	patch("2", "on disk")

	b = b.openFile(path)
	b.do(func() { b.splice(0, 0, "b\n"); b.write() })
	same(t, b.call("shutdown", nil, nil), nil)
	server := p.command() // it restarts
	b = p.initialize(connect(t, p.spawn(server)), nil).openFile(path)
	patch("3", "in the editor")

	must(t, server.Process.Kill()) // and crashes, which may cost the session its memory, and nothing else
	_ = server.Wait()
	rows = a.read("a.txt")
	patch("4", "on disk")
	same(t, readFile(t, path), "b\na\n1!\n2!\n3!\n4!\n5\n")
}

func TestAFileDeletedUnderACleanBufferIsMissing(t *testing.T) {
	p := newProject(t)
	path, a := p.write("a.txt", "a\n"), p.agent()
	p.editor(nil).openFile(path)
	must(t, os.Remove(path))
	for range 2 {
		same(t, a.use("read", object{"path": "a.txt"}).Code, "E_FILE_NOT_FOUND")
	}
	contains(t, a.use("grep", object{"pattern": "a"}).Text, "No matches")
}

func TestASearchGoesOnWithoutAStoppedEditor(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	server := p.command()
	stopped := p.initialize(connect(t, p.spawn(server)), nil)
	stopped.openFile(p.write("a.txt", "match\n")).typeAt(0, 0, "unsaved ")
	stopped.openFile(p.write("b.txt", "match\n")).typeAt(0, 0, "unsaved ")
	stopped.openFile(p.write("c.txt", "match\n"))
	p.awaitUnsaved(2)
	must(t, exec.Command("sh", "-c", fmt.Sprint("kill -STOP ", server.Process.Pid)).Run())
	defer func() { must(t, server.Process.Kill()) }()
	p.patience = time.Second
	r := lands(t, p.editor(nil).ask("grep", object{"pattern": "match"}))
	contains(t, r.Text+r.Note, "c.txt\n*1", "not answering: a.txt, b.txt")
}

func TestTwoEditors(t *testing.T) {
	p := newProject(t)
	path, a := p.write("a.txt", "a\nb\n"), p.agent()
	first, second := p.editor(nil).openFile(path), p.editor(nil).openFile(path)
	second.typeAt(0, 0, "unsaved\n")
	rows := a.read("a.txt")
	lands(t, a.edit("a.txt", replace(anchorOf(t, rows, "a"), "A")))
	same(t, second.content(), "unsaved\nA\nb\n")
	first.typeAt(0, 0, "other\n")
	same(t, a.edit("a.txt", replace(anchorOf(t, rows, "b"), "B")).Code, "E_TWO_EDITORS")
}

func TestAFileIsKnownByItsRealPath(t *testing.T) {
	p := newProject(t)
	link := filepath.Join(p.root, "link.txt")
	must(t, os.Symlink(p.write("a.txt", "a\n"), link))
	p.editor(nil).openFile(link).typeAt(0, 0, "unsaved\n")
	contains(t, p.agent().read("a.txt"), "|unsaved")
}

func (p *project) sockets() []string {
	sockets, _ := filepath.Glob(filepath.Join(p.state, "editors", "*", "socket"))
	return sockets
}

func TestTheStateFolderIsPrivateAndHoldsNoText(t *testing.T) {
	p := newProject(t)
	e, a := p.editor(nil), p.agent()
	e.openFile(p.write("open.txt", "secret\n"))
	p.write("closed.txt", "secret\n")
	for _, name := range []string{"open.txt", "closed.txt"} {
		lands(t, a.edit(name, replace(anchorOf(t, a.read(name), "secret"), "secret too")))
	}
	same(t, len(p.sockets()), 1)
	must(t, filepath.Walk(p.state, func(path string, info fs.FileInfo, err error) error {
		must(t, err)
		same(t, info.Mode().Perm()&0o077, 0)
		same(t, info.Mode().IsRegular() && strings.Contains(readFile(t, path), "secret"), false)
		return nil
	}))
	e.notify("workspace/didChangeConfiguration", object{"settings": object{"hashline": object{"attach": false}}})
	e.settle()
	same(t, len(p.sockets()), 0)
	must(t, os.RemoveAll(p.state))
	contains(t, a.read("closed.txt"), "|secret too")
}

func TestStuckAgentsDelayNoOne(t *testing.T) {
	p := newProject(t)
	b := p.editor(nil).openFile(p.write("a.txt", strings.Repeat("a line of text\n", 100_000)))
	dial := func() net.Conn {
		conn, err := net.Dial("unix", p.sockets()[0])
		must(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	deaf, body := dial(), `{"jsonrpc":"2.0","id":1,"method":"hashline/read","params":{"path":"a.txt","limit":100000}}`
	_, err := fmt.Fprintf(deaf, "Content-Length: %d\r\n\r\n%s", len(body), body)
	must(t, err)
	_, err = io.ReadFull(deaf, make([]byte, 10))
	must(t, err)
	b.typeAt(0, 0, "typed\n")
	contains(t, p.agent().read("a.txt"), "|typed")
	same(t, connect(t, dial()).ask("read", object{"path": "/etc/passwd"}).Code, "E_OUTSIDE_WORKSPACE")

	for range 255 {
		connect(t, dial()).settle()
	}
	same(t, p.agent().use("read", object{"path": "a.txt"}).Code, "E_BUSY")
	same(t, len(b.hints(0, 5)), 5)
}

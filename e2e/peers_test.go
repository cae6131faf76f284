package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"hashline-ls/internal/state"
)

// process starts a merging editor whose server is a process, and whose own process is this one.
func (p *project) process() (*editor, *exec.Cmd) {
	server := p.command()
	return p.initialize(connect(p.t, p.spawn(server)), object{"capabilities": merging, "processId": os.Getpid()}), server
}

func TestUnsavedWorkIsGuardedWhileItsServerIsDownAndMergedWhenItIsBack(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e, server := p.process()
	b := e.openFile(p.write("a.txt", five))
	b.retype("two", "mine")
	p.awaitUnsaved(1)
	must(t, server.Process.Kill())
	_ = server.Wait()

	p.patience = 200 * time.Millisecond
	agent := p.editor(nil)
	read := agent.ask("read", object{"path": "a.txt"})
	contains(t, read.Note, "unsaved work in it")
	same(t, agent.ask("apply", object{"path": "a.txt", "push": true, "edits": replace(anchorOf(t, read.Text, "one"), "1")}).Code, "E_BUSY")
	same(t, readFile(t, b.path), five)

	p.write("a.txt", with(five, "three", "3"))
	e, _ = p.process()
	b = e.restore(b)
	b.shows(with(five, "two", "mine", "three", "3"))
	same(t, b.save(), true)
	p.awaitUnsaved(0)
}

func TestAnEditorComesBackWhenTheStateFolderIsCleaned(t *testing.T) {
	p, _ := typedIn(t)
	for _, victim := range []string{"", "editors/*/socket", "editors/*/alive", "editors/*/open/*", "unsaved/*"} {
		p.awaitUnsaved(1)
		paths, _ := filepath.Glob(filepath.Join(p.state, victim))
		same(t, len(paths), 1)
		must(t, os.RemoveAll(paths[0]))
		same(t, eventually(func() bool {
			found, _ := filepath.Glob(filepath.Join(p.state, victim))
			output, _ := p.run("", "files")
			return len(found) == 1 && len(p.sockets()) == 1 && output == "a.txt [open, unsaved]\n1 file.\n"
		}), true)
	}
}

func TestAWindowThatHasGoneIsNotUsed(t *testing.T) {
	p, ghost := typedIn(t)
	ghost.notify("hashline/present", object{"present": false})
	ghost.settle()
	b := p.mergingEditor().restore(ghost)
	b.retype("mine", "newer")
	a := p.agent()
	lands(t, a.edit("a.txt", replace(anchorOf(t, a.read("a.txt"), "newer"), "ours")))
	same(t, b.content(), with(five, "two", "ours"))
}

func TestAServerWithoutAHandshakeIsRefusedAndNotBypassed(t *testing.T) {
	p := newProject(t)
	path, folder := p.write("a.txt", five), state.At(p.state)
	const own = "editors/AAAAAAAAAA"
	alive, err := folder.Create(own, "alive")
	must(t, err)
	defer alive.Close()
	must(t, state.LockFile(alive, true))
	marker, err := folder.Create(own+"/open", state.NameOf(path))
	must(t, err)
	marker.Close()
	listener, err := net.Listen("unix", folder.Join(own, "socket"))
	must(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			jsonrpc2.NewConn(jsonrpc2.NewStream(conn)).Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
		}
	}()
	output, _ := p.run("+ EOF\n~x\n", "apply", "a.txt")
	contains(t, output, "E_OTHER_VERSION", "0.1.0")
	same(t, readFile(t, path), five)
}

func TestTheUsersOwnFolderOfEditorsStays(t *testing.T) {
	p := newProject(t)
	old := time.Now().Add(-time.Hour)
	for _, name := range []string{"code", "AAAAAAAAAA"} {
		own := p.write("../state/editors/"+name+"/main.ts", "mine\n")
		must(t, os.Chtimes(filepath.Dir(own), old, old))
		p.editor(nil)
		p.cli("files")
		same(t, readFile(t, own), "mine\n")
	}
}

package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"hashline-ls/anchors"
	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/state"
)

// process is one of several that share a state folder and a file.
type process struct {
	*testing.T
	*Store[struct{}]
	path string
}

func processes(t *testing.T) (first, second process) {
	folder, path := state.At(t.TempDir()), filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte("a\nb\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	start := func() process { return process{t, NewStore[struct{}](folder, time.Minute, 1<<20), path} }
	return start(), start()
}

func (p process) lease() *Lease[struct{}] {
	l, err := p.Acquire(p.Context(), p.path, p.path, func() {})
	if err != nil {
		p.Fatal(err)
	}
	return l
}

func show(l *Lease[struct{}], doc *document.Document) {
	scheme, _ := anchors.New(anchors.Options{})
	edits.Reader{Doc: doc, Now: doc.Look(), Scheme: scheme, Memory: l.Memory("agent", true)}.Read(0, 0)
}

// readDisk has the session read the file, and reports whether it had been shown anything before.
func (p process) readDisk() bool {
	l := p.lease()
	defer l.Release()
	if err := l.LockDisk(p.Context()); err != nil {
		p.Fatal(err)
	}
	_, doc, err := l.ReadDisk()
	if err != nil {
		p.Fatal(err)
	}
	defer show(l, doc)
	return l.Memory("agent", true).Size() > 0
}

func TestASessionGoesFromTheDiskToAnEditorAndBack(t *testing.T) {
	agent, editor := processes(t)
	if agent.readDisk() {
		t.Fatal("a new session knows something")
	}
	doc := editor.Open(editor.path, editor.path, "a\nb\n", document.LSP)
	l := editor.lease()
	if !l.Knows(doc, true) || l.Memory("agent", true).Size() == 0 {
		t.Fatal("the editor has not taken the session over")
	}
	show(l, doc)
	l.Release()
	editor.Close(editor.path, editor.path, doc, func(*Lease[struct{}]) {}, func() {})
	editor.Wait()
	if !agent.readDisk() {
		t.Fatal("the session was lost when the file was closed")
	}
}

func TestOpeningDoesNotWaitForALease(t *testing.T) {
	p, _ := processes(t)
	p.readDisk()
	l := p.lease()
	doc := p.Open(p.path, p.path, "top\na\nb\n", document.LSP)
	if !doc.SharesHistory(l.file.doc) || doc.Line(1).ID() != l.file.doc.Line(0).ID() {
		t.Error("the lines have lost their identities")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Acquire(ended, p.path, p.path, func() {}); !errors.Is(err, context.Canceled) {
		t.Errorf("a second lease gave %v", err)
	}
	l.Release()
}

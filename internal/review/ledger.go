// Package review keeps the changes that agents have made to a file, until a person keeps or reverts them.
// It does no I/O.
//
// A [Ledger] is not told of typing. Each call takes the file's present text, and the ledger catches up with it then:
// by the identities of lines where it knows an earlier snapshot, and by aligning line hashes after it has been loaded.
// A nil document stands for a file that does not exist.
package review

import (
	"io/fs"
	"slices"
	"sync"
	"time"

	"hashline-ls/document"
)

// Kind says how a change came about.
type Kind string

// The kinds of change.
const (
	Patch    Kind = "patch"
	Merge    Kind = "merge"
	Conflict Kind = "conflict"
)

// FileChange says what a hunk did to the file as a whole. It is empty for a hunk that changed only lines.
type FileChange string

// The changes to a whole file.
const (
	Created FileChange = "created"
	Deleted FileChange = "deleted"
	Renamed FileChange = "renamed"
)

// Origin says who made a change, when and why.
type Origin struct {
	Kind    Kind      `cbor:"1,keyasint"`
	Author  string    `cbor:"2,keyasint,omitempty"`
	Session string    `cbor:"3,keyasint,omitempty"` // whom to tell of a revert
	Why     string    `cbor:"4,keyasint,omitempty"`
	Patch   string    `cbor:"5,keyasint,omitempty"` // shared by the hunks of one patch, in all its files
	Time    time.Time `cbor:"6,keyasint"`
}

// Whole describes a change to a whole file, with what it takes to revert it.
type Whole struct {
	File    FileChange  `cbor:"1,keyasint"`
	OldPath string      `cbor:"2,keyasint,omitempty"` // of a renamed file
	Bytes   []byte      `cbor:"3,keyasint,omitempty"` // of a deleted file, as they were on the disk
	Mode    fs.FileMode `cbor:"4,keyasint,omitempty"` // of a deleted file
	OldName string      `cbor:"5,keyasint,omitempty"` // OldPath as a person is shown it
}

// Edit is a change that has landed in one file.
type Edit struct {
	Origin
	Whole
	// Before is nil for a created file, and After for a deleted one.
	Before, After *document.Document
	// Hunks turned Before into After. A created or deleted file needs none.
	Hunks []document.Hunk
}

// Ledger holds the pending hunks of one file. Its zero value is empty, and any goroutine may use it.
// Callers must pass snapshots in the order in which the file had them.
type Ledger struct {
	// queueMu guards queue. It is taken last and held briefly, so Record never waits for other work.
	queueMu sync.Mutex
	queue   []step // recorded, and not yet applied to the weave

	// mu guards the fields below.
	mu      sync.Mutex
	weave   weave
	stored  bool   // whether the ledger has a copy in a journal
	unsaved []step // what that copy lacks
	saved   uint64 // the fingerprint of the text that the copy refers to
}

// step is one change to a ledger. It can be made again to a copy that another process has changed meanwhile.
type step func(*weave)

// mostQueued bounds the snapshots that a ledger holds on to while nobody asks for its hunks.
const mostQueued = 4096

// Record adds an edit's hunks. Its cost depends only on their size.
func (l *Ledger) Record(edit Edit) {
	entry := newRecord(edit)
	if len(entry.Hunks) == 0 {
		return
	}
	before, after := edit.Before, edit.After
	l.queueMu.Lock()
	l.queue = append(l.queue, func(w *weave) { w.record(entry, before, after) })
	full := len(l.queue) >= mostQueued
	l.queueMu.Unlock()
	if full {
		l.lock()
		l.mu.Unlock()
	}
}

// lock takes mu, and applies what has been recorded.
func (l *Ledger) lock() {
	l.mu.Lock()
	l.queueMu.Lock()
	queue := l.queue
	l.queue = nil
	l.queueMu.Unlock()
	if len(queue) > 0 {
		l.do(queue...)
	}
}

func (l *Ledger) do(steps ...step) {
	for _, step := range steps {
		step(&l.weave)
	}
	l.weave.tidy()
	if l.stored {
		l.unsaved = append(l.unsaved, steps...)
	}
}

// Follow catches up with the file's present text. Other methods do so by themselves. Call it before a ledger is saved
// for the last time, so that the next process starts from what the identities of lines have told this one.
func (l *Ledger) Follow(doc *document.Document) {
	l.lock()
	defer l.mu.Unlock()
	l.weave.follow(doc)
}

// IDs returns the pending hunks for which a test holds, oldest first. A nil test holds for all.
func (l *Ledger) IDs(doc *document.Document, test func(Origin) bool) []string {
	l.lock()
	defer l.mu.Unlock()
	l.weave.follow(doc)
	var ids []string
	for _, h := range l.weave.listed(doc) {
		if test == nil || test(*h.origin) {
			ids = append(ids, h.id)
		}
	}
	return ids
}

// Keep ends the review of hunks, and returns those of the IDs that were pending here.
// An earlier hunk goes too, once kept hunks have rewritten all of its lines.
func (l *Ledger) Keep(ids []string) (done []string) {
	l.lock()
	defer l.mu.Unlock()
	return l.keep(ids)
}

func (l *Ledger) keep(ids []string) (done []string) {
	for _, h := range l.weave.named(ids) {
		done = append(done, h.id)
	}
	if len(done) == 0 {
		return nil
	}
	l.do(func(w *weave) {
		for _, h := range w.named(done) {
			w.forget(h)
		}
		w.tidy()
	})
	return slices.Clone(done)
}

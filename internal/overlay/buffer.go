// Package overlay holds the documents that an editor has open, which lie over the files on disk.
//
// Invariants:
//   - A buffer's text changes only as the editor reports.
//   - Each buffer has one mutex, which is never held while waiting or doing I/O. So a keystroke waits for no request.
//   - The saved text is never later than the text that the editor really loaded or saved. A merge from an earlier one
//     finds the same change on both sides; a merge from a later one would take the person's typing back.
//
// The package does no I/O, and sends nothing to the editor.
package overlay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/disk"
)

// Buffer is a document from didOpen to didClose. It is safe for concurrent use.
type Buffer struct {
	URI  string // as the editor spells it
	Key  string // the real path, or else the canonical URI
	Path string // empty unless the buffer stands for a file

	mu sync.Mutex // guards all the fields below
	// The text.
	doc       *document.Document
	version   int
	outOfSync error // why the text may differ from the editor's
	closed    bool
	changed   chan struct{} // closed at the next change; nil if no one waits
	// How it relates to the file; see saved.go.
	relation
	file     File
	lastSeen disk.Stamp
	recent   []revision // the texts since the saved one, the latest last
	saving   revision   // the text when a save began, and when; zero if none is under way
	savedAt  time.Time  // when the last one ended
	reloads  []Reload
	encoding string
	// The edits that have been sent to the editor; see edit.go.
	pending, landed []*Edit
}

// New returns a buffer. If outOfSync is not nil, it says why doc is not the editor's text.
func New(uri, key, path string, version int, doc *document.Document, outOfSync error) *Buffer {
	b := &Buffer{URI: uri, Key: key, Path: path, doc: doc, version: version, outOfSync: outOfSync}
	b.remember(true)
	return b
}

// Snapshot is a buffer at one moment.
type Snapshot struct {
	Doc     *document.Document
	Version int
	// OutOfSync says why Doc may differ from the editor's text. It is nil while they agree.
	OutOfSync error
	Closed    bool
	// Saved is the text that the buffer and its file last had in common, or nil if that is unknown.
	Saved *document.Document
	// BasedOn is the fingerprint of the file's text that the buffer has taken account of.
	BasedOn uint64
	// File is the file as it was last observed, and Encoding the editor's name for its encoding.
	File     File
	Encoding string
	// LastSeen is the stamp that the file had when it was last there.
	LastSeen disk.Stamp
	Status
}

// Snapshot returns the buffer as it is now.
func (b *Buffer) Snapshot() Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.snapshot()
}

// Look is Snapshot for someone who will keep the identities of lines. It also returns the snapshot's time.
func (b *Buffer) Look() (Snapshot, document.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.snapshot(), b.doc.Look()
}

func (b *Buffer) snapshot() Snapshot {
	return Snapshot{
		Doc: b.doc, Version: b.version, OutOfSync: b.outOfSync, Closed: b.closed,
		Saved: b.saved, BasedOn: b.basedOn, File: b.file, Encoding: b.encoding, LastSeen: b.lastSeen,
		Status: statusOf(b.doc.Fingerprint(), b.relation, b.file),
	}
}

// Change is one content change of didChange. Without a range it replaces the whole text.
type Change struct {
	Range *[2]document.Position
	Text  string
}

// Change applies the content changes of one didChange. It returns an error if they put the buffer out of sync.
func (b *Buffer) Change(version int, changes []Change, encoding document.Encoding) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.wake()
	wasInSync := b.outOfSync == nil
	if version < b.version && wasInSync {
		b.outOfSync = fmt.Errorf("its version went back from %d to %d", b.version, version)
	}
	b.version = version
	whole, ours := false, false
	for _, change := range changes {
		b.apply(change, encoding)
		whole = whole || change.Range == nil
		ours = b.confirm()
	}
	b.remember(whole)
	b.noticeSavedText(ours)
	if wasInSync {
		return b.outOfSync
	}
	return nil
}

func (b *Buffer) apply(change Change, encoding document.Encoding) {
	switch err := disk.CheckSize(change.Text); {
	case err != nil:
		b.outOfSync = err
	case change.Range == nil:
		b.doc, b.outOfSync = b.doc.Follow(change.Text, b.doc.Dialect()), nil
	case !errors.Is(b.outOfSync, disk.ErrTooLarge):
		doc, err := b.doc.Change(change.Range[0], change.Range[1], change.Text, encoding)
		if doc.Size() > disk.MaxBytes || doc.Len() > disk.MaxLines {
			doc, err = b.doc, disk.ErrTooLarge
		}
		b.doc = doc
		if err != nil {
			b.outOfSync = err
		}
	}
}

// MarkOutOfSync notes that a change has been lost. Only a whole text mends that.
func (b *Buffer) MarkOutOfSync(cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.outOfSync = cause
}

// Reidentify gives the text other line identities, such as another process has given it. Edits under way are forgotten.
func (b *Buffer) Reidentify(follow func(*document.Document) *document.Document) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.doc
	b.doc = follow(before)
	if b.saved != nil {
		b.setSaved(b.doc.Follow(b.saved.String(), b.doc.Dialect()))
	}
	if !b.doc.SharesHistory(before) {
		b.pending, b.landed, b.reloads, b.saving = nil, nil, nil, revision{}
	}
	b.remember(true)
}

func (b *Buffer) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.wake()
}

// wake tells those who await a change. The caller holds the mutex.
func (b *Buffer) wake() {
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

// await waits until a condition holds, and reports whether it came to. It gives up when the buffer closes.
// The condition runs under the mutex.
func (b *Buffer) await(ctx context.Context, condition func() bool) bool {
	for {
		b.mu.Lock()
		if met := condition(); met || b.closed {
			b.mu.Unlock()
			return met
		}
		if b.changed == nil {
			b.changed = make(chan struct{})
		}
		changed := b.changed
		b.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// AwaitVersion waits until the buffer has reached a version, and reports whether it has.
func (b *Buffer) AwaitVersion(ctx context.Context, version int) bool {
	return b.await(ctx, func() bool { return b.version >= version })
}

// AwaitChange waits until the buffer is no longer as in a snapshot, and reports whether that is so.
func (b *Buffer) AwaitChange(ctx context.Context, since Snapshot) bool {
	return b.await(ctx, func() bool { return b.closed || b.doc != since.Doc || b.version != since.Version })
}

// AwaitSave waits until a save that is under way has ended, or has had its time.
func (b *Buffer) AwaitSave(ctx context.Context, yield func()) {
	b.mu.Lock()
	left := time.Until(b.saving.at.Add(saveTime))
	b.mu.Unlock()
	if left <= 0 {
		return
	}
	yield()
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	b.await(ctx, func() bool { return b.saving.doc == nil })
}

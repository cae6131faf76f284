package workspace

import (
	"errors"

	"go.uber.org/zap"

	"hashline-ls/document"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/overlay"
)

// The methods in this file take the editor's notifications. None of them waits for a request.

// ErrNotOpen reports a notification about a document that the editor has not opened.
var ErrNotOpen = errors.New("the document is not open")

// Open starts to track a document. One that is over the limits is held as empty, and refuses every request.
func (w *Workspace) Open(uri string, version int, text string) error {
	_ = w.Close(uri) // An editor may open a document twice.
	path := overlay.PathOf(uri)
	key := path
	if path == "" || w.buffers.ByKey(path) != nil {
		key, path = overlay.Canonical(uri), "" // Of two buffers for one file, agents get the first.
	}
	tooLarge := disk.CheckSize(text)
	if tooLarge != nil {
		text = ""
	}
	doc := w.files.Open(key, path, text, w.client.Dialect)
	b := overlay.New(uri, key, path, version, doc, tooLarge)
	if path != "" {
		w.findSavedText(b, doc, text)
	}
	w.buffers.Add(b)
	if path != "" {
		if err := w.self.Hold(path); err != nil {
			w.log.Warn("agents will not find an open file", zap.Error(err))
		}
		w.startMonitor(b)
	}
	return tooLarge
}

// findSavedText compares a new buffer with its file. If they differ, an earlier server may have left a record of the saved
// text. Failing that it stays unknown, until the editor says that the buffer is clean, or saves it.
func (w *Workspace) findSavedText(b *overlay.Buffer, doc *document.Document, text string) {
	onDisk, err := disk.Read(b.Path)
	if err == nil && onDisk.Content == text {
		b.Observe(overlay.File{Stamp: onDisk.Stamp, Settled: onDisk.Settled, Fingerprint: doc.Fingerprint(), Form: formOf(text)})
		return
	}
	b.Observe(w.describeFile(b.Path, onDisk, err))
	switch s := b.Snapshot(); {
	case s.Saved != nil:
	case !w.client.Buffers && s.File.Unreadable != nil:
		b.AssumeClean(s.Version, true) // This editor cannot be asked, and the texts cannot be compared.
	case w.client.Merge:
		record := w.self.Inherit(b.Path, doc.Fingerprint())
		if record == nil {
			return
		}
		if saved, err := merge.RestoreBase(record.Base(), doc, onDisk.Content); err == nil {
			b.Rebase(nil, saved, saved.Fingerprint(), 0)
		}
	}
}

// Change applies the content changes of one didChange. After an error the document refuses patches.
func (w *Workspace) Change(uri string, version int, changes []overlay.Change) error {
	b := w.buffers.ByURI(uri)
	if b == nil {
		return ErrNotOpen
	}
	err := b.Change(version, changes, w.client.Encoding)
	if m := w.monitorOf(b); m != nil {
		m.changed(true)
	}
	return err
}

// MarkOutOfSync notes that a change to a document was lost. With no URI, it may have been to any.
func (w *Workspace) MarkOutOfSync(uri string, cause error) {
	if uri == "" {
		for _, b := range w.buffers.All() {
			b.MarkOutOfSync(cause)
		}
	} else if b := w.buffers.ByURI(uri); b != nil {
		b.MarkOutOfSync(cause)
	}
}

// Saved notes that the editor has saved a document.
func (w *Workspace) Saved(uri string) error {
	b := w.buffers.ByURI(uri)
	if b == nil {
		return ErrNotOpen
	}
	if b.Path != "" {
		w.endSave(b)
	}
	return nil
}

// NotSaved notes that a save which the editor had announced has been called off.
func (w *Workspace) NotSaved(uri string) {
	if b := w.buffers.ByURI(uri); b != nil {
		b.CancelSave()
	}
}

// endSave notes that a buffer's file has been written. An editor that merges has said which text it was about to save.
// Of any other, only the file can tell: Neovim also reports the writing of a copy as a save.
func (w *Workspace) endSave(b *overlay.Buffer) {
	if s := b.Snapshot(); w.client.Merge && s.Mergeable {
		b.EndSave(disk.StampOf(b.Path), nil)
	} else {
		file, _ := w.readFile(b.Path, s.Encoding)
		b.EndSave(file.Stamp, &file)
	}
	if m := w.monitorOf(b); m != nil {
		m.changed(false)
		m.poke()
	}
}

// Close stops tracking a document. Its sessions go on with the file on disk.
func (w *Workspace) Close(uri string) error {
	b := w.buffers.ByURI(uri)
	if b == nil {
		return ErrNotOpen
	}
	w.close(b, false)
	w.promoteTwin(b.Path)
	return nil
}

// close ends a buffer. If the server is ending and the buffer is not, the record of its unsaved work stays.
func (w *Workspace) close(b *overlay.Buffer, serverEnds bool) {
	if !w.buffers.Remove(b) {
		return
	}
	if m := w.monitorOf(b); m != nil {
		m.stop(serverEnds)
	}
	s := b.Snapshot()
	doc, lasting := s.Doc, s.Doc
	if s.Unsaved && (!serverEnds || !w.client.Restores) {
		lasting = nil
	}
	last := func(l *lease) {
		w.settle(b, l)
		w.closeLedger(l, lasting)
	}
	// Until the cache is written agents still come here, and so they never meet one that lags behind.
	released := func() { w.self.Release(b.Path, func() bool { return w.buffers.ByKey(b.Key) != nil }) }
	w.files.Close(b.Key, b.Path, doc, last, released)
}

// promoteTwin lets a second buffer for a file, opened through a link, stand for the file now that the first has closed.
func (w *Workspace) promoteTwin(path string) {
	for _, twin := range w.buffers.All() {
		if path == "" || twin.Path != "" || overlay.PathOf(twin.URI) != path {
			continue
		}
		s := twin.Snapshot()
		_ = w.Open(twin.URI, s.Version, s.Doc.String()) // It was within the limits before.
		if s.OutOfSync != nil {
			w.MarkOutOfSync(twin.URI, s.OutOfSync)
		}
		return
	}
}

// Snapshot returns an open document as it is now, or nil.
func (w *Workspace) Snapshot(uri string) *document.Document {
	if b := w.buffers.ByURI(uri); b != nil {
		return b.Snapshot().Doc
	}
	return nil
}

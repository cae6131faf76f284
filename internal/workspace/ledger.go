package workspace

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"hashline-ls/document"
	"hashline-ls/internal/journal"
	"hashline-ls/internal/review"
	"hashline-ls/internal/watch"
)

// This file keeps the ledgers of open files in step with the journal.

// reviews is the workspace's side of review.
type reviews struct {
	journal *journal.Journal // nil if nothing is stored
	// ownHunks is set once the editor's own session has patched. Until then there can be no news for it.
	ownHunks atomic.Bool

	mu      sync.Mutex      // guards the fields below
	changed map[string]bool // the keys of the files that the editor is about to be told of; "" is all
	commits []*watch.Watch
}

// fileReview is an open document's ledger. The file's lease guards it.
type fileReview struct {
	ledger *review.Ledger
	// entry is nil if the ledger is only in memory: the document has no file, or its text is secret.
	entry *journal.Entry
	save  *time.Timer
	// checked is the move of git's HEAD that the hunks have been compared with.
	checked time.Time
}

func (w *Workspace) openJournal(folder string) {
	if folder == "" {
		return
	}
	j := journal.Open(folder)
	w.reviews.journal = j
	if !w.client.Review {
		return
	}
	entries, err := j.Folder()
	if err == nil {
		_, err = w.watcher.Folder(entries, func(name string) {
			if path, known := j.PathOf(name); known || name == entries {
				w.announceChanges(path)
			}
		})
	}
	if err != nil {
		w.log.Warn("hunks in closed files will show only when they are asked for", zap.Error(err))
	}
	go j.Prune()
}

// stores reports whether a file's hunks go into the journal, which any agent of the user's could read.
func (w *Workspace) stores(path string) bool {
	return w.reviews.journal != nil && path != "" && !w.Settings().IsSecret(path)
}

// openLedger returns the ledger of an open document.
func (w *Workspace) openLedger(path string, l *lease) *fileReview {
	state := &l.Extra().review
	// A file can become secret, or cease to be, by a rename or by the option.
	switch stores := w.stores(path); {
	case stores && state.entry == nil:
		entry, err := w.reviews.journal.Load(path)
		w.warnOfJournal(err)
		state.entry, state.ledger = entry, entry.Ledger
	case !stores:
		state.entry, state.ledger = nil, cmp.Or(state.ledger, new(review.Ledger))
	}
	return state
}

func (w *Workspace) warnOfJournal(err error) {
	if err != nil {
		w.log.Warn("the review journal cannot be used", zap.Error(err))
	}
}

// saveLater has an open document's ledger written behind the request, since the cost of that grows with the file.
func (w *Workspace) saveLater(t target, l *lease, lines int) {
	state := &l.Extra().review
	if state.entry == nil || state.save != nil {
		return
	}
	state.save = time.AfterFunc(time.Duration(lines)*time.Microsecond, func() {
		l, err := w.files.Acquire(context.Background(), t.key, t.path, func() {})
		for err != nil {
			l, err = w.files.Acquire(context.Background(), t.key, t.path, func() {})
		}
		entry := l.Extra().review.entry
		l.Extra().review.save = nil
		l.Release()
		if entry != nil {
			w.warnOfJournal(entry.Save())
		}
	})
}

// closeLedger writes the ledger of a document that has been closed, whose last text is doc. If that text is lost with
// the document, doc is nil, and the hunks stay as they were last seen.
func (w *Workspace) closeLedger(l *lease, doc *document.Document) {
	state := &l.Extra().review
	if state.save != nil {
		state.save.Stop()
	}
	if state.entry != nil && doc != nil {
		state.entry.Follow(doc)
	}
	if state.entry != nil {
		w.warnOfJournal(state.entry.Save())
	}
	*state = fileReview{}
}

// moveLedger has a file's hunks follow it to its new name.
func (w *Workspace) moveLedger(from string, old *lease, to string, next *lease) {
	state := old.Extra().review
	old.Extra().review = fileReview{}
	switch {
	case !w.stores(to):
		state.entry = nil
	case state.entry != nil:
		w.warnOfJournal(state.entry.Move(to))
		w.warnOfJournal(state.entry.Save()) // A save that was due looks under the old name.
	case w.stores(from):
		w.warnOfJournal(w.reviews.journal.Move(from, to))
	}
	next.Extra().review = fileReview{ledger: state.ledger, entry: state.entry}
	w.announceChanges(from)
	w.announceChanges(to)
}

// moveHunks follows a step that has renamed its file.
func (w *Workspace) moveHunks(s *step) {
	f := s.handle.snapshot()
	w.moveLedger(f.path, f.lease, s.renameTo.path, s.renameTo.lease)
	if s.renamed != nil {
		s.renamed()
	}
}

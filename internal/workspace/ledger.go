package workspace

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/uri"
	"go.uber.org/zap"

	"hashline-ls/document"
	"hashline-ls/internal/api"
	"hashline-ls/internal/feedback"
	"hashline-ls/internal/git"
	"hashline-ls/internal/journal"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/review"
	"hashline-ls/internal/watch"
)

// This file records hunks, keeps open files' ledgers in step with the journal, and tells the editor when to look again.

// announceDelay gathers the files of one patch, or of one checkout, into one notification.
const announceDelay = 30 * time.Millisecond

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

// watchCommits has the editor look again after a commit, which keeps the hunks that it holds.
func (w *Workspace) watchCommits(roots []string) {
	if !w.client.Review {
		return
	}
	var watches []*watch.Watch
	for _, root := range roots {
		commits, _ := w.watcher.File(git.HeadLog(root), func() { w.announceChanges("") }) // Without it, the next look finds out.
		watches = append(watches, commits)
	}
	w.reviews.mu.Lock()
	watches, w.reviews.commits = w.reviews.commits, watches
	w.reviews.mu.Unlock()
	for _, old := range watches {
		old.Stop()
	}
}

// announceChanges tells the editor, shortly, that a file's hunks have changed. The key "" stands for every file.
func (w *Workspace) announceChanges(key string) {
	if !w.client.Review {
		return
	}
	w.reviews.mu.Lock()
	defer w.reviews.mu.Unlock()
	if w.reviews.changed == nil {
		w.reviews.changed = map[string]bool{}
		time.AfterFunc(announceDelay, w.sendChanged)
	}
	w.reviews.changed[key] = true
}

func (w *Workspace) sendChanged() {
	w.reviews.mu.Lock()
	keys := w.reviews.changed
	w.reviews.changed = nil
	w.reviews.mu.Unlock()
	r := w.ownRequest(w.ctx)
	if keys[""] {
		targets, _ := r.reviewedFiles() // The editor's own request will report any error.
		for _, t := range targets {
			keys[t.key] = true
		}
	}
	var uris []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if b := w.buffers.ByKey(key); b != nil {
			uris = append(uris, b.URI)
		} else if key != "" && r.rootOf(key) != "" {
			uris = append(uris, string(uri.File(key)))
		}
	}
	if len(uris) > 0 && w.ctx.Err() == nil {
		w.editor.Notify(api.MethodChanged, api.ChangedParams{URIs: uris})
	}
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

// record adds an edit to a file's pending hunks. It returns an error only for a closed file, whose hunks are written at once.
func (w *Workspace) record(t target, l *lease, source api.Source, edit review.Edit) error {
	defer w.announceChanges(t.key)
	if source == api.Editor {
		w.openLedger(t.path, l).ledger.Record(edit)
		w.saveLater(t, l, cmp.Or(edit.After, edit.Before).Len())
		return nil
	}
	if !w.stores(t.path) {
		return nil
	}
	return w.reviews.journal.Record(t.path, edit)
}

// recordPatch has each step of a patch recorded when it lands.
func (r *request) recordPatch(t *transaction, why string) {
	origin := review.Origin{Kind: review.Patch, Author: feedback.OneLine(cmp.Or(r.caller.Author, "an agent")), Session: r.caller.Session, Why: why, Patch: review.NewPatchID()}
	last := journal.Patch{ID: origin.Patch}
	noteLast := sync.OnceFunc(func() {
		r.reviews.ownHunks.CompareAndSwap(false, !r.lasting)
		if r.reviews.journal != nil {
			r.warnOfJournal(r.reviews.journal.SetLastPatch(origin.Session, last))
		}
	})
	for _, s := range t.steps {
		if s.idle() {
			continue
		}
		f := s.handle.snapshot()
		last.Paths = append(last.Paths, cmp.Or(s.renameTo, f).key)
		var deleted review.Whole
		if s.delete {
			deleted = wholeOf(f.path)
		}
		s.then = func(l *lease, after *document.Document) {
			noteLast()
			origin := origin
			origin.Time = time.Now()
			if err := r.recordStep(s, l, after, origin, deleted); err != nil {
				t.trouble.CompareAndSwap(nil, new("The user will not see this patch in review, since the journal cannot be written: "+err.Error()+". Tell them."))
			}
		}
	}
}

// wholeOf returns what it takes to bring back a file that is about to be deleted.
func wholeOf(path string) review.Whole {
	whole := review.Whole{File: review.Deleted}
	if info, err := os.Stat(path); err == nil {
		whole.Mode = info.Mode().Perm()
		whole.Bytes, _ = os.ReadFile(path) // It has just been read, and the commit fails if it has changed since.
	}
	return whole
}

func (r *request) recordStep(s *step, l *lease, after *document.Document, origin review.Origin, deleted review.Whole) error {
	f := s.handle.snapshot()
	edit := review.Edit{Origin: origin, Before: s.change.Before, After: after, Hunks: s.change.Hunks()}
	switch {
	case s.delete:
		edit.Whole, edit.After, edit.Hunks = deleted, nil, nil
	case f.missing:
		edit.File, edit.Before, edit.Hunks = review.Created, nil, nil
	}
	if s.renameTo == nil {
		return r.record(f.target, l, f.source, edit)
	}
	var err error
	if !s.change.Idle() {
		err = r.record(f.target, l, f.source, edit)
	}
	// The rename itself is recorded by the request, which alone has the lease of the new name.
	s.renamed = func() {
		rename := review.Edit{Origin: origin, Whole: review.Whole{File: review.Renamed, OldPath: f.path, OldName: r.label(f.target)}, Before: after, After: after}
		r.warnOfJournal(r.record(s.renameTo.target, s.renameTo.lease, f.source, rename))
	}
	return err
}

// recordWrite records what another program has written to an open file.
func (w *Workspace) recordWrite(b *overlay.Buffer, l *lease, before, after *document.Document, hunks []document.Hunk, written time.Time) {
	if len(hunks) == 0 || !w.recordsWrites(b.Path, written) {
		return
	}
	origin := w.writerOf(b.Path)
	// A file can be given any time, as by cp -p. A recent one is exact, which tells a checkout from work after it.
	if age := time.Since(written); age >= 0 && age < w.patience {
		origin.Time = written
	}
	_ = w.record(target{key: b.Key, path: b.Path}, l, api.Editor, review.Edit{Origin: origin, Before: before, After: after, Hunks: hunks})
}

func (w *Workspace) recordReload(b *overlay.Buffer, l *lease, reload overlay.Reload) {
	if w.client.Merge && w.Settings().Merge {
		w.recordWrite(b, l, reload.Before, reload.After, merge.Diff(reload.Before, reload.After), reload.Written)
	}
}

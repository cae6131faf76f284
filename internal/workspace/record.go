package workspace

import (
	"cmp"
	"os"
	"sync"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/api"
	"hashline-ls/internal/feedback"
	"hashline-ls/internal/journal"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/review"
)

// This file turns what has landed into pending hunks.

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

package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/uri"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/git"
	"hashline-ls/internal/review"
)

// clockLag is how far the time of a file can be behind the clock.
const clockLag = 10 * time.Millisecond

// reviewed is a file together with its ledger, for as long as its handle is held.
type reviewed struct {
	handle
	ledger *review.Ledger
	// doc is the text, or nil if there is no such file.
	doc *document.Document
	// store has the ledger written after a change.
	store func() error
	// checked is as in fileReview.
	checked *time.Time
}

func (r *request) review(h handle) (*reviewed, error) {
	f := h.snapshot()
	file := &reviewed{handle: h, doc: f.doc, ledger: new(review.Ledger), store: func() error { return nil }, checked: new(time.Time)}
	if f.missing {
		file.doc = nil
	}
	var err error
	switch {
	case f.source == api.Editor:
		state := r.openLedger(f.path, f.lease)
		file.ledger, file.checked = state.ledger, &state.checked
		file.store = func() error {
			r.saveLater(f.target, f.lease, f.doc.Len())
			r.announceChanges(f.key)
			return nil
		}
		if state.entry != nil {
			_, err = state.entry.Refresh()
		}
	case r.stores(f.path):
		r.closeLedger(f.lease, nil) // An editor may still have a file that is deleted or out of date.
		entry, loadErr := r.reviews.journal.Load(f.path)
		file.ledger, file.store, err = entry.Ledger, entry.Save, loadErr
	}
	return file, refuseJournal(err)
}

// openReviewed opens a file with its ledger. It must be released.
func (r *request) openReviewed(t target) (*reviewed, error) {
	h, err := r.open(t, searching)
	if err != nil {
		return nil, err
	}
	file, err := r.review(h)
	if err != nil {
		h.release()
	}
	return file, err
}

func refuseJournal(err error) error {
	if err == nil {
		return nil
	}
	if forbidden(err) {
		return refuseSandbox("use the review journal", err)
	}
	return edits.Refuse(api.IO, "The review journal cannot be used: %v.", err)
}

// reviewedFiles returns the files that may have pending hunks: this editor's first, since they are the quickest to look at.
func (r *request) reviewedFiles() ([]target, error) {
	var targets []target
	seen := map[string]bool{}
	add := func(key, path string) {
		if t := (target{key: key, path: path, opaque: true}); !seen[key] && r.mayRead(t) == nil {
			seen[key], targets = true, append(targets, t)
		}
	}
	for _, b := range r.buffers.All() {
		add(b.Key, b.Path)
	}
	paths := r.openPaths()
	var err error
	if j := r.reviews.journal; j != nil {
		var stored []string
		stored, err = j.Files(r.caller.Roots)
		paths = append(paths, stored...)
	}
	for _, path := range paths {
		if r.rootOf(path) != "" {
			add(path, path)
		}
	}
	return targets, refuseJournal(err)
}

// filesNamed returns the one file that a request names, or else all that may have hunks.
func (r *request) filesNamed(named api.Target) ([]target, error) {
	if named == (api.Target{}) {
		return r.reviewedFiles()
	}
	t, err := r.resolve(named)
	if err != nil {
		return nil, err
	}
	t.opaque = true
	if !isFolder(t.path) {
		return []target{t}, nil
	}
	all, err := r.reviewedFiles()
	return slices.DeleteFunc(all, func(other target) bool { return folderOf([]string{t.path}, other.path) == "" }), err
}

// Changes answers hashline/changes.
func (w *Workspace) Changes(ctx context.Context, caller Caller, params *api.FileParams) (*api.ChangesResult, error) {
	return answer(ctx, w, caller, &params.Sender, nil, func(r *request) (*api.ChangesResult, error) {
		r.yield()
		targets, err := r.filesNamed(params.Target)
		if err != nil {
			return nil, err
		}
		result := &api.ChangesResult{Changes: []api.Change{}}
		result.Note, err = r.eachPending(targets, func(_ target, changes []api.Change) bool {
			result.Changes = append(result.Changes, changes...)
			return true
		})
		slices.SortStableFunc(result.Changes, func(a, b api.Change) int { return strings.Compare(a.Path, b.Path) })
		return result, err
	})
}

// eachPending visits each file's hunks until told to stop. Of several files, those that are refused go into the note.
func (r *request) eachPending(targets []target, visit func(target, []api.Change) bool) (note string, err error) {
	var commits git.Reader
	defer commits.Close()
	var notes []string
	for _, t := range targets {
		params := api.FileParams{Target: api.Target{Path: t.path}}
		result, err := route(r, []target{t}, searching, api.MethodChanges, params, func() (*api.ChangesResult, error) { return r.pending(t, &commits) })
		if refusal, refused := errors.AsType[*edits.Refusal](err); refused && len(targets) > 1 {
			notes = append(notes, fmt.Sprintf("The hunks of %s are not listed. %s", r.label(t), cmp.Or(refusal.Reason, refusal.Text)))
			continue
		} else if err != nil {
			return "", err
		}
		if !visit(t, result.Changes) {
			break
		}
	}
	return strings.Join(notes, "\n"), nil
}

// pending lists the hunks and conflicts of a file that no other editor holds.
func (r *request) pending(t target, commits *git.Reader) (*api.ChangesResult, error) {
	file, err := r.openReviewed(t)
	if err != nil {
		return nil, err
	}
	defer file.release()
	r.dropCommitted(file, commits)
	name := r.label(t)
	changes := append(file.ledger.Pending(name, file.doc), file.conflictChanges()...)
	slices.SortStableFunc(changes, func(a, b review.Change) int { return a.From - b.From })
	result := &api.ChangesResult{Changes: make([]api.Change, len(changes))}
	address, version := string(uri.File(t.path)), file.snapshot().version
	if b := r.buffers.ByKey(t.key); b != nil && !r.forwarded {
		address = b.URI
	} else {
		version = nil // It would mean nothing to the caller's editor.
	}
	for i, c := range changes {
		result.Changes[i] = api.Change{
			ID: c.ID, Path: name, URI: address, Kind: string(c.Kind), Author: c.Author, Why: c.Why, Time: c.Time, Patch: c.Patch, Version: version,
			From: c.From, To: c.To, Lines: c.Lines, Removed: c.Removed, Added: c.Added, Diff: c.Diff, File: string(c.File),
		}
	}
	return result, nil
}

// dropCommitted keeps the hunks that have been committed. It asks git only if HEAD has moved since one of them was made.
// A hunk that merely restores what HEAD had already has thrown work away, so only a move that changed the file counts.
func (r *request) dropCommitted(file *reviewed, commits *git.Reader) {
	path := file.snapshot().path
	var oldest time.Time
	file.ledger.IDs(file.doc, func(origin review.Origin) bool {
		if oldest.IsZero() || origin.Time.Before(oldest) {
			oldest = origin.Time
		}
		return false
	})
	if path == "" || oldest.IsZero() {
		return
	}
	moves := slices.DeleteFunc(git.Moves(path), func(m git.Move) bool { return m.At.Add(clockLag).Before(oldest) })
	if len(moves) == 0 || moves[0].At.Equal(*file.checked) {
		return
	}
	text, at, err := commits.LastChange(r.ctx, path, moves)
	if err != nil {
		return // Without git, hunks stay until they are kept.
	}
	var committed *document.Document
	if text != nil {
		committed = document.New(*text, document.Disk)
	}
	*file.checked = moves[0].At
	if !at.IsZero() && len(file.ledger.DropCommitted(file.doc, committed, at.Add(clockLag))) > 0 {
		r.warnOfJournal(file.store())
	}
}

// conflictChanges returns the buffer's conflicts as review shows them.
func (h *bufferHandle) conflictChanges() (changes []review.Change) {
	conflicts, doc := h.conflicts()
	for _, c := range conflicts {
		change := review.OfConflict(h.file.path, h.label(h.file.target), doc, c.Conflict)
		change.Author, change.Session, change.Time = c.origin.Author, c.origin.Session, c.origin.Time
		changes = append(changes, change)
	}
	return changes
}

// Original answers hashline/original.
func (w *Workspace) Original(ctx context.Context, caller Caller, params *api.FileParams) (*api.OriginalResult, error) {
	return answer(ctx, w, caller, &params.Sender, nil, func(r *request) (*api.OriginalResult, error) {
		t, err := r.resolve(params.Target)
		if err != nil {
			return nil, err
		}
		return route(r, []target{t}, searching, api.MethodOriginal, *params, func() (*api.OriginalResult, error) {
			file, err := r.openReviewed(t)
			if err != nil {
				return nil, err
			}
			defer file.release()
			return &api.OriginalResult{Text: file.ledger.Original(file.doc)}, nil
		})
	})
}

// takeReverts returns what the session has not heard of the hunks of its own that were reverted.
func (r *request) takeReverts() []string {
	if r.reviews.journal == nil || !r.lasting && !r.reviews.ownHunks.Load() {
		return nil
	}
	return r.reviews.journal.TakeNews(r.caller.Session)
}

package workspace

import (
	"context"
	"errors"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/review"
	"hashline-ls/internal/session"
)

// purpose is what a request wants a file for.
type purpose uint8

const (
	watching  purpose = iota // to bring its buffer up to date, with no request waiting
	searching                // to look at it, without asking the editor more than it must
	reading                  // or to plan an edit that the caller will apply
	writing
)

// fileState is what the workspace keeps for a file. The file's lease guards it.
type fileState struct {
	// offers are edits to the closed file, which their callers may apply.
	offers []offer
	merging
	review fileReview
}

type lease = session.Lease[fileState]

// snapshot is a file's text at one moment, together with its lease.
type snapshot struct {
	target
	lease *lease
	doc   *document.Document
	now   document.Time
	// version is the editor's, and nil on disk.
	version *int
	source  api.Source
	// missing says that there is no such file, and doc is empty.
	missing bool
	// asciiOnly says that the file's encoding is unknown.
	asciiOnly bool
}

// handle is a request's hold on a file, whether its text comes from the editor or the disk. It must be released.
type handle interface {
	snapshot() *snapshot
	// describe says where the text comes from, and what else its reader should know.
	describe() string
	// warning returns W_CONFLICT with its text if the file has conflicts, and otherwise "".
	warning() string
	// conflictChanges returns the file's conflicts, and settleConflicts takes or drops those that are among some hunks.
	conflictChanges() []review.Change
	settleConflicts(ids []string, take bool) ([]review.Change, error)
	// check refuses a change that the file cannot take.
	check(why purpose) error
	// checkSave refuses a save that is sure to fail.
	checkSave() error
	// stage adds a step's work to a commit.
	stage(s *step, c *commit) error
	// finish runs once the step has landed, and says what has become of the file.
	finish(s *step, c *commit) placement
	// offer returns a step as an edit for the caller. If it is expected to be applied, the step lands when that is seen.
	offer(s *step, expected bool) ([]api.DocumentChange, error)
	release()
}

// open waits for a file's lease, and takes a snapshot.
func (r *request) open(t target, why purpose) (handle, error) {
	if b := r.buffers.ByKey(t.key); b != nil {
		h, err := r.openBuffer(b, why)
		if err != nil {
			return nil, err
		}
		h.file.target = t
		if !h.leavesToDisk(why) {
			return h, nil
		}
		return r.openDisk(t, h.file.lease, b, why)
	}
	if t.path == "" {
		return nil, edits.Refuse(api.NotOpen, "%s has been closed. Open it again.", r.label(t))
	}
	l, err := r.acquire(t)
	if err != nil {
		return nil, err
	}
	return r.openDisk(t, l, nil, why)
}

// loadOrRelease releases a lease unless load succeeds. A panic must not keep the file from every later request.
func loadOrRelease(l *lease, load func() error) error {
	loaded := false
	defer func() {
		if !loaded {
			l.Release()
		}
	}()
	err := load()
	loaded = err == nil
	return err
}

// openExisting is open for a request that needs the file to be there.
func (r *request) openExisting(t target, why purpose) (handle, error) {
	h, err := r.open(t, why)
	if err == nil && h.snapshot().missing {
		h.release()
		return nil, r.refuseMissing(t)
	}
	return h, err
}

func (r *request) acquire(t target) (*lease, error) {
	l, err := r.files.Acquire(r.ctx, t.key, t.path, r.yield)
	return l, r.refuseLease(t, err)
}

func (r *request) refuseLease(t target, err error) error {
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, session.ErrBusy), errors.Is(err, context.DeadlineExceeded):
		return edits.Refuse(api.Busy, "Another request has been using %s for too long. Send this one again.", r.label(t))
	case forbidden(err):
		return refuseSandbox("write in the state folder, where anchors are remembered", err)
	}
	return edits.Refuse(api.IO, "Anchors cannot be remembered: %v.", err)
}

// reader returns the session's view of a snapshot.
func (r *request) reader(s *snapshot) edits.Reader {
	return edits.Reader{Doc: s.doc, Now: s.now, Scheme: r.settings.Scheme, Memory: s.lease.Memory(r.caller.Session, r.lasting), Shared: r.caller.Shared}
}

// logFolder is where transactions note what they are doing to the disk.
func (w *Workspace) logFolder() string { return w.state.Join("patch-logs") }

// recoverDisk puts right what a process that died has left of a patch.
func (r *request) recoverDisk() {
	if r.state.Check() != nil {
		return // The logs in a folder that is not ours are not to be believed.
	}
	for _, path := range disk.Recover(r.logFolder()) {
		if t := (target{key: path, path: path}); r.mayRead(t) == nil {
			r.late = append(r.late, "A patch was cut short by a crash, and "+r.label(t)+" could not be restored. Check that file.")
		}
	}
}

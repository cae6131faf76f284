package workspace

import (
	"errors"
	"sync/atomic"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/review"
)

// transaction is a change to any number of files, which lands whole or not at all. A patch, a revert and the rename of
// a symbol are each one. It is a plain value until it is committed.
type transaction struct {
	steps []*step
	// save says that the sender has asked for the files to be saved.
	save bool
	// trouble is the first thing that went wrong beside the change itself. Steps may land on other goroutines.
	trouble atomic.Pointer[string]
}

// step is one file's part of a transaction: an edit, a creation (if the file is missing), a deletion or a rename.
type step struct {
	handle handle
	change *edits.Change
	// memory, if set, learns the rows of the reply.
	memory *edits.Memory
	delete bool
	// renameTo is the missing file whose name this one is to take.
	renameTo *snapshot
	// restore is the deleted file that this step brings back, byte for byte.
	restore *review.Whole
	// then, if set, runs when the step has landed, with the file's lease. For an edit that the editor confirms late,
	// that is after the request has ended.
	then func(l *lease, after *document.Document)
	// renamed, if set, runs when the file has its new name.
	renamed func()

	// These are set as it is committed.
	written disk.Text
	after   *document.Document
}

// idle reports whether the step leaves its file as it is.
func (s *step) idle() bool {
	return s.change.Idle() && !s.delete && s.renameTo == nil && s.restore == nil
}

// bystander reports whether the patch has only looked at the step's file: a glob matched it, or lines are copied from it.
// Such a file is not saved either.
func (s *step) bystander() bool { return s.idle() && s.handle.snapshot().optional }

func (s *step) land(l *lease, after *document.Document, now document.Time) {
	s.after = after
	if s.change.Deletes || !s.delete && s.restore == nil && !s.change.Idle() {
		s.change.Landed(after, now, s.memory)
	}
	if s.then != nil {
		s.then(l, after)
	}
}

// commit is a transaction, sorted into what the disk and the editor have to do.
type commit struct {
	*transaction
	writes  []disk.Step
	writers []*step // one for each write
	pushes  []push
}

func (c *commit) addWrite(s *step, write disk.Step) {
	c.writes, c.writers = append(c.writes, write), append(c.writers, s)
}

// commit makes a transaction's changes, or none. The disk comes first, since a write can be taken back and a push cannot.
func (r *request) commit(t *transaction) (*outcome, error) {
	c := &commit{transaction: t}
	r.listOthers() // An editor may have started meanwhile.
	for _, s := range t.steps {
		if t.save && !s.bystander() {
			if err := s.handle.checkSave(); err != nil {
				return nil, err
			}
		}
		if !s.idle() {
			if err := s.handle.stage(s, c); err != nil {
				return nil, err
			}
		}
	}
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	written, err := disk.Begin(r.logFolder(), c.writes)
	if err != nil {
		return nil, r.refuseWrite(c, err)
	}
	for i, text := range written.Texts() {
		c.writers[i].written = text
	}
	// The editor applies what it has been sent even if this process dies, so from then on a crash must keep the writes.
	var stuck []string
	err = r.push(c.pushes, written.Decide, func() { stuck = written.RollBack() })
	if err != nil && !errors.Is(err, errUnconfirmed) {
		return nil, r.refusePartly(stuck, err)
	}
	written.Finish()
	if err != nil {
		return nil, r.finishUnconfirmed(c)
	}
	o := new(outcome)
	for _, s := range t.steps {
		if s.bystander() {
			o.add(r, s, placement{where: untouched})
		} else {
			o.add(r, s, s.handle.finish(s, c))
		}
	}
	return o, nil
}

// finishUnconfirmed ends a commit whose push may or may not land. What is on disk stays.
func (r *request) finishUnconfirmed(c *commit) error {
	var written []string
	for _, s := range c.writers {
		if f := s.handle.snapshot(); f.source == api.Disk {
			s.handle.finish(s, c)
		}
		written = append(written, r.label(s.handle.snapshot().target))
	}
	return unconfirmed("The editor has not confirmed the edit", written)
}

func (r *request) refuseWrite(c *commit, err error) error {
	failure, ok := errors.AsType[*disk.StepError](err)
	switch {
	case !ok:
		return err
	case errors.Is(failure.Err, disk.ErrChanged):
		err = errAgain
	case failure.Step < 0 && forbidden(failure.Err):
		err = refuseSandbox("write in the state folder, where a patch is logged", failure.Err)
	case failure.Step < 0:
		err = edits.Refuse(api.IO, "The patch cannot be logged in the state folder: %v.", disk.Cause(failure.Err))
	case errors.Is(failure.Err, disk.ErrExists):
		err = r.refuseExisting(c.writers[failure.Step].renameTo.target)
	default:
		err = r.refuseFile(c.writers[failure.Step].handle.snapshot().target, "written", failure.Err)
	}
	return r.refusePartly(failure.Stuck, err)
}

// refusePartly returns the cause of a failure, unless some files could not be restored.
func (r *request) refusePartly(stuck []string, cause error) error {
	if len(stuck) == 0 {
		return cause
	}
	for i, path := range stuck {
		stuck[i] = r.label(target{key: path, path: path})
	}
	var reason string
	if refusal, refused := errors.AsType[*edits.Refusal](cause); refused {
		reason = refusal.Reason
	}
	return partlyApplied(stuck, reason)
}

package workspace

import (
	"errors"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/overlay"
)

// bufferHandle is a file as this process's editor has it.
type bufferHandle struct {
	*request
	file   snapshot
	buffer *overlay.Buffer
	// seen is the buffer at the time of the snapshot.
	seen overlay.Snapshot
	// modified says that the editor has called the buffer dirty, which it may do although the text is the saved one.
	modified bool
	// silent says that the editor was asked about the buffer, and has not answered.
	silent bool
	// delayed says that the file has a change which the editor could not take just now.
	delayed bool
	// languages says that another language server looks at the buffer. It is known only if the editor was asked.
	languages bool
}

// openBuffer waits for a buffer's lease, brings the buffer up to date with its file, and takes a snapshot.
func (r *request) openBuffer(b *overlay.Buffer, why purpose) (*bufferHandle, error) {
	t := target{key: b.Key, path: b.Path}
	l, err := r.acquire(t)
	if err != nil {
		return nil, err
	}
	h := &bufferHandle{request: r, file: snapshot{target: t, lease: l, source: api.Editor}, buffer: b}
	return h, loadOrRelease(l, func() error { return h.load(why) })
}

func (h *bufferHandle) load(why purpose) error {
	b, l := h.buffer, h.file.lease
	if b.Snapshot().Closed {
		return errAgain
	}
	h.settle(b, l)
	if !l.Knows(b.Snapshot().Doc, h.lasting) {
		h.yield()
		b.Reidentify(l.Adopt(h.ctx))
	}
	if err := h.refresh(why); err != nil {
		return err
	}
	h.settle(b, l)
	h.look()
	h.file.takeOffers()
	switch {
	case h.seen.Closed:
		return errAgain
	case why != watching && errors.Is(h.seen.OutOfSync, disk.ErrTooLarge):
		return h.refuseFile(h.file.target, "used", h.seen.OutOfSync)
	}
	return nil
}

// settle deals with the edits and reloads that have reached a buffer since its lease was last held.
func (w *Workspace) settle(b *overlay.Buffer, l *lease) {
	b.Settle(l)
	for _, reload := range b.TakeReloads() {
		w.recordReload(b, l, reload)
	}
}

// look takes the snapshot.
func (h *bufferHandle) look() {
	f := &h.file
	h.seen, f.now = h.buffer.Look()
	f.doc, f.version = h.seen.Doc, new(h.seen.Version)
	f.lease.Saw(f.doc)
}

func (h *bufferHandle) unsaved() bool { return h.modified || h.seen.Unsaved }

// leavesToDisk reports whether the file on disk serves a request better. That takes a buffer with no unsaved work,
// which is out of date or in an editor that cannot make the change.
func (h *bufferHandle) leavesToDisk(why purpose) bool {
	switch {
	case h.unsaved():
		return false
	case h.seen.Behind && h.seen.File.Missing() && h.file.opaque:
		return true // Review is about the file, which may have been deleted by a patch.
	case h.seen.Behind, !h.seen.Mergeable && !h.client.Buffers:
		return h.caller.Agent || why == writing
	}
	return why == writing && h.seen.OutOfSync == nil && (!h.client.SafeApply || h.file.moves && !h.client.Merge)
}

func (h *bufferHandle) snapshot() *snapshot { return &h.file }

func (h *bufferHandle) describe() string {
	const from = "the editor"
	switch s := &h.seen; {
	case s.OutOfSync != nil:
		return from + ", but maybe out of step with it"
	case h.silent:
		return from + ", which is not answering, so the text may lag"
	case !h.unsaved():
		return from
	case s.Behind && s.File.Missing():
		return from + ", with unsaved work; the file has been deleted on disk"
	case s.Behind && s.File.Unreadable != nil:
		return from + ", with unsaved work; the file on disk has changed, and is not merged because " + disk.Cause(s.File.Unreadable).Error()
	case s.Behind:
		return from + ", with unsaved work; the file has changed on disk too, and that is not merged"
	}
	return from + ", with unsaved work"
}

func (h *bufferHandle) check(why purpose) error {
	name := h.label(h.file.target)
	switch err := h.checkVersion(h.file.target, h.seen.Version); {
	case err != nil:
		return err
	case h.seen.OutOfSync != nil:
		return edits.Refuse(api.OutOfSync, "The server's copy of %s may differ from the editor's: %v. Ask the user to close the file and open it again.",
			name, h.seen.OutOfSync)
	case why == writing && !h.client.SafeApply && h.seen.Behind:
		return edits.Refuse(api.UnsafeEditor, "%s has unsaved work in an editor that cannot take an edit safely, and has changed on disk too. "+
			"Ask the user to merge the two, since saving or reloading loses one, and to install the hashline-ls plugin for their editor.", name)
	case why == writing && !h.client.SafeApply:
		return edits.Refuse(api.UnsafeEditor, "%s has unsaved work in an editor that cannot take an edit safely. Ask the user to save it, "+
			"or to install the hashline-ls plugin for Neovim or extension for VS Code.", name)
	}
	return nil
}

func (r *request) checkVersion(t target, version int) error {
	if t.pin == nil || *t.pin == version {
		return nil
	}
	return edits.Refuse(api.StaleVersion, "The patch is for version %d, and %s is at version %d. Send it without a version, or read the file again.",
		*t.pin, r.label(t), version)
}

func (h *bufferHandle) stage(s *step, c *commit) error {
	if s.delete || s.renameTo != nil {
		write, err := h.fileStep(s)
		if err != nil {
			return err
		}
		c.addWrite(s, write)
	}
	if !s.change.Idle() && !s.delete {
		c.pushes = append(c.pushes, push{step: s, handle: h})
	}
	return nil
}

// fileStep returns what a deletion or a rename of an open file does to the disk.
func (h *bufferHandle) fileStep(s *step) (disk.Step, error) {
	t := h.file.target
	switch {
	case h.unsaved() && (s.delete || !h.client.Merge):
		return disk.Step{}, edits.Refuse(api.UnsavedWork, "%s has unsaved work in the editor, which would be lost. Ask the user to save or close it.", h.label(t))
	case h.seen.File.Missing():
		return disk.Step{}, edits.Refuse(api.FileNotFound, "%s is only in the editor, and not on disk. Save it first.", h.label(t))
	}
	was, err := disk.Read(t.path)
	switch {
	case was.Missing() && err != nil:
		return disk.Step{}, h.refuseFile(t, "read", err)
	case was.Stamp != h.seen.File.Stamp:
		return disk.Step{}, errAgain
	}
	write := disk.Step{Path: t.path, Was: was, Content: was.Content, Delete: s.delete}
	if s.renameTo != nil {
		write.RenameTo = s.renameTo.path
	}
	return write, nil
}

func (h *bufferHandle) finish(s *step, c *commit) placement {
	l := h.file.lease
	if s.change.Idle() || s.delete {
		s.land(l, h.file.doc, h.file.now)
	}
	if s.delete {
		return placement{where: onDisk}
	}
	if s.renameTo == nil {
		return h.persist(s, c.save)
	}
	h.moveHunks(s)
	moved, err := h.moveBuffer(s.renameTo.path, s.renameTo.lease)
	if err != nil {
		return placement{where: onDiskUnderOldName, reason: err.Error()}
	}
	return moved.persist(s, c.save)
}

func (h *bufferHandle) offer(s *step, expected bool) ([]api.DocumentChange, error) {
	change := h.documentChange(s.change)
	if expected {
		h.expect(s, len(change.Edits))
	}
	return []api.DocumentChange{change}, nil
}

func (h *bufferHandle) documentChange(change *edits.Change) api.DocumentChange {
	return api.DocumentChange{TextDocument: &api.Document{URI: h.buffer.URI, Version: h.file.version}, Edits: h.textEdits(change)}
}

// expect has a step land when the buffer is seen to have its text, even if the request is over by then.
func (h *bufferHandle) expect(s *step, textEdits int) *overlay.Edit {
	return h.buffer.Expect(s.change, textEdits, func(holder any, after *document.Document, now document.Time) {
		s.land(holder.(*lease), after, now)
	})
}

func (h *bufferHandle) release() {
	if warning := h.warning(); warning != "" && h.warnsOfConflicts && len(h.late) < shownConflicts {
		h.late = append(h.late, warning)
	}
	if m := h.monitorOf(h.buffer); m != nil {
		m.changed(false) // A merge or a save may have changed what is unsaved.
	}
	h.file.lease.Release()
}

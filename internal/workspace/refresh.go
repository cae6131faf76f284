package workspace

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/overlay"
)

const (
	// A file that looks cut short is believed once it has been left alone for this long.
	quietWhenCut = 500 * time.Millisecond
	// A whole-looking file that its writer keeps open, as it might a log, is waited for this long.
	waitWhenOpen = 300 * time.Millisecond
	writerPoll   = 10 * time.Millisecond
	// endLines is how many of a text's last lines show that a later text has got to its end.
	endLines = 3
)

var errNotUTF8 = errors.New("it is not UTF-8")

// readFile reads a file in the encoding that the editor has named.
func (w *Workspace) readFile(path, encoding string) (overlay.File, disk.Text) {
	text, err := disk.Read(path)
	if encoding != "" {
		text, err = disk.ReadAs(path, encoding)
	}
	return w.describeFile(path, text, err), text
}

func (w *Workspace) describeFile(path string, text disk.Text, err error) overlay.File {
	file := overlay.File{Stamp: text.Stamp, Settled: text.Settled || text.Missing(), Unreadable: err}
	if err == nil && !utf8.ValidString(text.Content) {
		file.Unreadable = errNotUTF8
	}
	if file.Unreadable != nil && text.Content == "" {
		// There are no bytes to tell one state of the file from another, so the stamp has to.
		file.Stamp, file.Settled = disk.StampOf(path), true
		file.Fingerprint = uint64(file.Stamp.Modified().UnixNano() ^ file.Stamp.Size())
		return file
	}
	file.Fingerprint, file.Form = document.New(text.Content, w.client.Dialect).Fingerprint(), formOf(text.Content)
	return file
}

// formOf tells texts apart by their first line's ending, and by whether they have a byte order mark. It is never 0.
func formOf(text string) uint8 {
	form := uint8(1)
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		form |= 2
	}
	if strings.HasPrefix(text, byteOrderMark) {
		form |= 4
	}
	return form
}

// observe tells a buffer what its file holds, and returns the buffer. It reads the file only if its stamp has changed.
func (r *request) observe(b *overlay.Buffer) overlay.Snapshot {
	s := b.Snapshot()
	if b.Path == "" || s.File.Settled && disk.StampOf(b.Path) == s.File.Stamp {
		return s
	}
	r.yield()
	file, _ := r.readFile(b.Path, s.Encoding)
	b.Observe(file)
	return b.Snapshot()
}

// refresh brings a buffer up to date: it has the editor send what it holds back, and reload or merge what is new on disk.
func (h *bufferHandle) refresh(why purpose) error {
	b := h.buffer
	b.AwaitSave(h.ctx, h.yield)
	s := h.observe(b)
	vanished := s.File.Missing() && s.LastSeen != disk.Stamp{}
	var newName string
	if vanished && h.merges() {
		newName = h.findNewName(s)
	}
	if h.client.Buffers && (s.Behind || vanished) {
		s = h.awaitWriter(s)
	}
	if newName != "" && s.File.Missing() && h.followRename(newName) {
		return errAgain
	}
	stale := b.Path != "" && isStale(s)
	if h.client.Buffers && (stale || why == writing || why == reading && h.caller.Agent) {
		if err := h.sync(s, why); err != nil {
			return err
		}
	}
	if b.Path == "" || !h.merges() || h.silent {
		return nil
	}
	return h.mergeDisk(why)
}

// isStale reports whether a buffer without unsaved work would need reloading, or may do.
func isStale(s overlay.Snapshot) bool { return s.Behind || s.Reformatted || s.Saved == nil }

func (h *bufferHandle) merges() bool { return h.client.Merge && h.settings.Merge }

// awaitWriter waits while a file looks half written. A merge of half a file would lose nothing, since the rest follows
// as another change, but the person would see their text go and come back.
func (h *bufferHandle) awaitWriter(s overlay.Snapshot) overlay.Snapshot {
	b, state := h.buffer, h.file.lease.Extra()
	if state.awaited != nil && *state.awaited == s.File.Stamp {
		return s
	}
	h.recoverDisk()
	start := time.Now()
	lastWrite, cut := start, h.looksCut(s)
	if age := time.Since(s.File.Stamp.Modified()); s.File.Settled && !s.File.Missing() && age > quietWhenCut {
		lastWrite = start.Add(-age)
	}
	for time.Since(start) < h.patience {
		open := disk.BeingWritten(b.Path)
		if cut && !open && time.Since(lastWrite) > quietWhenCut || !cut && (!open || time.Since(start) > waitWhenOpen) || !h.sleep(writerPoll) {
			break
		}
		before := s.File
		s = h.observe(b)
		if s.File.Stamp != before.Stamp || s.File.Fingerprint != before.Fingerprint {
			lastWrite, cut = time.Now(), h.looksCut(s)
		}
	}
	state.awaited = new(s.File.Stamp)
	return s
}

// looksCut reports whether a file lacks the end that its saved text had, and is shorter or stops in the middle of a line.
func (h *bufferHandle) looksCut(s overlay.Snapshot) bool {
	if s.File.Missing() {
		return true
	}
	if !s.Mergeable || !s.Behind {
		return false
	}
	_, text := h.readFile(h.buffer.Path, s.Encoding)
	saved, doc := s.Saved, document.New(text.Content, s.Saved.Dialect())
	if saved.FinalNewline() && !doc.FinalNewline() {
		return true
	}
	for back := 1; back <= endLines && doc.Len() < saved.Len(); back++ {
		if back > doc.Len() || doc.Line(doc.Len()-back).Hash != saved.Line(saved.Len()-back).Hash {
			return true
		}
	}
	return false
}

// sync asks the editor about the buffer, and has it reload one without unsaved work whose file has changed.
func (h *bufferHandle) sync(before overlay.Snapshot, why purpose) error {
	b, unreadable := h.buffer, before.File.Unreadable
	mayDecode := unreadable == nil || before.Saved == nil || !before.Mergeable || errors.Is(unreadable, errNotUTF8) || errors.Is(unreadable, disk.ErrMalformed)
	reload := b.Path != "" && isStale(before) && !before.File.Missing() && mayDecode
	params := api.SyncParams{URI: b.URI, Reload: reload}
	if reload && h.client.Merge {
		params.File = stateOf(before.File.Stamp)
	}
	answer, err := ask[api.SyncResult](h.ctx, h.request, api.MethodSync, params)
	ctx, cancel := context.WithTimeout(h.ctx, h.patience)
	defer cancel()
	h.silent = err != nil || !b.AwaitVersion(ctx, answer.Version)
	switch {
	case h.ctx.Err() != nil:
		return h.ctx.Err()
	case b.Snapshot().Closed:
		return errAgain
	case h.windowLost.Load():
		return edits.Refuse(api.Gone, "The window that had %s open has gone. Send the request again.", h.label(h.file.target))
	case h.silent && why == writing:
		return edits.Refuse(api.Busy, "The editor that has %s open is not answering; it may be waiting at a prompt. Send the patch again shortly.", h.label(h.file.target))
	case h.silent:
		h.delayed = reload
		return nil
	}
	h.modified, h.languages = answer.Dirty, answer.Languages
	b.SetEncoding(answer.Encoding)
	s := h.observe(b)
	if !answer.Dirty && b.Path != "" && (reload || s.File.Missing()) && isStale(s) {
		b.AssumeClean(answer.Version, s.File.Stamp == before.File.Stamp)
	}
	return nil
}

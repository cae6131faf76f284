package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/peers"
	"hashline-ls/internal/review"
)

const (
	byteOrderMark = "\ufeff"
	// maxOffers is how many edits to one closed file may wait to be applied.
	maxOffers = 8
)

// diskHandle is a file as it is on disk.
type diskHandle struct {
	*request
	file snapshot
	text disk.Text
	// unreadable says why the file is not text. Such a file can still be renamed.
	unreadable error
	// buffer is set if this editor has the file open, without unsaved work, and leaves the request to the disk.
	buffer *overlay.Buffer
	// orphan is set if an editor that has lost its server has unsaved work in the file.
	orphan *peers.Orphan
	// catchingUp is the journal's work on the file, which must be over before it gets any other.
	catchingUp sync.WaitGroup
}

// offer is an edit to a closed file. It has landed if the file is later found with the text that it gives.
type offer struct {
	text uint64
	then func(l *lease, after *document.Document, now document.Time)
}

// openDisk takes over a lease, and releases it if it fails.
func (r *request) openDisk(t target, l *lease, b *overlay.Buffer, why purpose) (handle, error) {
	h := &diskHandle{request: r, file: snapshot{target: t, lease: l, source: api.Disk}, buffer: b}
	return h, loadOrRelease(l, func() error { return h.load(why) })
}

func (h *diskHandle) load(why purpose) error {
	f := &h.file
	h.yield()
	if err := h.refuseLease(f.target, f.lease.LockDisk(h.ctx)); err != nil {
		return err
	}
	if h.openedMeanwhile() {
		return errAgain
	}
	h.recoverDisk() // Whoever had the lock may have died.
	var err error
	known := f.lease.Document()
	h.text, f.doc, err = f.lease.ReadDisk()
	followed := err == nil && f.doc != known && !h.text.Missing() && !f.opaque
	if err != nil && (!f.opaque || h.text.Missing()) {
		return h.refuseFile(f.target, "read", err)
	} else if err != nil {
		h.unreadable, f.doc = err, document.New("", document.Disk)
	}
	f.now, f.missing = f.doc.Look(), h.text.Missing()
	f.asciiOnly = h.unreadable == nil && f.lease.NotUTF8()
	if why == writing && followed && h.stores(f.path) {
		// The journal has to follow the other program's change too, which it can do while the patch is planned and written.
		doc := f.doc
		h.catchingUp.Go(func() { h.warnOfJournal(h.reviews.journal.CatchUp(f.path, doc)) })
	}
	f.takeOffers()
	if h.buffer == nil && (h.settings.Attach || h.editor != nil) && why != searching {
		h.orphan = h.directory.Orphan(f.path)
	}
	return nil
}

// takeOffers looks for an edit that its caller has applied to the closed file.
func (s *snapshot) takeOffers() {
	state := s.lease.Extra()
	if i := slices.IndexFunc(state.offers, func(o offer) bool { return o.text == s.doc.Fingerprint() }); i >= 0 {
		state.offers[i].then(s.lease, s.doc, s.now)
		state.offers = nil
	}
}

// openedMeanwhile reports whether an editor has opened the file since the request chose the disk.
func (h *diskHandle) openedMeanwhile() bool {
	return h.buffers.ByKey(h.file.key) != h.buffer || len(h.holders(h.file.target)) > 0
}

func (h *diskHandle) snapshot() *snapshot { return &h.file }

func (h *diskHandle) describe() string {
	from := "the disk"
	if doc := h.file.doc; doc.Len() == 1 && strings.Contains(doc.Line(0).Text, "\r") {
		from += ", where a lone CR is text and breaks no line"
	}
	if h.file.asciiOnly {
		from += "; it is not UTF-8, and U+FFFD stands for each byte that cannot be shown"
	}
	if h.guarded() {
		from += "; an editor that cannot be reached just now has unsaved work in it, which is not shown"
	}
	return from
}

// guarded reports whether unsaved work is about to come back. An editor that is running starts its server again, and one
// that is reloading returns within a minute. After that, a patch is merged when the work is restored.
func (h *diskHandle) guarded() bool {
	o := h.orphan
	return o != nil && (o.Age < 12*h.patience || o.EditorRunning && o.Disk == h.file.doc.Fingerprint())
}

func (h *diskHandle) check(why purpose) error {
	f := &h.file
	switch {
	case f.pin != nil && (h.buffer == nil || h.buffer.Snapshot().Behind):
		return edits.Refuse(api.StaleVersion, "The patch is for version %d, and %s is now only on disk. Send it without a version.", *f.pin, h.label(f.target))
	case f.pin != nil:
		return h.checkVersion(f.target, h.buffer.Snapshot().Version)
	case why == writing && h.guarded():
		return &again{pause: 100 * time.Millisecond, otherwise: edits.Refuse(api.Busy,
			"An editor has unsaved work in %s, and is reloading or has lost its hashline-ls server. Send the patch again in a minute. "+
				"If that does not help, ask the user to save the file or restart the server.", h.label(f.target))}
	}
	return nil
}

// Only a buffer can have conflicts, or need saving.

func (h *diskHandle) warning() string                                         { return "" }
func (h *diskHandle) conflictChanges() []review.Change                        { return nil }
func (h *diskHandle) settleConflicts([]string, bool) ([]review.Change, error) { return nil, nil }
func (h *diskHandle) checkSave() error                                        { return nil }

func (h *diskHandle) stage(s *step, c *commit) error {
	if h.openedMeanwhile() {
		return errAgain
	}
	write := disk.Step{Path: h.file.path, Was: h.text, Content: h.text.Content, Delete: s.delete}
	if s.restore != nil {
		write.Exact = &disk.Exact{Bytes: s.restore.Bytes, Mode: s.restore.Mode}
	} else if !s.change.Idle() {
		write.Content = s.change.After.String()
	}
	if s.renameTo != nil {
		write.RenameTo = s.renameTo.path
	}
	c.addWrite(s, write)
	return nil
}

func (h *diskHandle) finish(s *step, _ *commit) placement {
	h.catchingUp.Wait()
	l, after := h.file.lease, s.change.After
	switch {
	case s.idle():
		s.land(l, after, h.file.now)
		return placement{where: onDisk}
	case h.unreadable != nil:
	case s.delete:
		after = after.Follow("", document.Disk)
		l.Wrote(disk.Text{}, after)
	case s.restore != nil:
		after = after.Follow(s.written.Content, document.Disk) // The bytes may be in another encoding.
		l.Wrote(s.written, after)
	default:
		l.Wrote(s.written, after)
	}
	s.land(l, after, after.Look())
	if s.renameTo != nil {
		h.moveHunks(s)
		s.renameTo.lease.TakeOver(l)
	}
	if h.buffer != nil && !h.client.Merge {
		h.editor.Notify(protocol.MethodWindowShowMessage, protocol.ShowMessageParams{
			Type: protocol.MessageTypeWarning, Message: "hashline-ls: an agent has changed " + filepath.Base(h.file.path) + " on disk. Reload it before you type.",
		})
		return placement{where: onDiskBehindEditor}
	}
	return placement{where: onDisk}
}

func (h *diskHandle) offer(s *step, expected bool) ([]api.DocumentChange, error) {
	f, content := &h.file, h.text.Content
	name := string(uri.File(f.path))
	var changes []api.DocumentChange
	switch {
	case expected && (f.asciiOnly || strings.Count(content, "\r") != strings.Count(content, "\r\n")):
		return nil, edits.Refuse(api.NotOpen, `An editor may count the lines and columns of %s differently. Open it, or send "push": true.`, h.label(f.target))
	case f.missing && expected && !h.client.CreateFiles:
		return nil, edits.Refuse(api.NotOpen, `%s is new, and this client has not declared that it can create files. Send "push": true.`, h.label(f.target))
	case f.missing:
		changes = append(changes, api.DocumentChange{Kind: "create", URI: name})
	}
	textEdits := h.textEdits(s.change)
	if strings.HasPrefix(content, byteOrderMark) {
		shiftFirstLine(textEdits, h.client.Encoding.Width(byteOrderMark)) // An editor keeps the mark out of the buffer.
	}
	if expected {
		state := f.lease.Extra()
		state.offers = append(state.offers[max(0, len(state.offers)-maxOffers+1):], offer{s.change.After.Fingerprint(), s.land})
	}
	return append(changes, api.DocumentChange{TextDocument: &api.Document{URI: name}, Edits: textEdits}), nil
}

func (h *diskHandle) release() {
	h.catchingUp.Wait()
	if h.buffer != nil {
		h.observe(h.buffer) // The buffer then knows this text when the editor reloads it.
	}
	h.file.lease.Release()
}

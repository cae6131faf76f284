package overlay

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/disk"
)

const (
	// recentTexts is how many of a buffer's texts are recognised on disk. The person types on while a save is written.
	recentTexts = 64
	// saveTime is how long a save may take. The person may also have called it off, which an editor may not report.
	saveTime = 3 * time.Second
	// writeTime is how long the write itself may take, of a save that the editor has not announced.
	writeTime = 50 * time.Millisecond
	// maxReloads is how many reloads wait to be taken.
	maxReloads = 16
)

// File is what a file held at one moment, without the text.
type File struct {
	Stamp disk.Stamp
	// Settled says that a later write is sure to change the stamp.
	Settled bool
	// Fingerprint is that of the text. A missing file counts as empty.
	Fingerprint uint64
	// Form stands for what the fingerprint leaves out: the line endings and the byte order mark. It is 0 if unknown.
	Form uint8
	// Unreadable says why the file is no text that an editor would show as it is.
	Unreadable error
}

// Missing reports whether there was no file.
func (f File) Missing() bool { return f.Stamp == disk.Stamp{} && f.Unreadable == nil }

// relation is what a buffer has in common with its file.
type relation struct {
	// saved is the text that the buffer would have without its unsaved work, or nil if that is unknown.
	// Where there is a conflict, it keeps the lines from before both changes.
	saved *document.Document
	// basedOn is the fingerprint of the file's text that was last loaded, saved or merged.
	basedOn uint64
	// form is that file's, or 0 until it has been seen.
	form uint8
	// decoded says that the editor turns that text into another, as for a compressed file.
	decoded bool
	// typedInSave are the texts that came after saved while it was being saved. The editor may have written any of them.
	typedInSave []revision
	conflicts   int
}

// Status says how a buffer relates to its file.
type Status struct {
	// Unsaved is true unless the buffer is known to have no work that the file lacks.
	Unsaved bool
	// Behind is true if the file has changed since it was last loaded, saved or merged.
	Behind bool
	// Reformatted is true if all that has changed is the file's line endings or its byte order mark, which no edit can merge.
	Reformatted bool
	// Conflicts counts the changes of the file that could not be merged.
	Conflicts int
	// Mergeable is true if the saved text is known, and is the file's own text of that time.
	Mergeable bool
}

// statusOf is the one place that decides what is unsaved and what is behind.
func statusOf(text uint64, r relation, file File) Status {
	return Status{
		Unsaved:     r.saved == nil || r.saved.Fingerprint() != text || r.conflicts > 0,
		Behind:      file.Fingerprint != r.basedOn,
		Reformatted: file.Fingerprint == r.basedOn && r.form != 0 && file.Form != 0 && file.Form != r.form,
		Conflicts:   r.conflicts,
		Mergeable:   r.saved != nil && !r.decoded,
	}
}

// revision is a text that the buffer has had, and since when.
type revision struct {
	doc     *document.Document
	version int
	at      time.Time
	// behind says that the file had changed when this text came, as it has for a reload.
	behind bool
}

// Reload is a change of the file that the editor has loaded by itself.
type Reload struct {
	Before, After *document.Document
	Written       time.Time
}

// remember adds the present text to the recent ones. A whole new text shares no memory with them, so they go.
func (b *Buffer) remember(alone bool) {
	if b.Path == "" {
		return
	}
	drop := max(0, len(b.recent)-recentTexts+1)
	if alone {
		drop = len(b.recent)
	}
	b.recent = append(slices.Delete(b.recent, 0, drop), revision{b.doc, b.version, time.Now(), b.file.Fingerprint != b.basedOn})
}

func (b *Buffer) setSaved(doc *document.Document) {
	doc.Look() // Its lines then leave tombstones, by which undo restores them.
	b.saved = doc
}

// agree notes that the file holds a text of the buffer's.
func (b *Buffer) agree(doc *document.Document, reloaded bool) {
	if reloaded && b.saved != nil && !b.decoded && !b.file.Missing() && len(b.reloads) < maxReloads {
		b.reloads = append(b.reloads, Reload{Before: b.saved, After: doc, Written: b.file.Stamp.Modified()})
	}
	form := b.form
	if b.basedOn != doc.Fingerprint() || b.saved == nil {
		form = b.file.Form
	}
	b.relation = relation{basedOn: doc.Fingerprint(), form: form}
	b.setSaved(doc)
	if i := slices.IndexFunc(b.recent, func(r revision) bool { return r.doc == doc }); i > 0 {
		b.recent = slices.Delete(b.recent, 0, i)
	}
}

// noticeSavedText runs after each change, which may have been a reload, or an undo back to the saved text.
// If the change is one of ours, whoever sent it knows what it means.
func (b *Buffer) noticeSavedText(ours bool) {
	text := b.doc.Fingerprint()
	if b.Path != "" && text == b.file.Fingerprint && b.file.Unreadable == nil && b.typedInSave == nil {
		b.agree(b.doc, !ours && (text != b.basedOn || b.conflicts > 0))
	}
}

// Observe tells the buffer what its file holds. If that is a text which the buffer has had, it is the saved one.
func (b *Buffer) Observe(file File) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.observe(file, time.Since(b.savedAt) < saveTime || b.saving.doc != nil)
}

// observe reports whether the file holds a text of the buffer's. Unless a save has been announced, that text must not have
// been typed over long before the file was written, or it is another program's change that happens to be the same.
func (b *Buffer) observe(file File, announced bool) (recognised bool) {
	if b.saved == nil && b.file == (File{}) {
		b.basedOn = file.Fingerprint // Nothing says that it has changed before the first look.
	}
	b.file = file
	if !file.Missing() {
		b.lastSeen = file.Stamp
	}
	if file.Fingerprint == b.basedOn {
		b.typedInSave = nil
	}
	if file.Fingerprint == b.basedOn && b.form == 0 {
		b.form = file.Form
	}
	if file.Unreadable != nil || b.saved != nil && file.Fingerprint == b.basedOn {
		return false
	}
	written := file.Stamp.Modified()
	for i, r := range slices.Backward(b.recent) {
		if r.doc.Fingerprint() == file.Fingerprint {
			// In a reload the file had the text first, and in a save the buffer did.
			b.agree(r.doc, b.saving.doc == nil && (written.Before(r.at.Add(-clockStep)) || r.behind && b.savedAt.Before(r.at)))
			return true
		}
		if !announced && i > 0 && written.After(r.at.Add(writeTime)) {
			break
		}
	}
	return false
}

// clockStep is how far the times of files can lag behind the clock.
const clockStep = 10 * time.Millisecond

// SetEncoding notes the editor's name for the file's encoding, and reports whether that is news.
func (b *Buffer) SetEncoding(name string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if name == b.encoding {
		return false
	}
	b.encoding, b.file.Settled = name, false
	if b.saved == nil {
		b.file = File{} // What was seen so far was decoded wrongly.
	}
	return true
}

// AssumeClean takes the editor's word that a version had no unsaved work, although the file reads differently.
// If that version was loaded from the file as it is now, the editor decodes it in a way of its own.
// Otherwise the file has changed once more.
func (b *Buffer) AssumeClean(version int, fromThisFile bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range slices.Backward(b.recent) {
		if r.version != version {
			continue
		}
		if fromThisFile {
			b.assumeClean(r.doc)
		} else if r.doc.Fingerprint() != b.basedOn {
			b.agree(r.doc, true)
		}
		return
	}
}

// Continue takes over the saved text of the buffer that this one was before its file was renamed.
func (b *Buffer) Continue(old Snapshot) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.relation = relation{saved: old.Saved, basedOn: old.BasedOn, decoded: !old.Mergeable, conflicts: old.Conflicts}
	b.encoding, b.file.Settled, b.reloads = old.Encoding, false, nil
	b.remember(true)
}

func (b *Buffer) assumeClean(doc *document.Document) {
	b.relation = relation{basedOn: b.file.Fingerprint, form: b.file.Form, decoded: doc.Fingerprint() != b.file.Fingerprint}
	if b.file.Missing() {
		b.relation = relation{basedOn: doc.Fingerprint()} // Editors keep the text of a file that has been deleted.
	}
	b.setSaved(doc)
}

// Rebase sets the saved text, once a change of the file has reached the buffer or the other way round.
// It does nothing if the saved text is no longer from, since a save or a reload has then settled the matter.
func (b *Buffer) Rebase(from, saved *document.Document, basedOn uint64, conflicts int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.saved != from {
		return
	}
	b.relation = relation{basedOn: basedOn, form: b.file.Form, conflicts: conflicts}
	b.setSaved(saved)
	b.remember(true)
}

// BeginSave notes that the editor is about to write the file.
func (b *Buffer) BeginSave() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.saving = revision{doc: b.doc, at: time.Now()}
}

// CancelSave notes that a save has been called off.
func (b *Buffer) CancelSave() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.saving = revision{}
	b.wake()
}

// EndSave notes that the editor has written the file, which now has the given stamp. If the caller has read it since,
// it passes what it saw.
func (b *Buffer) EndSave(stamp disk.Stamp, file *File) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.wake()
	begun, before := b.saving, b.file
	b.savedAt, b.form, b.lastSeen = time.Now(), 0, cmp.Or(stamp, b.lastSeen)
	switch {
	case file != nil:
		if !b.observe(*file, true) && file.Stamp != before.Stamp && (b.decoded || file.Unreadable != nil) {
			b.assumeClean(b.doc)
		}
	case begun.doc != nil && slices.ContainsFunc(b.recent, func(r revision) bool { return r.doc == begun.doc }):
		b.agree(begun.doc, false)
		b.file, b.form = File{Stamp: before.Stamp, Fingerprint: b.basedOn}, 0
		b.typedInSave = append([]revision(nil), b.recent[1:]...)
	}
	b.saving = revision{}
}

// GuessSaved is for a file that another program has changed so soon after a save that nobody saw what was saved.
// Of the texts that the buffer had during the save, it takes the first of those most like the file for the saved one.
// It calls onDisk only if there is such a choice.
func (b *Buffer) GuessSaved(onDisk func() *document.Document) {
	b.mu.Lock()
	saved, later := b.saved, b.typedInSave
	b.mu.Unlock()
	if len(later) == 0 {
		return
	}
	counts := map[uint64]int{}
	file := onDisk()
	for _, line := range file.Lines(0, file.Len()) {
		counts[line.Hash]++
	}
	best, least := saved, distance(saved, counts)
	for _, r := range later {
		if d := distance(r.doc, counts); d < least {
			best, least = r.doc, d
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.saved == saved {
		b.agree(best, false)
	}
}

// distance returns how many lines are in only one of two texts. The second is given by how often it has each hash.
func distance(doc *document.Document, counts map[uint64]int) (lines int) {
	left := maps.Clone(counts)
	for _, line := range doc.Lines(0, doc.Len()) {
		left[line.Hash]--
	}
	for _, count := range left {
		lines += max(count, -count)
	}
	return lines
}

// TakeReloads returns the reloads since the last call.
func (b *Buffer) TakeReloads() []Reload {
	b.mu.Lock()
	defer b.mu.Unlock()
	reloads := b.reloads
	b.reloads = nil
	return reloads
}

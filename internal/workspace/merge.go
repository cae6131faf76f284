package workspace

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/review"
)

// A warning shows this many conflicts, this many lines of each side, and lines of up to this many bytes.
const shownConflicts, shownConflictLines, shownConflictBytes = 5, 12, 300

// merging is what is kept of a file's merges.
type merging struct {
	// awaited is the state of the file for which its writer has been waited for, and reported the one that the person was told of.
	awaited, reported *disk.Stamp
	// sought is the last state of a vanished file, once it has been looked for under another name.
	sought disk.Stamp
	// conflicts are those of the last merge, whose lines are numbered as in merged.
	conflicts []conflict
	merged    *document.Document
}

// conflict is a change on disk that waits for the person.
type conflict struct {
	merge.Conflict
	origin review.Origin
}

// mergeDisk merges what is new on disk into a buffer with unsaved work. While there are conflicts it merges again after
// any typing, which may have moved or settled them.
func (h *bufferHandle) mergeDisk(why purpose) error {
	s, state := h.buffer.Snapshot(), h.file.lease.Extra()
	due := s.Behind || s.Conflicts > 0 && s.Doc != state.merged
	if !due || s.OutOfSync != nil {
		return nil
	}
	if s.File.Missing() || s.File.Unreadable != nil || !s.Mergeable {
		h.reportUnmerged(s)
		return nil
	}
	if !s.Unsaved && !h.modified {
		h.delayed = true // The file has changed again since the editor reloaded it.
		return nil
	}
	if s.Behind && (state.awaited == nil || *state.awaited != s.File.Stamp) {
		return errAgain // The next write has begun while the editor was asked.
	}
	err := h.merge(nil)
	if _, refused := errors.AsType[*edits.Refusal](err); refused && why != writing {
		h.delayed = true
		return nil
	}
	return err
}

// reportUnmerged tells the person, once, of a change on disk that cannot be merged.
func (h *bufferHandle) reportUnmerged(s overlay.Snapshot) {
	b, state := h.buffer, h.file.lease.Extra()
	if !s.Behind || state.reported != nil && *state.reported == s.File.Stamp {
		return
	}
	state.reported = new(s.File.Stamp)
	switch name := filepath.Base(b.Path); {
	case s.File.Missing():
		h.tell(b, api.NoticeDeleted, "%s has been deleted on disk. Save it to keep your text.", name)
	case s.File.Unreadable != nil:
		h.tell(b, api.NoticeUnmerged, "%s has changed on disk, and is not merged: %v.", name, disk.Cause(s.File.Unreadable))
	case s.Unsaved:
		h.tell(b, api.NoticeUnmerged, "%s has changed on disk, and is not merged: the text that your changes started from is unknown.", name)
	}
}

// merge makes one merge. If decide is set, it may first settle conflicts for the person.
func (h *bufferHandle) merge(decide func(*merge.Merge)) error {
	b := h.buffer
	before := b.Snapshot()
	file, text := h.readFile(b.Path, before.Encoding)
	b.Observe(file)
	if file.Stamp != before.File.Stamp || b.Snapshot().Saved != before.Saved || file.Unreadable != nil {
		return errAgain
	}
	b.GuessSaved(func() *document.Document { return document.New(text.Content, h.client.Dialect) })
	h.look()
	saved := h.seen.Saved
	m := merge.Disk(saved, h.file.doc, text.Content)
	if decide != nil {
		decide(m)
	}
	s := &step{handle: h, change: edits.NewChange(h.plainReader(&h.file), m.Hunks, m.FinalNewline)}
	s.then = func(l *lease, after *document.Document) {
		b.Rebase(saved, m.Base(after), file.Fingerprint, len(m.Conflicts))
		if decide == nil {
			h.recordWrite(b, l, s.change.Before, after, s.change.Hunks(), file.Stamp.Modified())
		}
		fresh := l.Extra().noteConflicts(m.Conflicts, after, h.writerOf(b.Path))
		if decide == nil {
			h.announceMerge(b, len(s.change.Hunks()), fresh)
		}
		if fresh > 0 || len(m.Conflicts) != before.Conflicts {
			h.announceChanges(b.Path)
		}
	}
	if s.change.Idle() {
		s.then(h.file.lease, h.file.doc)
		return nil
	}
	h.modified = true
	err := h.push([]push{{step: s, handle: h}}, func() {}, func() {})
	if errors.Is(err, errUnconfirmed) {
		return edits.Refuse(api.Busy, "%s has changed on disk, and the editor has not confirmed the merge. Send the request again.", h.label(h.file.target))
	}
	return err
}

// plainReader returns a view of a snapshot that belongs to no session.
func (r *request) plainReader(s *snapshot) edits.Reader {
	return edits.Reader{Doc: s.doc, Now: s.now, Scheme: r.settings.Scheme}
}

// noteConflicts keeps a merge's conflicts, and returns how many of them are new.
func (m *merging) noteConflicts(found []merge.Conflict, merged *document.Document, origin review.Origin) (fresh int) {
	known := m.conflicts
	m.conflicts, m.merged = nil, nil
	for _, c := range found {
		next := conflict{c, origin}
		if i := slices.IndexFunc(known, func(other conflict) bool { return other.ID == c.ID }); i >= 0 {
			next.origin = known[i].origin
		} else {
			fresh++
		}
		m.conflicts, m.merged = append(m.conflicts, next), merged
	}
	return fresh
}

func (w *Workspace) announceMerge(b *overlay.Buffer, merged, conflicts int) {
	switch name := filepath.Base(b.Path); {
	case conflicts > 0 && merged > 0:
		w.tell(b, api.NoticeConflict, "%s: merged %s from the disk; %s with your lines.", name, count(merged, "change"), count(conflicts, "conflict"))
	case conflicts > 0:
		w.tell(b, api.NoticeConflict, "%s has changed on disk: %s with your lines.", name, count(conflicts, "conflict"))
	case merged > 0:
		w.tell(b, api.NoticeMerged, "%s: merged %s from the disk.", name, count(merged, "change"))
	}
}

// conflicts returns the buffer's conflicts, and the text whose lines they name.
func (h *bufferHandle) conflicts() ([]conflict, *document.Document) {
	state := h.file.lease.Extra()
	if h.seen.Conflicts == 0 {
		state.conflicts, state.merged = nil, nil // A save or a reload may have settled them.
	}
	return state.conflicts, state.merged
}

// warning words the buffer's conflicts for an agent, with both versions.
func (h *bufferHandle) warning() string {
	conflicts, doc := h.conflicts()
	if len(conflicts) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s was changed on disk in %s that the user had changed too. The editor keeps the user's version, and cannot be saved "+
		"by an agent, until the user chooses.", api.Conflict, h.label(h.file.target), count(len(conflicts), "place"))
	side := func(title string, lines []string, total int) {
		if total == 0 {
			title += " nothing"
		}
		text.WriteString("\n" + title)
		for _, line := range lines[:min(len(lines), shownConflictLines)] {
			if len(line) > shownConflictBytes {
				line = fmt.Sprintf("(a line of %d bytes)", len(line)) // Part of it might be copied for the whole.
			}
			text.WriteString("\n  " + line)
		}
		if total > shownConflictLines {
			fmt.Fprintf(&text, "\n  (and %d more lines)", total-shownConflictLines)
		}
	}
	for _, c := range conflicts[:min(len(conflicts), shownConflicts)] {
		side(fmt.Sprintf("At line %d, the editor has:", c.From+1), textsOf(doc, c.From, min(c.To, c.From+shownConflictLines)), c.To-c.From)
		side("The disk has:", c.Disk, len(c.Disk))
	}
	return text.String()
}

func textsOf(doc *document.Document, from, to int) []string {
	texts := []string{}
	for _, line := range doc.Lines(from, to) {
		texts = append(texts, line.Text)
	}
	return texts
}

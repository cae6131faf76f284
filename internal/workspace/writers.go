package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"hashline-ls/document"
	"hashline-ls/internal/api"
	"hashline-ls/internal/feedback"
	"hashline-ls/internal/journal"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/peers"
	"hashline-ls/internal/review"
	"hashline-ls/internal/state"
)

// This file says who has written a file. A host's hooks tell, before and after the host's own tools write, and so do editors.

const (
	writersFolder = "writers"
	// writerTime is how long a write is put down to an agent that has not said that it is done. The person may have said no.
	writerTime = 2 * time.Minute
	maxWriters = 1000
)

// writer is the note that an agent is about to write a file, or anything under a folder.
type writer struct {
	Author  string `json:"author"`
	Session string `json:"session"`
}

// ownWriteTime is how long after an editor has announced a write of its own another editor takes a write for that one.
const ownWriteTime = 3 * time.Second

// fellows returns the other editors that have a file open and record what is written to it.
func (w *Workspace) fellows(path string) []peers.Peer {
	self := w.self.Peer()
	return slices.DeleteFunc(w.directory.List(), func(p peers.Peer) bool { return p == self || !p.Holds(path) || !p.Info().Merges })
}

// noteOwnWrite tells other editors that have a file open that the next write is this one's: a save, a patch or a revert.
func (w *Workspace) noteOwnWrite(path string) {
	if len(w.fellows(path)) == 0 {
		return
	}
	if folder, err := w.state.Subfolder(writersFolder); err == nil {
		_ = os.WriteFile(filepath.Join(folder, state.NameOf("editor "+path)), []byte(w.self.Peer().String()), 0o600) // At worst there is a hunk too many.
	}
}

// recordsWrites reports whether this editor is the one to record a write to a file. Editors share the journal, so it is
// one of them: the one that has just written, which knows its own write from another program's, or else the first.
func (w *Workspace) recordsWrites(path string, written time.Time) bool {
	self, name := w.self.Peer().String(), w.state.Join(writersFolder, state.NameOf("editor "+path))
	if info, err := os.Stat(name); err == nil && !written.Before(info.ModTime()) && written.Sub(info.ModTime()) < ownWriteTime {
		author, _ := os.ReadFile(name)
		return string(author) == self
	}
	fellows := w.fellows(path)
	return len(fellows) == 0 || self < fellows[0].String()
}

// writerOf returns who is writing a file just now.
func (w *Workspace) writerOf(path string) review.Origin {
	origin := review.Origin{Kind: review.Merge, Author: "another program", Time: time.Now()}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		name := w.state.Join(writersFolder, state.NameOf(path))
		info, err := os.Stat(name)
		if err != nil || time.Since(info.ModTime()) > writerTime {
			continue
		}
		var found writer
		if data, _ := os.ReadFile(name); json.Unmarshal(data, &found) == nil {
			origin.Author, origin.Session = found.Author, found.Session
			break
		}
	}
	return origin
}

// written returns the files that a hook names, less those that are kept from the caller. With none, as for a shell command,
// it returns the workspace's folders.
func (r *request) written(paths []string) (targets []target) {
	if len(paths) == 0 {
		paths = r.caller.Roots
	}
	for _, path := range paths {
		if t, err := r.resolvePath(path); err == nil && !t.inGit {
			targets = append(targets, t)
		}
	}
	return targets
}

// WillWrite notes that the caller's own tool is about to write some files, or with no paths to run a command. What is then
// merged into open files appears in review under the caller's name, and so does a change to a closed file that is named.
func (w *Workspace) WillWrite(ctx context.Context, caller Caller, paths []string) error {
	r, err := w.newRequest(ctx, caller, new(api.Sender))
	if err != nil {
		return err
	}
	folder, err := w.state.Subfolder(writersFolder)
	if err != nil {
		return err
	}
	w.state.Prune(writersFolder, maxWriters, 1<<20, writerTime)
	author := feedback.OneLine(cmp.Or(r.caller.Author, "an agent"))
	note, _ := json.Marshal(writer{Author: author, Session: r.caller.Session})
	for _, t := range r.written(paths) {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, state.NameOf(t.path)), note, 0o600))
		if len(paths) == 0 || !w.stores(t.path) {
			continue
		}
		w.reviews.journal.TakeSnapshot(t.path) // An edit that the person declined has left its own behind.
		if len(r.holders(t)) > 0 {
			continue
		}
		h, openErr := r.open(t, searching)
		if openErr != nil {
			continue // It is not text, or has just been opened.
		}
		f := h.snapshot()
		origin := review.Origin{Kind: review.Patch, Author: author, Session: r.caller.Session}
		err = errors.Join(err, w.reviews.journal.PutSnapshot(t.path, journal.Snapshot{Origin: origin, Text: f.doc.String(), Missing: f.missing}))
		h.release()
	}
	return err
}

// Outcome is what a host says of an edit by its own tool. The person may have changed the file since [Workspace.WillWrite],
// while the host waited for approval, and that change must not become the agent's.
type Outcome struct {
	// Failed says that the tool wrote nothing.
	Failed bool
	// Before is the text that the tool found, and Diff a text that has every line that it added. A host may give neither.
	Before, Diff string
}

// textBefore returns the text that the tool changed into now. It is not known if the file has a new line that is not the tool's.
func (o Outcome) textBefore(snapshot, now string) (text string, known bool) {
	const byteOrderMark = "\uFEFF"
	// Hosts drop carriage returns and the byte order mark from the text that they report.
	plain := func(text string) string {
		return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
	}
	if o.Before == "" || plain(o.Before) == plain(snapshot) {
		return snapshot, o.Diff == "" || snapshot == "" || addsOnly(o.Diff, snapshot, now)
	}
	text = plain(o.Before)
	if strings.Contains(snapshot, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(snapshot, byteOrderMark) {
		text = byteOrderMark + text
	}
	return text, true
}

// addsOnly reports whether each line that a text has gained is one that a diff adds. Hosts differ about indentation.
func addsOnly(diff, before, after string) bool {
	available := map[string]int{}
	for line := range strings.Lines(before) {
		available[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(diff) {
		if added, found := strings.CutPrefix(line, "+"); found {
			available[strings.TrimSpace(added)]++
		}
	}
	for line := range strings.Lines(after) {
		line = strings.TrimSpace(line)
		available[line]--
		if line != "" && available[line] < 0 {
			return false
		}
	}
	return true
}

// DidWrite ends what WillWrite began, maybe in another process. It waits for the merges, and returns what the caller
// should hear: conflicts in those files, and whatever [Workspace.News] has.
func (w *Workspace) DidWrite(ctx context.Context, caller Caller, paths []string, outcome Outcome) (string, error) {
	r, err := w.newRequest(ctx, caller, new(api.Sender))
	if err != nil {
		return "", err
	}
	notes := r.written(paths)
	files := notes
	if len(paths) == 0 {
		files = nil
		if open := r.openPaths(); len(open) > 0 {
			files = r.written(open)
		}
	}
	var news []string
	for _, t := range files {
		status, statusErr := r.status(t)
		if statusErr == nil && len(status.Files) > 0 && status.Files[0].Warning != "" {
			news = append(news, status.Files[0].Warning)
		}
		if statusErr == nil && len(paths) > 0 && w.stores(t.path) {
			statusErr = r.recordOwnWrite(t, len(status.Files) > 0, outcome)
		}
		err = errors.Join(err, statusErr)
	}
	for _, t := range notes {
		os.Remove(w.state.Join(writersFolder, state.NameOf(t.path)))
	}
	return strings.Join(append(news, r.news()...), "\n"), err
}

// recordOwnWrite records how a closed file differs from the snapshot that WillWrite took. An editor records its own files.
func (r *request) recordOwnWrite(t target, open bool, outcome Outcome) error {
	was, taken := r.reviews.journal.TakeSnapshot(t.path)
	if !taken || open || outcome.Failed {
		return nil
	}
	h, err := r.open(t, searching)
	if err != nil {
		return err
	}
	defer h.release()
	f := h.snapshot()
	text, known := outcome.textBefore(was.Text, f.doc.String())
	if !known {
		return nil
	}
	was.Text, was.Missing = text, was.Missing && text == ""
	before := document.New(was.Text, document.Disk)
	edit := review.Edit{Origin: was.Origin, Before: before, After: before.Follow(f.doc.String(), document.Disk)}
	edit.Time, edit.Patch = time.Now(), review.NewPatchID()
	switch {
	case was.Missing && f.missing:
		return nil
	case was.Missing:
		edit.File, edit.Before = review.Created, nil
	case f.missing:
		edit.Whole, edit.After = review.Whole{File: review.Deleted, Bytes: []byte(was.Text)}, nil
	default:
		edit.Hunks = merge.Diff(edit.Before, edit.After)
	}
	return r.record(t, f.lease, api.Disk, edit)
}

// News returns what the caller's session has not heard yet: reverts of its hunks, and problems that came late.
func (w *Workspace) News(ctx context.Context, caller Caller) (string, error) {
	r, err := w.newRequest(ctx, caller, new(api.Sender))
	if err != nil {
		return "", err
	}
	return strings.Join(r.news(), "\n"), nil
}

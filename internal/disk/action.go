package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"
)

// An action is a change to the disk that takes one rename. A step is one action, or two if it renames and writes.
//
// Undoing an action depends only on what is logged and on which of its draft and backup exist, and can be repeated.
// That is what lets another process take over at any instant.
type action struct {
	// These fields are logged.
	kind actionKind
	path string
	to   string // the new name, for a move
	was  Text   // only the stamp is logged
	sum  uint64 // the hash of content
	tag  string // makes the names of the draft and the backup unique

	step       int
	content    string      // encoded
	model      string      // the file whose owner and mode the draft takes over, if any
	mode       fs.FileMode // the permissions of a draft without a model, or 0 for the usual ones
	inPlace    bool        // the file is overwritten, because a new one could not have its owner
	keepBackup bool
	modified   time.Time // if set, the modification time that the draft gets
	marked     time.Time // what markDraft asked for; a file system with coarser times does not keep it
}

type actionKind byte

const (
	replaceFile actionKind = 'w'
	createFile  actionKind = 'c'
	deleteFile  actionKind = 'd'
	moveFile    actionKind = 'm'
)

// plan turns a step into actions.
func plan(index int, step Step) ([]*action, error) {
	old := &action{kind: deleteFile, step: index, path: step.Path, was: step.Was}
	switch {
	case step.Was.Missing() && (step.Delete || step.RenameTo != ""):
		return nil, fs.ErrNotExist
	case step.Exact != nil:
		exact := step.Exact
		return []*action{{kind: createFile, step: index, path: step.Path, content: string(exact.Bytes), sum: xxhash.Sum64(exact.Bytes), mode: exact.Mode.Perm()}}, nil
	case step.Delete:
		return []*action{old}, nil
	case step.RenameTo != "" && step.Content == step.Was.Content:
		old.kind, old.to = moveFile, step.RenameTo
		return []*action{old}, nil
	}
	if err := checkText(step.Content); err != nil {
		return nil, err
	}
	content, err := step.Was.encoding.encode(step.Content)
	if err != nil {
		return nil, err
	} else if len(content) > MaxBytes {
		return nil, ErrTooLarge
	}
	write := &action{kind: createFile, step: index, path: step.Path, content: content, sum: xxhash.Sum64String(content)}
	switch {
	case step.RenameTo != "":
		write.path, write.model = step.RenameTo, step.Path
		return []*action{write, old}, nil
	case !step.Was.Missing():
		write.kind, write.was, write.model = replaceFile, step.Was, step.Path
	}
	return []*action{write}, nil
}

// The draft holds the new text. The backup is the old file itself, and the copy has the old text of a file written in place.
func (a *action) draft() string  { return besideName(a.path, a.tag, "new") }
func (a *action) backup() string { return besideName(a.path, a.tag, "old") }
func (a *action) copy() string   { return besideName(a.path, a.tag, "copy") }

// folderNeeded returns the folder in which the action makes a new name, or "".
func (a *action) folderNeeded() string {
	switch a.kind {
	case createFile:
		return filepath.Dir(a.path)
	case moveFile:
		return filepath.Dir(a.to)
	default:
		return ""
	}
}

// prepare checks that the file may be changed, and writes the draft.
func (a *action) prepare() error {
	if folder := a.folderNeeded(); folder != "" {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	if a.kind != createFile && StampOf(a.path) != a.was.Stamp {
		return ErrChanged
	}
	switch {
	case a.kind == moveFile:
		return nil
	case a.kind == deleteFile:
		_, err := writableModel(a.path)
		return err
	case a.mode != 0:
		return writeNew(a.draft(), a.content, &model{mode: a.mode})
	case a.model == "":
		return writeNew(a.draft(), a.content, nil)
	}
	like, err := writableModel(a.model)
	if err != nil {
		return err
	}
	if err := writeNew(a.draft(), a.content, like); err != nil {
		return err
	}
	if !a.modified.IsZero() {
		return os.Chtimes(a.draft(), time.Time{}, a.modified)
	}
	a.markDraft()
	a.inPlace = a.kind == replaceFile && like.ownerLost && !like.hasOtherNames
	if a.inPlace {
		return a.saveOld(a.copy(), &model{mode: 0o600})
	}
	return nil
}

// markDraft moves the draft's modification time on by the least amount. No later write can get that time, even within
// the same step of the clock, so the stamp will tell of one and the file need not be read again to find out.
func (a *action) markDraft() {
	marked := StampOf(a.draft()).Modified().Add(time.Nanosecond)
	if os.Chtimes(a.draft(), time.Time{}, marked) == nil {
		a.marked = marked
	}
}

func (a *action) saveOld(name string, like *model) error {
	old, err := a.was.encoding.encode(a.was.Content)
	if err != nil {
		return err
	}
	return writeNew(name, old, like)
}

// unchanged reports whether the file is still as it was read. It leaves out the time of the last change to the inode,
// which an earlier action on another name of the same file has moved on.
func (a *action) unchanged() bool {
	if !a.was.Settled {
		old, err := a.was.encoding.encode(a.was.Content)
		if err != nil || !hasBytes(a.path, old) {
			return false
		}
	}
	return a.was.Stamp.SameFile(StampOf(a.path))
}

// commit makes the change. It reports whether there is something to undo, which there can be after an error too.
func (a *action) commit() (started bool, err error) {
	if (a.kind == replaceFile || a.kind == deleteFile) && !awaitWriters(a.path) {
		return false, ErrInUse
	}
	if a.kind != createFile && !a.unchanged() {
		return false, ErrChanged
	}
	switch {
	case a.inPlace:
		return true, overwrite(a.path, a.content)
	case a.kind == replaceFile:
		return a.replace()
	case a.kind == createFile:
		err = renameNew(a.draft(), a.path)
	case a.kind == deleteFile:
		err = renameNew(a.path, a.backup())
	case a.kind == moveFile:
		err = renameNew(a.path, a.to)
	}
	switch {
	case errors.Is(err, fs.ErrExist) && a.kind == createFile && a.model == "":
		return false, ErrChanged
	case errors.Is(err, fs.ErrExist):
		return false, ErrExists
	}
	return err == nil, err
}

// awaitWriters waits briefly until no program has a file open for writing, and reports whether that came about.
// Such a program would go on writing to the old file after it has lost its name.
func awaitWriters(path string) bool {
	for pause := time.Millisecond; BeingWritten(path); pause *= 2 {
		if pause > 300*time.Millisecond {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

func (a *action) replace() (started bool, err error) {
	linked := link(a.path, a.backup()) == nil
	if !linked {
		// Some file systems have no hard links, so the backup has to be a copy.
		like, err := writableModel(a.path)
		if err == nil {
			err = a.saveOld(a.backup(), like)
		}
		if err != nil {
			return false, err
		} else if !a.unchanged() {
			return false, ErrChanged
		}
	}
	if err := renameOver(a.draft(), a.path); err != nil {
		return false, err
	}
	// A writer that came after the last check has opened the old file, and undoing brings that file back.
	if linked && (BeingWritten(a.backup()) || !a.was.Stamp.SameFile(StampOf(a.backup()))) {
		return true, ErrChanged
	}
	return true, nil
}

// undo takes the change back if it has been made. It returns ErrChanged if someone has changed the file since.
func (a *action) undo() error {
	switch {
	case a.kind == moveFile && a.was.Stamp.SameFile(StampOf(a.path)):
		return nil
	case a.kind == moveFile && !a.was.Stamp.SameFile(StampOf(a.to)):
		return ErrChanged
	case a.kind == moveFile:
		return moveBack(a.to, a.path)
	case exists(a.copy()):
		return undoOverwrite(a.path, a.copy(), a.draft())
	case exists(a.draft()), a.kind != createFile && !exists(a.backup()):
		return nil
	case a.kind == deleteFile:
		return moveBack(a.backup(), a.path)
	case !awaitWriters(a.path):
		return ErrChanged
	}
	is, err := readBytes(a.path)
	switch {
	case a.kind == createFile && err == nil && is.Missing():
		return nil
	case errors.Is(err, ErrNotAFile), errors.Is(err, ErrTooLarge):
		return ErrChanged
	case err != nil:
		return err
	case is.Missing() || xxhash.Sum64String(is.Content) != a.sum || BeingWritten(a.path) || StampOf(a.path) != is.Stamp:
		return ErrChanged
	case a.kind == createFile:
		return renameOver(a.path, a.draft())
	}
	return renameOver(a.backup(), a.path)
}

func moveBack(from, to string) error {
	err := renameNew(from, to)
	if errors.Is(err, fs.ErrExist) {
		return ErrChanged
	}
	return err
}

func (a *action) removeBackup() {
	if a.keepBackup {
		return
	}
	if a.inPlace {
		os.Remove(a.copy())
		os.Remove(a.draft())
	} else if a.kind == replaceFile || a.kind == deleteFile {
		removeInBackground(a.backup())
	}
}

// besideName returns the name of a hidden file in path's folder.
func besideName(path, tag, suffix string) string {
	folder, name := filepath.Split(path)
	return fmt.Sprintf("%s.%.40s.hashline-%s.%s", folder, name, tag, suffix)
}

// IsDraft reports whether a path is that of a file which is about to replace another, or stands by to restore it.
func IsDraft(path string) bool {
	matched, _ := filepath.Match(".*.hashline-????????.*", filepath.Base(path))
	return matched
}

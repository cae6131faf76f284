package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/cespare/xxhash/v2"
)

// A model is the file whose mode, owner and access list a new file takes over.
type model struct {
	mode          fs.FileMode
	path          string
	info          fs.FileInfo // nil if there is no such file, and only the mode is given
	hasOtherNames bool
	ownerLost     bool // set by writeNew if the new file could not be given the same owner
}

// writableModel describes a file, and returns ErrReadOnly if this user may not write to it.
func writableModel(path string) (*model, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrChanged
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, ErrNotAFile
	}
	if info.Mode().Perm()&0o222 == 0 {
		return nil, ErrReadOnly // to the superuser as well
	}
	if err := checkWritable(path); err != nil {
		return nil, err
	}
	return &model{mode: info.Mode(), path: path, info: info, hasOtherNames: hasOtherNames(path, info)}, nil
}

func readOnly(cause error) error { return fmt.Errorf("%w (%w)", ErrReadOnly, Cause(cause)) }

// writeNew writes a new file and syncs it. Without a model, it gets the attributes of any new file.
func writeNew(name, content string, like *model) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = 0o600
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noWait, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err == nil && like != nil {
		like.ownerLost = like.info != nil && !copyOwnership(file, like)
		err = file.Chmod(like.mode)
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// overwrite writes a file in place, which keeps its owner.
func overwrite(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|noWait, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err == nil {
		err = file.Truncate(int64(len(content)))
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// undoOverwrite gives a file its old text back, however far writing the new one had come.
func undoOverwrite(path, oldCopy, newCopy string) error {
	is, isErr := readBytes(path)
	before, beforeErr := readBytes(oldCopy)
	after, afterErr := readBytes(newCopy)
	switch err := errors.Join(isErr, beforeErr, afterErr); {
	case err != nil:
		return err
	case is.Content == before.Content:
		return nil
	case is.Missing() || !isMixture(is.Content, before.Content, after.Content):
		return ErrChanged
	}
	return overwrite(path, before.Content)
}

// isMixture reports whether a text could be left by writing one of two texts over the other and stopping part way.
func isMixture(text, a, b string) bool {
	for i := range len(text) {
		if (i >= len(a) || text[i] != a[i]) && (i >= len(b) || text[i] != b[i]) {
			return false
		}
	}
	return len(text) >= min(len(a), len(b))
}

// Unshare gives a file that has other names (hard links) an inode of its own, so that writing it in place leaves the
// others alone. The content, the mode and the modification time stay. It reports whether it did so.
func Unshare(logFolder, path string) (bool, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil || !info.Mode().IsRegular() || !hasOtherNames(path, info) {
		return false, err
	}
	was, err := readBytes(path)
	if err != nil {
		return false, err
	}
	// Editors take a new modification time for another program's write.
	rewrite := &action{kind: replaceFile, path: path, model: path, was: was, content: was.Content, sum: xxhash.Sum64String(was.Content), modified: was.Stamp.Modified()}
	t := &Transaction{actions: []*action{rewrite}}
	if err := t.run(logFolder); err != nil {
		return false, err
	}
	t.Finish()
	return true, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// renameIfFree is renameNew for a file system that cannot check and rename in one step.
func renameIfFree(from, to string) error {
	if exists(to) {
		return fs.ErrExist
	}
	return renameOver(from, to)
}

func removeEmptyFolder(path string) { _ = syscall.Rmdir(path) }

// link is a variable so that tests can stand in for a file system without hard links.
var link = os.Link

// Package journal stores pending hunks in the user's own state directory, where they outlive every process.
//
// Any number of processes may use one journal. Each write holds a lock, and either appends a checksummed frame or
// renames a whole new file into place. Nothing is synced to the disk, so a power cut may lose the last changes,
// but what is then read is a state that the journal once had. docs/review.md describes the format.
package journal

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
)

// The journal's folders.
const (
	hunksFolder     = "hunks"
	newsFolder      = "news"
	patchesFolder   = "patches"
	snapshotsFolder = "snapshots"
	locksFolder     = "locks"
)

// lockPatience bounds the wait for a lock, whose holder may have been suspended.
const lockPatience = 5 * time.Second

// Journal is the store in one folder. Any goroutine may use it.
type Journal struct {
	folder string
	// paths maps the names of entries to the files that they are about, which a removed entry can no longer tell.
	paths sync.Map
}

// DefaultFolder returns the journal's place in the user's state directory.
func DefaultFolder() (string, error) {
	root := os.Getenv("XDG_STATE_HOME")
	var err error
	switch {
	case filepath.IsAbs(root):
	case runtime.GOOS == "windows":
		root, err = os.UserCacheDir() // It is %LocalAppData%, which is not cleaned and does not roam.
	case runtime.GOOS == "darwin":
		root, err = os.UserConfigDir()
	default:
		root, err = os.UserHomeDir()
		root = filepath.Join(root, ".local", "state")
	}
	if err != nil {
		return "", fmt.Errorf("there is no place for the journal: %w", err)
	}
	return filepath.Join(root, "hashline-ls", "journal"), nil
}

// Open returns the journal in a folder, which is made when something is first written.
func Open(folder string) *Journal { return &Journal{folder: filepath.Clean(folder)} }

// file returns where the item with a key is kept.
func (j *Journal) file(folder, key string) string {
	// Every reply asks for news, so this avoids the cost of fmt and of cleaning the path.
	const separator = string(filepath.Separator)
	return j.folder + separator + folder + separator + hex.EncodeToString(binary.BigEndian.AppendUint64(nil, xxhash.Sum64String(key)))
}

// lockFile returns the lock that guards a file. Files share a few locks, so that no lock ever has to be removed.
func (j *Journal) lockFile(file string) string {
	return filepath.Join(j.folder, locksFolder, filepath.Base(file)[:1])
}

// locked runs work while it holds a file's lock.
func (j *Journal) locked(file string, work func() error) error {
	lock := flock.New(j.lockFile(file))
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	err := inFolder(lock.Path(), func() error {
		_, err := lock.TryLockContext(ctx, time.Millisecond)
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another process has held the journal's lock %s for %v", lock.Path(), lockPatience)
	}
	if err != nil {
		return err
	}
	return errors.Join(work(), lock.Close())
}

// inFolder runs create, and again after making the file's folder if that was missing.
func inFolder(file string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return create()
}

// replace gives a file new content all at once. The caller holds its lock.
func replace(file string, data []byte) error {
	draft := file + ".draft"
	if err := inFolder(file, func() error { return os.WriteFile(draft, data, 0o600) }); err != nil {
		os.Remove(draft)
		return err
	}
	return os.Rename(draft, file)
}

// unlessMissing returns an error, unless it says that a file does not exist.
func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

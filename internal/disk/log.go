package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

// An intentLog is a file that says what a transaction is about to do. It holds paths, stamps and hashes, and no text.
// Its owner keeps it locked, so a log that can be locked belongs to a process that has died.
//
// The first line is one byte that says what to do after a crash. It is overwritten in place, which needs no free space.
// Each further line is a folder that the transaction makes, or an action. An empty line ends the log.
type intentLog struct {
	file  *os.File
	state byte
}

const (
	keepAfterCrash = 'K' // nothing has been changed yet, or everything has; only drafts and backups need removing
	undoAfterCrash = 'U'

	logSuffix = ".log"
	// spareName is the file of a finished log, kept for the next one. Making and freeing an inode for each log took a
	// tenth of a small patch's processor time on ext4.
	spareName    = "spare"
	folderFormat = "folder %q\n"
	actionFormat = "action %c %s %q %q %d %d %d %d %d\n"
)

// newTag returns eight random characters.
func newTag() string { return rand.Text()[:8] }

func (t *Transaction) createLog(folder string) error {
	record := []byte{keepAfterCrash, '\n'}
	for _, made := range t.folders {
		record = fmt.Appendf(record, folderFormat, made)
	}
	for _, a := range t.actions {
		a.tag = newTag()
		was := a.was.Stamp
		record = fmt.Appendf(record, actionFormat, a.kind, a.tag, a.path, a.to, a.sum, was.device, was.inode, was.size, was.modified)
	}
	file, err := createLocked(folder)
	if err != nil {
		return err
	}
	log := &intentLog{file: file, state: keepAfterCrash}
	if _, err := file.Write(append(record, '\n')); err != nil {
		log.remove()
		return err
	}
	t.log = log
	return nil
}

func createLocked(folder string) (*os.File, error) {
	for {
		name := filepath.Join(folder, newTag()+logSuffix)
		flags := os.O_RDWR | os.O_CREATE | noWait
		if renameNew(filepath.Join(folder, spareName), name) != nil {
			flags |= os.O_EXCL
		}
		file, err := os.OpenFile(name, flags, 0o600)
		if errors.Is(err, fs.ErrNotExist) {
			err = os.MkdirAll(folder, 0o700)
			if err == nil {
				file, err = os.OpenFile(name, flags, 0o600)
			}
		}
		if err != nil {
			return nil, err
		}
		// Until the file is locked, Recover may take it for a dead process's log and remove it.
		locked, err := tryLock(file)
		if locked && exists(name) {
			return file, nil
		}
		file.Close()
		os.Remove(name)
		if err != nil {
			return nil, err
		}
	}
}

func (l *intentLog) mark(state byte) error {
	if l.state == state {
		return nil
	}
	_, err := l.file.WriteAt([]byte{state}, 0)
	if err == nil {
		l.state = state
	}
	return err
}

// retire keeps a finished log's file as the spare. If its next owner dies before writing to it, the old lines are read
// again. That does no harm, because they only ask for drafts and backups to be removed, and those are gone.
func (l *intentLog) retire() {
	name := l.file.Name()
	// Windows renames no open file.
	if l.state != keepAfterCrash || runtime.GOOS == "windows" || renameNew(name, filepath.Join(filepath.Dir(name), spareName)) != nil {
		l.remove()
		return
	}
	l.file.Close()
}

func (l *intentLog) remove() {
	err := os.Remove(l.file.Name())
	l.file.Close()
	if err != nil {
		os.Remove(l.file.Name()) // Windows removes no open file
	}
}

// adopt returns the transaction of a log whose owner has died, or nil.
func adopt(name string) *Transaction {
	file, err := os.OpenFile(name, os.O_RDWR|noWait, 0)
	if err != nil {
		return nil
	}
	locked, _ := tryLock(file)
	if !locked || !exists(name) {
		file.Close()
		return nil
	}
	record, err := io.ReadAll(file)
	if err != nil {
		file.Close()
		return nil
	}
	t := &Transaction{log: &intentLog{file: file, state: keepAfterCrash}}
	// A line that does not parse was cut short by the crash, before anything else was done.
	for line := range strings.Lines(string(record)) {
		if line == "\n" {
			break
		}
		var folder string
		var a action
		was := &a.was.Stamp
		if _, err := fmt.Sscanf(line, folderFormat, &folder); err == nil {
			t.folders = append(t.folders, folder)
		} else if _, err := fmt.Sscanf(line, actionFormat, &a.kind, &a.tag, &a.path, &a.to, &a.sum, &was.device, &was.inode, &was.size, &was.modified); err == nil {
			t.actions = append(t.actions, &a)
		}
	}
	if len(record) > 0 && record[0] == undoAfterCrash {
		t.log.state, t.made = undoAfterCrash, len(t.actions)
	}
	return t
}

// emptyLogFolder is the stamp of the log folder when it was last seen to hold no log.
var emptyLogFolder atomic.Pointer[Stamp]

// recoveryWait is how long Recover waits for another process that is recovering, and may have been suspended.
const recoveryWait = 5 * time.Second

// Recover ends the transactions that dead processes have left in logFolder. Each is kept if it was decided, and rolled
// back if not. It leaves live transactions alone, and returns the paths that it could not restore.
// While nothing happens in the folder, it costs one system call.
func Recover(logFolder string) (stuck []string) {
	start := time.Now()
	stamp := StampOf(logFolder)
	if empty := emptyLogFolder.Load(); stamp == (Stamp{}) || empty != nil && *empty == stamp {
		return nil
	}
	entries, err := os.ReadDir(logFolder)
	var logs []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), logSuffix) {
			logs = append(logs, filepath.Join(logFolder, entry.Name()))
		}
	}
	if len(logs) == 0 {
		if err == nil && stamp.settledAt(start) {
			emptyLogFolder.Store(new(stamp))
		}
		return nil
	}
	// A log that is being recovered is locked like a live one. This second lock makes the caller wait for the outcome.
	if guard, err := os.OpenFile(filepath.Join(logFolder, "recovery.lock"), os.O_RDWR|os.O_CREATE|noWait, 0o600); err == nil {
		defer guard.Close()
		for time.Since(start) < recoveryWait {
			if locked, err := tryLock(guard); locked || err != nil {
				break
			}
			time.Sleep(time.Millisecond)
		}
	}
	for _, name := range logs {
		if t := adopt(name); t != nil {
			stuck = append(stuck, t.RollBack()...) // for a decided one, there is nothing to undo and this only cleans up
		}
	}
	return stuck
}

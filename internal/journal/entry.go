package journal

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"hashline-ls/document"
	"hashline-ls/internal/review"
)

// An entry is written anew once this many edits have been appended to it, or it has this many bytes.
// That keeps loading quick, and applies the ledger's bounds.
const (
	mostAppended = 256
	mostBytes    = 2 * review.MaxBytes
)

// smallEntry is the size up to which a patch appends even a whole ledger, which is much cheaper than a new file.
const smallEntry = 256 << 10

// Entry is one file's ledger, with its place in the journal. Any goroutine may use it.
type Entry struct {
	*review.Ledger
	journal *Journal

	// mu guards the fields below. It is taken before the journal's lock, and that before the ledger's.
	mu    sync.Mutex
	path  string
	stamp stamp // of what was last read or written
	sound bool  // whether all of what was last read could be used
}

// Load returns the entry of the file at an absolute path. It is empty if there is none, and has what can still be read
// if it is damaged. Even with an error it can be used, and holds its hunks in memory.
func (j *Journal) Load(path string) (*Entry, error) {
	e := j.newEntry(path)
	_, err := e.Refresh()
	return e, err
}

func (j *Journal) newEntry(path string) *Entry {
	ledger, _ := review.Decode(nil)
	return &Entry{Ledger: ledger, journal: j, path: path}
}

// entryFile returns where a file's hunks are kept.
func (j *Journal) entryFile(path string) string { return j.file(hunksFolder, path) }

// stale reports whether another has written the entry since this one last did, or read it.
func (e *Entry) stale() (bool, error) {
	file, err := os.Open(e.journal.entryFile(e.path))
	if err != nil {
		return e.stamp != stamp{}, unlessMissing(err)
	}
	defer file.Close()
	now, err := readStamp(file)
	return now != e.stamp, err
}

// Refresh takes in what other processes have written, and reports whether there was anything.
// This entry's unsaved changes stay. If there is nothing, it costs one small read.
func (e *Entry) Refresh() (changed bool, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	stale, err := e.stale()
	if err != nil || !stale {
		return false, err
	}
	err = e.journal.locked(e.journal.entryFile(e.path), e.read)
	return err == nil, err
}

// read needs the entry's lock.
func (e *Entry) read() error {
	file := e.journal.entryFile(e.path)
	data, err := os.ReadFile(file)
	if unlessMissing(err) != nil {
		return err
	}
	found, err := parse(data)
	if err != nil && !errors.Is(err, errNoHeader) {
		return err
	}
	if found.path != e.path {
		found = contents{damaged: true}
	}
	// Damage costs the hunks from there on. The next write replaces the entry.
	ledger, err := review.Decode(found.payloads)
	e.Rebase(ledger)
	e.stamp, e.sound = stampOf(data), err == nil && !found.damaged
	e.journal.paths.Store(filepath.Base(file), e.path)
	return nil
}

// Save writes the ledger if it has changed, together with whatever other processes have written meanwhile.
// Its cost grows with the file and its hunks, so an editor's server calls it behind the request.
func (e *Entry) Save() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.save()
}

func (e *Entry) save() error {
	if !e.Unsaved() {
		return nil
	}
	return e.journal.locked(e.journal.entryFile(e.path), func() error { return e.write(false) })
}

// write needs the entry's lock. In a hurry, it may leave earlier states in the file, with the text of hunks that are gone.
func (e *Entry) write(hurry bool) error {
	stale, err := e.stale()
	if err == nil && stale {
		err = e.read()
	}
	if err != nil {
		return err
	}
	file := e.journal.entryFile(e.path)
	e.journal.paths.Store(filepath.Base(file), e.path)
	return e.Store(func(stored review.Stored) error {
		var data []byte
		var err error
		switch {
		case stored.Data == nil:
			err = unlessMissing(os.Remove(file))
		case hurry && e.sound && e.stamp.size+uint64(len(stored.Data)) < smallEntry:
			return appendTo(file, appendFrame(nil, e.stamp.size, stored.Data, stored.After, 0))
		default:
			data = appendFrame(header(e.path), 0, stored.Data, stored.After, 0)
			err = replace(file, data)
		}
		if err == nil {
			e.stamp = stampOf(data)
		}
		return err
	})
}

func appendTo(name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Record adds an edit to the entry of a file that no editor has open. Unless another program has changed the file since
// its last edit, this appends to the entry without reading it, whatever the size of either.
func (j *Journal) Record(path string, edit review.Edit) error {
	stored, err := review.EncodeEdit(edit)
	if err != nil || stored.Data == nil {
		return err
	}
	defer j.sometimesPrune()
	return j.locked(j.entryFile(path), func() error {
		if j.append(path, stored) {
			return nil
		}
		e := j.newEntry(path)
		e.Record(edit)
		return e.write(true)
	})
}

// CatchUp has a closed file's entry follow what other programs have written, so that the next Record only appends.
func (j *Journal) CatchUp(path string, doc *document.Document) error {
	file, err := os.Open(j.entryFile(path))
	if err != nil {
		return unlessMissing(err)
	}
	s, err := readStamp(file)
	file.Close()
	if err != nil || s.last.fingerprint == doc.Fingerprint() {
		return err
	}
	return j.locked(j.entryFile(path), func() error {
		e := j.newEntry(path)
		if err := e.read(); err != nil {
			return err
		}
		e.Follow(doc)
		return e.write(true)
	})
}

// append reports whether it could add an edit to an entry as it is. It needs the entry's lock.
func (j *Journal) append(path string, edit review.Stored) bool {
	file, err := os.OpenFile(j.entryFile(path), os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	if about, _, err := readHeader(file); err != nil || about != path {
		return false
	}
	s, err := readStamp(file)
	if err != nil || !s.whole() || s.last.fingerprint != edit.Before || s.last.appended >= mostAppended || s.size >= mostBytes {
		return false
	}
	_, err = file.WriteAt(appendFrame(nil, s.size, edit.Data, edit.After, s.last.appended+1), int64(s.size))
	return err == nil
}

// Move has the entry follow its file to a new path.
func (e *Entry) Move(path string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	err := errors.Join(e.save(), e.journal.Move(e.path, path))
	e.path = path
	return err
}

// coveredSuffix marks the entry of a deleted file whose path another file has moved to. It returns if that file leaves.
const coveredSuffix = ".covered"

// Move has a file's hunks follow it to a new path.
func (j *Journal) Move(from, to string) error {
	if from == to {
		return nil
	}
	source, target := j.entryFile(from), j.entryFile(to)
	move := func() error {
		data, err := os.ReadFile(source)
		if unlessMissing(err) != nil {
			return err
		}
		found, err := parse(data)
		if err != nil && !errors.Is(err, errNoHeader) {
			return err
		}
		if err := unlessMissing(os.Rename(target, target+coveredSuffix)); err != nil {
			return err
		}
		if len(found.payloads) > 0 {
			// The trailers are not carried over, so the next edit writes the entry anew.
			moved := header(to)
			for _, payload := range found.payloads {
				moved = appendFrame(moved, 0, payload, 0, mostAppended)
			}
			if err := replace(target, moved); err != nil {
				return err
			}
		}
		j.paths.Store(filepath.Base(source), from)
		return errors.Join(unlessMissing(os.Remove(source)), unlessMissing(os.Rename(source+coveredSuffix, source)))
	}
	// Two locks are always taken in the order of their names.
	first, second := min(source, target), max(source, target)
	if j.lockFile(first) == j.lockFile(second) {
		return j.locked(first, move)
	}
	return j.locked(first, func() error { return j.locked(second, move) })
}

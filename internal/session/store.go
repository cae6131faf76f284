// Package session keeps what each session has been shown of each file, in memory and in the cache.
//
// Invariants:
//   - One request at a time has a file's [Lease], and only it uses that file's memories.
//   - The cache may lack what a session was shown, but never holds an older memory than the session has.
//   - Opening and closing a document never wait for a request.
package session

import (
	"context"
	"slices"
	"sync"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/state"
)

// idleFiles is how many closed files stay in memory, so that their lines can be followed without the cache.
const idleFiles = 256

// Store is safe for concurrent use.
type Store[Extra any] struct {
	folder *state.Folder
	// patience is how long a lease waits for another process.
	patience time.Duration
	// idleBytes bounds the memory of closed files. The latest always stays.
	idleBytes  int
	background sync.WaitGroup

	mu    sync.Mutex
	files map[string]*file[Extra]
	idle  []*file[Extra] // closed and unused, the oldest first
}

// file is a file or a document that is open, in use, or was so lately.
type file[Extra any] struct {
	key  string
	path string // empty unless the file is, or may be, on disk
	// lock holds a token while the file is leased.
	lock chan struct{}

	// Guarded by the store's mutex.
	users, weight int
	latest        *document.Document // for a document that is opened while the file is leased
	// due is what a document that has been closed has left for whoever has the lease next.
	due []func(*Lease[Extra])

	// Guarded by the lock.
	history
	text    disk.Text // what doc was made of, if that was the disk
	notUTF8 bool      // that text is in an unknown encoding
	flush   *time.Timer
	// onDisk says that doc has followed the disk since it was last an open document's.
	onDisk bool
	extra  Extra
}

// NewStore returns a store whose cache is in a state folder. Each file has a value of type Extra, for the lease's holder.
func NewStore[Extra any](folder *state.Folder, patience time.Duration, idleBytes int) *Store[Extra] {
	return &Store[Extra]{folder: folder, patience: patience, idleBytes: idleBytes, files: map[string]*file[Extra]{}}
}

// use returns a file, which stays in the table until a matching call of leave.
func (s *Store[Extra]) use(key, path string) *file[Extra] {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.files[key]
	if f == nil {
		f = &file[Extra]{key: key, path: path, lock: make(chan struct{}, 1)}
		s.files[key] = f
	} else if f.users == 0 {
		s.idle = slices.DeleteFunc(s.idle, func(other *file[Extra]) bool { return other == f })
	}
	f.users++
	return f
}

func (s *Store[Extra]) leave(f *file[Extra]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f.users--
	if f.users > 0 {
		return
	}
	// With no users, nobody holds the file's lock or waits for it.
	if f.doc == nil || len(f.sessions) == 0 {
		delete(s.files, f.key)
		return
	}
	const bytesPerLine, bytesPerName = 40, 64
	f.weight = f.doc.Size() + bytesPerLine*f.doc.Len() + bytesPerName*f.names()
	s.idle = append(s.idle, f)
	total := 0
	for _, idle := range s.idle {
		total += idle.weight
	}
	for len(s.idle) > idleFiles || len(s.idle) > 1 && total > s.idleBytes {
		total -= s.idle[0].weight
		delete(s.files, s.idle[0].key)
		s.idle = slices.Delete(s.idle, 0, 1)
	}
}

// Open returns the document for a text that an editor has opened, with the identities that its lines had before.
// The file stays in memory until Close.
func (s *Store[Extra]) Open(key, path, text string, dialect document.Dialect) *document.Document {
	f := s.use(key, path)
	select {
	case f.lock <- struct{}{}:
		now, cancel := context.WithCancel(context.Background())
		cancel()
		l := s.begin(s.use(key, path))
		defer l.Release()
		return l.adopt(now, text, dialect)
	default:
	}
	s.mu.Lock()
	latest := f.latest
	s.mu.Unlock()
	if latest == nil {
		return document.New(text, dialect)
	}
	return latest.Follow(text, dialect)
}

// begin makes the lease of a file whose lock the caller has just taken.
func (s *Store[Extra]) begin(f *file[Extra]) *Lease[Extra] {
	l := &Lease[Extra]{store: s, file: f}
	s.mu.Lock()
	due := f.due
	f.due = nil
	s.mu.Unlock()
	for _, do := range due {
		do(l)
	}
	return l
}

// Close hands a file back to the disk, with its document's last text. It has last called with the lease, before any
// later request gets that. In the background it brings the cache up to date, and calls done.
func (s *Store[Extra]) Close(key, path string, doc *document.Document, last func(*Lease[Extra]), done func()) {
	f := s.use(key, path)
	s.mu.Lock()
	f.latest = doc
	f.users-- // This stands for the use that Open began.
	f.due = append(f.due, func(l *Lease[Extra]) {
		if f.doc == nil || f.doc.SharesHistory(doc) && !f.onDisk {
			f.setDocument(doc)
		}
		last(l)
	})
	s.mu.Unlock()
	s.background.Go(func() {
		defer done()
		f.lock <- struct{}{}
		l := s.begin(f)
		defer l.Release()
		l.flushCache()
	})
}

// Wait returns once every closed file is in the cache.
func (s *Store[Extra]) Wait() { s.background.Wait() }

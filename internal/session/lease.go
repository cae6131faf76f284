package session

import (
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/state"
)

// ErrBusy reports that another request has had a file for too long.
var ErrBusy = errors.New("the file is in use")

// Lease is one request's exclusive use of a file. It must be released.
type Lease[Extra any] struct {
	store *Store[Extra]
	file  *file[Extra]
	// entry is held from LockDisk on. Its lock keeps other processes from patching the file.
	entry *state.Entry
	// shown says that a memory may have changed, and lasting that its session can go on in another process.
	shown, lasting bool
}

// Acquire waits for a file's lease. It calls yield before it waits.
func (s *Store[Extra]) Acquire(ctx context.Context, key, path string, yield func()) (*Lease[Extra], error) {
	f := s.use(key, path)
	select {
	case f.lock <- struct{}{}:
		return s.begin(f), nil
	default:
	}
	yield()
	err := ErrBusy
	select {
	case f.lock <- struct{}{}:
		return s.begin(f), nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(3 * s.patience):
	}
	s.leave(f)
	return nil, err
}

// Extra returns the value that the store's user keeps for the file.
func (l *Lease[Extra]) Extra() *Extra { return &l.file.extra }

// Memory returns what a session has been shown of the file. A lasting session is one that can outlive this process.
func (l *Lease[Extra]) Memory(name string, lasting bool) *edits.Memory {
	f, key := l.file, xxhash.Sum64String(name)
	l.shown, l.lasting = true, l.lasting || lasting
	if !slices.Contains(f.ahead, key) {
		f.ahead = append(f.ahead[max(0, len(f.ahead)-4*maxSessions):], key)
	}
	return f.memory(key)
}

// locker is [state.Folder.Lock] or [state.Folder.LockExisting].
type locker func(*state.Folder, context.Context, string) (*state.Entry, error)

func (l *Lease[Extra]) lockEntry(ctx context.Context, lock locker) (*state.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, l.store.patience)
	defer cancel()
	entry, err := lock(l.store.folder, ctx, l.file.path)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrBusy
	}
	return entry, err
}

// LockDisk keeps other processes from the file until the lease is released.
func (l *Lease[Extra]) LockDisk(ctx context.Context) (err error) {
	l.entry, err = l.lockEntry(ctx, (*state.Folder).Lock)
	return err
}

// ReadDisk returns the file as it is on disk, with its lines followed from the last text that any process saw.
// It needs LockDisk. With an error, the text is what [disk.Read] gave.
func (l *Lease[Extra]) ReadDisk() (disk.Text, *document.Document, error) {
	f := l.file
	changed := f.doc == nil || !f.onDisk
	if changed || !f.text.Settled || disk.StampOf(f.path) != f.text.Stamp {
		text, err := disk.Read(f.path)
		if err != nil {
			return text, nil, err
		}
		if text.Content == f.text.Content {
			text.Content = f.text.Content // The document's lines point into this copy.
		} else {
			changed = true
		}
		f.text = text
	}
	if changed {
		f.notUTF8 = !utf8.ValidString(f.text.Content)
	}
	if changed || l.entry.Generation() != f.generation {
		f.follow(l.entry, f.text.Content, document.Disk)
	}
	f.onDisk = true
	return f.text, f.doc, nil
}

// Document returns the text that the file was last known to have, or nil.
func (l *Lease[Extra]) Document() *document.Document { return l.file.doc }

// NotUTF8 reports whether the text that ReadDisk gave has bytes that are not UTF-8.
func (l *Lease[Extra]) NotUTF8() bool { return l.file.notUTF8 }

// Wrote notes that the file on disk now has a document's text.
func (l *Lease[Extra]) Wrote(text disk.Text, doc *document.Document) {
	l.file.setDocument(doc)
	l.file.text, l.file.notUTF8, l.shown = text, !utf8.ValidString(text.Content), true
}

// Knows reports whether the memories refer to the lines of an open document. If not, the document needs Adopt.
// Other processes count only for a lasting session, which saves the others a look at the cache.
func (l *Lease[Extra]) Knows(doc *document.Document, lasting bool) bool {
	f := l.file
	return f.doc != nil && f.doc.SharesHistory(doc) && !f.onDisk && (!lasting || !l.overtaken())
}

// overtaken reports whether another process has written the cache since this one did. A cache that was cleaned away has not.
func (l *Lease[Extra]) overtaken() bool {
	if l.file.path == "" {
		return false
	}
	generation := l.store.folder.Generation(l.file.path)
	return generation != l.file.generation && generation != 0
}

// Adopt returns a function that gives an open document the identities that the memories refer to. Adopt may wait, and the function does not.
func (l *Lease[Extra]) Adopt(ctx context.Context) func(*document.Document) *document.Document {
	entry := l.foreignEntry(ctx)
	return func(doc *document.Document) *document.Document { return l.follow(entry, doc.String(), doc.Dialect()) }
}

func (l *Lease[Extra]) adopt(ctx context.Context, text string, dialect document.Dialect) *document.Document {
	return l.follow(l.foreignEntry(ctx), text, dialect)
}

// foreignEntry returns the locked entry if another process has written it, and otherwise nil.
func (l *Lease[Extra]) foreignEntry(ctx context.Context) *state.Entry {
	if !l.overtaken() {
		return nil
	}
	entry, _ := l.lockEntry(ctx, (*state.Folder).LockExisting) // Without it, sessions only forget.
	return entry
}

func (l *Lease[Extra]) follow(entry *state.Entry, text string, dialect document.Dialect) *document.Document {
	if entry != nil {
		defer entry.Unlock()
	}
	f := l.file
	f.follow(entry, text, dialect)
	f.text, f.onDisk = disk.Text{}, false
	return f.doc
}

// Saw notes the snapshot of an open document that the request uses.
func (l *Lease[Extra]) Saw(doc *document.Document) { l.file.setDocument(doc) }

// TakeOver gives a file that has been renamed the history of its old name.
func (l *Lease[Extra]) TakeOver(old *Lease[Extra]) {
	f := l.file
	f.doc, f.sessions, f.outlined = old.file.doc, old.file.sessions, false
	f.text, f.onDisk, f.notUTF8 = disk.Text{}, true, false
	f.generation = l.store.folder.Generation(f.path)
	old.file.sessions, old.file.doc, old.file.text = nil, document.New("", document.Disk), disk.Text{}
	old.file.outlined = false
	for _, lease := range []*Lease[Extra]{l, old} {
		lease.shown, lease.lasting = true, true
	}
}

// Release ends the lease.
func (l *Lease[Extra]) Release() {
	f := l.file
	switch {
	case l.entry != nil:
		if l.shown && f.doc != nil {
			f.store(l.entry)
		}
		l.entry.Unlock()
	case l.lasting && f.path != "" && f.flush == nil:
		l.flushLater()
	}
	l.store.mu.Lock()
	if f.latest == nil || f.doc != nil && (l.entry != nil || !f.latest.SharesHistory(f.doc)) {
		f.latest = f.doc
	}
	l.store.mu.Unlock()
	<-f.lock
	l.store.leave(f)
}

// flushLater empties the cache's memories now, in case the process dies, and has them written shortly.
func (l *Lease[Extra]) flushLater() {
	s, f := l.store, l.file
	l.withOwnEntry((*state.Folder).Lock, func(entry *state.Entry) { f.generation = entry.Write(nil, nil) })
	// A microsecond for each thing to write keeps the writing to a few per cent of the time.
	const leastDelay = 20 * time.Millisecond
	f.flush = time.AfterFunc(leastDelay+time.Duration(f.doc.Len()+f.names())*time.Microsecond, func() {
		f := s.use(f.key, f.path)
		f.lock <- struct{}{}
		later := s.begin(f)
		defer later.Release()
		later.flushCache()
	})
}

// flushCache brings the cache up to date with an open document.
func (l *Lease[Extra]) flushCache() {
	f := l.file
	if f.flush != nil {
		f.flush.Stop()
		f.flush = nil
	}
	l.lasting = false
	if f.path != "" && len(f.sessions) > 0 && (len(f.ahead) > 0 || !f.outlined) {
		l.withOwnEntry((*state.Folder).LockExisting, f.store)
	}
}

// withOwnEntry calls write with the locked entry. If another process has written it, neither knows all that was shown,
// so it is emptied instead.
func (l *Lease[Extra]) withOwnEntry(lock locker, write func(*state.Entry)) {
	entry, err := l.lockEntry(context.Background(), lock)
	if err != nil {
		return
	}
	defer entry.Unlock()
	switch f, generation := l.file, entry.Generation(); {
	case generation == 0:
		f.outlined = false
		write(entry)
	case generation == f.generation:
		write(entry)
	case len(f.ahead) > 0:
		entry.Write(nil, nil)
	}
}

package state

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"

	"github.com/cespare/xxhash/v2"
)

const (
	cacheFolder = "cache"
	format      = 2
)

// header starts an entry, and its two parts follow: a file's outline, and what sessions were shown of it.
// An entry that is torn or in another format reads as empty.
type header struct {
	Format, Generation uint64
	Outline, Sessions  part
}

type part struct{ Size, Sum uint64 }

const headerSize = 48

func partOf(data []byte) part { return part{uint64(len(data)), xxhash.Sum64(data)} }

// Generation changes whenever an entry is written. It is 0 for one that never was.
type Generation uint64

// Entry is a file's locked cache entry. The lock also keeps two processes from patching the file at once.
type Entry struct {
	file   *os.File
	folder *Folder
}

// Generation returns the generation of a file's entry, without waiting for its lock.
func (f *Folder) Generation(path string) Generation {
	file, err := os.Open(f.Join(cacheFolder, NameOf(path)))
	if err != nil {
		return 0
	}
	defer file.Close()
	return (&Entry{file: file}).Generation()
}

// Lock waits for a file's entry until ctx ends. A context that has ended already still gets a free entry.
func (f *Folder) Lock(ctx context.Context, path string) (*Entry, error) {
	return f.lock(ctx, func() (*os.File, error) { return f.Create(cacheFolder, NameOf(path)) })
}

// LockExisting is Lock for work in the background, which must not fill a folder that someone is removing.
func (f *Folder) LockExisting(ctx context.Context, path string) (*Entry, error) {
	return f.lock(ctx, func() (*os.File, error) { return os.OpenFile(f.Join(cacheFolder, NameOf(path)), os.O_RDWR, 0) })
}

func (f *Folder) lock(ctx context.Context, open func() (*os.File, error)) (*Entry, error) {
	for {
		file, err := open()
		if err == nil {
			err = lockOrClose(ctx, file)
		}
		if err != nil {
			return nil, err
		}
		// The entry may have been pruned while we waited.
		held, _ := file.Stat()
		if named, err := os.Stat(file.Name()); err == nil && os.SameFile(held, named) {
			return &Entry{file, f}, nil
		}
		file.Close()
	}
}

func lockOrClose(ctx context.Context, file *os.File) error {
	if LockFile(file, false) == nil {
		return nil
	}
	locked := make(chan error)
	go func() {
		select {
		case locked <- LockFile(file, true):
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case err := <-locked:
		if err != nil {
			file.Close()
		}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Unlock releases the entry.
func (e *Entry) Unlock() { e.file.Close() }

func (e *Entry) header() (h header) {
	var data [headerSize]byte
	if _, err := e.file.ReadAt(data[:], 0); err == nil {
		_, _ = binary.Decode(data[:], binary.LittleEndian, &h)
	}
	return h
}

// Generation returns the entry's generation.
func (e *Entry) Generation() Generation { return Generation(e.header().Generation) }

// Read returns the entry's two parts, or nothing.
func (e *Entry) Read() (outline, sessions []byte) {
	h := e.header()
	info, err := e.file.Stat()
	if err != nil || h.Format != format || max(h.Outline.Size, h.Sessions.Size) > uint64(info.Size()) {
		return nil, nil
	}
	body := make([]byte, h.Outline.Size+h.Sessions.Size)
	_, err = e.file.ReadAt(body, headerSize)
	outline, sessions = body[:h.Outline.Size], body[h.Outline.Size:]
	if err != nil || partOf(outline) != h.Outline || partOf(sessions) != h.Sessions {
		return nil, nil
	}
	return outline, sessions
}

// Write replaces the entry's parts, except a nil outline, and returns the new generation. If it fails, as on a full disk,
// the generation is 0 and the entry empty: what a session was shown may be forgotten, but must not be out of date.
func (e *Entry) Write(outline, sessions []byte) Generation {
	h := header{Format: format, Generation: rand.Uint64() | 1, Outline: partOf(outline), Sessions: partOf(sessions)}
	if old := e.header(); outline == nil && old.Format == format {
		h.Outline = old.Outline
	}
	head, _ := binary.Append(nil, binary.LittleEndian, &h)
	_, headErr := e.file.WriteAt(head, 0)
	_, outlineErr := e.file.WriteAt(outline, headerSize)
	_, sessionsErr := e.file.WriteAt(sessions, int64(headerSize+h.Outline.Size))
	if errors.Join(headErr, outlineErr, sessionsErr, e.file.Truncate(int64(headerSize+h.Outline.Size+h.Sessions.Size))) != nil {
		_ = e.file.Truncate(0)
		return 0
	}
	e.folder.sometimesPrune(len(outline))
	return Generation(h.Generation)
}

package peers

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"hashline-ls/internal/state"
	"hashline-ls/internal/watch"
)

// repairDelay lets whoever is cleaning the state folder finish before it is filled again.
const repairDelay = 100 * time.Millisecond

// Self is this server's own entry in the directory. It is safe for concurrent use, and puts itself back
// if its files are cleaned away.
type Self struct {
	directory *Directory
	watcher   *watch.Watcher
	serve     func(net.Conn)
	repair    *time.Timer

	mu      sync.Mutex
	info    Info
	open    map[string]bool
	unsaved map[string]*Unsaved
	listing *listing // nil unless agents can attach
}

// listing is one registration: a folder, a lock and a socket.
type listing struct {
	Peer
	alive    *os.File
	listener net.Listener
	watches  []*watch.Watch
}

// NewSelf returns an entry that is not listed yet. Each agent's connection is given to serve, on a goroutine of its own.
func (d *Directory) NewSelf(watcher *watch.Watcher, serve func(net.Conn)) *Self {
	s := &Self{directory: d, watcher: watcher, serve: serve, open: map[string]bool{}, unsaved: map[string]*Unsaved{}}
	s.repair = time.AfterFunc(time.Hour, s.restore)
	s.repair.Stop()
	return s
}

// Peer returns the server as others see it, or the zero value if it is not listed.
func (s *Self) Peer() Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listing == nil {
		return Peer{}
	}
	return s.listing.Peer
}

// Describe changes what the server says of itself.
func (s *Self) Describe(info Info) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.info = info
	if s.listing == nil {
		return nil
	}
	return s.writeInfo(s.listing.Peer)
}

func (s *Self) writeInfo(to Peer) error {
	data, _ := json.Marshal(s.info)
	draft := to.join(infoName + ".new")
	return errors.Join(os.WriteFile(draft, data, 0o600), os.Rename(draft, to.join(infoName)))
}

// Join lists the server, unless it is listed already.
func (s *Self) Join() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listing != nil {
		return nil
	}
	return s.register()
}

func (s *Self) register() error {
	folder, own := s.directory.folder, filepath.Join(editorsFolder, rand.Text()[:idLength])
	l := &listing{Peer: Peer{folder.Join(own)}}
	var err error
	l.alive, err = folder.Create(own, aliveName)
	if err != nil {
		return err
	}
	l.listener, err = new(net.ListenConfig).Listen(context.Background(), "unix", l.join(socketName))
	if err == nil {
		err = errors.Join(os.Chmod(l.join(socketName), 0o600), state.LockFile(l.alive, true), s.writeInfo(l.Peer), s.writeMissing(l.Peer))
	}
	if err != nil {
		l.close()
		return err
	}
	go s.accept(l.listener)
	for _, path := range []string{l.folder, l.join(markersFolder), folder.Join(unsavedFolder)} {
		// A server that cannot watch still works, until the folder is cleaned.
		w, _ := s.watcher.Folder(path, func(path string) {
			if _, err := os.Lstat(path); err != nil {
				s.repair.Reset(repairDelay)
			}
		})
		l.watches = append(l.watches, w)
	}
	s.listing.close()
	s.listing = l
	folder.Prune(unsavedFolder, maxRecords, maxRecordBytes, maxRecordAge)
	return nil
}

// writeMissing writes the markers and records that are not there.
func (s *Self) writeMissing(to Peer) error {
	err := errors.Join(os.MkdirAll(to.join(markersFolder), 0o700), os.MkdirAll(s.directory.folder.Join(unsavedFolder), 0o700))
	for path := range s.open {
		if !to.Holds(path) {
			err = errors.Join(err, os.WriteFile(to.marker(path), []byte(path), 0o600))
		}
	}
	for path, record := range s.unsaved {
		if s.directory.readHeader(path) == nil {
			err = errors.Join(err, s.writeRecord(path, record, true))
		}
	}
	return err
}

func (s *Self) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			go s.serve(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(50 * time.Millisecond) // There are no descriptors left until a connection ends.
		}
	}
}

// restore puts back what has been cleaned away.
func (s *Self) restore() {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.listing
	if l == nil {
		return
	}
	_, socketErr := os.Lstat(l.join(socketName))
	_, infoErr := os.Lstat(l.join(infoName))
	if socketErr == nil && infoErr == nil && l.Peer.alive() && s.writeMissing(l.Peer) == nil {
		return
	}
	if s.register() != nil {
		s.repair.Reset(20 * repairDelay)
	}
}

func (l *listing) close() {
	if l == nil {
		return
	}
	for _, w := range l.watches {
		w.Stop()
	}
	if l.listener != nil {
		l.listener.Close()
	}
	l.alive.Close()
	_ = os.RemoveAll(l.folder)
}

// Departure is why a server leaves the directory.
type Departure uint8

const (
	// Detached is the person's choice that agents use only the disk.
	Detached Departure = iota
	// ShutDown is the end of the server. Its editor may live on, and start another.
	ShutDown
	// WindowLost is a server whose editor's process lives on without a window.
	WindowLost
)

// Leave takes the server off the list. The records of unsaved work stay for as long as that work may come back.
func (s *Self) Leave(why Departure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listing == nil {
		return
	}
	for path, record := range s.unsaved {
		switch {
		case why == Detached, !s.info.Restores && !state.Running(s.info.PID):
			s.removeRecord(path)
		case s.ownsRecord(path):
			left := *record
			left.left, left.windowLost = time.Now(), why == WindowLost
			_ = s.writeRecord(path, &left, false)
		}
	}
	s.listing.close()
	s.listing = nil
}

// Hold notes that the editor has a file open.
func (s *Self) Hold(path string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[path] = true
	if s.listing == nil {
		return nil
	}
	return os.WriteFile(s.listing.marker(path), []byte(path), 0o600)
}

// Release notes that the editor has closed a file, unless it has opened it again.
func (s *Self) Release(path string, reopened func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if reopened() {
		return
	}
	delete(s.open, path)
	if s.listing != nil {
		os.Remove(s.listing.marker(path))
	}
}

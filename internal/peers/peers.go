// Package peers finds the servers of running editors, and forwards requests to them.
//
// Each server has a folder inside the state folder: its socket, a description of itself, a marker for each open file,
// and a file that stays locked for as long as it lives. Apart from these it leaves a record of each buffer with
// unsaved work, which outlives it, so that nobody takes a crash or a reload for a closed file.
package peers

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"hashline-ls/internal/config"
	"hashline-ls/internal/state"
)

const (
	editorsFolder = "editors"
	socketName    = "socket"
	aliveName     = "alive"
	infoName      = "info"
	markersFolder = "open"
	idLength      = 10
)

// Info is what a server says of itself.
type Info struct {
	Editor  string         `json:"editor"` // the editor's own name for itself
	PID     int            `json:"pid"`    // of the editor, or 0
	Roots   []string       `json:"roots"`
	Options config.Options `json:"options"`
	// Restores says that the editor brings unsaved work back after a reload.
	Restores bool `json:"restores"`
	// Merges says that the editor merges writes, and records them for review.
	Merges bool `json:"merges"`
	// Languages says that the editor relays its other language servers.
	Languages bool `json:"languages"`
}

// Directory is this process's view of the running editors. It is safe for concurrent use.
type Directory struct {
	folder *state.Folder

	mu   sync.Mutex
	idle map[Peer]*connection // one connection to each is kept for the next request
}

// NewDirectory returns the directory of the editors that use a state folder.
func NewDirectory(folder *state.Folder) *Directory {
	return &Directory{folder: folder, idle: map[Peer]*connection{}}
}

// Peer is one editor's server. Values can be compared, and the zero value is none.
type Peer struct{ folder string }

// String identifies the server. [Directory.List] is in the order of these.
func (p Peer) String() string { return filepath.Base(p.folder) }

// List returns the running servers, in a fixed order, and clears away what dead ones have left.
func (d *Directory) List() []Peer {
	if d.folder.Check() != nil {
		return nil
	}
	entries, _ := os.ReadDir(d.folder.Join(editorsFolder))
	var running []Peer
	for _, entry := range entries {
		name := entry.Name()
		if len(name) != idLength || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "" {
			continue
		}
		if peer := (Peer{d.folder.Join(editorsFolder, name)}); peer.alive() {
			running = append(running, peer)
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			peer.remove() // A younger one may be a server that is just starting.
		}
	}
	return running
}

func (p Peer) alive() bool {
	file, err := os.Open(p.join(aliveName))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	return state.IsLocked(file)
}

// remove deletes the server's files by name, so that it cannot take a folder of the user's with it.
func (p Peer) remove() {
	if _, err := os.Lstat(p.join(aliveName)); err != nil {
		return
	}
	markers, _ := os.ReadDir(p.join(markersFolder))
	for _, marker := range markers {
		if state.IsName(marker.Name()) {
			os.Remove(p.join(markersFolder, marker.Name()))
		}
	}
	for _, name := range []string{markersFolder, socketName, infoName, aliveName, ""} {
		os.Remove(p.join(name))
	}
}

func (p Peer) join(parts ...string) string { return filepath.Join(p.folder, filepath.Join(parts...)) }

func (p Peer) marker(path string) string { return p.join(markersFolder, state.NameOf(path)) }

// Info returns what the server says of itself. It is empty for release 0.1.0.
func (p Peer) Info() (info Info) {
	data, _ := os.ReadFile(p.join(infoName))
	_ = json.Unmarshal(data, &info)
	return info
}

// Holds reports whether the editor has a file open.
func (p Peer) Holds(path string) bool {
	_, err := os.Lstat(p.marker(path))
	return err == nil
}

// OpenPaths returns the files that the editor has open.
func (p Peer) OpenPaths() []string {
	var paths []string
	markers, _ := os.ReadDir(p.join(markersFolder))
	for _, marker := range markers {
		path, _ := os.ReadFile(p.join(markersFolder, marker.Name()))
		if state.NameOf(string(path)) == marker.Name() {
			paths = append(paths, string(path))
		}
	}
	return paths
}

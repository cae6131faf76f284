// Package watch calls back when a path may have changed. It uses no processor time while nothing does.
//
// It watches folders, not files, so it also sees a file that is replaced by a rename, or that does not exist yet.
// Events can be missed, as on a network disk, so callers also look for themselves before they rely on a file.
package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// Watcher is safe for concurrent use. The zero value is ready, and takes nothing from the system until it is used.
type Watcher struct {
	mu      sync.Mutex
	system  *fsnotify.Watcher
	closed  bool
	folders map[string][]*Watch // by the folder that the system watches for them
}

// Watch is one caller's interest in a file, or in all that lies directly in a folder.
type Watch struct {
	watcher *Watcher
	folder  string
	file    string // empty for the whole folder
	changed func(path string)
	// watched is the folder, or its nearest ancestor while it is missing. It is empty once the watch has stopped.
	watched string
}

// File calls back after anything has happened to a file. The callback must not block.
func (w *Watcher) File(path string, changed func()) (*Watch, error) {
	return w.start(&Watch{folder: filepath.Dir(path), file: path, changed: func(string) { changed() }})
}

// Folder calls back with the path of an entry that something has happened to, or with the folder's own if that is unknown.
func (w *Watcher) Folder(path string, changed func(path string)) (*Watch, error) {
	return w.start(&Watch{folder: path, changed: changed})
}

func (w *Watcher) start(watch *Watch) (*Watch, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, fsnotify.ErrClosed
	}
	if w.system == nil {
		system, err := fsnotify.NewWatcher()
		if err != nil {
			return nil, err
		}
		w.system, w.folders = system, map[string][]*Watch{}
		go w.listen(system)
	}
	watch.watcher = w
	return watch, w.arm(watch)
}

// arm has the system watch the nearest folder that exists. The caller holds the mutex.
func (w *Watcher) arm(watch *Watch) error {
	for {
		nearest := nearestFolder(watch.folder)
		if nearest != watch.watched {
			w.disarm(watch)
			watch.watched, w.folders[nearest] = nearest, append(w.folders[nearest], watch)
		}
		// The next folder down may have been made before the system was watching for that.
		if err := w.system.Add(nearest); nearestFolder(watch.folder) == nearest {
			return err
		}
	}
}

func nearestFolder(path string) string {
	for path != filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}

func (w *Watcher) disarm(watch *Watch) {
	others := slices.DeleteFunc(w.folders[watch.watched], func(other *Watch) bool { return other == watch })
	w.folders[watch.watched] = others
	if len(others) == 0 {
		delete(w.folders, watch.watched)
		_ = w.system.Remove(watch.watched) // The system forgets a deleted folder by itself.
	}
	watch.watched = ""
}

func (w *Watcher) listen(system *fsnotify.Watcher) {
	for open := true; open; {
		var event fsnotify.Event
		select {
		case event, open = <-system.Events:
		case _, open = <-system.Errors: // Events have been lost, so anything may have changed.
		}
		for watch, path := range w.concerned(event.Name) {
			watch.changed(path)
		}
	}
}

// concerned returns the watches that an event concerns, each with the path to report. An empty path concerns all.
func (w *Watcher) concerned(path string) map[*Watch]string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil
	}
	candidates := slices.Concat(w.folders[filepath.Dir(path)], w.folders[path])
	if path == "" {
		for _, watches := range w.folders {
			candidates = append(candidates, watches...)
		}
	}
	found := map[*Watch]string{}
	for _, watch := range candidates {
		switch {
		case path == "" || path == watch.folder || strings.HasPrefix(watch.folder, path+string(filepath.Separator)):
			_ = w.arm(watch) // A folder on the way has come or gone.
			found[watch] = watch.folder
		case path == watch.file || watch.file == "" && filepath.Dir(path) == watch.folder:
			found[watch] = path
		}
	}
	return found
}

// Stop ends a watch, which may be nil. A callback that is under way may still come.
func (watch *Watch) Stop() {
	if watch == nil {
		return
	}
	w := watch.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	if watch.watched != "" && !w.closed {
		w.disarm(watch)
	}
}

// Close ends every watch.
func (w *Watcher) Close() {
	w.mu.Lock()
	system := w.system
	w.closed = true
	w.mu.Unlock()
	if system != nil {
		_ = system.Close()
	}
}

package grep

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hashline-ls/internal/disk"
)

const separator = string(filepath.Separator)

// A file is a path that has passed the glob and the ignore rules.
type file struct {
	path string
	open bool
}

// An entry is a name in a folder. The disk and the editor may disagree on what
// it is, so it can be a file and a folder at once.
type entry struct {
	name string
	kind kind
}

type kind uint8

const (
	diskFile kind = 1 << iota
	diskFolder
	openFile
	openFolder // has an open file somewhere below

	anyFile   = diskFile | openFile
	anyFolder = diskFolder | openFolder
)

type walker struct {
	ctx       context.Context
	glob      glob
	rootDepth int
	open      map[string][]entry // by folder; names may repeat
	leaveOut  func(path string) bool
	skipped   Skipped
	pending   []file
	emit      func([]file)
}

// walk hands emit the files of a scope, in order and in batches that emit may keep.
func walk(ctx context.Context, scope Scope, g glob, emit func([]file)) Skipped {
	root, start := filepath.Clean(scope.Root), filepath.Clean(scope.Start)
	w := walker{ctx: ctx, glob: g, rootDepth: len(split(root)), open: openEntries(scope.Open), leaveOut: scope.LeaveOut, emit: emit}
	var k kind
	if info, err := os.Lstat(start); err == nil {
		k = kindOf(info.Mode())
	}
	if slices.Contains(scope.Open, start) {
		k |= openFile
	}
	names := split(start)
	if k&anyFile != 0 {
		w.file(strings.TrimSuffix(start, names[len(names)-1]), names, k, ignorer{})
	}
	if k&diskFolder != 0 || w.open[start] != nil {
		w.folder(start, names, k, ignorerAbove(ctx, root, start))
	}
	w.flush()
	return w.skipped
}

// folder walks dir, whose path is made of names, under the rules from above it.
func (w *walker) folder(dir string, names []string, k kind, ig ignorer) {
	entries := w.list(dir, k)
	if k&diskFolder != 0 {
		ig = ig.enter(w.ctx, dir, len(names), holds(entries, gitName), holds(entries, ignoreName))
	}
	prefix := strings.TrimSuffix(dir, separator) + separator
	names = append(names, "")
	for _, e := range entries {
		if w.ctx.Err() != nil {
			return
		}
		if e.name == gitName {
			continue
		}
		names[len(names)-1] = e.name
		if e.kind&anyFile != 0 {
			w.file(prefix, names, e.kind, ig)
		}
		if e.kind&anyFolder == 0 || !w.glob.admitsFolder(w.fromRoot(names)) {
			continue
		}
		inner := ig
		inner.inIgnored = ig.excludes(names, true)
		if inner.inIgnored && !ig.tracks(names) {
			w.skipped.Ignored++
		} else {
			w.folder(prefix+e.name, names, e.kind, inner)
		}
	}
	// Under a narrow glob, a batch could otherwise wait for the whole walk.
	w.flush()
}

// file takes or skips one file. The prefix is its folder's path with a final separator.
func (w *walker) file(prefix string, names []string, k kind, ig ignorer) {
	name := names[len(names)-1]
	if !w.glob.admitsFile(w.fromRoot(names)) || name[0] == '.' && disk.IsDraft(name) {
		return
	}
	path := prefix + name
	switch {
	case w.leaveOut != nil && w.leaveOut(path):
		w.skipped.LeftOut++
	case ig.excludes(names, false) && !ig.tracks(names):
		w.skipped.Ignored++
	default:
		w.pending = append(w.pending, file{path, k&openFile != 0})
	}
	if len(w.pending) == batchSize {
		w.flush()
	}
}

func (w *walker) fromRoot(names []string) []string { return names[min(w.rootDepth, len(names)-1):] }

// list merges what the disk and the editor have in dir, sorted by name.
func (w *walker) list(dir string, k kind) []entry {
	var onDisk []fs.DirEntry
	if k&diskFolder != 0 {
		var err error
		onDisk, err = os.ReadDir(dir)
		if err != nil {
			w.skipped.Unreadable++
		}
	}
	all := make([]entry, 0, len(onDisk))
	for _, e := range onDisk {
		all = append(all, entry{e.Name(), kindOf(e.Type())})
	}
	if w.open[dir] == nil {
		return all
	}
	all = append(all, w.open[dir]...)
	slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	merged := all[:1]
	for _, e := range all[1:] {
		if last := &merged[len(merged)-1]; last.name == e.name {
			last.kind |= e.kind
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

func (w *walker) flush() {
	if len(w.pending) > 0 {
		w.emit(w.pending)
		w.pending = make([]file, 0, batchSize)
	}
}

// openEntries lists the open files and the folders that lead to them, by folder.
func openEntries(open []string) map[string][]entry {
	entries := map[string][]entry{}
	for _, path := range open {
		k := openFile
		for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
			entries[dir] = append(entries[dir], entry{filepath.Base(path), k})
			k = openFolder
		}
	}
	return entries
}

func kindOf(mode fs.FileMode) kind {
	switch {
	case mode.IsDir():
		return diskFolder
	case mode.IsRegular():
		return diskFile
	}
	return 0
}

func holds(entries []entry, name string) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.name == name })
}

// split returns the names that make up a clean absolute path.
func split(path string) []string {
	return strings.Split(strings.TrimSuffix(path, separator), separator)
}

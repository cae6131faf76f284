package journal

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// bound is how much one of the journal's folders may hold. Beyond it, the files that were written longest ago go.
type bound struct {
	folder string
	age    time.Duration
	files  int
	bytes  int64
}

const day = 24 * time.Hour

var (
	hunksBound     = bound{hunksFolder, 90 * day, 10_000, 1 << 30}
	newsBound      = bound{newsFolder, 7 * day, 1000, 64 << 20}
	patchesBound   = bound{patchesFolder, 7 * day, 1000, 64 << 20}
	snapshotsBound = bound{snapshotsFolder, snapshotLife, 1000, 256 << 20}
)

// sometimesPrune spreads the cost of [Journal.Prune] over many writes, most of which are by short-lived processes.
func (j *Journal) sometimesPrune() {
	if rand.IntN(1024) == 0 {
		j.Prune()
	}
}

// Prune removes what is beyond the journal's bounds. An editor's server calls it once, in the background.
// What cannot be removed now is left for the next time.
func (j *Journal) Prune() {
	for _, b := range [...]bound{hunksBound, newsBound, patchesBound, snapshotsBound} {
		j.prune(b)
	}
}

func (j *Journal) prune(b bound) {
	folder := filepath.Join(j.folder, b.folder)
	entries, _ := os.ReadDir(folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var bytes int64
	for i, info := range files {
		bytes += info.Size()
		if i < b.files && bytes <= b.bytes && time.Since(info.ModTime()) <= b.age {
			continue
		}
		name := filepath.Join(folder, info.Name())
		_ = j.locked(name, func() error {
			_, err := pathIn(name)
			if _, newer := errors.AsType[*NewerFormatError](err); newer {
				return err
			}
			now, err := os.Stat(name)
			if err != nil || !now.ModTime().Equal(info.ModTime()) {
				return err
			}
			return os.Remove(name)
		})
	}
}

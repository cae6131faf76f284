package state

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

// The cache keeps its most recently written entries, within these bounds.
const (
	maxEntries = 4000
	maxBytes   = 256 << 20
	maxAge     = 7 * 24 * time.Hour
)

// sometimesPrune prunes about once for every eighth of a bound that is written. Chance stands in for a counter,
// which short-lived processes would have to share.
func (f *Folder) sometimesPrune(written int) {
	if rand.IntN(maxBytes/8) < max(written, maxBytes/maxEntries) {
		f.Prune(cacheFolder, maxEntries, maxBytes, maxAge)
	}
}

// Prune removes the oldest of our files in a subfolder, until the rest are within bounds. Locked files stay.
func (f *Folder) Prune(subfolder string, entries int, bytes int64, age time.Duration) {
	names, _ := os.ReadDir(f.Join(subfolder))
	var infos []fs.FileInfo
	for _, name := range names {
		if info, err := name.Info(); err == nil && IsName(name.Name()) {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos {
		entries, bytes = entries-1, bytes-info.Size()
		if entries < 0 || bytes < 0 || time.Since(info.ModTime()) > age {
			removeUnlessLocked(f.Join(subfolder, info.Name()))
		}
	}
}

func removeUnlessLocked(name string) {
	file, err := os.Open(name)
	if err != nil {
		return
	}
	removed := LockFile(file, false) != nil || os.Remove(name) == nil
	file.Close()
	if !removed {
		os.Remove(name) // Windows removes a file only once no one has it open
	}
}

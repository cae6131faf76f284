package journal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files returns, in order, the files under any of the roots that have an entry. With no roots, it returns all.
// A listed file may turn out to have no pending hunk, once its text is known.
func (j *Journal) Files(roots []string) ([]string, error) {
	folder := filepath.Join(j.folder, hunksFolder)
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		path, known := j.PathOf(filepath.Join(folder, entry.Name()))
		under := func(root string) bool {
			return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, string(filepath.Separator))+string(filepath.Separator))
		}
		if known && (len(roots) == 0 || slices.ContainsFunc(roots, under)) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, unlessMissing(err)
}

// Folder returns the folder to watch for other processes' writes, and makes it if need be.
func (j *Journal) Folder() (string, error) {
	folder := filepath.Join(j.folder, hunksFolder)
	return folder, os.MkdirAll(folder, 0o700)
}

// PathOf returns the file whose hunks are kept under a name in [Journal.Folder]. It knows a removed entry only if
// this journal has loaded, listed or been asked about it before.
func (j *Journal) PathOf(name string) (path string, known bool) {
	base := filepath.Base(name)
	if strings.Contains(base, ".") {
		return "", false
	}
	if path, known := j.paths.Load(base); known {
		return path.(string), true
	}
	path, err := pathIn(name)
	if _, newer := errors.AsType[*NewerFormatError](err); err != nil && !newer || path == "" {
		return "", false
	}
	j.paths.Store(base, path)
	return path, true
}

func pathIn(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	path, _, err := readHeader(file)
	return path, err
}

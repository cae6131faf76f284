// Package disk reads and changes text files, and says which paths belong to a workspace.
// It knows nothing of lines, anchors or editors.
//
// Invariants:
//   - Files change only in a [Transaction], which is whole or absent once [Recover] has run, however the process ended.
//     After a power failure each file holds its old text or its new one, since drafts are synced and the log is not.
//   - A replaced file keeps its mode, owner, access list and encoding. Its other names (hard links) keep the old text.
//   - Neither a change nor its undoing overwrites a file that is no longer as this package last saw it. No system
//     can check and rename in one step, so a program that opens the file in that very instant can still lose its write.
//
// A draft is a hidden file with the new text, beside the file that it will replace.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// RealPath returns an absolute path without symlinks or junctions, in the case and Unicode form that the file system
// has. The file need not exist, and a dangling link gives its target.
func RealPath(path string) (string, error) {
	resolved, err := resolveExisting(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	parent, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if parent == "" || name == "" || name == ".." {
		return "", err
	}
	parent, err = RealPath(parent)
	if err != nil {
		return "", err
	}
	path = filepath.Join(parent, name)
	if target, err := os.Readlink(path); err == nil {
		return RealPath(Absolute(parent, target))
	}
	return path, nil
}

// Absolute places a path in a folder unless it is absolute. It leaves ".." in, since what that means depends on symlinks.
func Absolute(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if runtime.GOOS == "windows" {
		return windowsAbsolute(filepath.VolumeName(folder), folder, path)
	}
	return folder + "/" + path
}

// Inside reports whether a real path is a folder or lies below it.
func Inside(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && relative != ".." && !strings.HasPrefix(relative, ".."+string(filepath.Separator))
}

// InGitFolder reports whether a path passes through ".git", in any spelling that some file system takes for it.
func InGitFolder(path string) bool {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		part, _, _ = strings.Cut(part, ":") // an NTFS stream
		part = strings.ToLower(strings.TrimRight(strings.Map(dropIgnoredByHFS, part), ". "))
		if part == ".git" || part == "git~1" {
			return true
		}
	}
	return false
}

// dropIgnoredByHFS removes the invisible characters that HFS+ leaves out when it compares names.
func dropIgnoredByHFS(r rune) rune {
	if 0x200c <= r && r <= 0x200f || 0x202a <= r && r <= 0x202e || 0x206a <= r && r <= 0x206f || r == 0xfeff {
		return -1
	}
	return r
}

// ProjectRoot returns the nearest folder at or above the given one that holds ".git", or else the folder itself.
func ProjectRoot(folder string) string {
	for candidate := folder; ; candidate = filepath.Dir(candidate) {
		if _, err := os.Lstat(filepath.Join(candidate, ".git")); err == nil {
			return candidate
		}
		if candidate == filepath.Dir(candidate) {
			return folder
		}
	}
}

// Cause returns an error without the operation and path that package os wraps it in.
func Cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

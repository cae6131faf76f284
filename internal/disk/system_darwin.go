package disk

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"
)

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }

// resolveExisting also corrects the spelling, since macOS usually ignores case and Unicode form.
func resolveExisting(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return storedSpelling(resolved), nil
}

func storedSpelling(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return path
	}
	if !info.IsDir() && hasOtherNames(path, info) {
		// The system may answer with any of the file's names, so its folder is searched.
		return storedName(storedSpelling(filepath.Dir(path)), filepath.Base(path))
	}
	fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return path
	}
	defer func() { _ = unix.Close(fd) }()
	// The buffer's address is passed as a number, so it must not move.
	buffer := new([unix.PathMax]byte)
	var pinner runtime.Pinner
	pinner.Pin(buffer)
	defer pinner.Unpin()
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_GETPATH, int(uintptr(unsafe.Pointer(buffer)))); err != nil {
		return path
	}
	// If the file was renamed meanwhile, as an old file is when it is replaced, the answer is another name.
	stored := unix.ByteSliceToString(buffer[:])
	if !sameName(filepath.Base(stored), filepath.Base(path)) {
		return path
	}
	return stored
}

// storedName returns the path of a folder's entry, in the spelling that the folder has.
func storedName(folder, name string) string {
	stored := name
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Name() == name {
			return filepath.Join(folder, name)
		} else if sameName(entry.Name(), name) {
			stored = entry.Name()
		}
	}
	return filepath.Join(folder, stored)
}

func sameName(a, b string) bool { return strings.EqualFold(norm.NFD.String(a), norm.NFD.String(b)) }

func renameExclusive(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }

// BeingWritten reports whether some process has a file open for writing. Only Linux can tell.
func BeingWritten(string) bool { return false }

//go:build linux || darwin

package disk

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// noWait keeps a named pipe from blocking the call that opens it. It also spares package os four calls to fcntl.
const noWait = syscall.O_NONBLOCK

func statPath(path string) (Stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, err
	}
	return stampOf(info), nil
}

func statFile(file *os.File) (fs.FileInfo, Stamp, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, Stamp{}, err
	}
	return info, stampOf(info), nil
}

func stampOf(info fs.FileInfo) Stamp {
	stat := info.Sys().(*syscall.Stat_t)
	//nolint:unconvert // the type of Dev differs between systems
	return Stamp{size: info.Size(), modified: info.ModTime().UnixNano(), changed: changeTime(stat), device: uint64(stat.Dev), inode: stat.Ino}
}

func hasOtherNames(_ string, info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// checkWritable asks the system, which knows of owners, access lists and mounts. Opening the file for writing would
// tell the same, but file watchers would take it for a write.
func checkWritable(path string) error {
	if err := unix.Access(path, unix.W_OK); err != nil {
		return readOnly(err)
	}
	return nil
}

// copyOwnership gives a file another's owner, group and extended attributes, among which Linux keeps access lists.
// It reports whether the owner and the group could be set.
func copyOwnership(file *os.File, like *model) bool {
	stat := like.info.Sys().(*syscall.Stat_t)
	owned := file.Chown(int(stat.Uid), int(stat.Gid)) == nil
	if !owned {
		_ = file.Chown(-1, int(stat.Gid)) // a member of the group can keep that much
	}
	if size, _ := unix.Listxattr(like.path, nil); size <= 0 {
		return owned
	}
	buffer := make([]byte, 64<<10)
	size, _ := unix.Listxattr(like.path, buffer)
	for name := range strings.SplitSeq(string(buffer[:max(size, 0)]), "\x00") {
		if size, err := unix.Getxattr(like.path, name, buffer); err == nil {
			_ = unix.Setxattr(file.Name(), name, buffer[:size], 0) // only the system may set some of them
		}
	}
	return owned
}

// renameOver renames a file, over another if there is one.
func renameOver(from, to string) error { return unix.Rename(from, to) }

// renameNew renames a file, and fails with fs.ErrExist if the new name is taken.
func renameNew(from, to string) error {
	err := renameExclusive(from, to)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return renameIfFree(from, to)
	}
	return err
}

// tryLock locks a file until it is closed, and reports false if it is locked already.
func tryLock(file *os.File) (bool, error) {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// closing limits how many removed files are held open.
var closing = make(chan struct{}, 4)

// removeInBackground removes a file's name at once. To free its blocks takes longer, and happens when it is closed.
func removeInBackground(path string) {
	closing <- struct{}{}
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|noWait, 0)
	os.Remove(path)
	go func() {
		if err == nil {
			_ = syscall.Close(fd)
		}
		<-closing
	}()
}

package disk

import (
	"errors"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctim.Nano() }

func resolveExisting(path string) (string, error) { return filepath.EvalSymlinks(path) }

func renameExclusive(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

// BeingWritten reports whether some process has a file open for writing. It reports false where that cannot be told:
// for another user's file, on a network file system, and on any system but Linux.
func BeingWritten(path string) bool {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	// Network file systems refuse every lease that the server has not delegated, whether or not there is a writer.
	var system unix.Statfs_t
	if unix.Fstatfs(fd, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false
	}
	// The kernel grants a read lease only if there is no writer. One that comes while the lease is held waits for its
	// release, and raises SIGIO here, which Go ignores.
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK) // closing is not enough if a fork shares fd
	}
	return errors.Is(err, unix.EAGAIN)
}

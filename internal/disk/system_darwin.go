package disk

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }

func renameExclusive(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }

// BeingWritten reports whether some process has a file open for writing. Only Linux can tell.
func BeingWritten(string) bool { return false }

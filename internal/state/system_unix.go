//go:build unix

package state

import (
	"errors"
	"os"
	"strconv"
	"syscall"
)

// defaultPath ignores TMPDIR and XDG_RUNTIME_DIR: agent hosts start MCP servers with few of the editor's variables.
func defaultPath() string { return "/tmp/hashline-ls-" + strconv.Itoa(os.Geteuid()) }

func checkOwner(path string) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		return errors.New("it is a link, or another user's")
	case info.Mode().Perm()&0o002 != 0:
		return errors.New("any user can write in it")
	}
	return nil
}

// LockFile takes a file's lock, which goes when the file is closed or the process ends.
func LockFile(file *os.File, wait bool) error {
	how := syscall.LOCK_EX
	if !wait {
		how |= syscall.LOCK_NB
	}
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// Running reports whether a process exists.
func Running(pid int) bool { return pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

// IsLocked reports whether someone holds a file's lock. Two who ask at once do not take each other for the holder.
func IsLocked(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

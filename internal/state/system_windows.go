package state

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// defaultPath asks the system, because agent hosts start MCP servers with few environment variables.
func defaultPath() string {
	cache, err := windows.KnownFolderPath(windows.FOLDERID_LocalAppData, 0)
	if err != nil {
		return "" // Check refuses it.
	}
	return filepath.Join(cache, "hashline-ls")
}

// checkOwner only looks for the folder, since one in the user's profile inherits its access list.
func checkOwner(path string) error {
	_, err := os.Stat(path)
	return err
}

// LockFile takes a file's lock, which goes when the file is closed or the process ends.
func LockFile(file *os.File, wait bool) error {
	how := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		how |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	// A byte far past the end, since Windows keeps readers from a locked range.
	return windows.LockFileEx(windows.Handle(file.Fd()), how, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
}

// Running reports whether a process exists.
func Running(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process)
	event, _ := windows.WaitForSingleObject(process, 0)
	return event != windows.WAIT_OBJECT_0
}

// IsLocked reports whether someone holds a file's lock. Two who ask at once do not take each other for the holder.
func IsLocked(file *os.File) bool {
	return windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30}) != nil
}

package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

const noWait = 0

// BeingWritten reports whether some process has a file open for writing. Only Linux can tell.
func BeingWritten(string) bool { return false }

// openHandle opens a file or a folder without getting in the way of any other program.
func openHandle(path string, access uint32) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(extendedPath(filepath.Clean(path)))
	if err != nil {
		return 0, err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	return windows.CreateFile(name, access, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
}

// resolveExisting asks the system, because filepath.EvalSymlinks does not follow junctions.
func resolveExisting(path string) (string, error) {
	handle, err := openHandle(path, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	length, err := windows.GetFinalPathNameByHandle(handle, &buffer[0], uint32(len(buffer)), 0)
	if err != nil || int(length) >= len(buffer) {
		return filepath.EvalSymlinks(path) // some virtual drives cannot answer
	}
	return ordinaryPath(windows.UTF16ToString(buffer[:length])), nil
}

func describe(path string) (info windows.ByHandleFileInformation, err error) {
	handle, err := openHandle(path, 0)
	if err != nil {
		return info, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	err = windows.GetFileInformationByHandle(handle, &info)
	return info, err
}

func statPath(path string) (Stamp, error) {
	info, err := describe(path)
	if err != nil {
		return Stamp{}, err
	}
	return stampOf(&info), nil
}

func statFile(file *os.File) (fs.FileInfo, Stamp, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, Stamp{}, err
	}
	var details windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &details)
	return info, stampOf(&details), err
}

func stampOf(info *windows.ByHandleFileInformation) Stamp {
	modified := info.LastWriteTime.Nanoseconds()
	return Stamp{
		size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		modified: modified,
		changed:  modified,
		device:   uint64(info.VolumeSerialNumber),
		inode:    uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}
}

func hasOtherNames(path string, _ fs.FileInfo) bool {
	info, err := describe(path)
	return err == nil && info.NumberOfLinks > 1
}

// checkWritable asks the system, which knows of access lists. That another program holds the file does not make it
// read-only; the rename waits for that program.
func checkWritable(path string) error {
	handle, err := openHandle(path, windows.FILE_WRITE_DATA)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil
	} else if err != nil {
		return readOnly(err)
	}
	return windows.CloseHandle(handle)
}

// copyOwnership gives a file another's access list, and its owner if this user may. It reports whether the access list
// could be set, or there is none, as on FAT.
func copyOwnership(file *os.File, like *model) bool {
	from, to := extendedPath(like.path), extendedPath(file.Name())
	descriptor, err := windows.GetNamedSecurityInfo(from, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION|windows.OWNER_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return !errors.Is(err, fs.ErrPermission)
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil {
		return true
	}
	var parts windows.SECURITY_INFORMATION = windows.DACL_SECURITY_INFORMATION | windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control, _, _ := descriptor.Control(); control&windows.SE_DACL_PROTECTED != 0 {
		parts = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	err = windows.SetNamedSecurityInfo(to, windows.SE_FILE_OBJECT, parts, nil, nil, list, nil)
	if owner, _, _ := descriptor.Owner(); owner != nil {
		_ = windows.SetNamedSecurityInfo(to, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION, owner, nil, nil, nil)
	}
	return err == nil
}

// renameOver renames a file, over another if there is one.
func renameOver(from, to string) error { return rename(from, to, windows.MOVEFILE_REPLACE_EXISTING) }

// renameNew renames a file, and fails with fs.ErrExist if the new name is taken.
func renameNew(from, to string) error { return rename(from, to, 0) }

// rename tries for two seconds, because it fails while any reader, such as a virus scanner, holds either file.
func rename(from, to string, flags uint32) error {
	source, sourceErr := windows.UTF16PtrFromString(extendedPath(from))
	target, targetErr := windows.UTF16PtrFromString(extendedPath(to))
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return err
	}
	before := StampOf(to)
	for pause := time.Millisecond; ; pause *= 2 {
		err := windows.MoveFileEx(source, target, flags)
		if !errors.Is(err, windows.ERROR_SHARING_VIOLATION) && !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
			return err
		}
		if pause > 1100*time.Millisecond {
			// The cause is not wrapped, so that callers show this sentence and not only "Access is denied".
			return fmt.Errorf("another program keeps it open, or its folder is protected (%s)", err.Error())
		}
		time.Sleep(pause)
		if StampOf(to) != before {
			return ErrChanged
		}
	}
}

// tryLock locks a file until it is closed, and reports false if it is locked already.
func tryLock(file *os.File) (bool, error) {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

// removeInBackground removes a file. Windows keeps the name for as long as the file is open, so nothing can be put off.
func removeInBackground(path string) { os.Remove(path) }

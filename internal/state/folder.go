// Package state is the folder in which one user's hashline-ls processes meet.
//
// It holds paths and hashes, never text, and may be deleted at any time. It may also be a folder that the user has
// other files in, so only files with names of our own form are ever removed, and no mode is ever changed.
package state

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Variable is the environment variable that moves the folder.
const Variable = "HASHLINE_STATE_DIR"

// Folder is the state folder. It is made when it is needed, and again after it has been cleaned away.
type Folder struct{ path string }

// Default returns the user's folder.
func Default() *Folder {
	if path := os.Getenv(Variable); path != "" {
		return At(path)
	}
	return At(defaultPath())
}

// At returns the folder at a path.
func At(path string) *Folder { return &Folder{path} }

// Join returns a path inside the folder.
func (f *Folder) Join(parts ...string) string { return filepath.Join(f.path, filepath.Join(parts...)) }

// Check makes the folder if it is missing, and fails if another user could have put things in it.
func (f *Folder) Check() error {
	err := checkOwner(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(f.path, 0o700)
		if err == nil {
			err = checkOwner(f.path)
		}
	}
	if err != nil {
		return fmt.Errorf("the state folder %s cannot be used (%w); set %s to a folder of your own", f.path, err, Variable)
	}
	return nil
}

// Create opens a private file in a subfolder for reading and writing, and makes whatever is missing.
func (f *Folder) Create(subfolder, name string) (*os.File, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	open := func() (*os.File, error) { return os.OpenFile(f.Join(subfolder, name), os.O_RDWR|os.O_CREATE, 0o600) }
	file, err := open()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(f.Join(subfolder), 0o700) == nil {
		return open()
	}
	return file, err
}

const nameLength = 32

// NameOf returns the file name under which a path or a session is noted.
func NameOf(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:nameLength/2])
}

// IsName reports whether a file name has the form that NameOf gives.
func IsName(name string) bool {
	return len(name) == nameLength && strings.Trim(name, "0123456789abcdef") == ""
}

// Subfolder returns the path of a private folder inside the state folder, and makes it if it is missing.
func (f *Folder) Subfolder(name string) (string, error) {
	if err := f.Check(); err != nil {
		return "", err
	}
	return f.Join(name), os.MkdirAll(f.Join(name), 0o700)
}

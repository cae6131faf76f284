package disk

import (
	"os"
	"path/filepath"
)

// Replace writes one file, without a log.
func Replace(path string, was Text, content string) (Text, error) {
	folder, err := os.MkdirTemp("", "hashline")
	if err != nil {
		return Text{}, err
	}
	defer os.RemoveAll(folder)
	t, err := Begin(folder, []Step{{Path: path, Was: was, Content: content}})
	if err != nil {
		return Text{}, err
	}
	t.Finish()
	t.texts[0].madeFolders = len(t.folders)
	return t.texts[0], nil
}

// Restore takes back a Replace.
func Restore(path string, is, was Text) error {
	if !was.Missing() {
		_, err := Replace(path, is, was.Content)
		return err
	}
	if !hasBytes(path, is.Content) {
		return ErrChanged
	}
	err := os.Remove(path)
	for range is.madeFolders {
		path = filepath.Dir(path)
		os.Remove(path)
	}
	return err
}

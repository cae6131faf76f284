package watch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFileIsWatchedWhileItsFoldersComeAndGo(t *testing.T) {
	var w Watcher
	defer w.Close()
	root := t.TempDir()
	path, seen := filepath.Join(root, "a", "b", "f"), make(chan string, 100)
	if _, err := w.File(path, func() { text, _ := os.ReadFile(path); seen <- string(text) }); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"first", "second", "third"} {
		if err := errors.Join(os.RemoveAll(filepath.Join(root, "a")), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
		for got := ""; got != text; {
			select {
			case got = <-seen:
			case <-time.After(time.Minute):
				t.Fatalf("the %s write was missed", text)
			}
		}
	}
}

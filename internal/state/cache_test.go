package state

import (
	"errors"
	"os"
	"strconv"
	"testing"
)

func write(t *testing.T, f *Folder, path string) *Entry {
	entry, err := f.Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	entry.Write([]byte("outline"), []byte("sessions"))
	return entry
}

func TestADamagedEntryReadsAsEmpty(t *testing.T) {
	for _, at := range []int64{-1, 0, 16, headerSize, headerSize + 10} {
		entry := write(t, At(t.TempDir()), "/a")
		if at >= 0 {
			_, _ = entry.file.WriteAt([]byte{0xff}, at)
		}
		if outline, sessions := entry.Read(); (string(outline)+string(sessions) == "outlinesessions") != (at < 0) || at >= 0 && sessions != nil {
			t.Errorf("damage at %d gave %q, %q", at, outline, sessions)
		}
		entry.Unlock()
	}
}

func TestPruningSparesAnEntryInUse(t *testing.T) {
	f := At(t.TempDir())
	defer write(t, f, "/held").Unlock()
	for i := range 10 {
		write(t, f, strconv.Itoa(i)).Unlock()
	}
	f.Prune(cacheFolder, 3, maxBytes, maxAge)
	if left, _ := os.ReadDir(f.Join(cacheFolder)); len(left) > 4 || len(left) < 3 {
		t.Errorf("%d entries are left", len(left))
	}
	f.Prune(cacheFolder, maxEntries, 1, maxAge)
	if left, _ := os.ReadDir(f.Join(cacheFolder)); len(left) != 1 || f.Generation("/held") == 0 {
		t.Errorf("%d entries are left", len(left))
	}
}

func TestALinkIsNoStateFolder(t *testing.T) {
	link := t.TempDir() + "/link"
	if err := os.Symlink(t.TempDir(), link); err != nil {
		t.Fatal(err)
	}
	if _, err := At(link).Lock(t.Context(), "/a"); err == nil {
		t.Error("the link was followed")
	}
}

func TestTheUsersOwnFilesAndModeStay(t *testing.T) {
	f := At(t.TempDir())
	write(t, f, "/a").Unlock()
	own := f.Join(cacheFolder, "notes.txt")
	if err := errors.Join(os.WriteFile(own, nil, 0o644), os.Chmod(f.Join(), 0o755)); err != nil {
		t.Fatal(err)
	}
	write(t, f, "/b").Unlock()
	f.Prune(cacheFolder, 0, 0, 0)
	left, _ := os.ReadDir(f.Join(cacheFolder))
	if info, _ := os.Stat(f.Join()); len(left) != 1 || left[0].Name() != "notes.txt" || info.Mode().Perm() != 0o755 {
		t.Errorf("%v is left, in a folder with mode %v", left, info.Mode())
	}
}

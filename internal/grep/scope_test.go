package grep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hashline-ls/internal/disk"
)

// TestMain keeps the user's own git settings out of the tests.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1"} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

func TestSkippedIsCountedWhateverThePattern(t *testing.T) {
	dir := tree{".gitignore": "out/\n*.log\n.env", "image": "hit\x00", "huge": "", ".a.hashline-ABCDEFGH.new": "hit"}.
		with("a", ".env", "sub/.env", "x.log", "out/1", "out/2").write(t)
	must(t, os.Truncate(filepath.Join(dir, "huge"), MaxFileSize+1))
	for pattern, want := range map[string][]string{"hit": {filepath.Join(dir, "a")}, "absent": nil} {
		var skipped Skipped
		scope := Scope{Root: dir, Start: dir, Open: []string{filepath.Join(dir, ".env")}, Skipped: &skipped}
		scope.LeaveOut = func(path string) bool { return filepath.Base(path) == ".env" }
		got := slices.Collect(compile(t, Query{Pattern: pattern}).Matching(t.Context(), scope))
		if !slices.Equal(got, want) || skipped.String() != "1 binary, 1 too large, 2 ignored by git, 2 secret or denied" {
			t.Errorf("%s: got %q, and skipped %v", pattern, got, skipped)
		}
		scope.Start = filepath.Join(dir, "sub", ".env")
		if got := slices.Collect(compile(t, Query{Pattern: pattern}).Matching(t.Context(), scope)); got != nil || skipped.LeftOut != 3 {
			t.Errorf("%s in the file itself: got %q, and skipped %v", pattern, got, skipped)
		}
	}
}

func TestUTF16(t *testing.T) {
	tr := tree{}
	filler := strings.Repeat("日本語\r\n", bufferSize/4)
	for name, text := range map[string]string{"first": "né\r\n", "last": filler + "né", "miss": filler + "ne\r\n", "nul": "né\n\x00"} {
		for suffix, order := range map[string]unicode.Endianness{".le": unicode.LittleEndian, ".be": unicode.BigEndian} {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			must(t, err)
			tr[name+suffix] = encoded
		}
	}
	if got := search(t, Query{Pattern: "^né$"}, tr.write(t), "", ""); strings.Join(got, " ") != "first.be first.le last.be last.le" {
		t.Errorf("got %q", got)
	}
}

func TestFirstMatch(t *testing.T) {
	for q, want := range map[Query]int{
		{Pattern: "b+"}: 4, {Pattern: "B", IgnoreCase: true}: 4, {Pattern: ".", Literal: true}: 6, {Pattern: `\bc$`}: 7, {Pattern: "^a"}: -1,
	} {
		if got := compile(t, q).FirstMatch("é abb.c"); got != want {
			t.Errorf("%+v: got %d, want %d", q, got, want)
		}
	}
}

func TestList(t *testing.T) {
	dir := tree{".gitignore": "x.go", "b/bin.go": "\x00"}.with("a.go", "a.md", "b/x.go", "c.go").write(t)
	files, err := List(t.Context(), Scope{Root: dir, Start: dir, Open: []string{filepath.Join(dir, "b", "new.go")}}, "*.go")
	must(t, err)
	var got []string
	for path := range files {
		got = append(got, filepath.Base(path))
		if len(got) == 3 {
			break
		}
	}
	if strings.Join(got, " ") != "a.go bin.go new.go" {
		t.Errorf("got %q", got)
	}
	if _, err := List(t.Context(), Scope{Root: dir, Start: dir}, "[a"); err == nil {
		t.Error("a malformed glob was accepted")
	}
}

func TestFindMoved(t *testing.T) {
	dir := tree{}.with("a", "b", "sub/c").write(t)
	stamp, moved := disk.StampOf(filepath.Join(dir, "b")), filepath.Join(dir, "sub", "d")
	must(t, os.Rename(filepath.Join(dir, "b"), moved))
	if got := FindMoved(t.Context(), dir, stamp); got != moved {
		t.Errorf("got %q", got)
	}
	must(t, os.Remove(moved))
	must(t, os.WriteFile(moved, []byte("another file, perhaps with the same inode"), 0o644))
	if got := FindMoved(t.Context(), dir, stamp); got != "" {
		t.Errorf("after the file was deleted: got %q", got)
	}
}

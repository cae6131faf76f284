package disk

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestGitFolderInEverySpelling(t *testing.T) {
	for path, want := range map[string]bool{
		"a/.git/config": true, ".GIT/x": true, "a/.git": true, "GIT~1/x": true, ".git. /x": true, ".git::$INDEX_ALLOCATION/x": true,
		".g\u200cit/x": true, "a/\ufeff.Git\u206f/x": true, ".git\u202e": true,
		".gitignore": false, "a.git/x": false, ".github/x": false, ".g\u200bit/x": false,
	} {
		if InGitFolder(path) != want {
			t.Errorf("InGitFolder(%q) is %v", path, !want)
		}
	}
}

func TestWindowsPaths(t *testing.T) {
	for path, want := range map[string]string{
		`x`: `C:\root\x`, `ab:stream`: `C:\root\ab:stream`, `\x`: `C:\x`, `/x`: `C:/x`, `c:x`: `C:\root\x`, `D:x`: `D:\x`, ``: `C:\root\`,
	} {
		if got := windowsAbsolute("C:", `C:\root`, path); got != want {
			t.Errorf("%q is placed at %q, want %q", path, got, want)
		}
	}
	long := strings.Repeat(`\name`, 60)
	for path, want := range map[string]string{`C:\x`: `C:\x`, `C:` + long: `\\?\C:` + long, `\\host` + long: `\\?\UNC\host` + long} {
		if got := extendedPath(path); got != want || ordinaryPath(got) != path {
			t.Errorf("%q is extended to %q, and back to %q", path, got, ordinaryPath(got))
		}
	}
}

func TestRealPathHasTheStoredSpelling(t *testing.T) {
	dir := tree{"Folder/Name": ""}.write(t)
	if runtime.GOOS == "linux" || !exists(filepath.Join(dir, "FOLDER")) {
		t.Skip("this file system tells upper case from lower")
	}
	for given, want := range map[string]string{"folder/NAME": "Folder/Name", "FOLDER/New": "Folder/New"} {
		if got, err := RealPath(filepath.Join(dir, given)); got != filepath.Join(dir, want) {
			t.Errorf("%s: got %q, %v", given, got, err)
		}
	}
}

func TestSimilar(t *testing.T) {
	dir := tree{"Ann’s “notes”/cafe\u0301.md": "", "Shot 9.41\u202fAM – 2.png": "", "plain": ""}.write(t)
	for given, want := range map[string]string{
		`Ann's "notes"/café.md`: "Ann’s “notes”/cafe\u0301.md",
		"shot 9.41 AM - 2.png":  "Shot 9.41\u202fAM – 2.png",
		"pla\u200bin":           "plain",
		"plain":                 "",
		"plane":                 "",
		"plain/x":               "",
		`Ann's "notes"/cafe.md`: "",
	} {
		if got := strings.TrimPrefix(Similar(filepath.Join(dir, given)), dir+string(os.PathSeparator)); got != filepath.FromSlash(want) {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}

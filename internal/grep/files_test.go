package grep

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

// A tree maps paths, with slashes, to contents.
type tree map[string]string

// with adds files that hold the line "hit".
func (tr tree) with(paths ...string) tree {
	for _, path := range paths {
		tr[path] = "hit\n"
	}
	return tr
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write creates the tree in a new folder and returns that folder's real path.
func (tr tree) write(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, text := range tr {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

// search takes and returns paths relative to dir.
func search(t *testing.T, q Query, dir, root, start string, open ...string) []string {
	t.Helper()
	var absolute, found []string
	for _, path := range open {
		absolute = append(absolute, filepath.Join(dir, path))
	}
	for path := range compile(t, q).Matching(t.Context(), Scope{Root: filepath.Join(dir, root), Start: filepath.Join(dir, start), Open: absolute}) {
		found = append(found, filepath.ToSlash(strings.TrimPrefix(path, dir+separator)))
	}
	return found
}

func TestFiles(t *testing.T) {
	filler := strings.Repeat("x", 3*bufferSize)
	for _, tt := range []struct {
		name, pattern, glob, root, start, open, want string
		tree                                         tree
	}{
		{name: "depth first by name", tree: tree{"c": "miss"}.with("b", "a.go", "a/z", "a/b/c", "B"), want: "B a/b/c a/z a.go b"},
		{name: "hidden but not .git", tree: tree{}.with(".env", ".github/a", ".git/config", "sub/.git"), want: ".env .github/a"},
		{name: "line endings", pattern: "^hit$", want: "bom crlf last lf", tree: tree{
			"bom": bom + "hit\n", "crlf": "a\r\nhit\r\nb", "last": "a\nhit", "lf": "a\nhit\nb",
			"cr": "a\rhit\rb", "last-cr": "hit\r", "late-bom": "a\n" + bom + "hit\n",
		}},
		{name: "a final newline adds no line", pattern: "^$", tree: tree{"a": "a\n", "b": "a\n\n", "bom": bom, "empty": ""}, want: "b"},
		{name: "no match across lines", pattern: `a\s+b`, tree: tree{"a": "a\nb", "b": "a b"}, want: "b"},
		{name: "not UTF-8", tree: tree{"a": "\xff\xe9\n\xe2hit"}, want: "a"},
		{name: "binary", tree: tree{"early": "\x00\nhit\n", "late": "hit\n" + filler + "\x00", "text": "hit\n" + filler}, want: "text"},
		{name: "long lines", pattern: "^ax+b$", tree: tree{"a": "a" + filler + "b\r\n", "b": "a" + filler + "\nxb"}, want: "a"},

		{name: "start folder", tree: tree{}.with("a/x", "ab/x"), start: "a", open: "ab/y", want: "a/x"},
		{name: "start file", tree: tree{}.with("a", "b"), start: "b", want: "b"},
		{name: "start missing", tree: tree{}.with("a"), start: "b"},
		{name: "start ignored file", tree: tree{".gitignore": "*.log"}.with("a.log"), start: "a.log", want: "a.log"},
		{name: "start ignored folder", tree: tree{".gitignore": "out/\n*.log"}.with("out/a", "out/b.log"), start: "out", want: "out/a"},
		{name: "start under a catch-all", tree: tree{".gitignore": "out/**"}.with("out/a/b/c"), start: "out/a", want: "out/a/b/c"},
		{name: "start meets the glob", tree: tree{}.with("a.md"), start: "a.md", glob: "*.go"},
		{name: "glob is relative to root", tree: tree{}.with("a/b/x", "a/a/b/x"), start: "a", glob: "a/b/*", want: "a/b/x"},

		{name: "rules between root and start", tree: tree{".gitignore": "x", "a/.gitignore": "/b/y"}.with("a/b/x", "a/b/y", "a/b/z"), start: "a/b", want: "a/b/z"},
		{name: "rules up to the git root", root: "repo/ws", start: "repo/ws", want: "repo/ws/z",
			tree: tree{".gitignore": "z", "repo/.git/info/exclude": "x", "repo/.gitignore": "ws/y"}.with("repo/ws/x", "repo/ws/y", "repo/ws/z")},
		{name: "no rules above root without git", tree: tree{".gitignore": "x"}.with("ws/x"), root: "ws", start: "ws", want: "ws/x"},
		{name: "nested repository", tree: tree{".gitignore": "x", "sub/.git/info/exclude": "y"}.with("x", "y", "sub/x", "sub/y"), want: "sub/x y"},
		{name: "linked worktree", root: "wt", start: "wt", want: "wt/y", tree: tree{
			"wt/.git": "gitdir: ../main/.git/worktrees/wt\n", "main/.git/worktrees/wt/commondir": "../..\n", "main/.git/info/exclude": "x",
		}.with("wt/x", "wt/y")},

		{name: "open files keep their place", tree: tree{"b": "miss", "d": "\x00"}.with("a", "e"), open: "e d c/new/x b b c/a", want: "a b c/a c/new/x d e"},
		{name: "open files obey the rules", tree: tree{".gitignore": "out/\nx.go"}, glob: "*.go", open: "out/a.go b/x.go a.md .git/a.go b/a.go", want: "b/a.go"},
		{name: "open start", tree: tree{".gitignore": "a"}, start: "a", open: "a b", want: "a"},
		{name: "open under a missing start", tree: tree{}, start: "new", open: "new/a b", want: "new/a"},
		{name: "open where the disk disagrees", tree: tree{}.with("a/x", "b"), open: "a b/x", want: "a a/x b b/x"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			q := Query{Pattern: tt.pattern, Glob: tt.glob}
			if q.Pattern == "" {
				q.Pattern = "hit"
			}
			got := search(t, q, tt.tree.write(t), tt.root, tt.start, strings.Fields(tt.open)...)
			if !slices.Equal(got, strings.Fields(tt.want)) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestGlob(t *testing.T) {
	dir := tree{}.with(".h.go", "a.go", "lib/src/d.go", "src/b.go", "src/c.md", "src/x/e.ts", "x", "{y}").write(t)
	for glob, want := range map[string]string{
		"*.go":              ".h.go a.go lib/src/d.go src/b.go",
		"*.{md,ts}":         "src/c.md src/x/e.ts",
		"{a,{b,c}}.{go,md}": "a.go src/b.go src/c.md",
		"{lib,x}/**":        "lib/src/d.go",
		"[a-b].go":          "a.go src/b.go",
		`\{y\}`:             "{y}",
		"[{]y[}]":           "{y}",
		"/*.go":             ".h.go a.go",
		"src/*":             "src/b.go src/c.md",
		"./src/*.go":        "src/b.go",
		"src/**/*.{go,ts}":  "src/b.go src/x/e.ts",
		"**/src/*.go":       "lib/src/d.go src/b.go",
		"src":               "",
		"!*.go":             "src/c.md src/x/e.ts x {y}",
		"!src":              ".h.go a.go x {y}",
		"!src/**":           ".h.go a.go lib/src/d.go x {y}",
		"!x/":               ".h.go a.go lib/src/d.go src/b.go src/c.md x {y}",
	} {
		if got := search(t, Query{Pattern: "hit", Glob: glob}, dir, "", ""); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("glob %s: got %q, want %q", glob, got, want)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 256 MiB")
	}
	dir := tree{}.write(t)
	f, err := os.Create(filepath.Join(dir, "big"))
	must(t, err)
	defer func() { must(t, f.Close()) }()
	block := []byte(strings.Repeat("hit\n", 1<<18))
	for range MaxFileSize / len(block) {
		_, err = f.Write(block)
		must(t, err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if got := search(t, Query{Pattern: "hit"}, dir, "", ""); len(got) != 1 {
		t.Errorf("at the limit: got %q", got)
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > MaxFileSize/16 {
		t.Errorf("the search allocated %d bytes", used)
	}
	_, err = f.WriteString("x")
	must(t, err)
	if got := search(t, Query{Pattern: "hit"}, dir, "", ""); len(got) != 0 {
		t.Errorf("over the limit: got %q", got)
	}
}

// synctest fails the test if a goroutine is left blocked.
func TestStopping(t *testing.T) {
	tr := tree{}
	var want []string
	for i := range 3 * lookahead {
		want = append(want, fmt.Sprintf("%03d/a", i))
	}
	dir, s := tr.with(want...).write(t), compile(t, Query{Pattern: "hit"})
	for _, how := range []string{"break", "cancel"} {
		t.Run(how, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				count := 0
				for range s.Matching(ctx, Scope{Root: dir, Start: dir}) {
					count++
					synctest.Wait() // the queues are now full
					if how == "break" {
						break
					}
					cancel()
				}
				if count != 1 {
					t.Errorf("got %d files, want 1", count)
				}
			})
		})
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := slices.Collect(s.Matching(ctx, Scope{Root: dir, Start: dir})); len(got) != 0 {
		t.Errorf("a cancelled search yielded %q", got)
	}
	if got := slices.Collect(s.Matching(t.Context(), Scope{Root: dir, Start: dir})); len(got) != len(want) || !slices.IsSorted(got) {
		t.Errorf("after stopped searches, a full one yielded %q", got)
	}
}

//go:build unix

package grep

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func git(t *testing.T, dir, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	// A bare environment keeps out the user's own rules, and a hook's GIT_DIR.
	cmd.Env = []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	out, err := cmd.Output()
	must(t, err)
	return string(out)
}

func randomRules(rng *rand.Rand) string {
	var text strings.Builder
	for range 1 + rng.IntN(4) {
		names := make([]string, 1+rng.IntN(3))
		for i := range names {
			names[i] = pick(rng, "a", "b", "c", "a", "b", "*", "**", "**", "?", "*.go", "a*", "*b", "[a-b]", "[!a]*", "a?")
		}
		text.WriteString(pick(rng, "", "", "!") + pick(rng, "", "", "/") + strings.Join(names, "/") + pick(rng, "", "", "/") + "\n")
	}
	return text.String()
}

// Each case gets a folder of one repository. Its files are open, so that they
// need not be written; git treats a missing path as a file too.
func TestIgnoreAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	paths := []string{
		"c", "ab", "x.go", "X.GO", "a/c", "a/x.go", "a/b/c", "a/b/x.go", "a/a/b/ab", "b/c", "b/a/c", "b/a/b/a",
		"#c", "!c", "c ", "c  ", " c", "c\t", "*", "[", "]", "-", "1", "é", "{c,ab}", `c\`, "excluded", "a/excluded",
	}
	tr := tree{}
	fixed := []string{
		"*.go", "*.go\n!a/*.go", "/c", "a/c", "a/", "c/", "a/\n!a/c", "a/*\n!a/c", "*\n!*/\n!*.go", "!excluded",
		"**/c", "a/**", "a/**/", "a/**/c", "**", "/**", "**/", "***/c", "a**b", "**c", "a/**c", "/", "//c", "a//c", "a//", "!",
		"#c", `\#c`, `\!c`, "c  ", `c\ `, `c\  `, `c \ `, " c", "c\t", `\*`, `c\`, `c\\`, `c\\ `, `a\/c`, "{c,ab}",
		"?", "??", "[", "[]", "[]]", "[!]]", "[^c]", "[[]", "[a-]", "[-a]", `[\]]`, `[a-\c]`, "[c-a]", "[a-a-c]", "a[/]c", "[c/]",
		"[[:digit:]]", "[![:alpha:]]", "[[:punct:]1]", "[[:upper:]].*", "c[[:blank:]]", "[[:word:]]", "[[:nope:]c]", "[[:c]", "[[::]c]",
		"c\r\nab\r\n", "c \r\n", "c\r", bom + "c", "\n" + bom + "c",
	}
	rng := rand.New(rand.NewPCG(5, 6))
	var all []string
	for i := range len(fixed) + 300 {
		folder := fmt.Sprint("case", i, "/")
		if i < len(fixed) {
			tr[folder+ignoreName] = fixed[i]
		} else {
			tr[folder+ignoreName], tr[folder+"a/"+ignoreName] = randomRules(rng), randomRules(rng)
		}
		for _, path := range paths {
			all = append(all, folder+path)
		}
	}
	dir := tr.write(t)
	git(t, dir, "", "init", "--quiet")
	git(t, dir, "", "config", "core.ignoreCase", "false")
	must(t, os.MkdirAll(filepath.Join(dir, ".git/info"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, ".git/info/exclude"), []byte("excluded\n"), 0o644))

	ignored, searched := map[string]bool{}, map[string]bool{}
	for path := range strings.SplitSeq(git(t, dir, strings.Join(all, "\x00"), "check-ignore", "--stdin", "-z"), "\x00") {
		ignored[path] = true
	}
	for _, path := range search(t, Query{Pattern: "hit"}, dir, "", "", all...) {
		searched[path] = true
	}
	for _, path := range all {
		if ignored[path] == searched[path] {
			folder, _, _ := strings.Cut(path, "/")
			t.Errorf("%q under %q, and %q in a/: git says ignored = %v",
				path, tr[folder+"/"+ignoreName], tr[folder+"/a/"+ignoreName], ignored[path])
		}
	}
}

// Each change follows a search, so the answers that are kept from git must be renewed too.
func TestListAgreesWithGitSettings(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := tree{".gitignore": "*.log\nout/\n[!k]y\n.config\n.gitconfig\nran", ".config/git/ignore": "default", "mine": "named"}.
		with("a.log", "b.log", "C.LOG", "Ky", "out/a", "out/deep/b", "out/deep/c", "out/other/d", "out.go", "default", "named").write(t)
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", "")
	var before []string
	for _, change := range [][]string{
		{"init", "--quiet"},
		{"add", "--force", "a.log", "out/deep/b"},
		{"config", "core.ignoreCase", "yes"},
		{"config", "--global", "core.excludesFile", "~/mine"},
	} {
		git(t, dir, "", change...)
		want := strings.Fields(git(t, dir, "", "ls-files", "--cached", "--others", "--exclude-standard"))
		files, err := List(t.Context(), Scope{Root: dir, Start: dir}, "")
		must(t, err)
		var got []string
		for path := range files {
			got = append(got, strings.TrimPrefix(path, dir+"/"))
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) || slices.Equal(got, before) {
			t.Errorf("after git %q: got %q, want %q, had %q", change, got, want, before)
		}
		before = got
	}
	git(t, dir, "", "config", "core.fsmonitor", "touch ran #")
	search(t, Query{Pattern: "hit"}, dir, "", "")
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("a search ran the repository's file system monitor")
	}
}

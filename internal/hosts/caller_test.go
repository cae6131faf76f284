package hosts

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"go.lsp.dev/uri"

	"hashline-ls/internal/state"
	"hashline-ls/internal/workspace"
)

// newServer returns a server in a git project, whose name has characters that mean something in a glob.
func newServer(t *testing.T) *Server {
	folder := realPath(t.TempDir())
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_CLI", "GEMINI_CLI_HOME", "CLAUDE_PROJECT_DIR", "HASHLINE_OPENCODE_SESSION"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", folder)
	project := filepath.Join(folder, "pro[j]{e}ct")
	write(t, filepath.Join(project, "sub", "a.txt"), "a\n")
	git(t, project, "init")
	git(t, project, "-c", "user.name=test", "-c", "user.email=test", "commit", "--allow-empty", "--message", "Start")
	return &Server{Base: workspace.Caller{Session: "own", Shared: true, Dir: project, Roots: []string{project}}, State: state.At(filepath.Join(folder, "state"))}
}

func callerOf(t *testing.T, s *Server, call Call) workspace.Caller {
	t.Helper()
	caller, err := s.Caller(call)
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	if output, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// expect checks a caller's access to paths that are relative to its folder: "write", "read" or "none".
func expect(t *testing.T, caller workspace.Caller, wanted map[string]string) {
	t.Helper()
	for name, want := range wanted {
		path := filepath.Join(caller.Dir, name)
		matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, filepath.ToSlash(path)) }
		got := "write"
		if !inAny(caller.Roots, path) || slices.ContainsFunc(caller.DenyRead, matches) {
			got = "none"
		} else if caller.ReadOnly || slices.ContainsFunc(caller.DenyWrite, matches) || caller.WriteRoots != nil && !inAny(caller.WriteRoots, path) {
			got = "read"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s, as %+v", name, got, want, caller)
		}
	}
}

func TestClaudesRules(t *testing.T) {
	s := newServer(t)
	write(t, filepath.Join(s.Base.Dir, ".claude", "settings.json"), `{"permissions": {
		"deny": ["Read(./a)", "Read(/b/**)", "Read(c/**)", "Read(d/e)", "Read(*.f)", "Read(!g)", "Edit(h/)", "Read", "Edit", "Bash(i)", "Read(link/*)"],
		"ask": ["Edit(j (copy))"]}}`)
	write(t, filepath.Join(Claude.Folder(), "settings.json"), `{"permissions": {"deny": ["Read(~/*/k)", "Read(//**/l)"]}}`)
	if err := os.Symlink("sub", filepath.Join(s.Base.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	expect(t, callerOf(t, s, Call{Client: "claude-code"}), map[string]string{
		"a": "none", "x/a": "none", "ab": "write", "b/x": "none", "x/b/x": "write", "x/c/x": "none", "d/e/x": "none", "x/d/e": "write",
		"x/y.f": "none", "g": "write", "x/h/x": "read", "i": "write", "j (copy)": "read", "k": "none", "x/k": "write", "x/l": "none",
		"sub/a.txt": "none", ".claude/settings.local.json": "read", ".claude/hooks/x.sh": "read", ".mcp.json": "read", "CLAUDE.md": "write",
	})
	expect(t, callerOf(t, s, Call{Client: "another"}), map[string]string{"a": "write"})

	t.Setenv("CLAUDE_CODE_SESSION_ID", "1")
	expect(t, FromShell(s.Base), map[string]string{"a": "none"})
}

func TestClaudesNoteNamesTheAgentAndItsWorktree(t *testing.T) {
	s := newServer(t)
	t.Setenv("CLAUDE_CODE_SESSION_ID", "parent")
	write(t, filepath.Join(s.Base.Dir, ".claude", "settings.local.json"), `{"permissions": {"deny": ["Read(/private)"]}}`)
	git(t, s.Base.Dir, "worktree", "add", ".claude/worktrees/side")
	side := filepath.Join(s.Base.Dir, ".claude", "worktrees", "side")
	call := func(note callNote) workspace.Caller {
		if err := leaveNote(s.State, "../id", note); err != nil {
			t.Fatal(err)
		}
		return callerOf(t, s, Call{Client: "claude-code", Meta: []byte(`{"claudecode/toolUseId": "../id"}`)})
	}
	if caller := call(callNote{Session: "child", Dir: side}); caller.Session != "child" || caller.Shared || caller.Dir != side {
		t.Errorf("got %+v", caller)
	} else {
		expect(t, caller, map[string]string{"a": "write", "private": "none", "../../../a": "none"})
	}
	if caller := call(callNote{Dir: filepath.Join(s.Base.Dir, "sub"), ReadOnly: true}); caller.Dir != s.Base.Dir || !caller.ReadOnly {
		t.Errorf("got %+v", caller)
	}
	if caller := callerOf(t, s, Call{Client: "claude-code"}); caller.Session != FromShell(s.Base).Session || !caller.Shared {
		t.Errorf("without a note, got %+v", caller)
	}
}

func TestAGivenRootStays(t *testing.T) {
	s := newServer(t)
	s.RootGiven = true
	expect(t, callerOf(t, s, Call{Roots: []string{home()}}), map[string]string{"a": "write", "../a": "none"})
}

// working returns the caller for each way in which a host says that it works in a folder.
var working = map[string]func(*testing.T, *Server, string) workspace.Caller{
	"roots": func(t *testing.T, s *Server, folder string) workspace.Caller {
		return callerOf(t, s, Call{Roots: []string{folder}})
	},
	"claude": func(t *testing.T, s *Server, folder string) workspace.Caller {
		if err := leaveNote(s.State, "id", callNote{Dir: folder}); err != nil {
			t.Fatal(err)
		}
		return callerOf(t, s, Call{Client: "claude-code", Meta: []byte(`{"claudecode/toolUseId": "id"}`)})
	},
	"codex": func(t *testing.T, s *Server, folder string) workspace.Caller {
		meta, _ := json.Marshal(map[string]any{CodexSandbox: map[string]any{"sandboxCwd": uri.File(folder)}})
		return callerOf(t, s, Call{Client: "codex-mcp-client", Meta: meta})
	},
}

func TestAGivenRootMovesOnlyFromTheHostsFirstCheckout(t *testing.T) {
	for name, callerIn := range working {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			main, side := s.Base.Dir, filepath.Join(home(), "side")
			git(t, main, "worktree", "add", side)
			t.Setenv("CLAUDE_PROJECT_DIR", main)
			for root, wanted := range map[string][]string{side: {side, side, side}, main + "/sub": {main + "/sub", side + "/sub", main + "/sub"}} {
				given := &Server{Base: workspace.Caller{Dir: root, Roots: []string{root}}, RootGiven: true, State: s.State}
				for i, folder := range []string{main, side, main} {
					if caller := callerIn(t, given, folder); caller.Dir != wanted[i] || !slices.Equal(caller.Roots, wanted[i:i+1]) {
						t.Errorf("with the root %s and the host in %s, got %s in %s", root, folder, caller.Dir, caller.Roots)
					}
				}
			}
		})
	}
}

func TestANestedRepositoryBelongsToTheWorktreeAroundIt(t *testing.T) {
	s := newServer(t)
	side := filepath.Join(s.Base.Dir, ".worktrees", "side")
	git(t, s.Base.Dir, "worktree", "add", side)
	for _, checkout := range []string{s.Base.Dir, side} {
		git(t, checkout, "init", "dep")
		git(t, checkout, "init", "dep/inner")
		if caller := working["claude"](t, s, filepath.Join(checkout, "dep", "inner")); caller.Dir != checkout {
			t.Errorf("got %s, want %s", caller.Dir, checkout)
		}
	}
}

func TestGeminiCannotReadWhatGitIgnores(t *testing.T) {
	s := newServer(t)
	git(t, s.Base.Dir, "init", "dep")
	for name, text := range map[string]string{
		".gitignore": "*.log\n!kept.log\nbuild/\n", "sub/.gitignore": "local\n", "dep/.gitignore": "own\n",
		"a,{b}.log": "", "tracked.log": "", "kept.log": "", "build/x/y": "", "sub/local": "", "local": "", "dep/own": "",
	} {
		write(t, filepath.Join(s.Base.Dir, name), text)
	}
	git(t, s.Base.Dir, "add", "--force", "tracked.log")
	gemini := Call{Client: "gemini-cli-mcp-client"}
	expect(t, callerOf(t, s, gemini), map[string]string{
		"a,{b}.log": "none", "tracked.log": "none", "build/x/y": "none", "sub/local": "none", "dep/own": "none",
		"a": "write", "kept.log": "write", "local": "write", "sub/a.txt": "write", "dep/a": "write",
	})
	write(t, filepath.Join(Gemini.Folder(), "settings.json"), `{"context": {"fileFiltering": {"respectGitIgnore": false}}}`)
	expect(t, callerOf(t, s, gemini), map[string]string{"sub/local": "write"})
	write(t, filepath.Join(s.Base.Dir, ".gemini", "settings.json"), `{"context": {"fileFiltering": {"respectGitIgnore": true}}}`)
	expect(t, callerOf(t, s, gemini), map[string]string{"sub/local": "none"})
}

func TestCodexsSandbox(t *testing.T) {
	s := newServer(t)
	entry := func(access, name string) string {
		path, _ := json.Marshal(filepath.Join(s.Base.Dir, name))
		return `{"access": "` + access + `", "path": {"type": "path", "path": ` + string(path) + `}}`
	}
	caller := func(mode string, entries ...string) workspace.Caller {
		sandbox := ""
		if entries != nil {
			sandbox = `, "` + CodexSandbox + `": {"permissionProfile": {"file_system": {"type": "restricted", "entries": [` + strings.Join(entries, ",") + `]}}}`
		}
		meta := []byte(`{"x-codex-turn-metadata": {"thread_id": "7", "sandbox_mode": "` + mode + `"}` + sandbox + `}`)
		return callerOf(t, s, Call{Client: "codex-mcp-client", Meta: meta})
	}
	const readAll = `{"access": "read", "path": {"type": "special", "value": {"kind": "root"}}}`
	const keys = `{"access": "deny", "path": {"type": "glob_pattern", "pattern": "/**/*.key"}}`
	expect(t, caller("", readAll), map[string]string{"a": "read", "../a": "none"})
	expect(t, caller("", readAll, keys, entry("write", "."), entry("write", "../added"), entry("read", "vendor"), entry("deny", "private")),
		map[string]string{"a": "write", "../added/a": "write", "../a": "none", "vendor/a": "read", "private/a": "none", "x/a.key": "none"})
	expect(t, caller("", readAll, entry("write", "sub")), map[string]string{"a": "read", "sub/a": "write"})
	expect(t, caller("", entry("write", "../added")), map[string]string{"a": "none", "../added/a": "write"})
	expect(t, caller("", `"a later format"`), map[string]string{"a": "none"})
	expect(t, caller("read-only"), map[string]string{"a": "read"})
	expect(t, caller("workspace-write"), map[string]string{"a": "write", ".codex/config.toml": "read"})

	t.Setenv("CODEX_THREAD_ID", "7")
	if call, shell := caller(""), FromShell(s.Base); call.Session != shell.Session || call.Shared || shell.Shared {
		t.Errorf("the call is %+v, and the shell %+v", call, shell)
	}
}

func TestGeminisAndOpencodesRules(t *testing.T) {
	s := newServer(t)
	write(t, filepath.Join(s.Base.Dir, ".geminiignore"), "\uFEFF*.log\r\n# a\r\n/b\r\n\r\n")
	expect(t, callerOf(t, s, Call{Client: "gemini-cli-mcp-client"}), map[string]string{"x/y.log": "none", "# a": "write", "b/x": "none", "x/b": "write", ".geminiignore": "read"})

	t.Setenv("HASHLINE_OPENCODE_PERMISSION", `{"bash": "ask", "read": {"*": "allow", "*.a": "deny", "b?": "ask"}, "edit": {"c/*": "deny", "d": "allow"}}`)
	expect(t, callerOf(t, s, Call{Client: "opencode"}), map[string]string{
		"x.a": "none", "x/y.a": "none", "x/y/z.a": "none", "b1": "none", "c/x/y": "read", "d": "write", "opencode.json": "read",
	})
}

package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// home is a user's home with a folder of each host that can be set up without its command. Package hosts runs the real ones.
type home struct {
	*project
	folder string
}

func newHome(t *testing.T) *home {
	h := &home{newProject(t), t.TempDir()}
	for _, name := range []string{".claude", ".gemini", ".config/opencode"} {
		must(t, os.MkdirAll(filepath.Join(h.folder, name), 0o755))
	}
	return h
}

// run runs the program by its path, and returns its output and exit status.
func (h *home) run(args ...string) (string, int) {
	cmd := h.command(args...)
	cmd.Args[0] = cmd.Path
	cmd.Env = append(cmd.Env, "HOME="+h.folder, "PATH=", "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME=")
	printed, _ := cmd.CombinedOutput()
	return string(printed), cmd.ProcessState.ExitCode()
}

func (h *home) expect(status int, args ...string) string {
	h.t.Helper()
	printed, got := h.run(args...)
	if got != status {
		h.t.Fatalf("%q ended with %d:\n%s", args, got, printed)
	}
	return printed
}

// files returns the path and text of every file.
func (h *home) files() string {
	var all strings.Builder
	must(h.t, filepath.WalkDir(h.folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.WriteString(path + "\n" + readFile(h.t, path))
		}
		return err
	}))
	return all.String()
}

func TestSetupChangesNothingUnasked(t *testing.T) {
	h := newHome(t)
	contains(t, h.expect(0, "setup", "--dry-run", "--yes"), "Claude Code:", "Gemini CLI:", "opencode:", `"mcpServers"`)
	contains(t, h.expect(1, "setup"), "hooks.json", "add --yes")
	contains(t, h.expect(2, "setup", "--yes", "claude", "cursor"), `no host "cursor"`)
	contains(t, h.expect(1, "setup", "--yes", "claude", "codex"), "codex is not on PATH")
	same(t, h.files(), "")
	h.folder = t.TempDir()
	contains(t, h.expect(1, "setup"), "found none")
}

func TestSetupTwiceAndRemoval(t *testing.T) {
	h := newHome(t)
	must(t, os.WriteFile(filepath.Join(h.folder, ".claude", "settings.json"), []byte(`{"model": "mine"}`), 0o644))
	before := h.files()
	h.expect(0, "setup", "--yes")
	plain := h.files()
	program, err := exec.LookPath(h.program)
	must(t, err)
	contains(t, plain, before, program)
	same(t, strings.Contains(plain, "--allow"), false)

	h.expect(0, "setup", "--yes", "--allow")
	contains(t, h.files(), "hook claude --allow", "hashline.toml")
	same(t, strings.Count(h.expect(0, "setup"), "already set up"), 3)
	h.expect(0, "setup", "--yes", "--allow=false")
	same(t, h.files(), plain)

	h.expect(0, "setup", "--remove", "--yes")
	same(t, h.files(), before)
}

func TestDoctorNamesEachRemedy(t *testing.T) {
	h := newHome(t)
	contains(t, h.expect(1, "doctor"), "not set up", "hashline-ls setup claude")
	h.expect(0, "setup", "--yes")
	contains(t, h.expect(0, "doctor"), "No editor")

	must(t, os.Remove(filepath.Join(h.folder, ".gemini", "extensions", "hashline", "hooks", "hooks.json")))
	must(t, os.WriteFile(filepath.Join(h.folder, ".claude", "settings.json"), []byte(`{"disableAllHooks": true}`), 0o644))
	contains(t, h.expect(1, "doctor"), "incomplete", "hashline-ls setup gemini", "disableAllHooks")
}

func TestSetupAndDoctorReportWhatWasMadeByHand(t *testing.T) {
	h := newHome(t)
	must(t, os.WriteFile(filepath.Join(h.folder, ".claude", "settings.json"), []byte(`{"permissions": {"deny": ["mcp__hashline__hashline_edit"]}}`), 0o644))
	must(t, os.WriteFile(filepath.Join(h.folder, ".claude.json"), []byte(`{"mcpServers": {"hashline": {"command": "hashline-ls"}}}`), 0o644))
	for _, printed := range []string{h.expect(0, "setup", "--yes"), h.expect(1, "doctor")} {
		contains(t, printed, "change it to mcp__plugin_hashline_ls__hashline_edit", "claude mcp remove")
	}
}

func TestRemovalNeedsTheCommandThatRegistered(t *testing.T) {
	h := newHome(t)
	h.expect(0, "setup", "--yes")
	must(t, os.Mkdir(filepath.Join(h.folder, ".codex"), 0o755))
	for _, table := range []string{`[plugins."hashline@hashline-ls"]`, "[marketplaces.hashline-ls]"} {
		must(t, os.WriteFile(filepath.Join(h.folder, ".codex", "config.toml"), []byte(table+"\nenabled = true\n"), 0o644))
		before := h.files()
		contains(t, h.expect(1, "setup", "--remove", "--yes"), "codex is not on PATH")
		same(t, h.files(), before)
	}
}

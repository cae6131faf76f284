// Package hosts knows the programs that run agents: Claude Code, Codex, Gemini CLI and opencode.
//
// It turns what a host says about a call into a [workspace.Caller], and answers the hosts' hooks. A host runs MCP
// servers outside its sandbox and its permission rules, so the caller carries those limits and we enforce them.
// Package setup registers hashline-ls with the hosts.
package hosts

import (
	"cmp"
	"os"
	"path/filepath"
)

// byteOrderMark starts a settings file that was written by some editors on Windows.
const byteOrderMark = "\uFEFF"

// Host is one program that runs agents.
type Host struct {
	// Name is the host's command, and its name on our command line.
	Name string
	// Title is the name under which its changes appear in review.
	Title string
}

// The hosts.
var (
	Claude   = Host{"claude", "Claude Code"}
	Codex    = Host{"codex", "Codex"}
	Gemini   = Host{"gemini", "Gemini CLI"}
	Opencode = Host{"opencode", "opencode"}
)

// Folder returns the folder that holds the user's configuration of the host.
func (h Host) Folder() string {
	switch h {
	case Claude:
		return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home(), ".claude"))
	case Codex:
		return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home(), ".codex"))
	case Gemini:
		return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home()), ".gemini")
	default:
		return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home(), ".config")), "opencode")
	}
}

// session returns the name of the session of one of the host's agents. Its hooks, its MCP calls and its shell
// all use this name, so that rows from one of them serve a patch through another.
func (h Host) session(agent string) string { return h.Name + ":" + agent }

// home returns the user's home folder, or nothing if there is none.
func home() string {
	folder, _ := os.UserHomeDir()
	return folder
}

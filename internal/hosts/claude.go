package hosts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/workspace"
)

// ClaudeToolPrefix is what Claude Code puts before the names of the tools of our plugin.
const ClaudeToolPrefix = "mcp__plugin_hashline_ls__"

// claudeCall completes the caller of an MCP call from Claude Code. The call itself says nothing of the agent
// that makes it, but the hook that ran just before it has left a note.
func (s Server) claudeCall(caller *workspace.Caller, data []byte) error {
	if session := os.Getenv("CLAUDE_CODE_SESSION_ID"); session != "" {
		caller.Session = Claude.session(session)
	}
	workingFolder := caller.Dir
	var meta struct {
		CallID string `json:"claudecode/toolUseId"`
	}
	_ = json.Unmarshal(data, &meta) // Without an id there is no note.
	if note, found := takeNote(s.State, meta.CallID); found {
		caller.Session, caller.Shared, caller.ReadOnly = note.Session, false, note.ReadOnly
		workingFolder = note.Dir
		followWorktree(caller, workingFolder)
	} else if hasIsolatedAgent(caller.Dir) {
		return edits.Refuse(api.NotAllowed, "A sub-agent is working in a worktree of its own, and without its hooks hashline cannot tell which checkout you mean. "+
			`Use your other file tools for now. The user can mend this with "hashline-ls setup".`)
	}
	claudeLimits(caller, s.Base.Dir, workingFolder)
	return nil
}

// hasIsolatedAgent reports whether the Claude Code that started this server has a sub-agent in a worktree.
// It locks such a worktree, and gives its process id as the reason.
func hasIsolatedAgent(dir string) bool {
	worktrees := filepath.Join(repositoryOf(disk.ProjectRoot(dir)), "worktrees")
	entries, _ := os.ReadDir(worktrees)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		reason, _ := os.ReadFile(filepath.Join(worktrees, entry.Name(), "locked"))
		return strings.HasPrefix(string(reason), "claude agent ") && strings.Contains(string(reason), fmt.Sprintf("(pid %d ", os.Getppid()))
	})
}

// claudeWouldAllow reports whether a call is to our plugin, and Claude Code's own tool for the same job would run unasked.
func claudeWouldAllow(e *event) bool {
	tool, isOurs := strings.CutPrefix(e.Tool, ClaudeToolPrefix)
	counterpart := "Read"
	if tool == "hashline_edit" {
		counterpart = "Edit"
		// Any other sub-agent may have been defined without Edit.
		if e.Mode != "acceptEdits" || !slices.Contains([]string{"", "general-purpose"}, e.AgentType) {
			return false
		}
	}
	restricts := func(rule claudeRule) bool { return rule.tool == counterpart && rule.pattern == "" }
	return isOurs && !slices.ContainsFunc(claudeRules([]string{cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), e.Dir), e.Dir}), restricts)
}

// claudeLimits applies Claude Code's rules for paths. We cannot ask the user, so an "ask" rule denies too,
// which leaves the file to the host's own tools. Relative rules hold in the caller's roots and in the given folders.
func claudeLimits(caller *workspace.Caller, folders ...string) {
	caller.Author = Claude.Title
	folders = slices.Concat(folders, caller.Roots, []string{caller.Dir})
	slices.Sort(folders)
	folders = slices.Compact(folders)
	for _, rule := range claudeRules(folders) {
		switch rule.tool {
		case "Read":
			caller.DenyRead = append(caller.DenyRead, rule.globs(folders)...)
		case "Edit", "Write":
			caller.DenyWrite = append(caller.DenyWrite, rule.globs(folders)...)
		}
	}
	protect(caller, ".claude/settings*.json", ".claude/{hooks,skills,agents,commands}", ".claude.json", ".mcp.json")
}

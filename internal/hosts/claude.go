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
func (s *Server) claudeCall(caller *workspace.Caller, data []byte) error {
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
		s.followWorktree(caller, workingFolder)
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

// claudeDecision returns "deny", "ask" or "allow" for a call of our plugin, with a reason, or nothing to leave the call
// to Claude Code. With mayApprove it allows a read if Claude Code's own tool for that job would run unasked.
// It never allows an edit: Claude Code asks about some files in any mode, and does not tell us which.
func claudeDecision(e *event, mayApprove bool) (decision, reason string) {
	tool, isOurs := strings.CutPrefix(e.Tool, ClaudeToolPrefix)
	if !isOurs {
		return "", ""
	}
	counterpart := map[string]string{"hashline_read": "Read", "hashline_lookup": "Read", "hashline_grep": "Grep", "hashline_files": "Glob"}[tool]
	// Any other sub-agent may have been defined without the tools that read.
	if mayApprove && counterpart != "" && slices.Contains([]string{"", "general-purpose", "Explore", "Plan"}, e.AgentType) {
		decision = "allow"
	}
	for _, rule := range claudeRules([]string{cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), e.Dir), e.Dir}) {
		switch {
		case rule.coversByHand(tool) && decision != "deny":
			decision, reason = rule.action, fmt.Sprintf("The rule %s in %s covers this tool.", rule.tool, rule.file)
		case decision == "allow" && rule.pattern == "" && (rule.tool == "Read" || rule.tool == counterpart):
			decision = ""
		}
	}
	return decision, reason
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

package hosts

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"hashline-ls/internal/disk"
	"hashline-ls/internal/workspace"
)

// ClaudeToolPrefix is what Claude Code puts before the names of the tools of our plugin.
const ClaudeToolPrefix = "mcp__plugin_hashline_ls__"

// claudeCall completes the caller of an MCP call from Claude Code. The call itself says nothing of the agent
// that makes it, but the hook that ran just before it has left a note.
func (s Server) claudeCall(caller *workspace.Caller, data []byte) {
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
	}
	claudeLimits(caller, s.Base.Dir, workingFolder)
}

// claudeLimits applies the Read and Edit rules of Claude Code's settings. We cannot ask the user, so an "ask" rule
// denies too, which leaves the file to the host's own tools. Relative rules hold in the caller's roots and in the given folders.
func claudeLimits(caller *workspace.Caller, folders ...string) {
	caller.Author = Claude.Title
	folders = slices.Concat(folders, caller.Roots, []string{caller.Dir})
	slices.Sort(folders)
	folders = slices.Compact(folders)
	for path, origin := range claudeSettings(folders) {
		var settings struct {
			Permissions struct {
				Deny []string `json:"deny"`
				Ask  []string `json:"ask"`
			} `json:"permissions"`
		}
		data, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		_ = json.Unmarshal(data, &settings, jsontext.AllowDuplicateNames(true)) // Claude Code reports a damaged file.
		for _, rule := range slices.Concat(settings.Permissions.Deny, settings.Permissions.Ask) {
			// A rule without a path takes the host's own tool away, which is how users make a model use ours.
			tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
			switch tool {
			case "Read":
				caller.DenyRead = append(caller.DenyRead, claudeGlobs(pattern, origin, folders)...)
			case "Edit", "Write":
				caller.DenyWrite = append(caller.DenyWrite, claudeGlobs(pattern, origin, folders)...)
			}
		}
	}
	protect(caller, ".claude/settings*.json", ".claude/{hooks,skills,agents,commands}", ".claude.json", ".mcp.json")
}

// claudeSettings returns the paths at which settings files may be, each with the folder in which its "/" rules start.
func claudeSettings(folders []string) map[string]string {
	managed := cmp.Or(map[string]string{
		"darwin":  "/Library/Application Support/ClaudeCode",
		"windows": `C:\Program Files\ClaudeCode`,
	}[runtime.GOOS], "/etc/claude-code")
	files := map[string]string{
		filepath.Join(Claude.Folder(), "settings.json"): Claude.Folder(),
		filepath.Join(managed, "managed-settings.json"): managed,
	}
	dropIns, _ := filepath.Glob(filepath.Join(managed, "managed-settings.d", "*.json"))
	for _, path := range dropIns {
		files[path] = managed
	}
	for _, folder := range folders {
		checkout := disk.ProjectRoot(folder)
		// Local settings are not committed, so a worktree has only those of the main checkout.
		for _, project := range []string{folder, checkout, filepath.Dir(repositoryOf(checkout))} {
			files[filepath.Join(project, ".claude", "settings.json")] = project
			files[filepath.Join(project, ".claude", "settings.local.json")] = project
		}
	}
	return files
}

// claudeGlobs returns the globs for a rule's pattern. Where Claude Code could read it in two ways, they cover both.
func claudeGlobs(pattern, origin string, folders []string) []string {
	var globs []string
	switch {
	case pattern == "" || pattern[0] == '!':
		return nil
	case strings.HasPrefix(pattern, "//"):
		if runtime.GOOS == "windows" && len(pattern) > 3 {
			return []string{below(strings.ToUpper(pattern[2:3])+`:\`, pattern[3:])} // as in //c/Users
		}
		return []string{below("/", pattern)}
	case strings.HasPrefix(pattern, "~/"):
		return []string{below(home(), pattern[1:])}
	case pattern[0] == '/':
		globs = append(globs, below(origin, pattern))
	}
	// "secrets/**" matches a folder of that name at any depth, as "secrets" does.
	pattern = cmp.Or(strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/**"), "**")
	for _, folder := range folders {
		globs = append(globs, ignoreGlob(folder, pattern))
	}
	return globs
}

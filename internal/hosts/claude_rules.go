package hosts

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"hashline-ls/internal/disk"
)

// claudeRule is a "deny" or "ask" rule of Claude Code, such as Read(./secrets/**).
type claudeRule struct {
	tool, pattern string
	// origin is the folder in which a pattern that starts with one slash starts.
	origin string
	// action is "deny" or "ask", and file is the settings file that has the rule.
	action, file string
}

// claudeServerByHand is Claude Code's name for a server that the user has registered as "hashline".
const claudeServerByHand = "mcp__hashline"

// coversByHand reports whether the rule covers one of our tools by the name that it has in such a server.
// Claude Code does not apply that rule to the plugin, whose tools have other names.
func (r claudeRule) coversByHand(tool string) bool {
	matches, _ := filepath.Match(r.tool, claudeServerByHand+"__"+tool)
	return matches || r.tool == claudeServerByHand
}

// Renaming is a "deny" or "ask" rule of Claude Code that names our tools as a server registered by hand has them.
type Renaming struct {
	// File is the settings file, Rule the rule, and New the same rule for the plugin's tools.
	File, Rule, New string
}

// ClaudeRenamings returns such rules that hold for work in a folder.
func ClaudeRenamings(folder string) []Renaming {
	var renamings []Renaming
	for _, rule := range claudeRules([]string{folder}) {
		rest, found := strings.CutPrefix(rule.tool, claudeServerByHand)
		if found && (rest == "" || rest[0] == '*' || strings.HasPrefix(rest, "__")) {
			renamings = append(renamings, Renaming{rule.file, rule.tool, strings.TrimSuffix(ClaudeToolPrefix, "__") + rest})
		}
	}
	slices.SortFunc(renamings, func(a, b Renaming) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule)) })
	return slices.Compact(renamings)
}

// claudeRules returns the rules that hold for work in some folders.
func claudeRules(folders []string) []claudeRule {
	var rules []claudeRule
	for path, origin := range claudeSettings(folders) {
		data, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		var settings struct {
			Permissions struct {
				Deny []any `json:"deny"`
				Ask  []any `json:"ask"`
			} `json:"permissions"`
		}
		// Claude Code itself reports a damaged file.
		_ = json.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), &settings, jsontext.AllowDuplicateNames(true))
		for action, entries := range map[string][]any{"deny": settings.Permissions.Deny, "ask": settings.Permissions.Ask} {
			for _, entry := range entries {
				rule, _ := entry.(string)
				tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
				rules = append(rules, claudeRule{tool, pattern, origin, action, path})
			}
		}
	}
	return rules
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

// globs returns the paths that a rule covers. Where Claude Code could read it in two ways, they cover both.
// A rule without a pattern covers none: it takes the host's own tool away, which is how users make a model use ours.
func (r claudeRule) globs(folders []string) []string {
	var globs []string
	pattern := r.pattern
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
		globs = append(globs, below(r.origin, pattern))
	}
	// "secrets/**" matches a folder of that name at any depth, as "secrets" does.
	pattern = cmp.Or(strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/**"), "**")
	for _, folder := range folders {
		globs = append(globs, ignoreGlob(folder, pattern))
	}
	return globs
}

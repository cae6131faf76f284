package setup

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"hashline-ls/internal/hosts"
)

// claudePlugin returns the plugin's folder. Claude Code loads any plugin in its skills folder.
func claudePlugin() string { return filepath.Join(hosts.Claude.Folder(), "skills", "hashline") }

func claude() Target {
	return Target{
		Host: hosts.Claude, Asks: true, files: claudeFiles, faults: claudeFaults, leftovers: claudeLeftovers,
		byHand: claudeByHand, removeByHand: []string{"claude", "mcp", "remove", "--scope", "user", "hashline"},
	}
}

func claudeFiles(choices Choices) map[string]string {
	hook := []string{choices.Program, "hook", hosts.Claude.Name}
	if choices.Allow {
		hook = append(hook, "--allow")
	}
	const writers = "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"
	plugin := claudePlugin()
	return map[string]string{
		filepath.Join(plugin, ".claude-plugin", "plugin.json"): jsonText(manifest()),
		// The names of the plugin and the server make up [hosts.ClaudeToolPrefix].
		filepath.Join(plugin, ".mcp.json"): jsonText(object{"mcpServers": object{"ls": mcpServer(choices)}}),
		filepath.Join(plugin, "hooks", "hooks.json"): hooksFile(hook, map[string]string{
			"PreToolUse":         writers + "|mcp__.*__hashline_.*",
			"PostToolUse":        writers + "|Read|Grep",
			"PostToolUseFailure": writers,
			"UserPromptSubmit":   "",
		}),
	}
}

func claudeByHand() object {
	home, _ := os.UserHomeDir()
	var config struct {
		Servers map[string]object `json:"mcpServers"`
	}
	readJSON(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), &config)
	return config.Servers["hashline"]
}

// claudeLeftovers finds the rules that were written for a server registered by hand.
func claudeLeftovers() []Fault {
	var faults []Fault
	folder, _ := os.Getwd()
	for _, renaming := range hosts.ClaudeRenamings(folder) {
		faults = append(faults, Fault{
			"The rule " + renaming.Rule + " does not name the plugin's tools, so it binds them only while the hooks run.",
			"In " + renaming.File + ", change it to " + renaming.New,
		})
	}
	return faults
}

func claudeFaults(context.Context) []Fault {
	path := filepath.Join(hosts.Claude.Folder(), "settings.json")
	var settings struct {
		DisableAllHooks bool            `json:"disableAllHooks"`
		EnabledPlugins  map[string]bool `json:"enabledPlugins"`
	}
	readJSON(path, &settings)
	var faults []Fault
	if enabled, listed := settings.EnabledPlugins["hashline@skills-dir"]; listed && !enabled {
		faults = append(faults, Fault{"The plugin is disabled.", "Run: claude plugin enable hashline@skills-dir"})
	}
	if settings.DisableAllHooks {
		faults = append(faults, Fault{"All hooks are turned off, so sub-agents and plan mode are not recognised.", "Remove disableAllHooks from " + path})
	}
	return faults
}

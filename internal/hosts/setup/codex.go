package setup

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"hashline-ls/internal/hosts"
	"hashline-ls/internal/state"
)

// Codex installs plugins from a marketplace, so we keep one that holds only ours.
const (
	codexMarketplace = "hashline-ls"
	codexPlugin      = "hashline@" + codexMarketplace
	trustCodexHooks  = "Start Codex, open /hooks, and trust the hooks of hashline."
)

func codex() Target {
	return Target{
		Host: hosts.Codex, Asks: true, Next: trustCodexHooks, files: codexFiles, faults: codexFaults,
		register:     [][]string{{"codex", "plugin", "marketplace", "add", ownFolder("codex")}, {"codex", "plugin", "add", codexPlugin}},
		unregister:   [][]string{{"codex", "plugin", "remove", codexPlugin}, {"codex", "plugin", "marketplace", "remove", codexMarketplace}},
		registered:   func() bool { return readCodexConfig().Plugins[codexPlugin] != nil },
		byHand:       func() []string { return readCodexConfig().Servers["hashline"].Args },
		removeByHand: []string{"codex", "mcp", "remove", "hashline"},
	}
}

func codexFiles(choices Choices) map[string]string {
	server := mcpServer(choices)
	// Codex gives a server only the variables that are named here. Without these, we would look for editors
	// and for the journal in the wrong folders.
	server["env_vars"] = []string{state.Variable, "XDG_STATE_HOME", "XDG_CONFIG_HOME"}
	// Otherwise a model must first search for the tools, and then call them from a script.
	server["omit_tools_from"] = []string{"deferred", "code_mode"}
	if choices.Allow {
		// Each call is still held to the sandbox that Codex reports with it.
		server["default_tools_approval_mode"] = "approve"
	}
	plugin := manifest()
	plugin["mcpServers"] = "./.mcp.json"
	listing := object{"name": "hashline", "source": object{"source": "local", "path": "./hashline"}}
	folder := ownFolder("codex")
	return map[string]string{
		filepath.Join(folder, ".agents", "plugins", "marketplace.json"):   jsonText(object{"name": codexMarketplace, "plugins": []object{listing}}),
		filepath.Join(folder, "hashline", ".codex-plugin", "plugin.json"): jsonText(plugin),
		filepath.Join(folder, "hashline", ".mcp.json"):                    jsonText(object{"mcpServers": object{"hashline": server}}),
		filepath.Join(folder, "hashline", "hooks", "hooks.json"): hooksFile([]string{choices.Program, "hook", hosts.Codex.Name}, map[string]string{
			"PreToolUse":       "apply_patch|Bash",
			"PostToolUse":      "apply_patch|Bash",
			"UserPromptSubmit": "",
		}),
	}
}

// codexConfig is the part of config.toml that concerns us.
type codexConfig struct {
	Servers map[string]struct{ Args []string } `toml:"mcp_servers"`
	Plugins map[string]*struct{ Enabled *bool }
	Hooks   struct{ State map[string]any }
}

func readCodexConfig() codexConfig {
	var config codexConfig
	if data, err := os.ReadFile(filepath.Join(hosts.Codex.Folder(), "config.toml")); err == nil {
		_ = toml.Unmarshal(data, &config) // Codex itself reports a damaged file.
	}
	return config
}

func codexFaults() []Fault {
	config := readCodexConfig()
	var faults []Fault
	if plugin := config.Plugins[codexPlugin]; plugin != nil && plugin.Enabled != nil && !*plugin.Enabled {
		faults = append(faults, Fault{"The plugin is disabled.", "Start Codex, open /plugins, and enable hashline."})
	}
	isOurs := func(hook string) bool { return strings.HasPrefix(hook, codexPlugin) }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(config.Hooks.State)), isOurs) {
		faults = append(faults, Fault{"Codex skips the hooks until you trust them.", trustCodexHooks})
	}
	return faults
}

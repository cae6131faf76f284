package setup

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// Codex runs read-only tools unasked. We approve no edits, since that would hold under any approval policy.
func codex() Target {
	return Target{
		Host: hosts.Codex, Next: trustCodexHooks, files: codexFiles, faults: codexFaults,
		register:     [][]string{{"codex", "plugin", "marketplace", "add", ownFolder("codex")}, {"codex", "plugin", "add", codexPlugin}},
		unregister:   unregisterCodex,
		registered:   func() bool { return readCodexConfig().Plugins[codexPlugin] != nil },
		byHand:       func() object { return readCodexConfig().Servers["hashline"] },
		removeByHand: []string{"codex", "mcp", "remove", "hashline"},
	}
}

func unregisterCodex() [][]string {
	var lines [][]string
	config := readCodexConfig()
	if config.Plugins[codexPlugin] != nil {
		lines = append(lines, []string{"codex", "plugin", "remove", codexPlugin})
	}
	if config.Marketplaces[codexMarketplace] != nil {
		lines = append(lines, []string{"codex", "plugin", "marketplace", "remove", codexMarketplace})
	}
	return lines
}

func codexFiles(choices Choices) map[string]string {
	server := mcpServer(choices)
	// Codex gives a server only the variables that are named here. Without these, we would look for editors
	// and for the journal in the wrong folders.
	server["env_vars"] = []string{state.Variable, "XDG_STATE_HOME", "XDG_CONFIG_HOME"}
	// Otherwise a model must first search for the tools, and then call them from a script.
	server["omit_tools_from"] = []string{"deferred", "code_mode"}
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
	Servers      map[string]object `toml:"mcp_servers"`
	Marketplaces object
	Plugins      map[string]*struct{ Enabled *bool }
}

func readCodexConfig() codexConfig {
	var config codexConfig
	if data, err := os.ReadFile(filepath.Join(hosts.Codex.Folder(), "config.toml")); err == nil {
		_ = toml.Unmarshal(data, &config) // Codex itself reports a damaged file.
	}
	return config
}

func codexFaults(ctx context.Context) []Fault {
	if plugin := readCodexConfig().Plugins[codexPlugin]; plugin != nil && plugin.Enabled != nil && !*plugin.Enabled {
		return []Fault{{"The plugin is disabled.", "Start Codex, open /plugins, and enable hashline."}}
	}
	skipped := func(hook codexHook) bool {
		return hook.Plugin == codexPlugin && (hook.Trust != "trusted" || !hook.Enabled)
	}
	if slices.ContainsFunc(listCodexHooks(ctx), skipped) {
		return []Fault{{"Codex skips the hooks until you trust them.", trustCodexHooks}}
	}
	return nil
}

type codexHook struct {
	Plugin  string `json:"pluginId"`
	Enabled bool   `json:"enabled"`
	Trust   string `json:"trustStatus"`
}

// listCodexHooks asks Codex, since only it knows whether a hook has changed since the user trusted it.
// It returns nothing if Codex does not answer.
func listCodexHooks(ctx context.Context) []codexHook {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	server := exec.CommandContext(ctx, "codex", "app-server")
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if inErr != nil || outErr != nil || server.Start() != nil {
		return nil
	}
	context.AfterFunc(ctx, func() { out.Close() }) // Codex's launcher has a child, which keeps the pipe open.
	defer func() {
		in.Close()
		_ = server.Wait()
	}()
	_, _ = io.WriteString(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"hashline-ls","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{}}
`)
	for messages := jsontext.NewDecoder(out); ; {
		var response struct {
			ID     int `json:"id"`
			Result struct {
				Folders []struct {
					Hooks []codexHook `json:"hooks"`
				} `json:"data"`
			} `json:"result"`
		}
		if json.UnmarshalDecode(messages, &response) != nil || response.ID == 2 && len(response.Result.Folders) == 0 {
			return nil
		}
		if response.ID == 2 {
			return response.Result.Folders[0].Hooks
		}
	}
}

//go:build hosts

package hosts

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var chosen = flag.String("hosts", "codex,gemini,opencode", "the hosts to run, out of claude, codex, gemini and opencode")

// host says how to run a host without a person, and how a model calls its tools.
type host struct {
	name, title string
	// path is that of the program below node_modules. PLATFORM stands for a word such as linux-x64.
	path string
	// configure points the host at the scripted model. settings is the file in which it does so.
	configure func(*machine)
	settings  string
	arguments func(extra []string) []string
	// namespace and prefix come before the names of our tools.
	namespace, prefix string
	// These are the host's own tools.
	read  func(path string) toolCall
	edit  func(path, old, text string) toolCall
	shell func(command string) toolCall
}

func (h *host) program(t *testing.T) string {
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	path, err := filepath.Abs("node_modules/" + strings.Replace(h.path, "PLATFORM", platform, 1))
	must(t, err)
	return path
}

// on runs a test on a new machine, if the host is among those chosen.
func on(t *testing.T, h *host, test func(*machine)) {
	t.Run(h.name, func(t *testing.T) {
		if !slices.Contains(strings.Split(*chosen, ","), h.name) {
			t.Skip("not in -hosts")
		}
		test(newMachine(t, h))
	})
}

func onEachHost(t *testing.T, test func(*machine)) {
	for _, h := range []*host{claude, codex, gemini, opencode} {
		on(t, h, test)
	}
}

var claude = &host{
	name: "claude", title: "Claude Code", path: "@anthropic-ai/claude-code-PLATFORM/claude", prefix: "mcp__plugin_hashline_ls__",
	settings: "home/.claude/settings.json",
	configure: func(m *machine) {
		m.env = append(m.env, "ANTHROPIC_BASE_URL="+m.model.url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_TMPDIR="+m.folder+"/tmp",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1")
		m.write(m.host.settings, object{"permissions": object{"allow": []string{"Bash", "Agent", "EnterWorktree"}}})
	},
	arguments: func(extra []string) []string {
		return append([]string{"--print", "Begin.", "--permission-mode", "acceptEdits"}, extra...)
	},
	read: func(path string) toolCall { return toolCall{name: "Read", input: object{"file_path": path}} },
	edit: func(path, old, text string) toolCall {
		return toolCall{name: "Edit", input: object{"file_path": path, "old_string": old, "new_string": text}}
	},
	shell: func(command string) toolCall { return toolCall{name: "Bash", input: object{"command": command}} },
}

// codexScript calls one of Codex's own tools, which its models reach from JavaScript.
func codexScript(tool string, input any) toolCall {
	return toolCall{name: "exec", input: fmt.Sprintf("text(await tools.%s(%s))", tool, encode(input))}
}

func codexShell(command string) toolCall {
	return codexScript("exec_command", object{"cmd": command, "login": false})
}

// trustCodexHooks does what a person does in /hooks: it notes the hash of each hook as trusted.
func (m *machine) trustCodexHooks() {
	server := m.command(m.Context(), "codex", "app-server")
	in, err := server.StdinPipe()
	must(m.T, err)
	out, err := server.StdoutPipe()
	must(m.T, err)
	must(m.T, server.Start())
	messages := json.NewDecoder(out)
	ask := func(method string, params, result any) {
		_, err := fmt.Fprintln(in, encode(object{"id": method, "method": method, "params": params}))
		must(m.T, err)
		for response := (struct{ ID, Result, Error any }{Result: result}); response.ID != method; {
			must(m.T, messages.Decode(&response))
			if response.Error != nil {
				m.Fatal(response.Error)
			}
		}
	}
	ask("initialize", object{"clientInfo": object{"name": "test", "version": "1"}}, nil)
	var listed struct {
		Data []struct {
			Hooks []struct{ Key, CurrentHash string }
		}
	}
	ask("hooks/list", object{}, &listed)
	trusted := object{}
	for _, hook := range listed.Data[0].Hooks {
		trusted[hook.Key] = object{"trusted_hash": hook.CurrentHash}
	}
	ask("config/value/write", object{"keyPath": "hooks.state", "value": trusted, "mergeStrategy": "upsert"}, nil)
	in.Close()
	must(m.T, server.Wait())
}

var codex = &host{
	name: "codex", title: "Codex", path: ".bin/codex", namespace: "mcp__hashline", settings: "home/.codex/config.toml",
	configure: func(m *machine) {
		m.env = append(m.env, "SCRIPTED_KEY=dummy")
		m.write(m.host.settings, `# The user's own comment.
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
otel.metrics_exporter = "none"

[features]
apps = false
remote_plugin = false
daemon_auto_start = false

[model_providers.scripted]
name = "scripted"
env_key = "SCRIPTED_KEY"
base_url = "`+m.model.url+"/v1\"\n")
	},
	arguments: func(extra []string) []string {
		if extra == nil {
			extra = []string{"--sandbox", "workspace-write"}
		}
		return append([]string{"exec", "Begin."}, extra...)
	},
	read: func(path string) toolCall { return codexShell("cat " + path) },
	edit: func(path, old, text string) toolCall {
		return codexScript("apply_patch", fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, old, text))
	},
	shell: codexShell,
}

var gemini = &host{
	name: "gemini", title: "Gemini CLI", path: ".bin/gemini", prefix: "mcp_hashline_", settings: "home/.gemini/settings.json",
	configure: func(m *machine) {
		m.env = append(m.env, "GOOGLE_GEMINI_BASE_URL="+m.model.url, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true")
		m.write(m.host.settings, object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":  object{"usageStatisticsEnabled": false},
			"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"tools":    object{"allowed": []string{"run_shell_command"}},
		})
	},
	arguments: func(extra []string) []string {
		if extra == nil {
			extra = []string{"--approval-mode", "auto_edit"}
		}
		return append([]string{"--prompt", "Begin.", "--model", "gemini-2.5-pro"}, extra...)
	},
	read: func(path string) toolCall { return toolCall{name: "read_file", input: object{"file_path": path}} },
	edit: func(path, old, text string) toolCall {
		return toolCall{name: "replace", input: object{"file_path": path, "old_string": old, "new_string": text, "instruction": "Change a word."}}
	},
	shell: func(command string) toolCall {
		return toolCall{name: "run_shell_command", input: object{"command": command}}
	},
}

var opencode = &host{
	name: "opencode", title: "opencode", path: "opencode-PLATFORM/bin/opencode", prefix: "hashline_", settings: "home/.config/opencode/opencode.json",
	configure: func(m *machine) {
		m.env = append(m.env, "OPENCODE_DISABLE_MODELS_FETCH=true", "OPENCODE_DISABLE_DEFAULT_PLUGINS=true", "OPENCODE_DISABLE_LSP_DOWNLOAD=true", "npm_config_offline=true")
		m.write(m.host.settings, object{
			"$schema": "https://opencode.ai/config.json", "autoupdate": false, "share": "disabled", "model": "anthropic/scripted",
			"provider": object{"anthropic": object{"options": object{"baseURL": m.model.url + "/v1", "apiKey": "dummy"}, "models": object{"scripted": object{}}}},
		})
	},
	arguments: func(extra []string) []string { return append([]string{"run", "Begin."}, extra...) },
	read:      func(path string) toolCall { return toolCall{name: "read", input: object{"filePath": path}} },
	edit: func(path, old, text string) toolCall {
		return toolCall{name: "edit", input: object{"filePath": path, "oldString": old, "newString": text}}
	},
	shell: func(command string) toolCall {
		return toolCall{name: "bash", input: object{"command": command, "description": "Run a command."}}
	},
}

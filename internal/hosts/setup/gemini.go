package setup

import (
	"path/filepath"

	"hashline-ls/internal/hosts"
)

// geminiPolicy lets our read-only tools run unasked. It leaves edits out, since Gemini asks about some files, such as
// a Makefile, in any mode, and a rule cannot see which files a glob or a rename will reach.
// An extension cannot approve its own tools, so this is a file beside the user's policies.
const geminiPolicy = `# Written by "hashline-ls setup --allow".
[[rule]]
mcpName = "hashline"
toolName = ["hashline_read", "hashline_grep", "hashline_files", "hashline_lookup"]
decision = "allow"
priority = 1
`

// geminiExtension returns the extension's folder. Gemini CLI loads any extension in its extensions folder.
func geminiExtension() string { return filepath.Join(hosts.Gemini.Folder(), "extensions", "hashline") }

func gemini() Target { return Target{Host: hosts.Gemini, Asks: true, files: geminiFiles} }

func geminiFiles(choices Choices) map[string]string {
	extension := manifest()
	extension["mcpServers"] = object{"hashline": mcpServer(choices)}
	const writers = "replace|write_file|run_shell_command"
	files := map[string]string{
		filepath.Join(geminiExtension(), "gemini-extension.json"): jsonText(extension),
		filepath.Join(geminiExtension(), "hooks", "hooks.json"): hooksFile([]string{choices.Program, "hook", hosts.Gemini.Name}, map[string]string{
			"BeforeTool":  writers + "|mcp_hashline_.*",
			"AfterTool":   writers + "|read_file|read_many_files|grep_search",
			"BeforeAgent": "",
		}),
	}
	if choices.Allow {
		files[filepath.Join(hosts.Gemini.Folder(), "policies", "hashline.toml")] = geminiPolicy
	}
	return files
}

package setup

import (
	"runtime"
	"strings"
)

const description = "Lets the agent read and edit the files that you have open, unsaved work included."

// pluginVersion is required by the manifests. It never needs to change, since setup registers a changed plugin again.
const pluginVersion = "1.0.0"

func manifest() object {
	return object{"name": "hashline", "version": pluginVersion, "description": description}
}

func mcpServer(choices Choices) object {
	return object{"command": choices.Program, "args": []string{"mcp"}}
}

// hooksFile returns a hooks.json, which has one shape in Claude Code, Codex and Gemini CLI. Matchers holds,
// for each event, a regular expression for the tools that concern us, or nothing if the event has no tool.
func hooksFile(words []string, matchers map[string]string) string {
	command := shellLine(words...)
	if runtime.GOOS != "windows" {
		// A failing hook can block the agent, even if the cause is that the program has been removed.
		command += " || true"
	}
	events := object{}
	for event, matcher := range matchers {
		group := object{"hooks": []object{{"type": "command", "command": command}}}
		if matcher != "" {
			group["matcher"] = "^(" + matcher + ")$"
		}
		events[event] = []object{group}
	}
	return jsonText(object{"hooks": events})
}

// shellLine joins words into a command, and quotes those that a shell would otherwise split or expand.
func shellLine(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@"
	quoted := make([]string, len(words))
	for i, word := range words {
		if runtime.GOOS == "windows" {
			// Git Bash and PowerShell both take forward slashes, and disagree about backslashes.
			word = strings.ReplaceAll(word, `\`, "/")
		}
		if strings.Trim(word, plain) != "" {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}

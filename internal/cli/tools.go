package cli

import (
	"encoding/json"

	"github.com/spf13/pflag"

	"hashline-ls/internal/mcpserver"
)

func init() { commands = append(commands, toolsCommand) }

var toolsCommand = command{
	name: "tools", summary: "print the MCP tools as JSON",
	about:    "Print the tools that the MCP server offers, with their descriptions and schemas, as JSON.",
	examples: "  hashline-ls tools\n  hashline-ls tools --scheme chunk --grep=false",
	flags: func(run *invocation, _ *pflag.FlagSet) func([]string) error {
		return func([]string) error {
			encoder := json.NewEncoder(run.stdout.file)
			encoder.SetIndent("", "  ")
			encoder.SetEscapeHTML(false)
			return encoder.Encode(map[string]any{"tools": mcpserver.Tools(run.settings)})
		}
	},
}

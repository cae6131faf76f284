package cli

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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
			data, err := json.Marshal(map[string]any{"tools": mcpserver.Tools(run.settings)}, json.Deterministic(true), jsontext.WithIndent("  "))
			if err != nil {
				return err
			}
			run.stdout.print(string(data) + "\n")
			return run.stdout.err
		}
	},
}

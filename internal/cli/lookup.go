package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"hashline-ls/internal/api"
)

func init() { commands = append(commands, lookupCommand) }

var lookupCommand = command{
	name: "lookup", arguments: "WHAT [FILE]", least: 1, most: 2, summary: "ask the editor's language servers for a definition, references or problems",
	about: "Ask the language servers of a running editor, and print the answer with anchors.\n" +
		"WHAT is definition or references, which need --anchor and --name, or problems.",
	examples: "  hashline-ls lookup references main.go --anchor 12ab --name greet\n  hashline-ls lookup problems",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		params := &api.LookupParams{}
		flags.StringVar(&params.Anchor, "anchor", "", "the `anchor` of a line that has the name")
		flags.StringVar(&params.Name, "name", "", "the `name` to look up")
		run.requestFlags(flags)
		return func(args []string) error {
			params.What, params.Path = args[0], strings.Join(args[1:], "")
			result, err := run.workspace().Lookup(run.ctx, run.caller(), params)
			if err != nil {
				return err
			}
			return run.report(result, result.Text, result.Note)
		}
	},
}

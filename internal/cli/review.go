package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hashline-ls/internal/api"
	"hashline-ls/internal/workspace"
)

var changesCommand = command{
	name: "changes", arguments: "[FILE]", most: 1, summary: "show what agents have changed, hunk by hunk",
	about:    "Show the hunks that agents have made and nobody has kept or reverted, as diffs.",
	examples: "  hashline-ls changes\n  hashline-ls changes main.go --json",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		run.jsonFlag(flags)
		return func(args []string) error {
			result, err := run.workspace().Changes(run.ctx, run.caller(), &api.FileParams{Target: api.Target{Path: strings.Join(args, "")}})
			if err != nil {
				return err
			}
			if run.json {
				return run.stdout.printJSON(result)
			}
			for _, change := range result.Changes {
				run.stdout.printHeading(heading(change))
				run.stdout.printDiff(change.Diff + "\n")
			}
			note := "No change is pending."
			if len(result.Changes) > 0 {
				note = fmt.Sprintf("Pending: %d. Decide with 'hashline-ls keep ID' or 'hashline-ls revert ID'; either takes --all.", len(result.Changes))
			}
			run.stderr.printNote(strings.TrimSpace(note + "\n" + result.Note))
			return run.stdout.err
		}
	},
}

// heading names a hunk, and says who made it, when and why.
func heading(c api.Change) string {
	where := fmt.Sprintf("%s:%d", c.Path, c.From+1)
	if c.File != "" {
		where = c.Path + " " + c.File
	}
	text := fmt.Sprintf("%s  %s  by %s, %s", c.ID, where, c.Author, c.Time.Local().Format(time.DateTime))
	if c.Why != "" {
		text += ": " + c.Why
	}
	if c.Kind == api.KindConflict {
		text += "\nA conflict: - is your unsaved text, and + is the disk's. keep takes the disk's, and revert drops it."
	}
	return text
}

var keepCommand = command{
	name: "keep", arguments: "ID... | --all [FILE]", most: math.MaxInt, summary: "accept hunks, which then leave review",
	about:    "Accept hunks, which then leave review. To keep a conflict takes the disk's version; --all leaves conflicts alone.",
	examples: "  hashline-ls keep --all\n  hashline-ls keep --all main.go",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		return run.decide(flags, new(api.DecideParams), (*workspace.Workspace).Keep)
	},
}

var revertCommand = command{
	name: "revert", arguments: "ID... | --all [FILE]", most: math.MaxInt, summary: "take hunks back, and tell their author",
	about:    "Take hunks back. What you have typed in them stays, and their author hears of it with its next reply.",
	examples: "  hashline-ls revert --all main.go --reason 'keep the old name'",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		params := new(api.DecideParams)
		flags.StringVar(&params.Reason, "reason", "", "`text` for the hunks' author")
		return run.decide(flags, params, (*workspace.Workspace).Revert)
	},
}

type decision func(*workspace.Workspace, context.Context, workspace.Caller, *api.DecideParams) (*api.DecideResult, error)

// decide declares the flags that keep and revert share, and returns their action.
func (run *invocation) decide(flags *pflag.FlagSet, params *api.DecideParams, request decision) func([]string) error {
	flags.BoolVar((*bool)(&params.All), "all", false, "every pending hunk, in the workspace or in FILE")
	run.jsonFlag(flags)
	return func(args []string) error {
		switch {
		case bool(params.All) && len(args) <= 1:
			params.Path = strings.Join(args, "")
		case !bool(params.All) && len(args) > 0:
			params.IDs = args
		default:
			return usageError{errors.New("give the ids that 'hashline-ls changes' shows, or --all with at most one file")}
		}
		result, err := request(run.workspace(), run.ctx, run.caller(), params)
		if err != nil {
			return err
		}
		return run.report(result, result.Text+"\n", "")
	}
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/pflag"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/config"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/hosts"
	"hashline-ls/internal/workspace"
)

var readCommand = command{
	name: "read", arguments: "FILE", least: 1, most: 1, summary: "print a file's lines with their anchors",
	about:    "Print a file's lines with their anchors, as an editor has them if one has the file open.",
	examples: "  hashline-ls read main.go\n  hashline-ls read main.go --offset 120 --limit 40\n  hashline-ls read main.go --outline",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		offset, limit := flags.Uint32("offset", 0, "the first `line`, counted from 1"), flags.Uint32("limit", 0, "how many `lines` (default: a page)")
		outline := flags.Bool("outline", false, "print only the first line of each block, with its length")
		anchor := flags.String("anchor", "", "print the block that starts at this `anchor`, with its comment")
		column := flags.Uint32("column", 0, "print the rest of the clipped line at --offset, from this `column`")
		run.requestFlags(flags)
		return func(args []string) error {
			params := &api.ReadParams{
				Target: api.Target{Path: args[0]}, Offset: api.Int(*offset), Limit: api.Int(*limit), Anchors: api.Bool(run.json),
				Outline: api.Bool(*outline), Anchor: *anchor, Column: api.Int(*column),
			}
			result, err := run.workspace().Read(run.ctx, run.caller(), params)
			if err != nil {
				return err
			}
			return run.report(result, result.Text, result.Note)
		}
	},
}

var grepCommand = command{
	name: "grep", arguments: "PATTERN [PATH]", least: 1, most: 2, summary: "search the workspace, and print matches with their anchors",
	about:    "Search the workspace, open buffers included. The anchors of the matches work in a patch.",
	examples: "  hashline-ls grep 'func \\w+Handler'\n  hashline-ls grep -F 'items[0]' src --glob '*.ts' -C 2",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		params := &api.GrepParams{}
		flags.BoolVarP((*bool)(&params.Literal), "literal", "F", false, "take the pattern as plain text, not as an RE2 expression")
		flags.BoolVarP((*bool)(&params.IgnoreCase), "ignore-case", "i", false, "ignore case")
		flags.StringVarP(&params.Glob, "glob", "g", "", "search only files that match this `glob`")
		flags.IntVarP((*int)(&params.Context), "context", "C", 0, "`lines` to show on either side of a match")
		flags.IntVarP((*int)(&params.Before), "before", "B", 0, "`lines` to show before a match")
		flags.IntVarP((*int)(&params.After), "after", "A", 0, "`lines` to show after a match")
		flags.BoolVarP((*bool)(&params.FilesOnly), "files-only", "l", false, "print only the names of the files that match")
		flags.IntVar((*int)(&params.Limit), "limit", 0, "the most `matches` (default 100)")
		run.requestFlags(flags)
		return func(args []string) error {
			params.Pattern, params.Path = args[0], strings.Join(args[1:], "")
			result, err := run.workspace().Grep(run.ctx, run.caller(), params)
			if err != nil {
				return err
			}
			return run.report(result, result.Text, result.Note)
		}
	},
}

var filesCommand = command{
	name: "files", arguments: "[PATH]", most: 1, summary: "list the workspace's files, and mark the open ones",
	about:    "List the workspace's files. Those that an editor has are marked open, unsaved, conflict or active.",
	examples: "  hashline-ls files\n  hashline-ls files src --glob '*.ts'",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		glob := flags.StringP("glob", "g", "", "list only files that match this `glob`")
		run.requestFlags(flags)
		return func(args []string) error {
			result, err := run.workspace().Files(run.ctx, run.caller(), &api.FilesParams{Path: strings.Join(args, ""), Glob: *glob})
			if err != nil {
				return err
			}
			return run.report(result, result.Text, result.Note)
		}
	},
}

var applyCommand = command{
	name: "apply", arguments: "[FILE]", most: 1, summary: "apply a patch that names lines by anchor",
	about: "Apply JSON edits or a patch from standard input, through the editor if one has the file open.\n" +
		"Without FILE, the patch names its files with \"@@ PATH\" lines.",
	examples: `  echo '[{"op":"replace","anchor":"42sr","lines":["return nil"]}]' | hashline-ls apply main.go` + "\n" +
		`  printf '@@ main.go\n- 42sr..45th\n' | hashline-ls apply --dry-run` + "\n" +
		`  hashline-ls apply main.go --save </dev/null`,
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		dryRun := flags.Bool("dry-run", false, "change nothing, and print a unified diff")
		why := flags.String("why", "", "one line of `text` for the person who reviews the patch")
		undo := flags.Bool("undo", false, "take back the session's last patch, and read no input")
		run.saveFlag(flags)
		flags.Lookup("save").NoOptDefVal = config.SaveAlways
		run.requestFlags(flags)
		return func(args []string) error {
			path := strings.Join(args, "")
			if flags.Changed("save") && (path == config.SaveClean || path == config.SaveAlways || path == config.SaveNever) {
				return usageError{errors.New("--save alone means always; write --save=" + path)}
			}
			params := &api.ApplyParams{Undo: true}
			if !*undo {
				var err error
				params, err = run.readPatch(path)
				if err != nil {
					return err
				}
			}
			params.Why = cmp.Or(*why, params.Why)
			params.Push, params.DryRun = true, params.DryRun || api.Bool(*dryRun)
			params.Save = params.Save || run.options.Save == config.SaveAlways
			result, err := run.workspace().Apply(run.ctx, run.caller(), params)
			if err != nil {
				return err
			}
			if bool(params.DryRun) && !run.json {
				run.stdout.printDiff(result.Diff)
				return run.report(result, "", warningsOf(result))
			}
			if err := run.report(result, result.Text, ""); err != nil {
				return fmt.Errorf("the patch has landed, but its reply could not be printed: %w", err)
			}
			return nil
		}
	},
}

// caller is the same for every command from one shell, so one's read serves another's patch.
func (run *invocation) caller() workspace.Caller {
	caller := hosts.FromShell(workspace.Caller{
		Session: "command line in " + run.root, Shared: true, Agent: true, Author: cmp.Or(run.session, "the command line"),
		Unpaged: true, Dir: run.dir, Roots: []string{run.root},
	})
	if run.session != "" {
		caller.Session, caller.Shared = run.session, false
	}
	return caller
}

// readPatch takes standard input as ops, as the patch language, or as a whole request.
func (run *invocation) readPatch(path string) (*api.ApplyParams, error) {
	if isTerminal(run.stdin) {
		return nil, usageError{errors.New("apply takes its patch from a pipe or a file on standard input")}
	}
	input, err := io.ReadAll(io.LimitReader(run.stdin, disk.MaxBytes+1))
	if err != nil {
		return nil, err
	} else if len(input) > disk.MaxBytes {
		return nil, edits.Refuse(edits.TooLarge, "The patch is over the limit of %d MiB. Split it.", disk.MaxBytes>>20)
	}
	params := &api.ApplyParams{}
	var fields map[string]jsontext.Value
	given := func(name string) bool { return fields[name] != nil }
	if json.Unmarshal(input, &fields) == nil && slices.ContainsFunc([]string{"edits", "patch", "files", "path", "file_path", "textDocument", "save", "glob", "undo"}, given) {
		err = api.Decode(input, params)
	} else {
		params.Patch = string(input)
	}
	if named := params.Target != (api.Target{}) || params.Files != nil || params.Glob != ""; !named {
		params.Path = path
	} else if path != "" && path != cmp.Or(params.Path, params.FilePath) {
		return nil, usageError{errors.New("the request names its own file; leave out " + path)}
	}
	return params, err
}

func warningsOf(result *api.ApplyResult) string {
	var lines []string
	for _, warning := range result.Warnings {
		lines = append(lines, string(warning.Code)+": "+warning.Message)
	}
	return strings.Join(lines, "\n")
}

// report prints rows on standard output and the note beside them, so a pipe gets only rows.
func (run *invocation) report(result any, rows, note string) error {
	if run.json {
		return run.stdout.printJSON(result)
	}
	run.stdout.printRows(rows, run.settings.Scheme.Notation())
	if note != "" {
		run.stderr.printNote(note)
	}
	return run.stdout.err
}

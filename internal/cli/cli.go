// Package cli is the command line: it reads flags, wires a face to a workspace and chooses the exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"hashline-ls/edits"
	"hashline-ls/internal/config"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/journal"
	"hashline-ls/internal/state"
	"hashline-ls/internal/workspace"
)

// The exit statuses.
const (
	done       = 0
	failed     = 1
	wrongUsage = 2
)

// usageError is a mistake in the arguments.
type usageError struct{ error }

// command is one thing that the program does.
type command struct {
	name, arguments string
	least, most     int    // arguments
	summary         string // one line for the list of commands
	about, examples string
	serves          bool // it runs until its peer goes
	neverFails      bool // it exits with 0 whatever happens, since a host would stop its agent otherwise
	// flags declares the command's own flags, and returns its action.
	flags func(*invocation, *pflag.FlagSet) func(args []string) error
}

var commands = []command{serveCommand, readCommand, grepCommand, filesCommand, applyCommand, changesCommand, keepCommand, revertCommand, mcpCommand}

// invocation is one run of the program.
type invocation struct {
	ctx            context.Context
	version        string
	stdin          io.ReadCloser
	stdout, stderr *output

	options         config.Options
	settings        *config.Settings
	root, session   string
	json, rootGiven bool
	dir             string // where relative paths start
}

// Main runs the program, and returns its exit status.
func Main(version string, args []string) int {
	run := &invocation{ctx: context.Background(), version: version, stdin: os.Stdin, stdout: newOutput(os.Stdout), stderr: newOutput(os.Stderr)}
	cmd, err := run.dispatch(args)
	if err != nil && cmd.neverFails {
		run.stderr.print(fmt.Sprintf("hashline-ls: %v\n", err))
		return done
	}
	if _, misused := errors.AsType[usageError](err); misused {
		run.stderr.print(fmt.Sprintf("hashline-ls: %v\nRun '%s --help' for usage.\n", err, strings.TrimSpace("hashline-ls "+cmd.name)))
		return wrongUsage
	}
	if refusal, refused := errors.AsType[*edits.Refusal](err); refused {
		run.refuse(refusal)
	} else if err != nil {
		run.stderr.print(fmt.Sprintf("hashline-ls: %v\n", err))
	}
	if err != nil {
		return failed
	}
	return done
}

func (run *invocation) dispatch(args []string) (command, error) {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	cmd, args := run.findCommand(args)
	flags := pflag.NewFlagSet(cmd.name, pflag.ContinueOnError)
	flags.SortFlags = false
	action := cmd.flags(run, flags)
	run.sharedFlags(flags)
	help, version := flags.BoolP("help", "h", false, "show this help"), flags.Bool("version", false, "show the version")
	err := flags.Parse(args)
	switch {
	case err != nil:
	case *help:
		run.stdout.print(usage(cmd, flags))
		return cmd, nil
	case *version:
		run.stdout.print("hashline-ls " + run.version + "\n")
		return cmd, nil
	case cmd.name == "" && flags.NArg() > 0:
		err = fmt.Errorf("there is no command %q", flags.Arg(0))
	case flags.NArg() < cmd.least || flags.NArg() > cmd.most:
		err = fmt.Errorf("expected: hashline-ls %s %s", cmd.name, cmd.arguments)
	default:
		run.settings, err = run.options.Check()
		if err == nil {
			err = run.locate()
		}
	}
	if err != nil {
		return cmd, usageError{err}
	}
	if !cmd.serves {
		postponeCollection()
	}
	return cmd, action(flags.Args())
}

// findCommand returns the command that the arguments name, and the others. Shared flags may come before it.
func (run *invocation) findCommand(args []string) (command, []string) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetInterspersed(false)
	flags.SetOutput(io.Discard)
	new(invocation).sharedFlags(flags)
	if flags.Parse(args) == nil && flags.NArg() > 0 {
		if i := slices.IndexFunc(commands, func(c command) bool { return c.name == flags.Arg(0) }); i > 0 {
			at := len(args) - flags.NArg()
			return commands[i], slices.Delete(slices.Clone(args), at, at+1)
		}
	}
	return serveCommand, args
}

// locate finds the workspace: --root, or else the git root, or else the working directory.
func (run *invocation) locate() error {
	cwd, err := os.Getwd()
	if err == nil {
		run.dir, err = disk.RealPath(cwd)
	}
	if err != nil {
		return fmt.Errorf("the working directory cannot be used: %w", disk.Cause(err))
	}
	if run.root == "" {
		run.root = disk.ProjectRoot(run.dir)
		return nil
	}
	root, _ := disk.RealPath(disk.Absolute(run.dir, run.root))
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return fmt.Errorf("--root %s is not a folder", run.root)
	}
	run.root, run.rootGiven = root, true
	if !disk.Inside(root, run.dir) {
		run.dir = root
	}
	return nil
}

// workspace returns one with no editor of its own. It hands a request to any editor that has the file open.
func (run *invocation) workspace() *workspace.Workspace {
	return workspace.New(workspace.Config{Roots: []string{run.root}, Dir: run.dir, Settings: run.settings, State: state.Default(), Journal: journalFolder(), Version: run.version})
}

// journalFolder returns the journal's place, or "" for a user with no home, whose hunks are then not stored.
func journalFolder() string {
	folder, _ := journal.DefaultFolder()
	return folder
}

// refuse prints a refusal. It is the answer to the request, with rows to act on, so a program gets it as JSON.
func (run *invocation) refuse(refusal *edits.Refusal) {
	if run.json {
		_ = run.stdout.printJSON(map[string]any{"message": refusal.Text, "data": refusal})
	} else {
		run.stderr.printRows(refusal.Text+"\n", run.settings.Scheme.Notation())
	}
}

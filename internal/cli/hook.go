package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/pflag"

	"hashline-ls/internal/hosts"
	"hashline-ls/internal/hosts/setup"
	"hashline-ls/internal/rpc"
	"hashline-ls/internal/state"
)

// hookTimeout is the longest that a hook keeps an agent waiting.
const hookTimeout = 3 * time.Second

func init() { commands = append(commands, hookCommand) }

var hookCommand = command{
	name: "hook", arguments: "HOST", least: 1, most: 1, neverFails: true, summary: "answer an event of an agent host",
	about: "Answer one event of an agent host, given as JSON on standard input. The plugins that setup installs run this.\n" +
		"The exit status is always 0, since any other can block the agent.",
	examples: "  hashline-ls hook claude < event.json",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		allow := flags.Bool("allow", false, "approve Claude Code's calls of our read-only tools wherever its own need no approval")
		return func(args []string) error {
			target, err := setup.Find(args[0])
			if err != nil {
				return usageError{err}
			}
			return run.answerHook(hosts.Hook{Host: target.Host, Workspace: run.workspace(), State: state.Default(), Allow: *allow})
		}
	},
}

// answerHook gives up after hookTimeout, whatever the hook is waiting for.
func (run *invocation) answerHook(hook hosts.Hook) error {
	ctx, cancel := context.WithTimeout(run.ctx, hookTimeout)
	defer cancel()
	var output []byte
	done := make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- fmt.Errorf("an internal fault: %v", fault)
			}
		}()
		input, err := io.ReadAll(io.LimitReader(run.stdin, rpc.MaxMessage))
		if err == nil {
			output, err = hook.Answer(ctx, input)
		}
		done <- err
	}()
	select {
	case err := <-done:
		run.stdout.write(string(output))
		return err
	case <-ctx.Done():
		return errors.New("the hook took too long, and was given up")
	}
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"hashline-ls/internal/disk"
	"hashline-ls/internal/hosts"
	"hashline-ls/internal/mcpserver"
	"hashline-ls/internal/state"
	"hashline-ls/internal/workspace"
	"hashline-ls/lsp"
)

var serveCommand = command{
	serves:   true,
	summary:  "run the language server on standard input and output",
	about:    "hashline-ls lets coding agents edit the files that you have open, while you type.",
	examples: "  hashline-ls read main.go\n  hashline-ls --stdio --log-file server.log --log-level debug",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		stdio := flags.Bool("stdio", false, "run the language server, even on a terminal")
		flags.Int("client-process-id", 0, "") // some editors add it; "initialize" has it too
		_ = flags.MarkHidden("client-process-id")
		flags.StringVar(&run.options.Hints, "hints", "", "`what` inlay hints show: anchor, tag or off")
		run.saveFlag(flags)
		toggle(flags, &run.options.Merge, "merge", "merge what other programs write into buffers with unsaved work")
		logFile := flags.String("log-file", "", "append the log to this `file`, not to standard error")
		logLevel := flags.String("log-level", "info", "the least `level` that is logged: debug, info, warn or error")
		return func([]string) error {
			if isTerminal(run.stdin) && !*stdio {
				return usageError{errors.New("without a command this is a language server, which an editor starts")}
			}
			log, err := newLog(*logFile, *logLevel)
			if err != nil {
				return usageError{err}
			}
			defer runtime.KeepAlive(collectEagerly())
			editor := struct {
				io.ReadCloser
				io.Writer
			}{run.stdin, run.stdout.file}
			return lsp.Serve(run.untilSignal(), editor, lsp.Config{Version: run.version, Options: run.options, Root: run.root, State: state.Default(), Journal: journalFolder(), Log: log})
		}
	},
}

var mcpCommand = command{
	name: "mcp", serves: true, summary: "run an MCP server on standard input and output",
	about:    "Run an MCP server on standard input and output. 'hashline-ls tools' prints its tools.",
	examples: "  hashline-ls mcp\n  hashline-ls mcp --root ~/project --scheme chunk",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		run.saveFlag(flags)
		run.sessionFlag(flags, "one for each agent that the host tells apart")
		return func([]string) error {
			base := workspace.Caller{Agent: true, Dir: run.dir, Roots: []string{run.root}}
			input, ballast := tidyWhenIdle(run.stdin)
			defer runtime.KeepAlive(ballast)
			return mcpserver.Serve(run.untilSignal(), input, run.stdout.file, mcpserver.Config{
				Workspace: run.workspace(), Version: run.version, Session: run.session,
				Host: &hosts.Server{Base: base, RootGiven: run.rootGiven, State: state.Default()},
			})
		}
	},
}

// untilSignal lets a server finish what it is writing when it is told to end, or its peer has gone.
func (run *invocation) untilSignal() context.Context {
	debug.SetMemoryLimit(disk.MemoryLimit()) // Garbage must not fill a cap that the system has set.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(run.ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return ctx
}

func newLog(path, levelName string) (*zap.Logger, error) {
	level, err := zapcore.ParseLevel(levelName)
	if err != nil {
		return nil, fmt.Errorf("--log-level is %q; it must be one of debug, info, warn, error", levelName)
	}
	file := os.Stderr
	if path != "" {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return nil, fmt.Errorf("--log-file: %w", err)
		}
	}
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), zapcore.Lock(file), level)), nil
}

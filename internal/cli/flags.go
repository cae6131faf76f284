package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"hashline-ls/anchors"
	"hashline-ls/internal/config"
)

// sharedFlags declares the flags that every command takes.
func (run *invocation) sharedFlags(flags *pflag.FlagSet) {
	o := &run.options
	flags.StringVar(&run.root, "root", "", "the workspace's `folder` (default: the git root, else the working directory)")
	flags.StringVar(&o.Scheme, "scheme", "", "the `name` of the anchor scheme: "+strings.Join(anchors.Names, ", "))
	flags.IntVar(&o.HashLength, "hash-length", 0, "`letters` in a hash, under window, chunk, content_only and checkpoint")
	flags.IntVar(&o.ChunkSize, "chunk-size", 0, "`lines` in a chunk, under chunk")
	flags.IntVar(&o.CheckpointInterval, "checkpoint-interval", 0, "`lines` between checkpoints, under checkpoint")
	toggle(flags, &o.Attach, "attach", "let agents reach the editor's buffers")
	toggle(flags, &o.ReplaceText, "replace-text", "allow the op replace_text")
	toggle(flags, &o.Grep, "grep", "allow searches")
	toggle(flags, &o.Diagnostics, "diagnostics", "tell agents of the problems that a patch makes")
	flags.Func("secrets", "a `glob` of files that agents do not get, in place of the default list; repeat it for more, or give '' for none", func(glob string) error {
		o.Secrets = cmp.Or(o.Secrets, &config.Globs{})
		if glob != "" {
			*o.Secrets = append(*o.Secrets, glob)
		}
		return nil
	})
	// An option's own name, such as hashLength, works as a flag too.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		var words strings.Builder
		for _, letter := range name {
			if 'A' <= letter && letter <= 'Z' {
				words.WriteByte('-')
				letter += 'a' - 'A'
			}
			words.WriteRune(letter)
		}
		return pflag.NormalizedName(words.String())
	})
}

// toggle declares a flag for an option that is on unless it is set.
func toggle(flags *pflag.FlagSet, option **bool, name, about string) {
	flags.BoolFunc(name, about+"; turn off with --"+name+"=false", func(text string) error {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("it must be true or false")
		}
		*option = &on
		return nil
	})
}

func (run *invocation) sessionFlag(flags *pflag.FlagSet, otherwise string) {
	flags.StringVar(&run.session, "session", "", "the `name` under which anchors are remembered (default: "+otherwise+")")
}

// requestFlags declares the flags of a command that makes one request.
func (run *invocation) requestFlags(flags *pflag.FlagSet) {
	run.sessionFlag(flags, "one for the workspace")
	run.jsonFlag(flags)
}

func (run *invocation) jsonFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&run.json, "json", false, "print the result, or the refusal, as JSON")
}

func (run *invocation) saveFlag(flags *pflag.FlagSet) {
	flags.StringVar(&run.options.Save, "save", "", "`when` to save a buffer after an agent's edit: clean, always or never")
}

func usage(cmd command, flags *pflag.FlagSet) string {
	line := strings.Join(strings.Fields("hashline-ls "+cmd.name+" "+cmd.arguments+" [flags]"), " ")
	if cmd.name == "" {
		cmd.about += "\n\nCommands:\n"
		for _, c := range commands {
			cmd.about += fmt.Sprintf("  %-8s %s\n", cmp.Or(c.name, "(none)"), c.summary)
		}
		cmd.about += "\nEach command has its own --help."
	}
	return fmt.Sprintf("%s\n\nUsage:\n  %s\n\nExamples:\n%s\n\nFlags:\n%s\nExit status: 0 done, 1 refused or failed, 2 wrong usage.\n",
		cmd.about, line, cmd.examples, flags.FlagUsagesWrapped(110))
}

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"hashline-ls/internal/hosts/setup"
)

func init() { commands = append(commands, setupCommand) }

var setupCommand = command{
	name: "setup", arguments: "[HOST...]", most: math.MaxInt, summary: "register hashline-ls with Claude Code, Codex, Gemini CLI and opencode",
	about: "Register hashline-ls with the agent hosts that are installed, or with those named: claude, codex, gemini, opencode.\n" +
		"It shows what it will change, and asks first.",
	examples: "  hashline-ls setup\n  hashline-ls setup claude --allow --yes\n  hashline-ls setup --remove",
	flags: func(run *invocation, flags *pflag.FlagSet) func([]string) error {
		s := &setupRun{invocation: run}
		flags.BoolVar(&s.dryRun, "dry-run", false, "show the changes with the text of each file, and make none")
		flags.BoolVar(&s.remove, "remove", false, "take hashline-ls out of the hosts")
		flags.BoolVarP(&s.yes, "yes", "y", false, "make the changes without asking")
		toggle(flags, &s.allow, "allow", "let the tools that only read run unasked")
		return s.run
	},
}

// setupRun is one run of the setup command.
type setupRun struct {
	*invocation
	dryRun, remove, yes bool
	allow               *bool // nil keeps what each host was set up with
	answers             *bufio.Scanner
}

// hostPlan is what setup will do for one host.
type hostPlan struct {
	target setup.Target
	steps  []setup.Step
}

func (s *setupRun) run(names []string) error {
	targets, err := s.targets(names)
	if err != nil {
		return err
	}
	if isTerminal(s.stdin) && !s.yes && !s.dryRun {
		s.answers = bufio.NewScanner(s.stdin)
	}
	s.askToAllow(targets)
	var plans []hostPlan
	for _, target := range targets {
		steps, err := s.plan(target)
		if err != nil {
			return err
		}
		s.show(target, steps)
		if len(steps) > 0 {
			plans = append(plans, hostPlan{target, steps})
		}
	}
	switch {
	case len(plans) == 0 || s.dryRun:
		return nil
	case !s.yes && s.answers == nil:
		return errors.New("nothing was changed: there is no terminal to ask on, so add --yes")
	case !s.yes && !s.confirm("Make these changes?"):
		return errors.New("nothing was changed")
	}
	var failures []error
	for _, plan := range plans {
		failures = append(failures, s.carryOut(plan))
	}
	return errors.Join(failures...)
}

func (s *setupRun) targets(names []string) ([]setup.Target, error) {
	if _, err := os.UserHomeDir(); err != nil {
		return nil, fmt.Errorf("the hosts' settings cannot be found: %w", err)
	}
	var targets []setup.Target
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		target, err := setup.Find(name)
		if err != nil {
			return nil, usageError{err}
		}
		targets = append(targets, target)
	}
	if len(names) > 0 {
		return targets, nil
	}
	for _, target := range setup.Targets() {
		if s.remove || target.Installed() {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		return nil, errors.New("found none of claude, codex, gemini and opencode; in any other host, register \"hashline-ls mcp\" as an MCP server")
	}
	return targets, nil
}

// askToAllow asks once, and only when a host that would prompt for our tools is new.
func (s *setupRun) askToAllow(targets []setup.Target) {
	isNew := func(target setup.Target) bool {
		_, setUp := target.Current()
		return target.Asks && !setUp
	}
	if s.allow == nil && s.answers != nil && !s.remove && slices.ContainsFunc(targets, isNew) {
		s.stdout.print("Hosts ask before they run an MCP tool, even to read a file.\n")
		if s.confirm("Let the hashline tools that only read run unasked?") {
			s.allow = new(true)
		}
	}
}

func (s *setupRun) plan(target setup.Target) ([]setup.Step, error) {
	if s.remove {
		return target.Remove()
	}
	program, err := ownPath()
	if err != nil {
		return nil, fmt.Errorf("the path of this program cannot be found: %w", err)
	}
	choices, _ := target.Current()
	choices.Program = program
	if s.allow != nil {
		choices.Allow = *s.allow && target.Asks
	}
	return target.Install(choices)
}

// ownPath returns the path by which this program was started. It does not follow a link, since a package
// manager's link stays while the versioned folder behind it goes away on an update.
func ownPath() (string, error) {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		return os.Executable()
	}
	return filepath.Abs(path)
}

func (s *setupRun) show(target setup.Target, steps []setup.Step) {
	switch {
	case len(steps) > 0:
		s.stdout.print(target.Title + ":\n")
	case s.remove:
		s.stdout.print(target.Title + " is not set up.\n")
	default:
		s.stdout.print(target.Title + " is already set up.\n")
	}
	for _, step := range steps {
		s.stdout.print("  " + step.Description + "\n")
		if s.dryRun {
			for line := range strings.Lines(step.Content) {
				s.stdout.printNote("      " + strings.TrimSuffix(line, "\n"))
			}
		}
	}
	if !s.remove {
		s.printFaults(target.Leftovers())
	}
}

func (s *setupRun) confirm(question string) bool {
	s.stdout.print(question + " [y/N] ")
	s.answers.Scan()
	answer := strings.ToLower(strings.TrimSpace(s.answers.Text()))
	return answer == "y" || answer == "yes"
}

func (s *setupRun) carryOut(plan hostPlan) error {
	for _, step := range plan.steps {
		if err := step.Do(s.ctx); err != nil {
			return fmt.Errorf("%s: could not %s: %w", plan.target.Title, step.Description, err)
		}
	}
	outcome := "is set up, from its next start. " + plan.target.Next
	if s.remove {
		outcome = "no longer uses hashline-ls."
	}
	s.stdout.print(strings.TrimSpace(plan.target.Title+" "+outcome) + "\n")
	return nil
}

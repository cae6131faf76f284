package setup

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// answerTimeout is how long a program may take to answer a question.
const answerTimeout = 20 * time.Second

// Fault is something that is amiss, with what the user can do about it.
type Fault struct{ Problem, Remedy string }

// Version returns the host's version, or nothing if its command is not on PATH or fails.
func (t Target) Version(ctx context.Context) string { return versionOf(ctx, t.Name) }

// versionOf returns the first word that starts with a digit in what the program prints, or else the last word.
func versionOf(ctx context.Context, program string) string {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, "--version")
	command.WaitDelay = time.Second
	output, err := command.Output()
	if err != nil {
		return ""
	}
	version := ""
	for _, version = range strings.Fields(string(output)) {
		if '0' <= version[0] && version[0] <= '9' {
			break
		}
	}
	return version
}

// Check returns what keeps the host from working with this version of hashline-ls.
func (t Target) Check(ctx context.Context, version string) []Fault {
	again := "Run: hashline-ls setup " + t.Name
	choices, setUp := t.Current()
	if !setUp {
		return []Fault{{"It is not set up.", again}}
	}
	var faults []Fault
	switch theirs := versionOf(ctx, choices.Program); {
	case theirs == "":
		faults = append(faults, Fault{fmt.Sprintf("It is set up with %s, which does not run.", choices.Program), again})
	case theirs != version:
		faults = append(faults, Fault{fmt.Sprintf("It is set up with %s, which is version %s.", choices.Program, theirs), again})
	case !t.intact(choices):
		faults = append(faults, Fault{"Its plugin is incomplete or out of date.", again})
	}
	if t.replacesByHand() {
		faults = append(faults, Fault{`A server named "hashline" is also registered by hand.`, again})
	}
	faults = append(faults, t.Leftovers()...)
	if t.faults != nil {
		faults = append(faults, t.faults(ctx)...)
	}
	return faults
}

// Leftovers returns the user's own settings for hashline-ls that Install leaves alone, and that need their attention.
func (t Target) Leftovers() []Fault {
	var faults []Fault
	if t.byHand != nil && t.byHand() != nil && !t.replacesByHand() {
		faults = append(faults, Fault{
			`A server named "hashline" is registered by hand. It stays, and runs beside the plugin's server or in its place.`,
			"The plugin does not have its settings. Once you no longer need them, run: " + shellLine(t.removeByHand...),
		})
	}
	if t.leftovers != nil {
		faults = append(faults, t.leftovers()...)
	}
	return faults
}

// intact reports whether the plugin is as setup would leave it.
func (t Target) intact(choices Choices) bool {
	for path, content := range t.files(choices) {
		if !holds(path, content) {
			return false
		}
	}
	return t.register == nil || t.registered()
}

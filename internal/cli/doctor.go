package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"hashline-ls/internal/hosts/setup"
	"hashline-ls/internal/peers"
	"hashline-ls/internal/state"
	"hashline-ls/internal/workspace"
)

func init() { commands = append(commands, doctorCommand) }

var doctorCommand = command{
	name: "doctor", summary: "check the editors and the agent hosts",
	about:    "Say which editors and agent hosts there are, and what is amiss, with the remedy. It changes nothing.",
	examples: "  hashline-ls doctor",
	flags: func(run *invocation, _ *pflag.FlagSet) func([]string) error {
		return func([]string) error { return run.doctor() }
	},
}

// finding is one thing that doctor has looked at.
type finding struct {
	subject string
	faults  []setup.Fault
}

func (run *invocation) doctor() error {
	faults := run.printFindings("hashline-ls "+run.version, []finding{checkStateFolder()}) +
		run.printFindings("\nEditors", run.checkEditors()) +
		run.printFindings("\nHosts", run.checkHosts())
	if faults > 0 {
		return fmt.Errorf("problems found: %d", faults)
	}
	return nil
}

// printFindings returns the number of faults.
func (run *invocation) printFindings(heading string, findings []finding) (faults int) {
	run.stdout.print(heading + "\n")
	for _, found := range findings {
		run.stdout.print("  " + found.subject + "\n")
		run.printFaults(found.faults)
		faults += len(found.faults)
	}
	return faults
}

func (run *invocation) printFaults(faults []setup.Fault) {
	for _, fault := range faults {
		run.stdout.write(run.stdout.paint(red, "    ! "+fault.Problem) + "\n")
		run.stdout.print("      " + fault.Remedy + "\n")
	}
}

func checkStateFolder() finding {
	folder := state.Default()
	found := finding{subject: "Editors and agents meet in " + folder.Join()}
	if err := folder.Check(); err != nil {
		found.faults = []setup.Fault{{Problem: err.Error(), Remedy: "Give editors and hosts the same " + state.Variable + ", in a place that both may write."}}
	}
	return found
}

func (run *invocation) checkEditors() []finding {
	var findings []finding
	for _, editor := range run.workspace().Editors(run.ctx) {
		findings = append(findings, finding{
			subject: fmt.Sprintf("%s in %s: hashline-ls %s, open files: %d", cmp.Or(editor.Editor, "An editor"),
				cmp.Or(strings.Join(editor.Roots, ", "), "no folder"), cmp.Or(editor.Version, "of an unknown version"), editor.OpenFiles),
			faults: editorFaults(editor),
		})
	}
	if findings == nil {
		return []finding{{subject: "No editor is running hashline-ls. If one is open, install the plugin there, and give it the same " + state.Variable + " as this shell."}}
	}
	return findings
}

func editorFaults(editor workspace.EditorInfo) []setup.Fault {
	_, mismatched := errors.AsType[*peers.VersionError](editor.Problem)
	switch {
	case editor.Problem == nil:
		return nil
	case mismatched:
		return []setup.Fault{{Problem: "Its version cannot work with this one.", Remedy: "Update its plugin and its hashline-ls, and restart it."}}
	case errors.Is(editor.Problem, peers.ErrSilent):
		return []setup.Fault{{Problem: "It does not answer.", Remedy: "Resume it if it is suspended, or else restart it."}}
	}
	return []setup.Fault{{Problem: fmt.Sprintf("It cannot be reached: %v.", editor.Problem), Remedy: "Run this outside any sandbox, or restart the editor."}}
}

// checkHosts looks at all hosts at once, since some take seconds to say their version.
func (run *invocation) checkHosts() []finding {
	targets := setup.Targets()
	findings := make([]finding, len(targets))
	var checks sync.WaitGroup
	for i, target := range targets {
		if _, setUp := target.Current(); !setUp && !target.Installed() {
			findings[i].subject = target.Title + ": not found"
			continue
		}
		checks.Go(func() {
			found := finding{strings.TrimSpace(target.Title + " " + target.Version(run.ctx)), target.Check(run.ctx, run.version)}
			if found.faults == nil {
				found.subject += ": set up"
			}
			findings[i] = found
		})
	}
	checks.Wait()
	return findings
}

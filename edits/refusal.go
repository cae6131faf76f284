package edits

import (
	"fmt"
	"strings"
)

// Code identifies a refusal or a warning.
type Code string

// The refusals that concern a patch itself.
const (
	InvalidPatch    Code = "E_INVALID_PATCH"
	StaleAnchor     Code = "E_STALE_ANCHOR"
	AnchorNotFound  Code = "E_ANCHOR_NOT_FOUND"
	AmbiguousAnchor Code = "E_AMBIGUOUS_ANCHOR"
	NoMatch         Code = "E_NO_MATCH"
	MultiMatch      Code = "E_MULTI_MATCH"
	Overlap         Code = "E_OVERLAP"
	UnseenAnchor    Code = "E_UNSEEN_ANCHOR"
	DuplicateEdit   Code = "E_DUPLICATE_EDIT"
	NoopLoop        Code = "E_NOOP_LOOP"
	TooLarge        Code = "E_TOO_LARGE"
)

// nextSteps holds the one thing to do after each kind of fault. Of a patch's faults, the first kind here leads.
var nextSteps = []struct {
	code Code
	step string
}{
	{InvalidPatch, "Correct the patch and send it again."},
	{StaleAnchor, "Check the rows above, then send the whole patch again with their anchors."},
	{AnchorNotFound, "Send the whole patch again with anchors from a read."},
	{AmbiguousAnchor, "Send the whole patch again with the anchor of the row that you mean."},
	{NoMatch, "Copy oldText exactly from the file, or replace the lines by anchor."},
	{MultiMatch, "Add the line's anchor to the op, or make oldText longer."},
	{Overlap, "Merge those ops into one and send the patch again."},
	{UnseenAnchor, "If these are the lines that you mean, send the same patch again."},
}

// Fault is one thing wrong with one op.
type Fault struct {
	Op      int    `json:"op"` // from 1, among the ops for its file
	Path    string `json:"path,omitzero"`
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Anchor  string `json:"anchor,omitzero"`
	// ShiftedTo is the one line nearby that has the anchor's hash. It is a suggestion, and may be a twin.
	ShiftedTo  string   `json:"shiftedTo,omitzero"`
	Candidates []string `json:"candidates,omitzero"`
}

// Refusal says why nothing was changed. Its JSON form is the data for a program, and Error the text for a model.
type Refusal struct {
	Code   Code    `json:"code"`
	Faults []Fault `json:"ops,omitzero"`
	// ShiftedTo and Candidates repeat those of the first fault that has any.
	ShiftedTo  string   `json:"shiftedTo,omitzero"`
	Candidates []string `json:"candidates,omitzero"`
	Text       string   `json:"-"`
	// Reason is Text without the code and without "nothing was changed".
	Reason string `json:"-"`
}

func (r *Refusal) Error() string { return r.Text }

// Refuse returns a refusal with a reason, which should end with the next step.
func Refuse(code Code, format string, args ...any) *Refusal {
	reason := fmt.Sprintf(format, args...)
	return &Refusal{Code: code, Reason: reason, Text: fmt.Sprintf("%s: nothing was changed. %s", code, reason)}
}

// refuseFor returns the refusal for some faults, given the text that describes them.
func refuseFor(faults []Fault, details string, readsNeeded bool) *Refusal {
	refusal := &Refusal{Faults: faults}
	var step string
	for _, next := range nextSteps {
		for _, fault := range faults {
			if fault.Code == next.code && step == "" {
				refusal.Code, step = next.code, next.step
			}
			if refusal.Candidates == nil {
				refusal.ShiftedTo, refusal.Candidates = fault.ShiftedTo, fault.Candidates
			}
		}
	}
	if readsNeeded {
		step = "Do the reads listed, then send the whole patch again."
	}
	refusal.Reason = details + step
	refusal.Text = fmt.Sprintf("%s: nothing was changed.\n%s", refusal.Code, refusal.Reason)
	return refusal
}

// faultsInFull is how many faults a refusal explains. It names the rest by number.
const faultsInFull = 50

func describe(faults []Fault, label func(op int) string) string {
	var text strings.Builder
	for _, fault := range faults[:min(len(faults), faultsInFull)] {
		fmt.Fprintf(&text, "%s: %s\n", label(fault.Op-1), fault.Message)
	}
	if len(faults) > faultsInFull {
		text.WriteString("Also at fault: ops")
		for rest := faults[faultsInFull:]; len(rest) > 0; {
			run := 1
			for run < len(rest) && uint(rest[run].Op-rest[run-1].Op) <= 1 {
				run++
			}
			fmt.Fprintf(&text, " %d", rest[0].Op)
			if rest[run-1].Op > rest[0].Op {
				fmt.Fprintf(&text, "-%d", rest[run-1].Op)
			}
			rest = rest[run:]
		}
		text.WriteString(".\n")
	}
	return text.String()
}

package edits

import (
	"cmp"
	"fmt"
	"slices"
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
	FileNotFound    Code = "E_FILE_NOT_FOUND"
	InvalidRequest  Code = "E_INVALID_REQUEST"
)

// nextSteps holds the one thing to do after each kind of fault. Of a patch's faults, the first kind here leads.
var nextSteps = []struct {
	code Code
	step string
}{
	{InvalidPatch, "Correct the patch and send it again."},
	{TooLarge, "Split the patch."},
	{FileNotFound, "Find out where it went. To make it anew, send the same patch again."},
	{StaleAnchor, "Check the rows above, then send the whole patch again with their anchors."},
	{AnchorNotFound, "Send the whole patch again with anchors from a read."},
	{AmbiguousAnchor, "Send the whole patch again with the anchor of the row that you mean."},
	{NoMatch, "Copy oldText exactly from the file, or replace the lines by anchor."},
	{MultiMatch, `Make oldText longer, give the line's anchor, or set "all": true.`},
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

// fault is a [Fault] with what its description needs.
type fault struct {
	Fault
	label string // of its op
	step  string // what to do next, if that is not the usual for its code
}

// refuseFor returns the refusal for some faults, given the text that describes them.
func refuseFor(faults []*fault, details string, readsNeeded bool) *Refusal {
	refusal := &Refusal{Faults: make([]Fault, len(faults))}
	for i, f := range faults {
		refusal.Faults[i] = f.Fault
		if refusal.Candidates == nil {
			refusal.ShiftedTo, refusal.Candidates = f.ShiftedTo, f.Candidates
		}
	}
	var step string
	for _, next := range nextSteps {
		if i := slices.IndexFunc(faults, func(f *fault) bool { return f.Code == next.code }); i >= 0 {
			refusal.Code, step = next.code, cmp.Or(faults[i].step, next.step)
			break
		}
	}
	if readsNeeded {
		step = "Do the reads listed, then send the whole patch again."
	}
	refusal.Reason = details + step
	refusal.Text = fmt.Sprintf("%s: nothing was changed.\n%s", refusal.Code, refusal.Reason)
	return refusal
}

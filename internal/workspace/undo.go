package workspace

import (
	"slices"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/journal"
)

// undo answers a patch that takes back the session's last one.
func (r *request) undo(params *api.ApplyParams) (*api.ApplyResult, error) {
	if !isEmpty(params.Edits) || params.Patch != "" || slices.ContainsFunc(params.Files, func(f api.FileEdits) bool { return !isEmpty(f.Edits) }) ||
		bool(params.DryRun || !params.Push) {
		return nil, edits.Refuse(edits.InvalidPatch, `"undo" stands alone: it takes no ops and no dry run, and needs "push".`)
	}
	r.yield()
	var last journal.Patch
	if r.reviews.journal != nil {
		last, _ = r.reviews.journal.LastPatch(r.caller.Session)
	}
	chosen := choice{}
	for _, key := range last.Paths {
		chosen[key] = nil
	}
	targets, err := r.targetsOf(chosen, true)
	if err != nil {
		return nil, err
	}
	clear(chosen)
	note, err := r.eachPending(targets, func(t target, changes []api.Change) bool {
		for _, c := range changes {
			if c.Patch == last.ID {
				chosen[t.key] = append(chosen[t.key], c.ID)
			}
		}
		return true
	})
	switch {
	case err != nil:
		return nil, err
	case note != "":
		return nil, edits.Refuse(api.CannotRevert, "%s", note)
	case len(chosen) == 0:
		return nil, edits.Refuse(api.NoSuchHunk, "This session has no last patch that is still pending: it made none, or that one has been kept, "+
			"reverted, undone or committed. Read the file, and patch it back.")
	}
	result, err := r.carryOut(api.MethodRevert, chosen, &api.DecideParams{Undo: true})
	if err != nil {
		return nil, err
	}
	return &api.ApplyResult{Text: "Took back " + count(len(result.Done), "hunk") + " of your last patch.\n" + result.Text, Source: api.Both}, nil
}

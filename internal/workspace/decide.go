package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/feedback"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/peers"
	"hashline-ls/internal/review"
)

// choice is the hunks that a person has decided on, by the key of their file.
type choice map[string][]string

// Keep answers hashline/keep.
func (w *Workspace) Keep(ctx context.Context, caller Caller, params *api.DecideParams) (*api.DecideResult, error) {
	return w.decide(ctx, caller, api.MethodKeep, params)
}

// Revert answers hashline/revert.
func (w *Workspace) Revert(ctx context.Context, caller Caller, params *api.DecideParams) (*api.DecideResult, error) {
	return w.decide(ctx, caller, api.MethodRevert, params)
}

func (w *Workspace) decide(ctx context.Context, caller Caller, method string, params *api.DecideParams) (*api.DecideResult, error) {
	return answer(ctx, w, caller, &params.Sender, nil, func(r *request) (*api.DecideResult, error) {
		r.yield()
		if r.forwarded {
			return r.carryOut(method, params.Found, params)
		}
		chosen, note, err := r.choose(method, params)
		if err != nil {
			return nil, err
		}
		result, err := r.carryOut(method, chosen, &api.DecideParams{Reason: feedback.OneLine(params.Reason)})
		if err != nil {
			return nil, err
		}
		summary := "Kept "
		if method == api.MethodRevert {
			summary = "Reverted "
		}
		summary += count(len(result.Done), "change") + "."
		if len(result.Done) == 0 && note == "" {
			summary = "No change is pending."
		}
		result.Text = strings.TrimSpace(summary + " " + result.Text + note)
		return result, nil
	})
}

// choose finds the files of the hunks that a request names.
func (r *request) choose(method string, params *api.DecideParams) (choice, string, error) {
	if bool(params.All) == (len(params.IDs) > 0) {
		return nil, "", edits.Refuse(api.InvalidRequest, `Give either "ids" or "all".`)
	}
	targets, err := r.filesNamed(params.Target)
	if err != nil {
		return nil, "", err
	}
	chosen, sought, conflicts := choice{}, map[string]bool{}, 0
	for _, id := range params.IDs {
		sought[id] = true
	}
	note, err := r.eachPending(targets, func(t target, changes []api.Change) bool {
		for _, c := range changes {
			switch {
			case bool(params.All) && method == api.MethodKeep && c.Kind == api.KindConflict:
				conflicts++ // To take one overwrites the person's lines, which they must ask for by name.
			case bool(params.All) || sought[c.ID]:
				chosen[t.key] = append(chosen[t.key], c.ID)
				delete(sought, c.ID)
			}
		}
		return bool(params.All) || len(sought) > 0
	})
	switch {
	case err != nil:
		return nil, "", err
	case len(sought) > 0:
		return nil, "", edits.Refuse(api.NoSuchHunk, "No change %.200s is pending. %s", strings.Join(slices.Sorted(maps.Keys(sought)), ", "), note)
	case !bool(params.All):
		note = ""
	case conflicts > 0:
		note = fmt.Sprintf("Left %s, to be taken or dropped one by one. %s", count(conflicts, "conflict"), note)
	}
	return chosen, note, nil
}

// carryOut keeps or reverts hunks. The files of each editor are one transaction, which the closed files join.
func (r *request) carryOut(method string, chosen choice, params *api.DecideParams) (*api.DecideResult, error) {
	groups, err := r.groupByHolder(chosen)
	if err != nil {
		return nil, err
	}
	all := &api.DecideResult{Done: []string{}}
	for _, group := range groups {
		targets, err := r.targetsOf(group, method == api.MethodRevert)
		if err != nil {
			return nil, err
		}
		onward := api.DecideParams{Found: group, Reason: params.Reason, Undo: params.Undo}
		result, err := route(r, targets, writing, method, onward, func() (*api.DecideResult, error) {
			if method == api.MethodKeep {
				return r.keep(targets, group)
			}
			return r.revert(group, &onward)
		})
		if err != nil {
			return nil, afterSome(all.Done, err)
		}
		all.Text, all.Done = all.Text+result.Text, append(all.Done, result.Done...)
	}
	return all, nil
}

// afterSome corrects a refusal that has come after part of the work was done.
func afterSome(done []string, err error) error {
	refusal, refused := errors.AsType[*edits.Refusal](err)
	if len(done) == 0 || !refused {
		return err
	}
	return &edits.Refusal{Code: api.PartlyApplied, Text: fmt.Sprintf("%s: after %s, the rest failed. %s",
		api.PartlyApplied, count(len(done), "change"), cmp.Or(refusal.Reason, refusal.Text))}
}

func (r *request) groupByHolder(chosen choice) ([]choice, error) {
	return retry(r, func() (groups []choice, err error) {
		index, closed := map[peers.Peer]int{}, choice{}
		for key, ids := range chosen {
			p, err := r.holder(target{key: key, path: key}, writing)
			if err != nil {
				return nil, err
			}
			if p == nobody && r.buffers.ByKey(key) == nil {
				closed[key] = ids
				continue
			}
			if _, met := index[p]; !met {
				index[p], groups = len(groups), append(groups, choice{})
			}
			groups[index[p]][key] = ids
		}
		if len(groups) == 0 && len(closed) > 0 {
			return []choice{closed}, nil
		} else if len(closed) > 0 {
			maps.Copy(groups[0], closed)
		}
		return groups, nil
	})
}

// targetsOf returns the chosen files in the order in which they are locked.
func (r *request) targetsOf(chosen choice, changes bool) ([]target, error) {
	var targets []target
	for _, key := range slices.Sorted(maps.Keys(chosen)) {
		t := target{key: key, path: key}
		var err error
		if b := r.buffers.ByKey(key); b != nil && !r.caller.Agent {
			t.path = b.Path
		} else {
			t, err = r.resolvePath(key)
		}
		if err == nil && changes {
			err = r.mayWrite(t, false)
		}
		if err != nil {
			return nil, err
		}
		t.opaque = true
		targets = append(targets, t)
	}
	return targets, nil
}

func (r *request) keep(targets []target, chosen choice) (*api.DecideResult, error) {
	result := new(api.DecideResult)
	for _, t := range targets {
		done, err := retry(r, func() ([]string, error) { return r.keepIn(t, chosen[t.key]) })
		if err != nil {
			return nil, afterSome(result.Done, err)
		}
		result.Done = append(result.Done, done...)
	}
	return result, nil
}

func (r *request) keepIn(t target, ids []string) ([]string, error) {
	h, err := r.open(t, searching)
	if err != nil {
		return nil, err
	}
	defer h.release()
	taken, err := h.settleConflicts(ids, true)
	if err != nil {
		return nil, err
	}
	file, err := r.review(h)
	if err != nil {
		return nil, err
	}
	file.ledger.Follow(file.doc)
	return append(idsOf(taken), file.ledger.Keep(ids)...), refuseJournal(file.store())
}

func idsOf(changes []review.Change) []string {
	ids := make([]string, len(changes))
	for i, c := range changes {
		ids[i] = c.ID
	}
	return ids
}

// settleConflicts takes or drops the disk's version in those of the buffer's conflicts that are among some hunks.
func (h *bufferHandle) settleConflicts(ids []string, take bool) ([]review.Change, error) {
	settled := slices.DeleteFunc(h.conflictChanges(), func(c review.Change) bool { return !slices.Contains(ids, c.ID) })
	if len(settled) == 0 {
		return nil, nil
	}
	if err := h.mayWrite(h.file.target, false); err != nil {
		return nil, err
	}
	err := h.merge(func(m *merge.Merge) {
		for _, c := range slices.Clone(m.Conflicts) {
			switch {
			case !slices.Contains(ids, review.ConflictID(h.file.path, c)):
			case take:
				m.Take(c.ID)
			default:
				m.Drop(c.ID)
			}
		}
	})
	h.look()
	return settled, err
}

package workspace

import (
	"errors"
	"maps"
	"slices"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/review"
)

// reversal is a request to take hunks back, as it goes on.
type reversal struct {
	*request
	params *api.DecideParams
	// left are the hunks that are still to be taken back. An old name of a renamed file is listed with none.
	left   choice
	result api.DecideResult
	// typed says that the person had typed inside one of the hunks.
	typed bool
}

// revert takes back hunks in files that no other editor holds. That is one transaction, unless a file was renamed,
// created or deleted as well as edited: those are taken back one after the other.
func (r *request) revert(chosen choice, params *api.DecideParams) (*api.DecideResult, error) {
	v := &reversal{request: r, params: params, left: maps.Clone(chosen)}
	for len(v.left) > 0 {
		left, err := retry(r, v.round)
		if err != nil {
			return nil, afterSome(v.result.Done, err)
		}
		v.left = left
	}
	if v.typed && params.Undo {
		v.result.Text += "What the user had typed inside it stays.\n"
	} else if v.typed {
		v.result.Text += "What you typed there stays. "
	}
	return &v.result, nil
}

// round commits one transaction, and returns the hunks that need another.
func (v *reversal) round() (choice, error) {
	targets, err := v.targetsOf(v.left, true)
	if err != nil {
		return nil, err
	}
	handles, err := v.openAll(targets, writing)
	defer releaseAll(handles)
	if err != nil {
		return nil, err
	}
	t, next := new(transaction), choice{}
	var reverted []func()
	for _, h := range handles {
		s, plan, err := v.planFile(h, handles)
		if err != nil {
			return nil, err
		}
		if s == nil {
			continue
		}
		t.steps = append(t.steps, s)
		f := h.snapshot()
		reverted = append(reverted, func() { v.note(f, plan.Changes) })
		if len(plan.Rest) > 0 && s.renameTo != nil {
			next[s.renameTo.key] = plan.Rest
		} else if len(plan.Rest) > 0 {
			next[f.key] = plan.Rest
		}
	}
	o, err := v.commit(t)
	if err != nil {
		return nil, err
	}
	for _, note := range reverted {
		note()
	}
	if v.params.Undo {
		v.result.Text += o.result().Text
	} else {
		v.result.Text += o.caveats()
	}
	return next, nil
}

// planFile returns the next step in taking back one file's hunks, or nil if there is none. It drops conflicts at once.
func (v *reversal) planFile(h handle, handles []handle) (*step, *review.Revert, error) {
	f := h.snapshot()
	dropped, err := h.settleConflicts(v.left[f.key], false)
	if err != nil {
		return nil, nil, err
	}
	v.note(f, dropped)
	ids := slices.DeleteFunc(slices.Clone(v.left[f.key]), func(id string) bool { return slices.Contains(idsOf(dropped), id) })
	v.left[f.key] = ids
	if len(ids) == 0 {
		return nil, nil, nil
	}
	if err := h.check(writing); err != nil {
		return nil, nil, err
	}
	file, err := v.review(h)
	if err != nil {
		return nil, nil, err
	}
	plan, err := file.ledger.PlanRevert(v.label(f.target), file.doc, ids)
	if errors.Is(err, review.ErrNotPending) {
		return nil, nil, edits.Refuse(api.NoSuchHunk, "In %s, %v.", v.label(f.target), err)
	} else if err != nil {
		return nil, nil, edits.Refuse(api.CannotRevert, "In %s, %v.", v.label(f.target), err)
	}
	s, err := v.stepFor(file, plan, handles)
	return s, plan, err
}

func (v *reversal) stepFor(file *reviewed, plan *review.Revert, handles []handle) (*step, error) {
	f := file.snapshot()
	s, reader := &step{handle: file.handle, delete: plan.Delete, restore: plan.Restore}, v.plainReader(f)
	if v.params.Undo {
		reader = v.reader(f)
		s.memory = reader.Memory
	}
	hunks, finalNewline := plan.Hunks, plan.FinalNewline
	switch {
	case plan.Restore != nil:
		hunks, finalNewline = nil, f.doc.FinalNewline()
	case plan.RenameTo != "":
		i := slices.IndexFunc(handles, func(h handle) bool { return h.snapshot().key == plan.RenameTo })
		if i < 0 {
			v.left[plan.RenameTo] = nil // The old name needs a lease too, and leases are taken in order.
			return nil, errAgain
		}
		s.renameTo, hunks, finalNewline = handles[i].snapshot(), nil, f.doc.FinalNewline()
		if !s.renameTo.missing {
			return nil, v.refuseExisting(s.renameTo.target)
		}
	}
	s.change = edits.NewChange(reader, hunks, finalNewline)
	s.change.Deletes = plan.Delete
	s.then = func(_ *lease, after *document.Document) {
		if plan.Delete {
			after = nil
		}
		file.ledger.Reverted(plan, after)
		v.warnOfJournal(file.store())
	}
	return s, nil
}

// note counts hunks as reverted, and leaves word for their authors.
func (v *reversal) note(f *snapshot, changes []review.Change) {
	v.result.Done = append(v.result.Done, idsOf(changes)...)
	v.typed = v.typed || slices.ContainsFunc(changes, func(c review.Change) bool { return c.Typed })
	if v.params.Undo || !v.stores(f.path) {
		return
	}
	for session, message := range review.Notices(v.label(f.target), changes, v.params.Reason) {
		v.warnOfJournal(v.reviews.journal.Post(session, message))
	}
}

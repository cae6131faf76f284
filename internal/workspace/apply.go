package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
)

// Apply answers hashline/apply.
func (w *Workspace) Apply(ctx context.Context, caller Caller, params *api.ApplyParams) (*api.ApplyResult, error) {
	text := func(result *api.ApplyResult) *string { return &result.Text }
	return answer(ctx, w, caller, &params.Sender, text, func(r *request) (*api.ApplyResult, error) {
		r.warnsOfConflicts, r.keepsNews = true, bool(params.DryRun)
		if params.Undo {
			return r.undo(params)
		}
		p, err := r.parse(params)
		if err != nil {
			return nil, err
		}
		if p.has(edits.RenameSymbol) {
			return r.renameSymbol(p, params)
		}
		if err := r.checkOffer(p); err != nil {
			return nil, err
		}
		return r.withProblems(func() (*api.ApplyResult, error) {
			return route(r, p.targets(), p.why, api.MethodApply, *params, func() (*api.ApplyResult, error) { return r.apply(p) })
		})
	})
}

// checkOffer refuses a patch that its caller is to apply, or that names a version, for a file in another editor.
func (r *request) checkOffer(p *patch) error {
	for _, part := range p.parts {
		own := part.pin != nil && r.editor != nil || p.why != writing && !p.dryRun
		if own && len(r.holders(part.target)) > 0 {
			return edits.Refuse(api.NotOpen, `%s is open in another editor. Send the patch with "push": true and no version.`, r.label(part.target))
		}
	}
	return nil
}

// openAll opens files, which must be in the order of their keys. The handles that it returns must be released even if it fails.
func (r *request) openAll(targets []target, why purpose) ([]handle, error) {
	handles := make([]handle, 0, len(targets))
	for _, t := range targets {
		h, err := r.open(t, why)
		if err != nil {
			return handles, err
		}
		handles = append(handles, h)
	}
	return handles, nil
}

func releaseAll(handles []handle) {
	for _, h := range handles {
		h.release()
	}
}

// apply makes one attempt at a patch whose files no other editor holds.
func (r *request) apply(p *patch) (*api.ApplyResult, error) {
	handles, err := r.openAll(p.targets(), p.why)
	defer releaseAll(handles)
	if err != nil {
		return nil, err
	}
	t, err := r.plan(p, handles)
	if err != nil {
		return nil, err
	}
	result, err := r.conclude(p, t)
	for _, h := range handles {
		if message, found := strings.CutPrefix(h.warning(), string(api.Conflict)+": "); found && err == nil {
			result.Warnings = append(result.Warnings, edits.Warning{Code: api.Conflict, Message: message})
		}
	}
	return result, err
}

// conclude commits a patch's transaction, or offers it to the caller, and words the reply.
func (r *request) conclude(p *patch, t *transaction) (*api.ApplyResult, error) {
	t.save = p.save
	r.recordPatch(t, p.reason)
	if p.why != writing {
		return r.offer(t, p.dryRun)
	}
	r.beforeCommit(t)
	o, err := r.commit(t)
	if err != nil {
		return nil, err
	}
	result := o.result()
	addLines(&result.Text, p.notes)
	if trouble := t.trouble.Load(); trouble != nil {
		addLines(&result.Text, []string{*trouble})
	}
	if t.save {
		return result, o.unsaved(result.Text)
	}
	return result, nil
}

// plan checks a patch against its files, and returns the transaction that makes it.
func (r *request) plan(p *patch, handles []handle) (*transaction, error) {
	t := new(transaction)
	var files []edits.File
	byKey := map[string]*snapshot{}
	for i, part := range p.parts {
		h := handles[i]
		f := h.snapshot()
		byKey[f.key] = f
		if err := r.checkPart(&part, h, p.why); err != nil {
			return nil, err
		}
		if part.role == newName || f.missing && f.optional {
			continue
		}
		file := edits.File{
			Reader: r.reader(f), Path: r.label(f.target), Ops: part.ops,
			Pinned: f.pin != nil, Missing: f.missing, DryRun: p.dryRun, ASCIIOnly: f.asciiOnly, Optional: f.optional,
			EndsFirstText: f.source == api.Editor && r.client.EndsLines,
		}
		files, t.steps = append(files, file), append(t.steps, &step{handle: h, memory: file.Memory})
	}
	changes, err := planChanges(files)
	if err != nil {
		return nil, err
	}
	for i, s := range t.steps {
		f := s.handle.snapshot()
		s.change, s.delete, s.renameTo = changes[i], changes[i].Deletes, byKey[changes[i].RenamesTo]
		if f.optional && !s.idle() {
			if err := s.handle.check(p.why); err != nil {
				return nil, err
			}
		}
		f.optional = f.optional || len(files[i].Ops) > 0 && onlyCopiesOut(files[i].Ops)
	}
	return t, nil
}

// planChanges plans the files' ops. A request that has none only saves.
func planChanges(files []edits.File) ([]*edits.Change, error) {
	if slices.ContainsFunc(files, func(f edits.File) bool { return len(f.Ops) > 0 }) {
		return edits.Plan(files...)
	}
	changes := make([]*edits.Change, len(files))
	for i, f := range files {
		changes[i] = edits.NewChange(f.Reader, nil, f.Doc.FinalNewline())
	}
	return changes, nil
}

func (r *request) checkPart(part *part, h handle, why purpose) error {
	switch f := h.snapshot(); {
	case part.role == newName && !f.missing:
		return r.refuseExisting(f.target)
	case f.optional:
		return nil // Most such files do not change, and those that do are checked then.
	case f.missing && part.role == named && (len(part.ops) == 0 || !edits.CanCreate(part.ops)):
		return r.refuseMissing(f.target)
	}
	return h.check(why)
}

// offer answers with a WorkspaceEdit for the caller to apply, or only to look at.
func (r *request) offer(t *transaction, isDryRun bool) (*api.ApplyResult, error) {
	o, where := new(outcome), offered
	if isDryRun {
		where = dryRun
	}
	var changes []api.DocumentChange
	var diff strings.Builder
	for _, s := range t.steps {
		o.add(r, s, placement{where: where})
		if isDryRun && !s.idle() {
			diff.WriteString(r.unifiedDiff(s))
		}
		if r.editor == nil || s.change.Idle() || s.delete {
			continue
		}
		offer, err := s.handle.offer(s, !isDryRun)
		if err != nil {
			return nil, err
		}
		changes = append(changes, offer...)
	}
	result := o.result()
	result.Diff = diff.String()
	if r.editor != nil {
		result.WorkspaceEdit = r.workspaceEdit(changes)
	}
	return result, nil
}

// unifiedDiff writes the plan's own edits, so it needs no search for differences.
func (r *request) unifiedDiff(s *step) string {
	f := s.handle.snapshot()
	before := f.doc.String()
	line, start := 0, 0
	offset := func(p document.Position) int {
		for ; line < p.Line; line++ {
			l := f.doc.Line(line)
			start += len(l.Text) + len(l.Ending().String())
			if line == 0 && strings.HasPrefix(before, byteOrderMark) {
				start += len(byteOrderMark)
			}
		}
		return start + p.Column
	}
	var changes []udiff.Edit
	for _, e := range s.change.TextEdits(document.UTF8) {
		changes = append(changes, udiff.Edit{Start: offset(e.Start), End: offset(e.End), New: e.Text})
	}
	from, to := "a/"+r.label(f.target), "b/"+r.label(f.target)
	switch {
	case f.missing:
		from = "/dev/null"
	case s.delete:
		to, changes = "/dev/null", []udiff.Edit{{End: len(before)}}
	case s.renameTo != nil:
		to = "b/" + r.label(s.renameTo.target)
	}
	diff, _ := udiff.ToUnified(from, to, before, changes, udiff.DefaultContextLines)
	if diff == "" {
		return "--- " + from + "\n+++ " + to + "\n"
	}
	return diff
}

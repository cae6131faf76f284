package workspace

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/overlay"
)

const annotation = "hashline"

var errUnconfirmed = errors.New("no didChange has confirmed the edit")

// push is a step on its way to the editor.
type push struct {
	step   *step
	handle *bufferHandle
	edit   *overlay.Edit
}

// push has the editor apply changes as one edit, and waits for the didChange that confirms each.
// It calls sending at the last moment before the edit leaves, and refused as soon as it is known not to have landed.
func (r *request) push(pushes []push, sending, refused func()) error {
	if len(pushes) == 0 {
		return nil
	}
	r.yield()
	// Once the edit is on its way a cancellation comes too late, and the outcome is what matters.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), r.patience)
	defer cancel()
	params := api.PushParams{Deadline: time.Now().Add(r.patience * 4 / 5).UnixMilli()}
	var changes []api.DocumentChange
	for i, p := range pushes {
		change := p.handle.documentChange(p.step.change)
		pushes[i].edit = p.handle.expect(p.step, len(change.Edits))
		changes, params.Changed = append(changes, change), append(params.Changed, changedLines(p.handle.buffer.URI, p.step.change))
	}
	params.Edit = r.workspaceEdit(changes)
	sending()
	answer, err := ask[api.PushResult](ctx, r, protocol.MethodWorkspaceApplyEdit, params)
	if failure, failed := errors.AsType[*jsonrpc2.Error](err); failed {
		answer = &api.PushResult{FailureReason: failure.Message}
	}
	if answer != nil && !answer.Applied && !abandon(pushes) {
		refused()
		return r.declined(pushes, answer.FailureReason)
	}
	err = nil
	for _, p := range pushes {
		if !p.handle.buffer.AwaitLanding(ctx, p.edit) {
			err = errUnconfirmed
		}
		p.handle.buffer.Settle(p.handle.file.lease)
	}
	return err
}

// abandon stops watching for pushes, and reports whether all have landed: the person may have made the very same change.
func abandon(pushes []push) bool {
	all := true
	for _, p := range pushes {
		all = p.handle.buffer.Abandon(p.edit) && all
	}
	return all
}

// declined waits for the keystroke that got in ahead of a push. If none comes, the editor had another reason.
func (r *request) declined(pushes []push, reason string) error {
	ctx, cancel := context.WithTimeout(r.ctx, r.patience/5)
	defer cancel()
	overtaken := make(chan bool, len(pushes))
	for _, p := range pushes {
		b, seen := p.handle.buffer, p.handle.seen
		go func() { overtaken <- b.AwaitChange(ctx, seen) }()
	}
	if <-overtaken || r.ctx.Err() != nil {
		return errAgain
	}
	return edits.Refuse(api.EditorRefused, "The editor did not take the edit: %.200s. Tell the user, or send the patch again.", cmp.Or(reason, "it gave no reason"))
}

func changedLines(uri string, change *edits.Change) api.ChangedLines {
	changed := api.ChangedLines{URI: uri}
	for from, to := range change.NewLines() {
		changed.Lines = append(changed.Lines, [2]int{from, to})
	}
	for _, moved := range change.Moved() {
		changed.Moved = append(changed.Moved, api.Moved{From: moved.From, To: moved.To, At: moved.At})
	}
	return changed
}

func (r *request) workspaceEdit(changes []api.DocumentChange) api.WorkspaceEdit {
	edit := api.WorkspaceEdit{DocumentChanges: append([]api.DocumentChange{}, changes...)}
	if r.client.Annotate {
		edit.ChangeAnnotations = map[string]protocol.ChangeAnnotation{annotation: {Label: "Hashline", NeedsConfirmation: new(false)}}
	}
	if !r.client.DocumentChanges {
		edit.Changes = map[string][]api.TextEdit{}
		for _, change := range changes {
			if change.TextDocument != nil {
				edit.Changes[change.TextDocument.URI] = change.Edits
			}
		}
	}
	return edit
}

func (r *request) textEdits(change *edits.Change) []api.TextEdit {
	position := func(p document.Position) protocol.Position {
		return protocol.Position{Line: uint32(p.Line), Character: uint32(p.Column)}
	}
	textEdits := []api.TextEdit{}
	for _, e := range change.TextEdits(r.client.Encoding) {
		edit := api.TextEdit{Range: protocol.Range{Start: position(e.Start), End: position(e.End)}, NewText: e.Text}
		if r.client.Annotate {
			edit.AnnotationID = annotation
		}
		textEdits = append(textEdits, edit)
	}
	return textEdits
}

// shiftFirstLine moves the positions on the first line to the left.
func shiftFirstLine(textEdits []api.TextEdit, columns int) {
	for i := range textEdits {
		for _, p := range []*protocol.Position{&textEdits[i].Range.Start, &textEdits[i].Range.End} {
			if p.Line == 0 {
				p.Character -= uint32(columns)
			}
		}
	}
}

package workspace

import (
	"context"
	"errors"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/config"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/overlay"
)

// WillSave answers hashline/willSave: it merges what is new on disk, and says whether the editor may save without asking.
func (w *Workspace) WillSave(ctx context.Context, caller Caller, params *api.WillSaveParams) (*api.WillSaveResult, error) {
	return answer(ctx, w, caller, &params.Sender, nil, func(r *request) (*api.WillSaveResult, error) {
		return retry(r, func() (*api.WillSaveResult, error) {
			b := w.buffers.ByURI(params.URI)
			if b == nil || b.Path == "" || r.caller.Agent {
				return &api.WillSaveResult{Reason: "the server does not have this file open"}, nil
			}
			if !params.Peek {
				b.CancelSave() // If one seems to be under way, the person has called it off.
			}
			h, err := r.openBuffer(b, searching)
			if err != nil {
				return nil, err
			}
			defer h.release()
			s := h.observe(b)
			if s.Behind && s.File.Stamp != h.seen.File.Stamp {
				return nil, errAgain
			}
			if !params.Peek {
				r.noteOwnWrite(b.Path)
				b.BeginSave()
			}
			overwrite, err := mayOverwrite(s)
			if err != nil {
				return &api.WillSaveResult{Reason: err.Error(), Changed: s.Behind || s.Reformatted || s.Conflicts > 0}, nil
			}
			return &api.WillSaveResult{Overwrite: overwrite}, nil
		})
	})
}

// mayOverwrite returns the state of a buffer's file if that holds nothing which the buffer lacks, or else why it may.
func mayOverwrite(s overlay.Snapshot) (*api.FileState, error) {
	switch {
	case s.File.Missing():
		return &api.FileState{Size: -1}, nil
	case s.Conflicts > 0:
		return nil, errors.New("the file on disk has changes that conflict with the unsaved ones")
	case s.Behind:
		return nil, errors.New("the file has changed on disk, and that is not merged")
	case s.Reformatted:
		return nil, errors.New("another program has changed the file's line endings or byte order mark")
	case s.Saved == nil:
		return nil, errors.New("the buffer had unsaved work when the server met it, so the file may have changed since it was loaded")
	case !s.Mergeable:
		return nil, errors.New("the editor decodes the file in a way that the server does not know")
	case s.OutOfSync != nil:
		return nil, errors.New("the server's copy may differ from the editor's")
	}
	return stateOf(s.File.Stamp), nil
}

func stateOf(stamp disk.Stamp) *api.FileState {
	return &api.FileState{Size: stamp.Size(), Modified: stamp.Modified().UnixMilli()}
}

// obstacleToSave returns why the editor is not to be asked to save for an agent, if anything says so.
func (h *bufferHandle) obstacleToSave(s overlay.Snapshot) error {
	switch {
	case h.buffer.Path == "":
		return errors.New("it has no file to be saved in")
	case !h.client.Buffers:
		return errors.New("the editor cannot save for an agent")
	case !h.client.Merge:
		return nil // Such an editor compares the file by itself.
	}
	_, err := mayOverwrite(s)
	return err
}

func (h *bufferHandle) checkSave() error {
	if err := h.obstacleToSave(h.seen); err != nil {
		return edits.Refuse(api.NotSaved, `%s cannot be saved: %v. Tell the user, or send the patch without "save".`, h.label(h.file.target), err)
	}
	return nil
}

// persist follows the save policy once a step has landed in a buffer: the disk gets the agent's work, and the person's
// unsaved work only if that was asked for.
func (h *bufferHandle) persist(s *step, asked bool) placement {
	now := h.buffer.Snapshot()
	typedSince := now.Doc.Fingerprint() != s.change.After.Fingerprint()
	switch unsaved := h.unsaved() || typedSince; {
	case h.buffer.Path == "":
		return placement{where: inEditorWithoutFile}
	case !unsaved && s.change.Idle():
		return placement{where: inEditorSavedAlready}
	case asked || h.settings.Save == config.SaveAlways:
		if err := h.save(nil); err != nil {
			return placement{where: inEditorNotSaved, reason: err.Error()}
		}
		return placement{where: inEditorSaved}
	case s.change.Idle():
		return placement{where: inEditor}
	case h.settings.Save == config.SaveNever:
		return placement{where: inEditorOnly, reason: "as the option save says"}
	case !unsaved:
		err := h.save(&now.Version)
		if err == nil {
			return placement{where: inEditorSaved}
		}
		if h.buffer.Snapshot().Version == now.Version {
			return placement{where: inEditorNotSaved, reason: err.Error()}
		}
	}
	if !now.Unsaved && !now.Behind {
		return placement{where: inEditorSavedAlready} // The step has brought the buffer back to the saved text.
	}
	if err := h.writeThrough(s); err != nil {
		return placement{where: inEditorOnly, reason: "because " + err.Error()}
	}
	return placement{where: inEditorAndFile}
}

// save has the editor save the buffer, if it is still at the given version or that is nil.
func (h *bufferHandle) save(version *int) error {
	b := h.buffer
	s := h.observe(b)
	if err := h.obstacleToSave(s); err != nil {
		return err
	}
	// Editors write in place, which would change the file under its other names too.
	if _, err := disk.Unshare(h.logFolder(), b.Path); err != nil {
		return disk.Cause(err)
	}
	params := api.SaveParams{URI: b.URI, Version: version}
	if h.client.Merge {
		params.Overwrite, _ = mayOverwrite(s)
	}
	h.noteOwnWrite(b.Path)
	b.BeginSave()
	answer, err := ask[api.SaveResult](context.WithoutCancel(h.ctx), h.request, api.MethodSave, params)
	switch {
	case err != nil:
		return errors.New("the editor has not confirmed the save")
	case !answer.Saved:
		b.CancelSave()
		return errors.New(answer.Reason)
	}
	h.endSave(b)
	return nil
}

// writeThrough makes a step that has landed in a buffer with unsaved work to the saved file as well.
func (h *bufferHandle) writeThrough(s *step) error {
	b, change := h.buffer, s.change
	if !h.merges() {
		return errors.New("it holds the user's unsaved work")
	}
	file, text := h.readFile(b.Path, b.Snapshot().Encoding)
	b.Observe(file)
	now := b.Snapshot()
	if _, err := mayOverwrite(now); err != nil {
		return err
	}
	if file.Missing() {
		return errors.New("the file is not on disk, and holds the user's unsaved work")
	}
	if now.Saved != h.seen.Saved {
		return errors.New("the file was saved or reloaded meanwhile")
	}
	onSaved, ok := merge.Carry(now.Saved, change.Before, change.Hunks())
	if !ok {
		return errors.New("the patch touches lines that are only in the user's unsaved work")
	}
	dialect := document.Disk
	if h.client.Dialect == document.LSP {
		dialect = document.LSP
	}
	onDisk := document.New(text.Content, dialect)
	finalNewline := onDisk.FinalNewline() || onDisk.Len() == 0 && change.FinalNewline()
	if change.FinalNewline() != change.Before.FinalNewline() {
		finalNewline = change.FinalNewline()
	}
	content := onDisk.Splice(onSaved, finalNewline).String()
	h.noteOwnWrite(b.Path)
	t, err := disk.Begin(h.logFolder(), []disk.Step{{Path: b.Path, Was: text, Content: content}})
	if failure, failed := errors.AsType[*disk.StepError](err); failed {
		return errors.New("the file could not be written: " + disk.Cause(failure.Err).Error())
	} else if err != nil {
		return err
	}
	written := h.describeFile(b.Path, t.Texts()[0], nil)
	t.Finish()
	b.Rebase(now.Saved, merge.Rebase(now.Saved, s.after, change.Hunks(), onSaved, finalNewline), written.Fingerprint, 0)
	b.Observe(written)
	return nil
}

package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"go.lsp.dev/uri"

	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/grep"
	"hashline-ls/internal/overlay"
)

// followRename looks for a file that has vanished, and if it has been renamed, takes the buffer along.
// It looks once for each disappearance, and reports whether the buffer has moved.
func (h *bufferHandle) followRename(s overlay.Snapshot) bool {
	state := h.file.lease.Extra()
	if state.sought == s.LastSeen {
		return false
	}
	state.sought = s.LastSeen
	var path string
	for _, root := range *h.roots.Load() {
		if path == "" && disk.Inside(root, h.buffer.Path) {
			path = grep.FindMoved(h.ctx, root, s.LastSeen)
		}
	}
	if path == "" || h.buffers.ByKey(path) != nil {
		return false
	}
	// This lease may be out of order, so the wait for it is short.
	ctx, cancel := context.WithTimeout(h.ctx, h.patience/5)
	defer cancel()
	l, err := h.files.Acquire(ctx, path, path, h.yield)
	if err != nil {
		return false
	}
	defer l.Release()
	moved, err := h.moveBuffer(path, l)
	if err != nil {
		return false
	}
	h.moveLedger(h.buffer.Path, h.file.lease, path, l)
	h.tell(moved.buffer, api.NoticeRenamed, "%s has been renamed to %s.", filepath.Base(h.buffer.Path), h.ownRequest(ctx).label(moved.file.target))
	return true
}

// moveBuffer has the editor give the buffer the file's new name. The saved text and the sessions' anchors go along.
// The handle that it returns shares the given lease, and needs no release of its own.
func (h *bufferHandle) moveBuffer(path string, l *lease) (*bufferHandle, error) {
	old := h.buffer.Snapshot()
	state := h.file.lease.Extra()
	state.sought, state.reported = old.LastSeen, new(disk.Stamp) // The file is not lost, should the editor keep the old document.
	params := api.RenameParams{URI: h.buffer.URI, NewURI: string(uri.File(path))}
	answer, err := ask[api.RenameResult](context.WithoutCancel(h.ctx), h.request, api.MethodRename, params)
	if err != nil {
		return nil, errors.New("it has not answered")
	}
	b := h.buffers.ByKey(path)
	if !answer.Renamed || b == nil {
		return nil, fmt.Errorf("%.200s", cmp.Or(answer.Reason, "it gave no reason"))
	}
	h.file.lease.Saw(old.Doc)
	l.TakeOver(h.file.lease)
	b.Reidentify(l.Adopt(h.ctx))
	b.Continue(old)
	l.Extra().conflicts = state.conflicts
	moved := &bufferHandle{request: h.request, buffer: b, modified: h.modified, seen: h.seen, file: snapshot{
		target: target{key: path, path: path}, lease: l, source: api.Editor,
	}}
	if m := h.monitorOf(b); m != nil {
		m.poke()
	}
	return moved, nil
}

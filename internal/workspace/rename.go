package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/uri"

	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/grep"
	"hashline-ls/internal/overlay"
)

// replaceTime is how long a program that deletes a file in order to write it anew usually takes.
const replaceTime = 20 * time.Millisecond

// backupEndings are what programs add to the name of a file that they are about to replace.
var backupEndings = []string{"~", ".bak", ".backup", ".old", ".orig", ".save", ".tmp"}

// findNewName looks for a file that has vanished, once for each time that it does, and returns its new path or "".
// It looks soon, since the file can be recognised only until it is written again.
func (h *bufferHandle) findNewName(s overlay.Snapshot) string {
	state, old := h.file.lease.Extra(), h.buffer.Path
	if state.sought == s.LastSeen || !h.sleep(replaceTime) || disk.StampOf(old) != (disk.Stamp{}) {
		return ""
	}
	state.sought = s.LastSeen
	root := folderOf(*h.roots.Load(), old)
	if root == "" {
		return ""
	}
	path := grep.FindMoved(h.ctx, root, s.LastSeen)
	if ending, added := strings.CutPrefix(path, old); added && slices.Contains(backupEndings, ending) {
		return ""
	}
	return path
}

// followRename takes the buffer along to its file's new name, and reports whether it has moved.
func (h *bufferHandle) followRename(path string) bool {
	if h.buffers.ByKey(path) != nil || disk.StampOf(path) == (disk.Stamp{}) {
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

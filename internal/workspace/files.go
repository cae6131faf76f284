package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/grep"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/peers"
)

// Files answers hashline/files.
func (w *Workspace) Files(ctx context.Context, caller Caller, params *api.FilesParams) (*api.FilesResult, error) {
	note := func(result *api.FilesResult) *string { return &result.Note }
	return answer(ctx, w, caller, &params.Sender, note, func(r *request) (*api.FilesResult, error) {
		r.yield()
		open, err := r.openFiles(true)
		if err != nil {
			return nil, err
		}
		return r.list(params, open)
	})
}

func (r *request) list(params *api.FilesParams, open []api.OpenFile) (*api.FilesResult, error) {
	var skipped grep.Skipped
	scopes, err := r.scopes(params.Path, &skipped)
	if err != nil {
		return nil, err
	}
	marks, cursor := map[string]string{}, ""
	for _, f := range open {
		marks[f.Path] = marksOf(f)
		if name := r.label(target{key: f.Path, path: f.Path}); f.Selection != nil && f.Selection[0] == f.Selection[1] {
			cursor += fmt.Sprintf(" The user's cursor is on line %d of %s.", f.Selection[0], name)
		} else if f.Selection != nil {
			cursor += fmt.Sprintf(" The user has selected lines %d-%d of %s.", f.Selection[0], f.Selection[1], name)
		}
	}
	result, listed, shown := new(api.FilesResult), map[string]bool{}, 0
	var text strings.Builder
	for _, scope := range scopes {
		paths, err := grep.List(r.ctx, scope, params.Glob)
		if err != nil {
			return nil, edits.Refuse(api.InvalidRequest, "The glob cannot be used: %v.", err)
		}
		for path := range paths {
			// An editor may still show a file that has been deleted.
			if _, held := slices.BinarySearch(scope.Open, path); listed[path] || held && marks[path] == "" && disk.StampOf(path) == (disk.Stamp{}) {
				continue
			}
			listed[path] = true
			// Open files are listed even past the end of the page, since they matter most.
			if r.room == 0 || text.Len() < r.room*9/10 || marks[path] != "" && text.Len() < r.room {
				text.WriteString(r.label(target{key: path, path: path}) + marks[path] + "\n")
				shown++
			}
		}
	}
	result.Text, result.Files, result.Truncated = text.String(), shown, shown < len(listed)
	result.Note = count(shown, "file") + "."
	if result.Truncated {
		result.Note = fmt.Sprintf("%d of %d files fill a page. Narrow the list with path or glob.", shown, len(listed))
	}
	if shown > 0 {
		skipped = grep.Skipped{LeftOut: skipped.LeftOut}
	}
	result.Note += describeSkipped(skipped) + cursor
	return result, r.ctx.Err()
}

func marksOf(f api.OpenFile) string {
	marks := " [open"
	if f.Unsaved {
		marks += ", unsaved"
	}
	if f.Conflict {
		marks += ", conflict"
	}
	if f.Selection != nil {
		marks += ", active"
	}
	return marks + "]"
}

// Status answers hashline/status, for any process. With a file, it waits for that file's merge, and lists the file if it is open.
// Without one it lists every open file that the caller may read.
func (w *Workspace) Status(ctx context.Context, caller Caller, params *api.StatusParams) (*api.StatusResult, error) {
	return answer(ctx, w, caller, &params.Sender, nil, func(r *request) (*api.StatusResult, error) {
		if params.Target == (api.Target{}) {
			files, err := r.openFiles(params.Cursor)
			return &api.StatusResult{Files: files}, err
		}
		t, err := r.resolve(params.Target)
		if err != nil {
			return nil, err
		}
		return r.status(t)
	})
}

func (r *request) status(t target) (*api.StatusResult, error) {
	params := api.StatusParams{Target: api.Target{Path: t.path}}
	return route(r, []target{t}, reading, api.MethodStatus, params, func() (*api.StatusResult, error) {
		b := r.buffers.ByKey(t.key)
		if b == nil {
			return new(api.StatusResult), nil
		}
		h, err := r.openBuffer(b, reading)
		if err != nil {
			return nil, err
		}
		defer h.release()
		file := api.OpenFile{Path: t.path, Unsaved: h.unsaved(), Conflict: h.seen.Conflicts > 0, Warning: h.warning()}
		return &api.StatusResult{Dirty: file.Unsaved, SafeApply: r.client.SafeApply, Files: []api.OpenFile{file}}, nil
	})
}

// openFiles lists the open files of every editor, in order. Of two editors with one file, it tells of the one with unsaved work.
func (r *request) openFiles(cursor bool) ([]api.OpenFile, error) {
	files := r.ownOpenFiles(cursor)
	for _, p := range r.editors() {
		theirs, err := r.openFilesOf(p, cursor)
		if err != nil {
			return nil, err
		}
		files = append(files, theirs...)
	}
	rank := func(f api.OpenFile) int { return -len(marksOf(f)) }
	slices.SortFunc(files, func(a, b api.OpenFile) int {
		if a.Path == b.Path {
			return rank(a) - rank(b)
		}
		return strings.Compare(a.Path, b.Path)
	})
	return slices.CompactFunc(files, func(a, b api.OpenFile) bool { return a.Path == b.Path }), nil
}

// openFilesOf asks another editor's server. If that does not answer, its markers and records tell nearly as much.
func (r *request) openFilesOf(p peers.Peer, cursor bool) (files []api.OpenFile, err error) {
	for _, path := range p.OpenPaths() {
		if r.rootOf(path) != "" && !r.leftOut(path) {
			files = append(files, api.OpenFile{Path: path, Unsaved: r.directory.HasUnsaved(path)})
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	status, err := forward[api.StatusResult](r, p, nil, api.MethodStatus, api.StatusParams{Cursor: cursor})
	if refusal, refused := errors.AsType[*edits.Refusal](err); refused && refusal.Code == api.OtherVersion {
		return nil, err
	} else if err != nil {
		return files, r.ctx.Err()
	}
	return status.Files, nil
}

func (r *request) ownOpenFiles(cursor bool) (files []api.OpenFile) {
	var active *overlay.Buffer
	var selection [2]int
	if cursor && r.client.Merge {
		ctx, cancel := context.WithTimeout(r.ctx, r.patience/5)
		defer cancel()
		if at, err := ask[api.CursorResult](ctx, r, api.MethodCursor, struct{}{}); err == nil {
			start, end := at.Selection.Start, at.Selection.End
			if end.Character == 0 && end.Line > start.Line {
				end.Line--
			}
			active, selection = r.buffers.ByURI(at.URI), [2]int{int(start.Line) + 1, int(end.Line) + 1}
		}
	}
	for _, b := range r.buffers.All() {
		s := b.Snapshot()
		if b.Path == "" || r.rootOf(b.Path) == "" || r.leftOut(b.Path) || !s.Unsaved && disk.StampOf(b.Path) == (disk.Stamp{}) && s.Doc.Len() > 0 {
			continue
		}
		file := api.OpenFile{Path: b.Path, Unsaved: s.Unsaved, Conflict: s.Conflicts > 0}
		if b == active {
			file.Selection = &selection
		}
		files = append(files, file)
	}
	return files
}

// EditorInfo describes a running editor.
type EditorInfo struct {
	peers.Info
	// Version is that of its server, if it is known.
	Version   string
	OpenFiles int
	// Problem says why agents cannot use it: [peers.ErrSilent], a [*peers.VersionError], or the system's error.
	Problem error
}

// Editors describes the editors that are running.
func (w *Workspace) Editors(ctx context.Context) []EditorInfo {
	var editors []EditorInfo
	for _, p := range w.directory.List() {
		e := EditorInfo{Info: p.Info(), OpenFiles: len(p.OpenPaths())}
		hello, err := w.directory.Greet(ctx, p, w.patience*2/5)
		if other, mismatched := errors.AsType[*peers.VersionError](err); mismatched {
			e.Version = other.Version
		} else if err == nil {
			e.Version = hello.Version
		}
		e.Problem = err
		editors = append(editors, e)
	}
	return editors
}

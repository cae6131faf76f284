package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/overlay"
)

// target is a file that a request may use.
type target struct {
	key   string // the real path, or else the canonical URI
	path  string // empty unless the file is, or may be, on disk
	alias string // the path as it was given, made absolute, with its links unresolved
	pin   *int   // the version that the request is for
	inGit bool   // it may be read, but not written
	link  bool   // the name that was given is a symbolic link to it

	// In a patch: the file is to be renamed or deleted; it is only renamed or reviewed, and so need not be text; a glob matched it.
	moves, opaque, optional bool
}

// resolve finds the file that a request names. The editor may name any document that it has open.
// Everything else must lie in the workspace.
func (r *request) resolve(named api.Target) (target, error) {
	path := cmp.Or(named.Path, named.FilePath)
	doc := named.TextDocument
	if (doc == nil || doc.URI == "") == (path == "") {
		return target{}, edits.Refuse(api.InvalidRequest, `Name the file in one field: "path", or "textDocument.uri".`)
	}
	if path == "" {
		if b := r.buffers.ByURI(doc.URI); b != nil && !r.caller.Agent {
			return target{key: b.Key, path: b.Path, pin: doc.Version}, nil
		}
		path = overlay.LocalPath(doc.URI)
		if path == "" {
			return target{}, edits.Refuse(api.NotOpen, "%.200q is neither open in the editor nor a file. Check the URI.", doc.URI)
		}
	}
	if os.IsPathSeparator(path[len(path)-1]) {
		return target{}, edits.Refuse(api.InvalidRequest, "%.200q names a folder. Name a file.", path)
	}
	t, err := r.resolvePath(path)
	if doc != nil {
		t.pin = doc.Version
	}
	return t, err
}

// resolvePath finds a file or a folder that the caller may read.
func (r *request) resolvePath(given string) (target, error) {
	if strings.HasPrefix(given, "file://") {
		given = cmp.Or(overlay.LocalPath(given), given)
	} else if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(given, "~/") {
		given = home + given[1:]
	}
	roots := r.caller.Roots
	folder := cmp.Or(r.caller.Dir, roots[0])
	if r.caller.Dir == "" && len(roots) > 1 {
		exists := func(root string) bool { _, err := os.Lstat(disk.Absolute(root, given)); return err == nil }
		folder = roots[max(0, slices.IndexFunc(roots, exists))]
	}
	alias := disk.Absolute(folder, given)
	path, err := disk.RealPath(alias)
	if err != nil {
		return target{}, edits.Refuse(api.FileNotFound, "The path %.200q leads nowhere: %v. Check it.", given, disk.Cause(err))
	}
	if r.rootOf(path) == "" {
		return target{}, edits.Refuse(api.OutsideWorkspace, "%.200q lies outside the workspace, which is %s. Use a file inside it, or choose another workspace with --root.",
			given, strings.Join(roots, ", "))
	}
	t := target{key: path, path: path, inGit: disk.InGitFolder(given) || disk.InGitFolder(path)}
	if clean := filepath.Clean(alias); clean != path {
		_, err := os.Readlink(alias)
		t.alias, t.link = clean, err == nil
	}
	return t, r.mayRead(t)
}

func (r *request) rootOf(path string) string { return folderOf(r.caller.Roots, path) }

// ownRoot returns the workspace folder in which the caller works, or "" if it works in all of them.
func (r *request) ownRoot() string {
	if r.caller.Dir == "" {
		return ""
	}
	return r.rootOf(r.caller.Dir)
}

// folderOf returns the innermost of some folders that holds a path, or "".
func folderOf(folders []string, path string) (found string) {
	for _, folder := range folders {
		if len(folder) > len(found) && disk.Inside(folder, path) {
			found = folder
		}
	}
	return found
}

// mayRead refuses a file that is kept from the caller, under either of its names.
func (r *request) mayRead(t target) error {
	switch {
	case !r.caller.Agent:
	case r.rootOf(t.path) == "":
		return edits.Refuse(api.OutsideWorkspace, "%s lies outside the workspace.", r.label(t))
	case t.matches(r.caller.DenyRead):
		return edits.Refuse(api.NotAllowed, "The rules of your host do not let you read %s. Do not try another way; ask the user.", r.label(t))
	case (r.settings.IsSecret(t.path) || t.alias != "" && r.settings.IsSecret(t.alias)) && !isFolder(t.path):
		return edits.Refuse(api.Secret, "%s may hold secrets, so agents cannot read or change it. Ask the user for what you need; "+
			"they can change the option secrets.", r.label(t))
	}
	return nil
}

// leftOut reports whether a file that a walk has found is kept from the caller.
func (r *request) leftOut(path string) bool {
	return r.caller.Agent && (r.settings.IsSecret(path) || target{path: path}.matches(r.caller.DenyRead))
}

// mayWrite refuses a change to a file that the caller may only read. A dry run is a read.
func (r *request) mayWrite(t target, dryRun bool) error {
	switch c := &r.caller; {
	case t.inGit:
		return edits.Refuse(api.OutsideWorkspace, "%s is inside .git, where nothing is written. Use git itself.", r.label(t))
	case dryRun:
	case c.ReadOnly:
		return edits.Refuse(api.NotAllowed, "Your host is in a mode that allows no changes to files. Ask the user to change that.")
	case c.WriteRoots != nil && folderOf(c.WriteRoots, t.path) == "", t.matches(c.DenyWrite):
		return edits.Refuse(api.NotAllowed, "The rules of your host do not let you change %s. Do not try another way; ask the user.", r.label(t))
	}
	return nil
}

func (t target) matches(globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, filepath.ToSlash(t.path)) || t.alias != "" && doublestar.MatchUnvalidated(glob, filepath.ToSlash(t.alias))
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// label returns the name by which a reply calls a file, and a later request can.
func (r *request) label(t target) string {
	name, c := t.key, &r.caller
	if t.path != "" && (c.Dir != "" || disk.Inside(c.Roots[0], t.path)) {
		if relative, err := filepath.Rel(cmp.Or(c.Dir, c.Roots[0]), t.path); err == nil {
			name = filepath.ToSlash(relative)
		}
	}
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

// refuseFile words a failure to read or write a file.
func (r *request) refuseFile(t target, verb string, err error) *edits.Refusal {
	code := api.IO
	switch {
	case errors.Is(err, disk.ErrBinary), errors.Is(err, disk.ErrMalformed):
		code = api.NotText
	case errors.Is(err, disk.ErrUnencodable):
		code = edits.InvalidPatch
	case errors.Is(err, disk.ErrTooLarge):
		code = edits.TooLarge
	case errors.Is(err, disk.ErrInUse):
		code = api.Busy
	case errors.Is(err, disk.ErrReadOnly):
		code = api.ReadOnly
	case errors.Is(err, disk.ErrNotAFile) && isFolder(t.path):
		return edits.Refuse(api.InvalidRequest, "%s is a folder. List its files, and name one of them.", r.label(t))
	case errors.Is(err, disk.ErrNotAFile):
		code = api.InvalidRequest
	default:
		err = disk.Cause(err)
	}
	return edits.Refuse(code, "%s cannot be %s: %v.", r.label(t), verb, err)
}

func (r *request) refuseMissing(t target) *edits.Refusal {
	hint := "Check the path; the write op creates a file."
	if path := disk.Similar(t.path); path != "" {
		if similar := (target{key: path, path: path}); r.rootOf(path) != "" && r.mayRead(similar) == nil {
			name := r.label(similar)
			hint = fmt.Sprintf("There is a file whose name looks the same: %s (with escapes, %+q).", name, name)
		}
	}
	return edits.Refuse(api.FileNotFound, "%s does not exist. %s", r.label(t), hint)
}

func (r *request) refuseExisting(t target) *edits.Refusal {
	return edits.Refuse(api.FileExists, "%s exists already, on disk or in the editor, and a rename never goes over a file. Choose another name, or delete it first.", r.label(t))
}

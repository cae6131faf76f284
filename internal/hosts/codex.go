package hosts

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/uri"

	"hashline-ls/internal/disk"
	"hashline-ls/internal/workspace"
)

// CodexSandbox is the experimental MCP capability by which a server asks Codex to describe its sandbox in each call.
const CodexSandbox = "codex/sandbox-state-meta"

// codexMeta is the part of a call's _meta that concerns us.
type codexMeta struct {
	Turn struct {
		Thread      string `json:"thread_id"`
		SandboxMode string `json:"sandbox_mode"`
	} `json:"x-codex-turn-metadata"`
	Sandbox struct {
		Dir     string `json:"sandboxCwd"`
		Profile struct {
			FileSystem struct {
				Type    string       `json:"type"`
				Entries []codexEntry `json:"entries"`
			} `json:"file_system"`
		} `json:"permissionProfile"`
	} `json:"codex/sandbox-state-meta"`
}

// codexEntry gives "read", "write" or no access to a place.
type codexEntry struct {
	Access string `json:"access"`
	Place  struct {
		Path    string `json:"path"`
		Pattern string `json:"pattern"`
		Special struct {
			Kind    string `json:"kind"`
			Subpath string `json:"subpath"`
		} `json:"value"`
	} `json:"path"`
}

// codexCall completes the caller of an MCP call from Codex. Each of its sub-agents has a thread of its own.
func (s *Server) codexCall(caller *workspace.Caller, data []byte) {
	caller.Author = Codex.Title
	var meta codexMeta
	if data != nil && json.Unmarshal(data, &meta) != nil {
		caller.ReadOnly = true // A sandbox that we do not understand may forbid anything.
	}
	if meta.Turn.Thread != "" {
		caller.Session, caller.Shared = Codex.session(meta.Turn.Thread), false
	}
	if dir, named := FolderOf(meta.Sandbox.Dir); named && s.RootGiven {
		s.followWorktree(caller, dir)
	} else if named {
		caller.Dir, caller.Roots = dir, []string{disk.ProjectRoot(dir)}
	}
	switch fileSystem := meta.Sandbox.Profile.FileSystem; {
	case fileSystem.Type == "restricted":
		applySandbox(caller, fileSystem.Entries, !s.RootGiven)
	case meta.Turn.SandboxMode == "read-only":
		caller.ReadOnly = true
	case meta.Turn.SandboxMode == "workspace-write":
		caller.WriteRoots = []string{caller.Dir}
		protect(caller, ".codex", ".agents")
	}
}

// FolderOf returns the real path that a file URI names.
func FolderOf(address string) (path string, ok bool) {
	parsed, err := uri.Parse(address)
	if err != nil || !strings.HasPrefix(address, "file:/") {
		return "", false
	}
	return realPath(parsed.FsPath()), true
}

// grants maps real paths to the access that holds at and below them, unless a longer path says otherwise.
type grants map[string]string

func (g grants) at(path string) string {
	for {
		access, listed := g[path]
		if listed || path == filepath.Dir(path) {
			return access
		}
		path = filepath.Dir(path)
	}
}

func readable(access string) bool { return access == "read" || access == "write" }

// applySandbox holds a caller to the entries. With addFolders, the folders that the user made writable become roots.
func applySandbox(caller *workspace.Caller, entries []codexEntry, addFolders bool) {
	granted := grants{}
	var paths []string
	roots := slices.Clone(caller.Roots)
	for _, entry := range entries {
		if entry.Place.Pattern != "" && !readable(entry.Access) {
			caller.DenyRead = append(caller.DenyRead, filepath.ToSlash(entry.Place.Pattern)+"/**")
		}
		path := entry.path(caller.Dir)
		if path == "" {
			continue
		}
		granted[path] = entry.Access
		paths = append(paths, path)
		if addFolders && entry.Place.Path != "" && entry.Access == "write" && !inAny(roots, path) {
			roots = append(roots, path)
		}
	}
	// A sandbox may let the agent read its folder, and not the rest of the repository.
	if !readable(granted.at(roots[0])) {
		roots[0] = caller.Dir
	}
	caller.Roots = roots
	for _, path := range slices.Concat(roots, paths) {
		switch access := granted.at(path); {
		case !inAny(roots, path):
		case access == "write":
			caller.WriteRoots = append(caller.WriteRoots, path)
		case !readable(access):
			caller.DenyRead = append(caller.DenyRead, literalGlob(path)+"/**")
		case !slices.Contains(roots, path) && granted.at(filepath.Dir(path)) == "write":
			caller.DenyWrite = append(caller.DenyWrite, literalGlob(path)+"/**")
		}
	}
	caller.ReadOnly = caller.ReadOnly || len(caller.WriteRoots) == 0
}

// path returns the real path of an entry's place, or nothing if it is a pattern or unknown to us.
func (e codexEntry) path(dir string) string {
	special := map[string]string{
		"root":          filepath.VolumeName(dir) + string(filepath.Separator),
		"slash_tmp":     "/tmp",
		"tmpdir":        os.Getenv("TMPDIR"),
		"project_roots": filepath.Join(dir, e.Place.Special.Subpath),
	}
	path := cmp.Or(e.Place.Path, special[e.Place.Special.Kind])
	if path == "" {
		return ""
	}
	return realPath(path)
}

func inAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return disk.Inside(folder, path) })
}

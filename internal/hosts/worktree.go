package hosts

import (
	"os"
	"path/filepath"
	"strings"

	"hashline-ls/internal/disk"
	"hashline-ls/internal/workspace"
)

// followWorktree moves a caller whose agent now works in another checkout of the same repository. The old checkout
// leaves the caller's bounds, since it is the person's. A mere change of folder moves nothing: a path that a model
// has read must still mean the same file when it edits.
//
// A root that the user gave moves only if it lies in the checkout in which the host began. Any other was chosen
// to be somewhere else than the host.
func (s *Server) followWorktree(caller *workspace.Caller, workingFolder string) {
	if s.RootGiven && disk.ProjectRoot(s.startedIn(workingFolder)) != disk.ProjectRoot(s.Base.Roots[0]) {
		return
	}
	from := disk.ProjectRoot(caller.Dir)
	to, found := checkoutAround(workingFolder, repositoryOf(from))
	if !found || from == to {
		return
	}
	if s.RootGiven {
		// The root may be a part of its checkout, and must not grow.
		moved := func(path string) string {
			relative, _ := filepath.Rel(from, path)
			return filepath.Join(to, relative)
		}
		caller.Dir, caller.Roots = moved(caller.Dir), []string{moved(caller.Roots[0])}
		return
	}
	roots := []string{to}
	for _, root := range caller.Roots {
		if root != to && disk.ProjectRoot(root) != from {
			roots = append(roots, root)
		}
	}
	caller.Dir, caller.Roots = to, roots
}

// startedIn returns the folder in which the host began, which is the first that this method was given.
func (s *Server) startedIn(folder string) string {
	s.noteStart.Do(func() { s.start = folder })
	return s.start
}

// checkoutAround returns the innermost checkout of a repository that holds a folder. It looks past submodules
// and other nested repositories.
func checkoutAround(folder, repository string) (checkout string, found bool) {
	for ; repositoryOf(folder) != repository; folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return "", false
		}
	}
	return folder, true
}

// repositoryOf returns the git folder that all the worktrees of a checkout's repository share.
func repositoryOf(checkout string) string {
	folder := filepath.Join(checkout, ".git")
	if pointer, err := os.ReadFile(folder); err == nil {
		folder = disk.Absolute(checkout, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")))
	}
	if pointer, err := os.ReadFile(filepath.Join(folder, "commondir")); err == nil {
		folder = disk.Absolute(folder, strings.TrimSpace(string(pointer)))
	}
	return realPath(folder)
}

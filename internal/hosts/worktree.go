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
func followWorktree(caller *workspace.Caller, workingFolder string) {
	from, to := disk.ProjectRoot(caller.Dir), disk.ProjectRoot(workingFolder)
	if from == to || repositoryOf(from) != repositoryOf(to) {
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

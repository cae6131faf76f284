package grep

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"hashline-ls/internal/disk"
)

// A Scope says which files to search or list. They come depth first and by name.
// Symlinks, special files, .git and the drafts of package disk are never among them.
type Scope struct {
	// Root is the workspace folder, and Start is Root or a folder or file inside it. Both are real absolute paths.
	// Start itself is taken even if git ignores it, but the glob and LeaveOut apply to it.
	Root, Start string
	// Open lists the real paths that an editor has open. They are never read and need not exist: each is yielded in
	// its place if it passes Start, the glob, LeaveOut and the ignore rules.
	Open []string
	// LeaveOut, if set, picks files to pass over unread. It may be called from another goroutine, one call at a time.
	LeaveOut func(path string) bool
	// Skipped, if set, is added to by the time the loop over the files has ended.
	Skipped *Skipped
}

// Skipped counts what passed the glob and was not searched or listed. No count depends on the pattern.
type Skipped struct {
	Binary, TooLarge, Unreadable int
	Ignored                      int // files and folders; what is inside an ignored folder is not counted
	LeftOut                      int // by [Scope.LeaveOut]
}

// String returns a phrase such as "2 binary, 1 ignored by git", or "" if nothing was skipped.
func (s Skipped) String() string {
	var parts []string
	for _, part := range []struct {
		count  int
		reason string
	}{{s.Binary, "binary"}, {s.TooLarge, "too large"}, {s.Unreadable, "unreadable"}, {s.Ignored, "ignored by git"}, {s.LeftOut, "secret or denied"}} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprint(part.count, " ", part.reason))
		}
	}
	return strings.Join(parts, ", ")
}

func (s *Skipped) add(other Skipped) {
	if s == nil {
		return
	}
	s.Binary += other.Binary
	s.TooLarge += other.TooLarge
	s.Unreadable += other.Unreadable
	s.Ignored += other.Ignored
	s.LeftOut += other.LeftOut
}

// List yields the absolute paths of the files in a scope that pass a glob, which works as in a [Query].
// It reads none of them, so binary files are listed too. When ctx ends, so does the sequence.
func List(ctx context.Context, scope Scope, glob string) (iter.Seq[string], error) {
	parsed, err := parseGlob(glob)
	if err != nil {
		return nil, err
	}
	return func(yield func(string) bool) { list(ctx, scope, parsed, yield) }, nil
}

func list(ctx context.Context, scope Scope, g glob, yield func(string) bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	skipped := walk(ctx, scope, g, func(files []file) {
		for _, f := range files {
			if ctx.Err() == nil && !yield(f.path) {
				cancel()
			}
		}
	})
	scope.Skipped.add(skipped)
}

// maxMovedCandidates bounds FindMoved to a fraction of a second.
const maxMovedCandidates = 100_000

// FindMoved returns the path under root of the file that had the given stamp before it was renamed, or "".
// It does not look in what git ignores, and gives up after 100,000 files.
func FindMoved(ctx context.Context, root string, stamp disk.Stamp) string {
	found, tried := "", 0
	list(ctx, Scope{Root: root, Start: root}, glob{}, func(path string) bool {
		if stamp.SameFile(disk.StampOf(path)) {
			found = path
		}
		tried++
		return found == "" && tried < maxMovedCandidates
	})
	return found
}

package grep

import (
	"context"
	"io"
	"path/filepath"
	"slices"
)

const (
	gitName    = ".git"
	ignoreName = ".gitignore"

	maxIgnoreSize = 4 << 20 // parsed rules are some 40 times the size of their text
)

// An ignorer decides which entries of one folder git ignores. Its methods take all the names that make up an absolute path.
type ignorer struct {
	rules     []rule      // weakest first
	repo      *repository // nil outside a repository
	repoDepth int         // how many names make up the path of the repository's top folder
	inIgnored bool        // the folder is ignored, and is walked only for the files that git tracks in it
}

// excludes reports whether the rules exclude a path, tracked or not.
func (ig ignorer) excludes(names []string, folder bool) bool {
	if ig.inIgnored {
		return true
	}
	for i := len(ig.rules) - 1; i >= 0; i-- {
		if ig.rules[i].matches(names, folder) {
			return !ig.rules[i].negated
		}
	}
	return false
}

// tracks reports whether git tracks a path or anything below it. No rule hides a tracked file.
func (ig ignorer) tracks(names []string) bool {
	return ig.repo != nil && ig.repo.tracks(names[ig.repoDepth:])
}

// enter returns the ignorer for the entries of dir, whose path has depth names.
func (ig ignorer) enter(ctx context.Context, dir string, depth int, hasGit, hasIgnore bool) ignorer {
	var texts []string
	if hasGit {
		// The rules of an outer repository do not reach into an inner one.
		ig = ignorer{repoDepth: depth}
		ig.repo, texts = openRepository(ctx, dir)
	}
	if hasIgnore {
		texts = append(texts, readText(filepath.Join(dir, ignoreName)))
	}
	for _, text := range texts {
		ig.rules = slices.Concat(ig.rules, parseRules(text, depth, ig.repo != nil && ig.repo.ignoreCase))
	}
	return ig
}

// ignorerAbove returns the rules that the folders above start lay on it: those up to the top of the repository, or up
// to root outside a repository.
func ignorerAbove(ctx context.Context, root, start string) ignorer {
	dirs := []string{start}
	for dir := start; !hasGit(dir); {
		parent := filepath.Dir(dir)
		if parent == dir {
			dirs = dirs[:slices.Index(dirs, root)+1]
			break
		}
		dir = parent
		dirs = append(dirs, dir)
	}
	var ig ignorer
	names, ignored := split(start), false
	for i := len(dirs) - 1; i > 0; i-- {
		depth := len(names) - i
		ig = ig.enter(ctx, dirs[i], depth, hasGit(dirs[i]), true)
		ignored = ignored || ig.excludes(names[:depth+1], true)
	}
	if ignored {
		// Start was asked for by name, and a rule such as vendor/** would hide all that is in it.
		ig.rules = slices.DeleteFunc(ig.rules, func(r rule) bool {
			return !r.negated && r.matchesAnyName() && r.matches(names, true)
		})
	}
	return ig
}

// readText returns the content of a regular file, or "" if there is none to read.
func readText(path string) string {
	f, size, ok := openRegular(path)
	if !ok {
		return ""
	}
	defer f.Close()
	if size > maxIgnoreSize {
		return ""
	}
	text := make([]byte, size)
	n, _ := io.ReadFull(f, text)
	return string(text[:n])
}

package workspace

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/grep"
)

// addGlob adds replace_text ops to each file that matches a glob and may hold their text.
func (r *request) addGlob(p *patch, glob string, ops []edits.Op) error {
	if slices.ContainsFunc(ops, func(op edits.Op) bool { return op.Kind != edits.ReplaceText || op.Anchor != "" }) {
		return edits.Refuse(edits.InvalidPatch, `With "glob", every op must be a replace_text without an anchor. Name the file for other ops.`)
	}
	r.yield()
	var skipped grep.Skipped
	scopes, err := r.scopes("", &skipped)
	if err != nil {
		return err
	}
	found := map[string]bool{}
	for _, scope := range scopes {
		paths, err := r.candidates(scope, glob, ops)
		if err != nil {
			return edits.Refuse(edits.InvalidPatch, "The glob cannot be used: %v.", err)
		}
		for path := range paths {
			if found[path] {
				continue
			}
			found[path] = true
			if len(found) > maxFiles {
				return edits.Refuse(edits.TooLarge, "The text is in over %d files that match %.200q, which is more than a patch may touch. Narrow the glob.", maxFiles, glob)
			}
			if err := p.add(part{target: target{key: path, path: path, optional: true}, ops: slices.Clone(ops)}); err != nil {
				return err
			}
		}
	}
	skipped.Ignored = 0 // That is as for a search, and true of nearly every project.
	note := describeSkipped(skipped)
	switch {
	case r.ctx.Err() != nil:
		return r.ctx.Err()
	case len(found) > 0 && note != "":
		p.notes = append(p.notes, fmt.Sprintf("Of the files that match %.200q:%s", glob, note))
	case len(found) > 0:
	case r.matchesAny(scopes, glob):
		return edits.Refuse(edits.NoMatch, "oldText is in no file that matches %.200q.%s Copy it exactly from a search.", glob, note)
	default:
		return edits.Refuse(api.FileNotFound, "No file matches %.200q, other than any that git ignores.%s Check the glob, which starts at the project's root.", glob, note)
	}
	return nil
}

// candidates yields the files that match a glob, less the closed ones that cannot hold the text of any op.
func (r *request) candidates(scope grep.Scope, glob string, ops []edits.Op) (iter.Seq[string], error) {
	var needles []string
	for _, op := range ops {
		longest := slices.MaxFunc(strings.Split(strings.ReplaceAll(op.OldText, "\r\n", "\n"), "\n"), func(a, b string) int { return len(a) - len(b) })
		needles = append(needles, regexp.QuoteMeta(fmt.Sprintf("%.60s", longest)))
	}
	search, err := grep.Compile(grep.Query{Pattern: strings.Join(needles, "|"), Glob: glob})
	if err != nil {
		return grep.List(r.ctx, scope, glob) // The ops are too many for one pattern, or this reports the bad glob.
	}
	return search.Matching(r.ctx, scope), nil
}

func (r *request) matchesAny(scopes []grep.Scope, glob string) bool {
	for _, scope := range scopes {
		scope.Skipped = nil
		if paths, err := grep.List(r.ctx, scope, glob); err == nil {
			for range paths {
				return true
			}
		}
	}
	return false
}

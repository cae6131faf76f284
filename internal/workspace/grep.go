package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/grep"
	"hashline-ls/internal/peers"
)

// The bounds on a search. Without a limit of its own, it also ends after a page.
const (
	defaultMatches = 100
	maxMatches     = 10_000
	maxContext     = 50
)

// Grep answers hashline/grep.
func (w *Workspace) Grep(ctx context.Context, caller Caller, params *api.GrepParams) (*api.GrepResult, error) {
	note := func(result *api.GrepResult) *string { return &result.Note }
	return answer(ctx, w, caller, &params.Sender, note, func(r *request) (*api.GrepResult, error) {
		s, err := r.newSearch(params)
		if err != nil {
			return nil, err
		}
		r.yield()
		if r.forwarded {
			return s.one()
		}
		if err := s.all(); err != nil {
			return nil, err
		}
		return s.finish(), nil
	})
}

type search struct {
	*request
	params       *api.GrepParams
	pattern      *grep.Search
	limit, bytes int // the bounds on matches and on text
	text         strings.Builder
	result       api.GrepResult
	skipped      grep.Skipped
	// An editor that does not answer is asked only once, and its files are left out.
	silent     []peers.Peer
	unanswered []string
	warnings   []string
}

func (r *request) newSearch(params *api.GrepParams) (*search, error) {
	if !r.settings.Grep {
		return nil, edits.Refuse(api.Disabled, "Search is turned off by the option grep. Use another search tool, then read the file.")
	}
	if params.Limit < 0 || params.Limit > maxMatches || min(params.Context, params.Before, params.After) < 0 || max(params.Context, params.Before, params.After) > maxContext {
		return nil, edits.Refuse(api.InvalidRequest, `The field "limit" must be from 1 to %d, and "context", "before" and "after" from 0 to %d.`, maxMatches, maxContext)
	}
	s := &search{request: r, params: params, limit: int(params.Limit), bytes: cmp.Or(r.room, disk.MaxBytes)}
	if s.limit == 0 && !r.forwarded {
		s.limit, s.bytes = defaultMatches, edits.PageBytes
	}
	var err error
	s.pattern, err = grep.Compile(grep.Query{Pattern: params.Pattern, Literal: bool(params.Literal), IgnoreCase: bool(params.IgnoreCase), Glob: params.Glob})
	if err != nil {
		return nil, edits.Refuse(api.InvalidRequest, "The search cannot be made: %v.", err)
	}
	return s, nil
}

// scopes returns where to walk: a file or a folder, or else each of the workspace's folders.
func (r *request) scopes(path string, skipped *grep.Skipped) ([]grep.Scope, error) {
	r.recoverDisk()
	open, starts := r.openPaths(), r.caller.Roots
	if own := r.ownRoot(); own != "" {
		starts = []string{own} // The other folders may be other checkouts, which are reached only by name.
	}
	if path != "" {
		t, err := r.resolvePath(path)
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(t.path); err != nil && !slices.Contains(open, t.path) {
			return nil, edits.Refuse(api.FileNotFound, "%s does not exist. Check the path.", r.label(t))
		}
		starts = []string{t.path}
	}
	scopes := make([]grep.Scope, len(starts))
	for i, start := range starts {
		scopes[i] = grep.Scope{Root: r.rootOf(start), Start: start, Open: open, LeaveOut: r.leftOut, Skipped: skipped}
	}
	return scopes, nil
}

func describeSkipped(skipped grep.Skipped) string {
	secret := skipped.LeftOut
	skipped.LeftOut = 0
	var text string
	if skipped != (grep.Skipped{}) {
		text = " Skipped: " + skipped.String() + "."
	}
	if secret > 0 {
		text += " Left out as secret or denied: " + count(secret, "file") + "."
	}
	return text
}

// one searches the file for which a request was forwarded.
func (s *search) one() (*api.GrepResult, error) {
	t, err := s.resolvePath(s.params.Path)
	if err != nil {
		return nil, err
	}
	return retry(s.request, func() (*api.GrepResult, error) { return s.scan(t) })
}

func (s *search) all() error {
	scopes, err := s.scopes(s.params.Path, &s.skipped)
	if err != nil {
		return err
	}
	s.warnings = s.late
	searched := map[string]bool{} // One folder of a workspace may hold another.
	for _, scope := range scopes {
		for path := range s.pattern.Matching(s.ctx, scope) {
			if searched[path] {
				continue
			}
			searched[path] = true
			if err := s.add(target{key: path, path: path}); err != nil || s.result.Truncated {
				return err
			}
		}
	}
	return s.ctx.Err()
}

// add searches one file, wherever it is held.
func (s *search) add(t target) error {
	holders := s.holders(t)
	if slices.ContainsFunc(holders, func(p peers.Peer) bool { return slices.Contains(s.silent, p) }) && s.directory.HasUnsaved(t.path) {
		s.unanswered = append(s.unanswered, s.label(t))
		return nil
	}
	onward := *s.params
	onward.Path, onward.Limit = t.path, api.Int(s.wanted())
	s.room = max(1, s.bytes-s.text.Len())
	part, err := route(s.request, []target{t}, searching, api.MethodGrep, onward, func() (*api.GrepResult, error) { return s.scan(t) })
	refusal, refused := errors.AsType[*edits.Refusal](err)
	switch {
	case refused && refusal.Code == api.NotText:
		s.skipped.Binary++
		return nil
	case refused && refusal.Code == edits.TooLarge:
		s.skipped.TooLarge++
		return nil
	case refused && refusal.Code == api.Busy && s.ctx.Err() == nil:
		s.silent, s.unanswered = append(s.silent, holders...), append(s.unanswered, s.label(t))
		return nil
	case err != nil:
		return err
	}
	s.text.WriteString(part.Text)
	s.result.Matches += part.Matches
	s.result.Truncated = part.Truncated
	if part.Matches > 0 {
		s.result.Source = combine(s.result.Source, part.Source)
	}
	if part.Note != "" && len(s.warnings) == 0 {
		s.warnings = append(s.warnings, part.Note)
	}
	return nil
}

// wanted returns how many more matches may be shown. At 0, a search only finds out whether there are more.
func (s *search) wanted() int {
	if s.text.Len() >= s.bytes {
		return 0
	}
	return s.limit - s.result.Matches
}

// scan searches a file that no other editor holds. The note of its result has any warning about the file.
func (s *search) scan(t target) (*api.GrepResult, error) {
	h, err := s.open(t, searching)
	if err != nil {
		return nil, err
	}
	defer h.release()
	f, params := h.snapshot(), s.params
	part := &api.GrepResult{Source: f.source}
	var lines []int
	for index, line := range f.doc.Lines(0, f.doc.Len()) {
		if !s.pattern.MatchLine(line.Text) {
			continue
		}
		part.Truncated = len(lines) == s.wanted()
		if part.Truncated {
			break
		}
		lines = append(lines, index)
		if params.FilesOnly {
			break
		}
	}
	switch {
	case len(lines) == 0:
		return part, nil
	case bool(params.FilesOnly):
		part.Text, part.Matches = s.label(t)+"\n", 1
		return part, nil
	}
	text, shown := s.reader(f).Search(s.label(t), edits.Hits{
		Lines: lines, Before: int(cmp.Or(params.Before, params.Context)), After: int(cmp.Or(params.After, params.Context)),
		Offset: s.pattern.FirstMatch, Room: s.bytes - s.text.Len(),
	})
	part.Text, part.Matches, part.Truncated = string(text), shown, part.Truncated || shown < len(lines)
	part.Note = h.warning()
	return part, nil
}

func (s *search) finish() *api.GrepResult {
	result, found := &s.result, "Matches"
	result.Text, result.Source = s.text.String(), cmp.Or(result.Source, api.Disk)
	if s.params.FilesOnly {
		found = "Files"
	}
	switch {
	case result.Matches == 0 && !result.Truncated:
		result.Note = "No matches, from the disk or the editor."
	case result.Truncated && result.Matches < s.limit:
		result.Note = fmt.Sprintf("The first %d %s, from the %s, fill a page. There are more: narrow the search.", result.Matches, strings.ToLower(found), result.Source)
	case result.Truncated:
		result.Note = fmt.Sprintf("The first %d %s, from the %s. There are more: narrow the search, or raise limit.", result.Matches, strings.ToLower(found), result.Source)
	default:
		result.Note = fmt.Sprintf("%s: %d, from the %s.", found, result.Matches, result.Source)
	}
	if result.Matches > 0 {
		s.skipped = grep.Skipped{LeftOut: s.skipped.LeftOut} // The rest matter only when nothing was found.
	}
	result.Note += describeSkipped(s.skipped)
	if len(s.unanswered) > 0 {
		result.Note += fmt.Sprintf(" Not searched, since their editor is not answering: %.1000s.", strings.Join(s.unanswered, ", "))
	}
	s.late = s.warnings
	return result
}

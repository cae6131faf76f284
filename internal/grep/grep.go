// Package grep lists a workspace's files as git sees them, and finds those that hold a line matching a pattern.
//
// Invariants:
//   - A line matches exactly when package regexp says that it does. The
//     literal prefilter only skips lines that cannot match.
//   - A line ends at LF or CRLF. A lone CR is text, and a leading BOM is not.
//   - Files come in one order, however the work was scheduled.
//   - Memory does not grow with the size of a file or the length of a line.
//   - No goroutine outlives the loop over [Search.Matching].
//   - Of editors it knows only which paths are open, and it never reads those.
//
// The package has its own literal prefilter (literals.go, needle.go) and lazy DFA (dfa.go), because no library would
// do. These are processor times as multiples of ripgrep 15's, for 15 patterns over Go's source tree:
//
//	this package                        0.7 to 1.3
//	regexp, after one required literal  about 1 with a rare literal, but 11 to 15 for a|b or (?i)
//	regexp, after this prefilter        up to 7, for patterns without a rare literal
//	github.com/wasilibs/go-re2 1.13     1.2 to 3.0
//
// The last is fast enough, but . and [^x] do not match a byte that is not UTF-8, so it misses lines of Latin-1 files.
// It also reserves 4 GiB of addresses and panics if it cannot, never returns memory, and cannot be cancelled.
package grep

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"hashline-ls/internal/disk"
)

const (
	// MaxPattern is the longest pattern or glob, in bytes.
	MaxPattern = 4096
	// MaxFileSize is the size of the largest file that is searched, in bytes.
	MaxFileSize = disk.MaxBytes
)

// A Query says what to look for.
type Query struct {
	Pattern    string // RE2 syntax, matched against one line at a time
	Literal    bool   // Pattern is plain text
	IgnoreCase bool
	Glob       string // as ripgrep's -g; empty admits every file
}

// A Search is a compiled Query. It is safe for concurrent use.
type Search struct {
	glob     glob
	matchers sync.Pool                      // of *matcher
	locator  func() (*regexp.Regexp, error) // compiled on first use, since only FirstMatch needs it
}

var errLineBreak = errors.New("the pattern holds a line break, but a search matches one line at a time")

// Compile checks q. Its errors are single sentences meant for whoever wrote q.
func Compile(q Query) (*Search, error) {
	re, err := parsePattern(q)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(re)
	if err != nil {
		return nil, fmt.Errorf("the pattern cannot be compiled: %w", err)
	}
	g, err := parseGlob(q.Glob)
	if err != nil {
		return nil, err
	}
	needles := requiredNeedles(re)
	s := &Search{glob: g}
	s.locator = sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(re.String()) })
	s.matchers.New = func() any { return newMatcher(prog, needles) }
	return s, nil
}

// MatchLine reports whether line, given without its ending, matches.
func (s *Search) MatchLine(line string) bool {
	m := s.matchers.Get().(*matcher)
	defer s.matchers.Put(m)
	// The matcher only reads its input, so the line need not be copied.
	return m.matchLine(unsafe.Slice(unsafe.StringData(line), len(line)))
}

// FirstMatch returns the byte offset at which the first match in a line starts, or -1.
// It is much slower than MatchLine, so ask it only of lines that match.
func (s *Search) FirstMatch(line string) int {
	locator, err := s.locator()
	if err != nil {
		return 0 // the simplified pattern is too large to parse again, so the place is not known
	}
	if span := locator.FindStringIndex(line); span != nil {
		return span[0]
	}
	return -1
}

func parsePattern(q Query) (*syntax.Regexp, error) {
	switch {
	case q.Pattern == "":
		return nil, errors.New("the pattern is empty")
	case len(q.Pattern) > MaxPattern:
		return nil, fmt.Errorf("the pattern is %d bytes long, over the limit of %d", len(q.Pattern), MaxPattern)
	case strings.Contains(q.Pattern, "\n"):
		return nil, errLineBreak
	case !utf8.ValidString(q.Pattern):
		return nil, errors.New("the pattern is not valid UTF-8")
	}
	flags := syntax.Perl
	if q.Literal {
		flags |= syntax.Literal
	}
	if q.IgnoreCase {
		flags |= syntax.FoldCase
	}
	re, err := syntax.Parse(q.Pattern, flags)
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
		return nil, fmt.Errorf("the pattern is not a valid RE2 regular expression (%s); set literal to search for it as plain text", reason)
	}
	if spellsLineBreak(re) {
		return nil, errLineBreak
	}
	return re.Simplify(), nil
}

// spellsLineBreak finds an escape such as \n, which would silently match nothing.
func spellsLineBreak(re *syntax.Regexp) bool {
	if re.Op == syntax.OpLiteral {
		return slices.Contains(re.Rune, '\n')
	}
	return slices.ContainsFunc(re.Sub, spellsLineBreak)
}

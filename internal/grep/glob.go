package grep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A glob narrows a search as ripgrep's -g does, except that it never brings
// back an ignored file. The zero glob admits everything. Its methods take the
// names that lead from the root to a file or folder.
type glob struct {
	patterns    []string // without braces
	exclude     bool
	anchored    bool // matches the path from the root, not the base name
	foldersOnly bool
}

// maxAlternatives bounds the time that one path can take.
const maxAlternatives = 1024

func parseGlob(text string) (glob, error) {
	var g glob
	if text == "" {
		return g, nil
	}
	if len(text) > MaxPattern {
		return g, fmt.Errorf("the glob is %d bytes long, over the limit of %d", len(text), MaxPattern)
	}
	var pattern string
	pattern, g.exclude = strings.CutPrefix(text, "!")
	pattern, g.foldersOnly = strings.CutSuffix(pattern, "/")
	g.anchored = strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return g, fmt.Errorf("the glob %q is not valid; write one like *.go, src/**/*.{js,ts} or !vendor", text)
	}
	// doublestar would expand braces again for each path and each try of a star.
	for todo := []string{pattern}; len(todo) > 0; todo = todo[1:] {
		if len(g.patterns)+len(todo) > maxAlternatives {
			return g, fmt.Errorf("the glob's braces make more than %d alternatives", maxAlternatives)
		}
		p := todo[0]
		if expanded := expandBraces(p); expanded != nil {
			todo = append(todo, expanded...)
			continue
		}
		if strings.HasSuffix(p, "/**") {
			p += "/*" // doublestar would let a/** match a itself
		}
		g.patterns = append(g.patterns, p)
	}
	return g, nil
}

// expandBraces spells out the first group of a valid pattern, if it has one.
func expandBraces(pattern string) []string {
	var expanded []string
	var head string
	depth, from, inClass := 0, 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || inClass:
			inClass = c != ']'
		case c == '{':
			depth++
			if depth == 1 {
				head, from = pattern[:i], i+1
			}
		case c == ',' && depth == 1:
			expanded, from = append(expanded, head+pattern[from:i]), i+1
		case c == '}':
			depth--
			if depth == 0 {
				expanded = append(expanded, head+pattern[from:i])
				for j := range expanded {
					expanded[j] += pattern[i+1:]
				}
				return expanded
			}
		}
	}
	return nil
}

func (g glob) admitsFile(names []string) bool {
	return g.patterns == nil || (!g.foldersOnly && g.matches(names)) != g.exclude
}

func (g glob) admitsFolder(names []string) bool {
	return !g.exclude || !g.matches(names)
}

func (g glob) matches(names []string) bool {
	if !g.anchored {
		names = names[len(names)-1:]
	}
	path := strings.Join(names, "/")
	return slices.ContainsFunc(g.patterns, func(p string) bool { return doublestar.MatchUnvalidated(p, path) })
}

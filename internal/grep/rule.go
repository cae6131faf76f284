package grep

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// A rule is one line of an ignore file. Git's patterns differ from the globs of
// libraries: they work on bytes, know [[:digit:]] and take braces literally.
type rule struct {
	segments    []segment
	depth       int // how many names make up the path of the rule's folder
	negated     bool
	anchored    bool // matches the path from its folder, not the base name
	foldersOnly bool
}

// A segment is the part of a pattern between two slashes.
type segment []token

// A token is a star, or matches one byte of a set.
type token struct {
	star bool
	set  byteSet
}

type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c/64]>>(c%64)&1 != 0 }

func (s *byteSet) add(lo, hi byte) {
	for c := int(lo); c <= int(hi); c++ {
		s[c/64] |= 1 << (c % 64)
	}
}

// addOtherCase adds the other case of each ASCII letter in the set. Git folds no other letters.
func (s *byteSet) addOtherCase() {
	for c := byte('a'); c <= 'z'; c++ {
		if s.has(c) || s.has(c-caseBit) {
			s.add(c, c)
			s.add(c-caseBit, c-caseBit)
		}
	}
}

func (s byteSet) inverse() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

// parseRules drops malformed lines, which in git match nothing.
func parseRules(text string, depth int, ignoreCase bool) []rule {
	var rules []rule
	for line := range strings.SplitSeq(strings.TrimPrefix(text, bom), "\n") {
		line = trimSpaces(strings.TrimSuffix(line, "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{depth: depth}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.foldersOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		r.segments = parseSegments(strings.TrimPrefix(line, "/"), ignoreCase)
		if r.segments != nil {
			rules = append(rules, r)
		}
	}
	return rules
}

// trimSpaces removes trailing spaces, except one that a backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 {
		return line[:min(len(trimmed)+1, len(line))]
	}
	return trimmed
}

func parseSegments(pattern string, ignoreCase bool) []segment {
	var segments []segment
	var current segment
	for pattern != "" {
		var t token
		ok := true
		switch pattern[0] {
		case '*':
			t.star, pattern = true, pattern[1:]
		case '?':
			t.set, pattern = byteSet{}.inverse(), pattern[1:]
		case '[':
			t.set, pattern, ok = parseClass(pattern[1:], ignoreCase)
		default:
			var c byte
			c, pattern, ok = cutByte(pattern)
			if c == '/' {
				segments, current = append(segments, current), nil
				continue
			}
			t.set.add(c, c)
			if ignoreCase {
				t.set.addOtherCase()
			}
		}
		if !ok {
			return nil
		}
		current = append(current, t)
	}
	if current.isDoubleStar() && len(segments) > 0 {
		// At the end, ** stands for at least one name.
		return append(segments, current, current[:1])
	}
	return append(segments, current)
}

// cutByte takes one byte, which a backslash may precede.
func cutByte(pattern string) (c byte, rest string, ok bool) {
	pattern = strings.TrimPrefix(pattern, `\`)
	if pattern == "" {
		return 0, "", false
	}
	return pattern[0], pattern[1:], true
}

// parseClass reads what follows a [, up to and including its ].
func parseClass(pattern string, ignoreCase bool) (set byteSet, rest string, ok bool) {
	negated := strings.HasPrefix(pattern, "!") || strings.HasPrefix(pattern, "^")
	if negated {
		pattern = pattern[1:]
	}
	for first := true; first || !strings.HasPrefix(pattern, "]"); first = false {
		if end := strings.IndexByte(pattern, ']'); end > 2 && pattern[:2] == "[:" && pattern[end-1] == ':' {
			if !set.addNamed(pattern[:end+1]) {
				return set, "", false
			}
			pattern = pattern[end+1:]
			continue
		}
		var lo, hi byte
		lo, pattern, ok = cutByte(pattern)
		if ok && len(pattern) > 1 && pattern[0] == '-' && pattern[1] != ']' {
			hi, pattern, ok = cutByte(pattern[1:])
		}
		if !ok {
			return set, "", false
		}
		set.add(lo, max(lo, hi))
	}
	if ignoreCase {
		set.addOtherCase()
	}
	if negated {
		set = set.inverse()
	}
	return set, pattern[1:], true
}

// addNamed adds a POSIX class such as [:digit:], whose table RE2 already has.
func (s *byteSet) addNamed(class string) bool {
	if class == "[:word:]" || class == "[:ascii:]" || class[2] == '^' {
		return false // RE2's own additions
	}
	re, err := syntax.Parse("["+class+"]", syntax.Perl)
	if err != nil || re.Op != syntax.OpCharClass {
		return false
	}
	for pair := range slices.Chunk(re.Rune, 2) {
		s.add(byte(pair[0]), byte(pair[1]))
	}
	return true
}

func (r *rule) matches(names []string, folder bool) bool {
	if r.foldersOnly && !folder || !r.segments[len(r.segments)-1].matches(names[len(names)-1]) {
		return false
	}
	return !r.anchored || matchPath(r.segments, names[r.depth:])
}

func (r *rule) matchesAnyName() bool { return r.segments[len(r.segments)-1].onlyStars() }

// matchPath matches names against segments. After a mismatch it backtracks only
// to the latest **, which can absorb any names that an earlier one could.
func matchPath(segments []segment, names []string) bool {
	s, retryS, retryN := 0, -1, 0
	for n := 0; n < len(names); {
		switch {
		case s < len(segments) && segments[s].isDoubleStar():
			s++
			retryS, retryN = s, n
		case s < len(segments) && segments[s].matches(names[n]):
			s, n = s+1, n+1
		case retryS >= 0:
			retryN++
			s, n = retryS, retryN
		default:
			return false
		}
	}
	return s == len(segments)
}

// matches reports whether a name matches. It backtracks to the latest *, as matchPath does to **.
func (s segment) matches(name string) bool {
	// Most rules look like *.ext, and fail on the last byte.
	if len(s) == 0 || !s[len(s)-1].star && !s[len(s)-1].set.has(name[len(name)-1]) {
		return false
	}
	t, retryT, retryN := 0, -1, 0
	for n := 0; n < len(name); {
		switch {
		case t < len(s) && s[t].star:
			t++
			retryT, retryN = t, n
		case t < len(s) && s[t].set.has(name[n]):
			t, n = t+1, n+1
		case retryT >= 0:
			retryN++
			t, n = retryT, retryN
		default:
			return false
		}
	}
	return s[t:].onlyStars()
}

func (s segment) isDoubleStar() bool { return len(s) > 1 && s.onlyStars() }

func (s segment) onlyStars() bool {
	return !slices.ContainsFunc(s, func(t token) bool { return !t.star })
}

package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// This file has the tokens of C, C++, C# and Rust that the table cannot describe.

// conditional is an open #if. Each of its branches starts from the same stack, since each may open the same block.
type conditional struct {
	line  int
	stack []frame
	// branchEnd is the stack at the end of the branch before this one, if hasElse is set.
	branchEnd []frame
	hasElse   bool
}

func (s *scanner) scanDirective() {
	_, rest := indentation(s.rest()[1:])
	innermost := len(s.conditionals) - 1
	switch name := leadingWord(rest); name {
	case "if", "ifdef", "ifndef":
		s.conditionals = append(s.conditionals, conditional{line: s.number, stack: slices.Clone(s.stack)})
	case "else", "elif", "elifdef", "elifndef", "endif":
		if innermost < 0 {
			s.fail(s.number, "`#"+name+"` has no `#if`")
			break
		}
		c := &s.conditionals[innermost]
		if c.hasElse && len(c.branchEnd) > len(s.stack) {
			s.oddities = append(s.oddities, c.branchEnd[len(c.branchEnd)-1])
		}
		if name == "endif" {
			s.conditionals = s.conditionals[:innermost]
		} else {
			c.branchEnd, c.hasElse, s.stack = s.stack, true, slices.Clone(c.stack)
		}
	}
	s.scanDirectiveText()
}

// scanDirectiveText looks only for comments, since a macro's brackets and quotes need not match.
func (s *scanner) scanDirectiveText() {
	s.line.directive = true
	s.line.continued = strings.HasSuffix(s.text, `\`)
	quoted := false
	for s.at < len(s.text) {
		switch rest := s.rest(); {
		case s.top().kind == inComment:
			s.scanQuoted(&blockComment)
		case !quoted && strings.HasPrefix(rest, "//"):
			return
		case !quoted && strings.HasPrefix(rest, "/*"):
			s.openQuote(&blockComment, 2)
		default:
			quoted = quoted != (rest[0] == '"' && !isOneOf(byteAt(s.text, s.at-1), `\'`))
			s.at++
		}
	}
}

// openRaw takes the opener of a string that has no escapes and ends with the given closer.
func (s *scanner) openRaw(length int, closer string) {
	s.openQuote(&quote{close: closer, multiline: true}, length)
}

// cToken scans raw strings, and the quotes that separate digits.
func cToken(s *scanner) bool {
	rest := s.rest()
	switch {
	case rest[0] == '"' && s.line.last != "" && slices.Contains([]string{"R", "LR", "uR", "UR", "u8R"}, s.previous):
		delimiter, _, found := strings.Cut(rest[1:], "(")
		if found {
			s.openRaw(len(delimiter)+2, ")"+delimiter+`"`)
		}
		return found
	case isDigit(rest[0]):
		length := len(leadingWord(rest))
		for byteAt(rest, length) == '\'' && isWordByte(byteAt(rest, length+1)) {
			length += 1 + len(leadingWord(rest[length+1:]))
		}
		s.take(length, true)
		return true
	}
	return false
}

// csharpToken scans raw strings, which start with three quotes or more.
func csharpToken(s *scanner) bool {
	count := leadingRun(s.rest(), '"')
	if count >= 3 {
		s.openRaw(count, s.rest()[:count])
	}
	return count >= 3
}

// rustToken scans raw strings, and tells characters from lifetimes.
func rustToken(s *scanner) bool {
	rest := s.rest()
	if rest[0] == '\'' {
		_, size := utf8.DecodeRuneInString(rest[1:])
		if byteAt(rest, 1) == '\\' || byteAt(rest, 1+size) == '\'' {
			s.openQuote(&singleQuoted, 1)
			return true
		}
		return false
	}
	if !isOneOf(rest[0], "rbc") {
		return false
	}
	prefix := leadingWord(rest)
	hashes := leadingRun(rest[len(prefix):], '#')
	if prefix != "r" && prefix != "br" && prefix != "cr" || byteAt(rest, len(prefix)+hashes) != '"' {
		return false
	}
	s.openRaw(len(prefix)+hashes+1, `"`+strings.Repeat("#", hashes))
	return true
}

package syntax

import "strings"

// yamlScalar is a value without quotes, which goes on in the lines that are indented deeper than its owner.
type yamlScalar struct {
	open    bool
	literal bool // it began with | or >, so its lines may hold anything
	owner   int  // the column of its key or dash
}

var yamlQuotes = [...]quote{longQuoted, {open: "'", close: "'", doubles: true, multiline: true}}

func scanYAMLLine(s *scanner) {
	if s.line.blank {
		return
	}
	if s.scalar.open && s.line.indent > s.scalar.owner {
		s.continueScalar()
		return
	}
	s.scalar.open = false
	if len(s.stack) == 0 {
		s.scanYAMLEntry()
	}
	for s.at < len(s.text) {
		s.scanYAMLFlow()
	}
}

func (s *scanner) continueScalar() {
	if !s.scalar.literal && s.text[s.at] == '#' {
		return
	}
	if !s.scalar.literal && yamlKeyLength(s.rest()) > 0 {
		s.fail(s.number, "this key is indented under a value")
	}
	s.line.within = inString
	s.takeLine()
}

// scanYAMLEntry takes the dashes and the key with which a line starts, and its value unless that is quoted or in brackets.
func (s *scanner) scanYAMLEntry() {
	owner := s.line.indent - 1
	for s.at < len(s.text) {
		rest := s.rest()
		word, _, _ := strings.Cut(rest, " ")
		switch keyLength := yamlKeyLength(rest); {
		case isSpace(rest[0]):
			s.at++
		case word == "-" || word == "?" || word == ":":
			owner = s.at
			s.take(1, false)
		case isOneOf(rest[0], "&!") || s.at == 0 && (word == "---" || word == "..."):
			s.take(len(word), false)
		case keyLength > 0:
			owner = s.at
			s.take(keyLength, false)
			s.line.last = ":"
		case isOneOf(rest[0], `#"'[{`):
			return
		default:
			literal := isOneOf(rest[0], "|>")
			if s.codeFrom < 0 && isOneOf(rest[0], "]}") {
				s.closeFrame(rest[:1])
			}
			s.scalar = yamlScalar{open: owner >= 0, literal: literal, owner: owner}
			value, _, _ := strings.Cut(rest, " #")
			s.take(len(value), true)
			s.line.last, s.at = `"`, len(s.text)
		}
	}
}

// yamlKeyLength returns the length of the key and colon with which a text starts, or 0.
func yamlKeyLength(text string) int {
	from := 0
	switch text[0] {
	case '#', '[', '{', '|', '>':
		return 0
	case '"', '\'':
		from = strings.IndexByte(text[1:], text[0]) + 2
		if from == 1 || byteAt(text, from) != ':' {
			return 0
		}
	}
	for i := from; i < len(text) && !strings.HasPrefix(text[i:], " #"); i++ {
		if text[i] == ':' && isOneOf(byteAt(text, i+1), " \t\x00") {
			return i + 1
		}
	}
	return 0
}

// scanYAMLFlow takes one token of a value that is quoted or in brackets.
func (s *scanner) scanYAMLFlow() {
	rest := s.rest()
	startsValue := !s.afterOperand || s.codeFrom < 0
	switch c := rest[0]; {
	case s.top().quote != nil:
		s.scanQuoted(s.top().quote)
	case isSpace(c):
		s.at++
	case c == '#' && (s.at == 0 || isSpace(s.text[s.at-1])):
		s.at = len(s.text)
	case c == '"' && startsValue:
		s.openQuote(&yamlQuotes[0], 1)
	case c == '\'' && startsValue:
		s.openQuote(&yamlQuotes[1], 1)
	case c == '[' || c == '{':
		s.open(rest[:1], closerOf(rest[:1]))
	case c == ']' || c == '}':
		s.close(rest[:1])
	default:
		s.take(1, c != ',' && c != ':')
	}
}

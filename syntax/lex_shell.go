package syntax

import "strings"

var (
	shellLiteral      = quote{open: "'", close: "'", multiline: true}
	shellEscaped      = quote{open: "$'", close: "'", escapes: true, multiline: true}
	shellExpanded     = quote{open: `"`, close: `"`, escapes: true, multiline: true, code: "$"}
	shellSubstitution = quote{open: "`", close: "`", escapes: true, multiline: true}
)

// shellToken scans all of shell, which shares few rules with the other languages.
func shellToken(s *scanner) bool {
	rest := s.rest()
	switch c := rest[0]; {
	case c == '\\':
		s.line.continued = len(rest) == 1
		s.take(min(2, len(rest)), true)
		return true
	case c == '\'' && !s.inQuotedExpansion():
		s.openQuote(&shellLiteral, 1)
	case c == '"':
		s.openQuote(&shellExpanded, 1)
	case c == '`':
		s.openQuote(&shellSubstitution, 1)
	case strings.HasPrefix(rest, "$'") && s.top().opener != "${":
		s.openQuote(&shellEscaped, 2)
	case c == '$' && s.openExpansion():
		return true
	case s.top().opener == "${":
		if c == '}' {
			s.close("}")
		} else {
			s.take(1, true)
		}
	case c == '#' && (s.at == 0 || isOneOf(s.text[s.at-1], " \t;")):
		s.at = len(s.text)
		return true
	case isOneOf(c, "();&|"):
		s.scanShellOperator()
		return true
	case strings.HasPrefix(rest, "<<<"):
		s.take(3, false)
	case strings.HasPrefix(rest, "<<") && !s.inArithmetic() && s.announceHeredoc(len(rest)-len(strings.TrimLeft(rest[2:], "- \t\\"))):
	default:
		s.scanShellWord()
		return true
	}
	s.midCommand = true
	return true
}

// inQuotedExpansion reports whether this is a "${…}" in double quotes in which a single quote has no partner.
func (s *scanner) inQuotedExpansion() bool {
	depth := len(s.stack)
	return depth >= 2 && s.top().opener == "${" && s.stack[depth-2].kind == inString && !strings.Contains(s.rest()[1:], "'")
}

func (s *scanner) inArithmetic() bool {
	return s.top().closer == ")" && strings.Contains(s.text[:s.at], "((")
}

// openExpansion takes the start of $(…) or ${…}, if there is one here.
func (s *scanner) openExpansion() bool {
	rest := s.rest()
	if !isOneOf(byteAt(rest, 1), "({") {
		return false
	}
	s.open(rest[:2], closerOf(rest[1:2]))
	s.midCommand = false
	return true
}

func (s *scanner) scanShellOperator() {
	s.midCommand = false
	switch c := s.text[s.at]; {
	case c == '(':
		// The words of an array are no commands.
		s.midCommand = byteAt(s.text, s.at-1) == '='
		s.open("(", ")")
	case c == ')' && s.top().closer != "esac":
		s.midCommand = s.top().opener == "$("
		s.close(")")
	default:
		s.take(1, false)
	}
}

func (s *scanner) scanShellWord() {
	rest := s.rest()
	word := rest
	if end := strings.IndexAny(rest[1:], " \t\r\\'\"`$();&|<"); end >= 0 {
		word = rest[:end+1]
	}
	after := byteAt(rest, len(word))
	isPattern := s.top().closer == "esac" && word != "esac" && isOneOf(after, ")|")
	// In "function name {", the brace does not come first.
	isBody := word == "{" && strings.HasPrefix(s.text[max(s.codeFrom, 0):], "function ")
	if (s.midCommand && !isBody) || isPattern || isOneOf(after, "'\"$") {
		s.midCommand = true
		s.take(len(word), true)
		return
	}
	s.midCommand = false
	switch word {
	case "if":
		s.open(word, "fi")
	case "while", "until":
		s.open(word, "done")
	case "for", "select":
		s.open(word, "done")
		s.midCommand = true
	case "case":
		s.open(word, "esac")
		s.midCommand = true
	case "{":
		s.open(word, "}")
	case "fi", "done", "esac", "}":
		s.close(word)
	case "then", "else", "elif", "do", "!", "time":
		s.take(len(word), false)
	default:
		s.midCommand = true
		s.take(len(word), true)
	}
}

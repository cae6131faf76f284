package syntax

import "strings"

// rubyOperators holds the characters of which the names of operators are made.
const rubyOperators = "/%`*&+-<>=|^~"

var (
	rubyRegexp  = quote{open: "/", close: "/", escapes: true, multiline: true, code: "#{"}
	rubyComment = quote{open: "=begin", close: "=end", multiline: true, comment: true}
)

// rubyToken scans the literals of Ruby whose first character is also an operator.
func rubyToken(s *scanner) bool {
	rest := s.rest()
	next := byteAt(rest, 1)
	// A literal may start where no value precedes, or as the argument of a call without parentheses.
	isArgument := isSpace(byteAt(s.text, s.at-1)) && isLetter(byteAt(s.previous, 0)) && !isOneOf(next, " =\x00")
	literal := s.previous != "def" && s.previous != "." && (!s.afterOperand || s.codeFrom < 0 || isArgument)
	switch c := rest[0]; {
	case s.at == 0 && startsWithAny(rest, "=begin"):
		s.openQuote(&rubyComment, len(rubyComment.open))
	case s.text == "__END__":
		s.finished, s.at = true, len(s.text)
	case c == '$' && next != 0 && !isWordByte(next):
		s.take(2, true)
	case c == '$' || c == '@':
		s.take(1+len(leadingWord(rest[1:])), true)
	case c == ':' && next == ':':
		s.take(2, false)
	case c == ':' && isLetter(next) && !isWordByte(byteAt(s.text, s.at-1)):
		length := 1 + len(rubyName(rest[1:]))
		if strings.HasPrefix(rest[length:], "= ") {
			length++
		}
		s.take(length, true)
	case c == ':' && isOneOf(next, rubyOperators) && !isWordByte(byteAt(s.text, s.at-1)):
		s.take(len(rest)-len(strings.TrimLeft(rest[1:], rubyOperators)), true)
	case c == '`' && (s.previous == "def" || s.previous == "."):
		s.take(1, true)
	case c == '/' && literal:
		s.openQuote(&rubyRegexp, 1)
	case c == '%' && literal:
		return s.openPercentLiteral()
	case c == '?' && literal && next == '\\' && len(rest) > 2:
		s.take(3, true)
	case c == '?' && literal && next > ' ' && !isWordByte(byteAt(rest, 2)):
		s.take(2, true)
	case c == '<' && next == '<' && isOneOf(byteAt(rest, 2), "~-"):
		return s.announceHeredoc(3)
	case c == '<' && next == '<' && literal && s.previous != "class":
		return s.announceHeredoc(2)
	default:
		return false
	}
	return true
}

// rubyName returns the name with which a text starts. That of a method may end in ? or !.
func rubyName(text string) string {
	length := len(leadingWord(text))
	if isOneOf(byteAt(text, length), "?!") && byteAt(text, length+1) != '=' {
		length++
	}
	return text[:length]
}

// openPercentLiteral takes the opener of a literal such as %w[a b].
func (s *scanner) openPercentLiteral() bool {
	rest, length := s.rest(), 1
	if isOneOf(byteAt(rest, 1), "qQwWiIrsx") {
		length++
	}
	if c := byteAt(rest, length); c <= ' ' || isWordByte(c) {
		return false
	}
	q := &quote{open: rest[length : length+1], escapes: true, multiline: true}
	q.close = closerOf(q.open)
	q.nests = q.close != q.open
	if !isOneOf(rest[1], "qwis") {
		q.code = "#{"
	}
	s.openQuote(q, length+1)
	return true
}

func rubyKeyword(s *scanner, _ string) {
	word := rubyName(s.rest())
	after := s.rest()[len(word):]
	isMethod := s.previous == "." && byteAt(s.text, s.at-2) != '.' || s.previous == "def" || s.previous == "::"
	if isMethod || byteAt(after, 0) == ':' && byteAt(after, 1) != ':' {
		s.take(len(word), true)
		return
	}
	// After a value on the same line, "if" and its like are modifiers, which have no "end".
	isModifier := s.codeFrom >= 0 && s.afterOperand || s.codeFrom < 0 && s.previous == `\`
	switch word {
	case "if", "unless", "while", "until", "for":
		if isModifier {
			s.take(len(word), false)
			return
		}
		s.open(word, "end")
		s.inLoopHeader = word != "if" && word != "unless"
	case "do":
		if s.inLoopHeader && s.top().closer == "end" {
			s.inLoopHeader = false
			s.take(len(word), false)
		} else {
			s.open(word, "end")
		}
	case "def":
		if isEndlessMethod(after) {
			s.take(len(word), false)
		} else {
			s.open(word, "end")
		}
	case "class", "module", "begin", "case":
		s.open(word, "end")
	case "end":
		s.close(word)
	case "and", "or", "not", "then", "else", "elsif", "when", "in":
		s.take(len(word), false)
	default:
		s.take(len(word), true)
	}
}

// isEndlessMethod reports whether what follows "def" has the form "name(parameters) = value".
func isEndlessMethod(text string) bool {
	_, text = indentation(text)
	end := strings.IndexAny(text, " (;")
	if end < 0 {
		return false
	}
	for depth := 0; end < len(text) && (depth > 0 || text[end] == '('); end++ {
		switch text[end] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	_, text = indentation(text[end:])
	return text == "=" || strings.HasPrefix(text, "= ")
}

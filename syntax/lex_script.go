package syntax

import "strings"

// This file has the tokens of JavaScript and TypeScript that the table cannot describe.

// scriptToken scans regular expressions, and the tokens that decide whether a slash starts one.
func scriptToken(s *scanner) bool {
	rest := s.rest()
	switch c := rest[0]; {
	case isLetter(c):
		word := leadingWord(rest)
		s.take(len(word), s.previous == "." || !precedesExpression(word))
	case c == '$':
		s.take(1+len(leadingWord(rest[1:])), true)
	case c == '/' && (!s.afterOperand || s.codeFrom < 0 && s.previous == "}"):
		length := regexpLength(rest)
		if length == 0 {
			return false
		}
		s.take(length, true)
		s.line.last = `"`
	case strings.HasPrefix(rest, "++"), strings.HasPrefix(rest, "--"):
		s.take(2, s.afterOperand)
	case strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, "<<"):
		s.take(2, false)
	case c == '!':
		// Directly after a value, it asserts that the value is not null.
		s.take(1, s.afterOperand && s.at == s.codeTo && s.codeFrom >= 0)
	case s.number == 0 && strings.HasPrefix(rest, "#!"):
		s.at = len(s.text)
	default:
		return false
	}
	return true
}

func precedesExpression(word string) bool {
	switch word {
	case "return", "typeof", "case", "default", "in", "of", "else", "do", "void", "delete", "throw", "yield", "await":
		return true
	}
	return false
}

// regexpLength returns the length of the regular expression with which a text starts, or 0.
func regexpLength(text string) int {
	if isOneOf(byteAt(text, 1), "/*") {
		return 0
	}
	inClass := false
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '[', ']':
			inClass = text[i] == '['
		case '/':
			if !inClass {
				return i + 1
			}
		}
	}
	return 0
}

var attributeQuotes = [...]quote{{open: `"`, close: `"`, multiline: true}, {open: "'", close: "'", multiline: true}}

// jsxToken scans JSX elements as well as what scriptToken does.
func jsxToken(s *scanner) bool {
	rest := s.rest()
	switch s.top().kind {
	case inTag:
		return s.scanInTag()
	case inElement:
		s.scanInElement()
		return true
	}
	if rest[0] == '<' && !s.afterOperand && startsElement(rest) {
		s.openTag()
		return true
	}
	return scriptToken(s)
}

// tagName returns the name with which a text starts.
func tagName(text string) string {
	end := 0
	for end < len(text) && (isWordByte(text[end]) || isOneOf(text[end], ".-:$")) {
		end++
	}
	return text[:end]
}

// startsElement tells an element from type parameters, where a value may start.
func startsElement(text string) bool {
	name := tagName(text[1:])
	if name == "" {
		return byteAt(text, 1) == '>'
	}
	_, after := indentation(text[1+len(name):])
	signature := strings.HasPrefix(after, ">(") && name[0] <= 'Z' && !strings.Contains(after, "</")
	return isLetter(name[0]) && !signature && !startsWithAny(after, ",", "=", "extends")
}

func (s *scanner) openTag() {
	name := tagName(s.rest()[1:])
	s.push(frame{kind: inTag, opener: "<" + name + ">", closer: "</" + name + ">"})
	s.take(1+len(name), false)
	// Type arguments may follow the name.
	if rest := s.rest(); byteAt(rest, 0) == '<' {
		for i, depth := 0, 0; i < len(rest); i++ {
			if rest[i] == '<' {
				depth++
			} else if rest[i] == '>' && rest[i-1] != '=' {
				depth--
			}
			if depth == 0 {
				s.take(i+1, false)
				break
			}
		}
	}
}

func (s *scanner) scanInTag() bool {
	switch rest := s.rest(); {
	case strings.HasPrefix(rest, "/>"):
		s.closeFrame(s.top().closer)
		s.take(2, true)
	case rest[0] == '>':
		s.top().kind = inElement
		s.take(1, false)
	case rest[0] == '<':
		s.failUnclosed(*s.top())
		s.take(1, false)
	case rest[0] == '"':
		s.openQuote(&attributeQuotes[0], 1)
	case rest[0] == '\'':
		s.openQuote(&attributeQuotes[1], 1)
	default:
		return false
	}
	return true
}

func (s *scanner) scanInElement() {
	switch rest := s.rest(); {
	case rest[0] == '{':
		s.open("{", "}")
	case rest[0] == '}':
		s.close("}")
	case strings.HasPrefix(rest, "</"):
		name := tagName(rest[2:])
		s.closeFrame("</" + name + ">")
		length := 2 + len(name)
		if byteAt(rest, length) == '>' {
			length++
		}
		s.take(length, true)
	case rest[0] == '<':
		s.openTag()
	default:
		length := strings.IndexAny(rest, "{}<")
		if length < 0 {
			length = len(rest)
		}
		s.take(length, true)
		s.line.last = `"`
	}
}

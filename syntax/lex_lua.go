package syntax

import "strings"

// luaToken scans long strings and long comments, such as [==[ … ]==].
func luaToken(s *scanner) bool {
	if s.number == 0 && strings.HasPrefix(s.text, "#!") {
		s.at = len(s.text)
		return true
	}
	bracket, comment := strings.CutPrefix(s.rest(), "--")
	if byteAt(bracket, 0) != '[' {
		return false
	}
	level := leadingRun(bracket[1:], '=')
	if byteAt(bracket, 1+level) != '[' {
		return false
	}
	closer := "]" + strings.Repeat("=", level) + "]"
	s.openQuote(&quote{close: closer, multiline: true, comment: comment}, len(s.rest())-len(bracket)+len(closer))
	return true
}

func luaKeyword(s *scanner, word string) {
	switch word {
	case "function", "if", "for", "while":
		s.open(word, "end")
	case "do":
		if top := s.top(); top.opener == "for" || top.opener == "while" {
			top.opener = word
			s.take(len(word), false)
		} else {
			s.open(word, "end")
		}
	case "repeat":
		s.open(word, "until")
	case "end", "until":
		s.close(word)
	default:
		s.take(len(word), true)
	}
}

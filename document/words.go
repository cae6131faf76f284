package document

import (
	"strings"
	"unicode"
)

// IsWordCharacter reports whether a character can be part of a word, in any script.
func IsWordCharacter(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// HasWords reports whether a text is more than blanks and punctuation.
func HasWords(text string) bool { return strings.ContainsFunc(text, IsWordCharacter) }

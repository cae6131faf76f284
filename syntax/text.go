package syntax

import (
	"slices"
	"strings"
)

const tabWidth = 8

func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\r' || c == '\f' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isWordByte(c byte) bool {
	return isLetter(c) || isDigit(c)
}

// byteAt returns a byte of text, or 0 beyond either end.
func byteAt(text string, index int) byte {
	if index < 0 || index >= len(text) {
		return 0
	}
	return text[index]
}

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// indentation returns the width of a line's leading white space, and the rest of the line.
func indentation(text string) (width int, rest string) {
	for i := range len(text) {
		switch text[i] {
		case ' ':
			width++
		case '\t':
			width += tabWidth - width%tabWidth
		case '\f', '\r':
		default:
			return width, text[i:]
		}
	}
	return width, ""
}

// leadingWord returns the word with which a text starts, if any.
func leadingWord(text string) string {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:end]
}

// leadingRun returns how many times c is repeated at the start of text.
func leadingRun(text string, c byte) int {
	count := 0
	for count < len(text) && text[count] == c {
		count++
	}
	return count
}

// startsWithAny reports whether text starts with one of the tokens. A token that is a word must be there whole.
func startsWithAny(text string, tokens ...string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool {
		return strings.HasPrefix(text, token) && (!isWordByte(token[0]) || !isWordByte(byteAt(text, len(token))))
	})
}

// closerOf returns the bracket that matches an opening one. Any other delimiter matches itself.
func closerOf(opener string) string {
	if i := strings.Index("([{<", opener); i >= 0 {
		return ")]}>"[i : i+1]
	}
	return opener
}

package linediff

import (
	"slices"
	"strings"
	"unicode"

	"hashline-ls/document"
)

// AnyWords reports whether any of the lines is more than blanks and punctuation.
func AnyWords(lines []document.Line) bool {
	return slices.ContainsFunc(lines, func(line document.Line) bool { return document.HasWords(line.Text) })
}

// Tokens cuts a text into words and the single characters between them. In scripts that put no spaces between
// words, each character is a token.
func Tokens(text string) []string {
	var tokens []string
	start, joins := 0, false
	for i, r := range text {
		spaced := document.IsWordCharacter(r) && (r < 0x0e00 || !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
		if i > 0 && (!joins || !spaced) {
			tokens = append(tokens, text[start:i])
			start = i
		}
		joins = spaced
	}
	if start < len(text) {
		tokens = append(tokens, text[start:])
	}
	return tokens
}

// Recognisable is the [Likeness] from which one line is taken for an edit of another.
const Recognisable = 0.5

// Likeness returns the share of their words that two lines have in common, from 0 to 1.
// Lines that differ only in white space are wholly alike.
func Likeness(a, b string) float64 {
	if strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "") {
		return 1
	}
	left, right := sortedWords(a), sortedWords(b)
	total, shared := len(left)+len(right), 0
	for len(left) > 0 && len(right) > 0 {
		order := strings.Compare(left[0], right[0])
		if order == 0 {
			shared += 2
		}
		if order <= 0 {
			left = left[1:]
		}
		if order >= 0 {
			right = right[1:]
		}
	}
	return float64(shared) / float64(max(1, total))
}

func sortedWords(text string) []string {
	words := slices.DeleteFunc(Tokens(text), func(token string) bool { return !document.HasWords(token) })
	slices.Sort(words)
	return words
}

// core returns a line from its first word to its last.
func core(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return !document.IsWordCharacter(r) })
}

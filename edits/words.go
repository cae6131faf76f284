package edits

import (
	"iter"
	"strings"
	"unicode/utf8"

	"hashline-ls/document"
)

// splitsWord reports whether an offset lies inside a word.
func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return document.IsWordCharacter(before) && document.IsWordCharacter(after)
}

// occurrences yields the offsets at which part occurs in text, including those that overlap.
func occurrences(text, part string, wholeWords bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; at < len(text); at++ {
			next := strings.Index(text[at:], part)
			if next < 0 {
				return
			}
			at += next
			if (!wholeWords || !splitsWord(text, at) && !splitsWord(text, at+len(part))) && !yield(at) {
				return
			}
		}
	}
}

// firstWords yields the bytes of each of a text's first 64 words, with a bit that stands for that word.
func firstWords(text string) iter.Seq2[uint64, span] {
	return func(yield func(uint64, span) bool) {
		var word span
		for bit := uint64(1); bit != 0; bit <<= 1 {
			start := strings.IndexFunc(text[word.to:], document.IsWordCharacter)
			if start < 0 {
				return
			}
			word.from = word.to + start
			word.to = len(text) - len(strings.TrimLeftFunc(text[word.from:], document.IsWordCharacter))
			if !yield(bit, word) {
				return
			}
		}
	}
}

// maxNovelLines bounds the lines that novelWords compares.
const maxNovelLines = 200

// novelWords returns, for each new line, the bits of the words that the old lines lack. Whoever quotes such a word
// has seen the new line.
func novelWords(old, fresh []document.Line) []uint64 {
	replaced := strings.Join(textsOf(old), "\n")
	novel := make([]uint64, len(fresh))
	for i, line := range fresh {
		for bit, word := range firstWords(line.Text) {
			if !containsWord(replaced, line.Text[word.from:word.to]) {
				novel[i] |= bit
			}
		}
	}
	return novel
}

func containsWord(text, word string) bool {
	for range occurrences(text, word, true) {
		return true
	}
	return false
}

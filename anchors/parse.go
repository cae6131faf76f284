package anchors

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	// markers are what models leave around an anchor that they copy from a diff, a search result or Markdown.
	markers = " \t>+-*`"
	digits  = "0123456789"
	// Shorter tags recur too often to name a line without its number.
	lettersToDropNumber = 3
)

var (
	errShape    = errors.New("is not an anchor")
	errZero     = errors.New("names line 0, but lines count from 1")
	errNoNumber = errors.New("lacks its line number")
)

// Parse reads an anchor as a model sends it: bare, with spaces or a marker around it, or as a whole row,
// whose text becomes the hint. The number may be left out of a tag with three letters or more.
func (n *Notation) Parse(text string) (Anchor, Hint, error) {
	anchor, rest, err := n.scan(strings.TrimLeft(text, markers))
	if err == nil && anchor.Number == 0 && n.letters*n.parts < lettersToDropNumber {
		err = errNoNumber
	}
	if err == nil {
		rest = n.skipSurplusPart(rest)
		if hint, isRow := n.cutSeparator(strings.TrimLeft(rest, " \t")); isRow {
			hint, _, _ = strings.Cut(hint, "\n")
			return anchor, newHint(hint), nil
		}
		if strings.Trim(rest, markers+"<\r\n") == "" {
			return anchor, "", nil
		}
		err = errShape
	}
	return Anchor{}, "", fmt.Errorf("%.60q %w; an anchor looks like %s", text, err, n.Format(n.Example()))
}

// Example returns an anchor to show in a message.
func (n *Notation) Example() Anchor {
	anchor := Anchor{Number: 42}
	for i := range n.letters * n.parts {
		anchor.Tag |= Tag(n.alphabet[(18+i*25)%len(n.alphabet)]) << (8 * i)
	}
	return anchor
}

// RowAnchor returns the anchor with which text starts, if it has the shape of a row. Its Number is 0 after a bare tag.
func (n *Notation) RowAnchor(text string) (Anchor, bool) {
	anchor, rest, err := n.scan(strings.TrimLeft(text, markers))
	if err != nil {
		return Anchor{}, false
	}
	if anchor.Number == 0 {
		return anchor, strings.HasPrefix(rest, n.Separator())
	}
	_, isRow := n.cutSeparator(rest)
	return anchor, isRow
}

// scan reads a number, if there is one, and a tag.
func (n *Notation) scan(text string) (anchor Anchor, rest string, err error) {
	number, rest := cutRun(text, digits)
	if n.infix != "" {
		var found bool
		rest, found = strings.CutPrefix(strings.TrimLeft(rest, " \t"), n.infix)
		if !found && number != "" {
			return anchor, "", errShape
		}
		rest = strings.TrimLeft(rest, " \t")
	}
	for part := range n.parts {
		if part > 0 {
			rest = strings.TrimPrefix(rest, ":")
		}
		var letters string
		letters, rest = cutRun(rest, n.alphabet)
		if len(letters) != n.letters {
			return anchor, "", errShape
		}
		for i := range n.letters {
			anchor.Tag |= Tag(letters[i]) << (8 * (part*n.letters + i))
		}
	}
	if number != "" {
		value, err := strconv.ParseInt(number, 10, 32)
		if err != nil {
			return anchor, "", errShape
		}
		anchor.Number = int(value)
		if value == 0 {
			return anchor, "", errZero
		}
	}
	return anchor, rest, nil
}

// skipSurplusPart passes over a second part of a tag under content_only, which ignores one as upstream does.
func (n *Notation) skipSurplusPart(rest string) string {
	if n.infix != ":" || n.parts > 1 || !strings.HasPrefix(rest, ":") {
		return rest
	}
	letters, after := cutRun(rest[1:], lowercase)
	if letters != "" && len(letters) <= 4 && (after == "" || strings.HasPrefix(after, "→") || strings.HasPrefix(after, "->")) {
		return after
	}
	return rest
}

func (n *Notation) cutSeparator(text string) (string, bool) {
	for _, separator := range n.separators {
		if rest, found := strings.CutPrefix(text, separator); found {
			return rest, true
		}
	}
	return text, false
}

// cutRun splits text after its leading run of bytes from a set.
func cutRun(text, set string) (run, rest string) {
	end := 0
	for end < len(text) && strings.IndexByte(set, text[end]) >= 0 {
		end++
	}
	return text[:end], text[end:]
}

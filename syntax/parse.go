package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/parser"
	goscanner "go/scanner"
	"go/token"

	"hashline-ls/document"
)

// This file hands excerpts to the standard parsers of Go and JSON.

// appendText appends the excerpt's lines, each with a line feed.
func (e excerpt) appendText(text []byte) []byte {
	for _, line := range e.lines() {
		text = append(append(text, line...), '\n')
	}
	return text
}

// faultAt returns a fault at an offset of the excerpt's text, which follows a prefix that has no line break.
func (e excerpt) faultAt(text []byte, offset int, message string) *Fault {
	index := bytes.Count(text[:max(min(offset, len(text)-1), 0)], []byte("\n"))
	fault := &Fault{Message: message}
	for number := range e.lines() {
		fault.Line = number
		if index == 0 {
			break
		}
		index--
	}
	return fault
}

func parseGo(e excerpt) *Fault {
	var text []byte
	if e.spans[0].from > 0 && !startsWithAny(e.doc.Line(e.spans[0].from).Text, "package") {
		text = []byte("package p;")
	}
	text = e.appendText(text)
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if list, ok := errors.AsType[goscanner.ErrorList](err); ok {
		return e.faultAt(text, list[0].Pos.Offset, list[0].Msg)
	}
	return nil
}

// jsonContext is what must surround an excerpt to make it a whole JSON text.
type jsonContext struct{ prefix, suffix string }

// jsonContexts returns the contexts that some members may have: that of an object and that of an array.
func jsonContexts(doc *document.Document, members span) []jsonContext {
	if members.to < doc.Len() {
		if _, next := indentation(doc.Line(members.to).Text); !startsWithAny(next, "}", "]") {
			return []jsonContext{{"{", `"":0}`}, {"[", "0]"}}
		}
	}
	return []jsonContext{{"{", "}"}, {"[", "]"}}
}

// compareJSON is compare for JSON. Comments are always allowed. Trailing commas are allowed if the file's name
// or its earlier text shows that its reader takes them.
func (l *Language) compareJSON(was, is excerpt) (fault *Fault, judged bool) {
	if was.isWhole() {
		return l.compareJSONIn(jsonContext{}, was, is)
	}
	// Parts that are far apart each have a context of their own.
	for i := range was.spans {
		judged = false
		for _, context := range jsonContexts(was.doc, was.spans[i]) {
			fault, judged = l.compareJSONIn(context, excerpt{was.doc, was.spans[i : i+1]}, excerpt{is.doc, is.spans[i : i+1]})
			if judged {
				break
			}
		}
		if fault != nil || !judged {
			break
		}
	}
	return fault, judged
}

func (l *Language) compareJSONIn(context jsonContext, was, is excerpt) (fault *Fault, judged bool) {
	lenient := l.parser == jsoncParser
	if parseJSON(was, context, lenient) != nil {
		// Only the whole file can show what its reader takes.
		if lenient || !was.isWhole() || parseJSON(was, context, true) != nil {
			return nil, false
		}
		lenient = true
	}
	return parseJSON(is, context, lenient), true
}

func parseJSON(e excerpt, context jsonContext, trailingCommas bool) *Fault {
	text := append(e.appendText([]byte(context.prefix)), context.suffix...)
	blankExtensions(text, trailingCommas, len(text)-len(context.suffix))
	if json.Valid(text) {
		return nil
	}
	if failure, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return e.faultAt(text, int(failure.Offset)-1, failure.Error())
	}
	return nil
}

// blankExtensions overwrites comments with spaces, and if asked trailing commas too, in the text up to end.
func blankExtensions(text []byte, trailingCommas bool, end int) {
	comma := -1
	for i := 0; i < end; i++ {
		length := 0
		switch c := text[i]; {
		case bytes.HasPrefix(text[i:], []byte("//")):
			length = bytes.IndexByte(text[i:], '\n')
		case bytes.HasPrefix(text[i:], []byte("/*")):
			if inside := bytes.Index(text[i+2:], []byte("*/")); inside >= 0 {
				length = inside + 4
			}
		case c == ',':
			comma = i
		case c == '"':
			for i++; i < end && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			comma = -1
		case c > ' ':
			if trailingCommas && comma >= 0 && (c == '}' || c == ']') {
				text[comma] = ' '
			}
			comma = -1
		}
		for j := i; j < i+length; j++ {
			if text[j] != '\n' {
				text[j] = ' '
			}
		}
	}
}

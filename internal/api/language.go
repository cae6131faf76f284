package api

import (
	"github.com/go-json-experiment/json/jsontext"

	"hashline-ls/edits"
	"hashline-ls/internal/feedback"
)

// MethodLookup asks the editor's other language servers.
const MethodLookup = "hashline/lookup"

// The refusals of lookup and rename_symbol.
const (
	NoLanguageServer edits.Code = "E_NO_LANGUAGE_SERVER"
	CannotRename     edits.Code = "E_CANNOT_RENAME"
)

// What a language server can be asked for.
const (
	WhatDefinition = "definition"
	WhatReferences = "references"
	WhatProblems   = "problems"
	// WhatRename is only for hashline/symbol.
	WhatRename = "rename"
)

// LookupParams are the parameters of hashline/lookup.
type LookupParams struct {
	Target
	Sender
	What   string `json:"what"`
	Anchor string `json:"anchor,omitzero"`
	Name   string `json:"name,omitzero"`
}

// LookupResult is the result of hashline/lookup. Text has the rows, and Note says what they are.
type LookupResult struct {
	Text string `json:"text"`
	Note string `json:"note,omitzero"`
}

// The messages to and from an editor that relays its other servers. docs/feedback.md describes them.
const (
	MethodProblems = "hashline/problems"
	MethodSymbol   = "hashline/symbol"
	// MethodProblemsChanged is a notification from the editor.
	MethodProblemsChanged = "hashline/problemsChanged"
)

// ProblemsParams are the parameters of hashline/problems. Wait is in milliseconds.
type ProblemsParams struct {
	URIs    []string `json:"uris"`
	Changed bool     `json:"changed"`
	Wait    int64    `json:"wait"`
}

// ProblemsResult is the result of hashline/problems.
type ProblemsResult struct {
	Files   []FileProblems `json:"files"`
	Watched []string       `json:"watched"`
	Current []string       `json:"current"`
	Pending []string       `json:"pending"`
}

// FileProblems holds the errors and warnings of one file.
type FileProblems struct {
	URI      string             `json:"uri"`
	Problems []feedback.Problem `json:"problems"`
}

// ProblemsChanged is the parameters of hashline/problemsChanged.
type ProblemsChanged struct {
	URIs []string `json:"uris"`
}

// SymbolParams are the parameters of hashline/symbol. Columns has the column in each of LSP's encodings.
type SymbolParams struct {
	URI     string         `json:"uri"`
	What    string         `json:"what"`
	Line    int            `json:"line"`
	Columns map[string]int `json:"columns"`
	NewName string         `json:"newName,omitzero"`
	Wait    int64          `json:"wait"`
}

// SymbolResult is the result of hashline/symbol. Result is the other server's own answer.
type SymbolResult struct {
	Served   bool           `json:"served"`
	Encoding string         `json:"encoding"`
	Result   jsontext.Value `json:"result"`
	Reason   string         `json:"reason"`
}

// MethodFeedback goes from the process that patches closed files to the server of an editor that may have their problems.
const MethodFeedback = "hashline/feedback"

// Moment says when, relative to a patch, hashline/feedback is sent.
type Moment string

// The moments.
const (
	BeforePatch Moment = "before"
	AfterPatch  Moment = "after"
	Later       Moment = "later"
)

// FeedbackParams are the parameters of hashline/feedback. Wait is in milliseconds.
type FeedbackParams struct {
	Sender
	Moment Moment   `json:"moment"`
	Paths  []string `json:"paths,omitzero"`
	Wait   int64    `json:"wait"`
}

// FeedbackResult is the result of hashline/feedback.
type FeedbackResult struct {
	// Watched says, before a patch, that a server looks at one of its files.
	Watched bool `json:"watched,omitzero"`
	// Text is for the reply.
	Text string `json:"text,omitzero"`
}

package workspace

import (
	"hashline-ls/edits"
	"hashline-ls/internal/api"
)

// languages is what the workspace keeps about the editor's other language servers.
type languages struct{}

// withProblems runs a patch, and adds the problems that it has made to its reply.
func (r *request) withProblems(_ *patch, run func() (*api.ApplyResult, error)) (*api.ApplyResult, error) {
	return run()
}

// takeLateProblems returns the problems that came too late for the session's last reply.
func (r *request) takeLateProblems() []string { return nil }

// renameSymbol answers a patch that has a rename_symbol op.
func (r *request) renameSymbol(*patch) (*api.ApplyResult, error) {
	return nil, edits.Refuse(api.Disabled, "No language server can be asked to rename a symbol. Search for it, and use replace_text.")
}

// languageMethods are the requests that concern the editor's other servers.
var languageMethods = map[string]Method{}

// LanguageNotification takes a notification of the editor's that package lsp does not know.
func (w *Workspace) LanguageNotification(string, []byte) error { return nil }

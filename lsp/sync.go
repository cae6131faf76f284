package lsp

import (
	"errors"
	"runtime/debug"
	"time"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"hashline-ls/document"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/rpc"
)

// The library's types for these messages take a change with a malformed range for a whole new text.
type (
	textDocument struct {
		URI     string  `json:"uri"`
		Version int     `json:"version"`
		Text    *string `json:"text"`
	}
	changeParams struct {
		TextDocument textDocument `json:"textDocument"`
		Changes      []struct {
			Range *textRange `json:"range"`
			Text  *string    `json:"text"`
		} `json:"contentChanges"`
	}
	textRange struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	position struct {
		Line      *int `json:"line"`
		Character *int `json:"character"`
	}
)

var (
	errNotUTF8 = errors.New("it has bytes that are not UTF-8, which LSP cannot carry")
	errLost    = errors.New("a change to it could not be read")
)

func missing(field string) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the parameters are malformed: field %q is missing or incomplete", field)
}

func (r *textRange) positions() (*[2]document.Position, error) {
	if r.Start.Line == nil || r.Start.Character == nil || r.End.Line == nil || r.End.Character == nil {
		return nil, missing("range")
	}
	return &[2]document.Position{{Line: *r.Start.Line, Column: *r.Start.Character}, {Line: *r.End.Line, Column: *r.End.Character}}, nil
}

// uriIn returns the URI of the document that a message is about, however malformed the rest is, or else "".
func uriIn(data []byte) string {
	var params struct {
		TextDocument struct {
			URI string `json:"uri"`
		} `json:"textDocument"`
	}
	_ = decode(data, &params)
	return params.TextDocument.URI
}

func (s *server) didOpen(data []byte) error {
	var params struct {
		TextDocument textDocument `json:"textDocument"`
	}
	err := decode(data, &params)
	doc := params.TextDocument
	if err == nil && (doc.URI == "" || doc.Text == nil) {
		err = missing("textDocument")
	}
	if err != nil {
		s.lost(protocol.MethodTextDocumentDidOpen, uriIn(data), err)
		return nil
	}
	defer s.received(doc.URI, data)
	return s.workspace.Open(doc.URI, doc.Version, *doc.Text)
}

func (s *server) didChange(data []byte) error {
	var params changeParams
	applied := false
	defer func() {
		if !applied { // after a panic too
			s.workspace.MarkOutOfSync(uriIn(data), errLost)
		}
	}()
	if err := decode(data, &params); err != nil {
		return err
	}
	if params.TextDocument.URI == "" {
		return missing("textDocument")
	} else if params.Changes == nil {
		return missing("contentChanges")
	}
	changes := make([]overlay.Change, len(params.Changes))
	for i, change := range params.Changes {
		if change.Text == nil {
			return missing("text")
		}
		changes[i].Text = *change.Text
		if change.Range != nil {
			var err error
			changes[i].Range, err = change.Range.positions()
			if err != nil {
				return err
			}
		}
	}
	err := s.workspace.Change(params.TextDocument.URI, params.TextDocument.Version, changes)
	applied = true
	s.received(params.TextDocument.URI, data)
	return err
}

// received follows a message that brought text.
func (s *server) received(uri string, data []byte) {
	// Each such byte has become a character of three, so byte columns no longer agree.
	if s.client.encoding == document.UTF8 && !utf8.Valid(data) {
		s.workspace.MarkOutOfSync(uri, errNotUTF8)
	}
	// A large message leaves garbage of several times its size, which an idle process would keep for minutes.
	if len(data) > 1<<20 {
		if s.tidying != nil {
			s.tidying.Stop()
		}
		s.tidying = time.AfterFunc(time.Second, debug.FreeOSMemory)
	}
}

// lost hears of a message that could not be read. The method and the URI are empty if they are unknown.
func (s *server) lost(method, uri string, cause error) {
	s.Log.Warn("a message could not be read", zap.String("method", method), zap.Error(cause))
	if s.unavailable() != nil {
		return
	}
	reason := errLost
	if errors.Is(cause, rpc.ErrTooLarge) {
		reason = disk.ErrTooLarge
	}
	switch {
	case method == protocol.MethodTextDocumentDidOpen && uri != "":
		_ = s.workspace.Open(uri, 0, "") // so that no agent patches the file behind the editor's back
		s.workspace.MarkOutOfSync(uri, reason)
	case method == protocol.MethodTextDocumentDidChange && uri != "":
		s.workspace.MarkOutOfSync(uri, reason)
	case method == protocol.MethodTextDocumentDidChange, method == "":
		s.workspace.MarkOutOfSync("", errLost)
	}
}

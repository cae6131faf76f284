package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"hashline-ls/internal/plaintext"
)

type object = map[string]any

// editor is a fake one. It speaks real JSON-RPC, and has its own position arithmetic.
type editor struct {
	t    testing.TB
	conn jsonrpc2.Conn
	wire io.ReadWriteCloser
	// heard gets the server's messages that need no real answer.
	heard chan heard

	mu      sync.Mutex
	buffers map[string]*buffer
	// beforePush, if set, runs before a pushed edit is looked at. If it returns a reason, the edit is refused.
	beforePush func(*workspaceEdit) string
	// afterPush, if set, runs once a pushed edit is in the buffer, before the answer.
	afterPush func()
	// lagging holds didChange back until flush.
	lagging               bool
	held                  []object
	configuration, cursor any
	// encoding is what hashline/sync says of every buffer.
	encoding string
}

type heard struct{ method, params string }

type buffer struct {
	*editor
	uri, path   string
	text, saved string
	version     int
	// hollow says that text is not kept up, which would take a benchmark longer than what it times.
	hollow bool
}

type (
	position  struct{ Line, Character int }
	textRange struct{ Start, End position }
	textEdit  struct {
		Range        textRange
		NewText      string
		AnnotationID string
	}
	workspaceEdit struct {
		DocumentChanges []struct {
			TextDocument struct {
				URI     string
				Version *int
			}
			Edits     []textEdit
			Kind, URI string
		}
	}
)

// result has the fields of every hashline/* result, or those of a refusal.
type result struct {
	workspaceEdit
	Text, Note, Source, Diff        string
	Anchors                         []string
	Warnings                        []struct{ Code string }
	TotalLines, NextOffset, Matches int
	Truncated                       bool
	Code, ShiftedTo                 string
	Candidates                      []string
}

// plugged is what an editor with one of our clients declares.
var plugged = object{"experimental": object{"hashline": object{"safeApply": true, "buffers": true}}}

// merging is what one declares that also merges and reviews.
var merging = object{"experimental": object{"hashline": object{"safeApply": true, "buffers": true, "merge": true, "review": true}}}

func connect(t testing.TB, wire io.ReadWriteCloser) *editor {
	e := &editor{t: t, wire: wire, conn: jsonrpc2.NewConn(jsonrpc2.NewStream(wire)), buffers: map[string]*buffer{}, heard: make(chan heard, 100)}
	e.conn.Go(context.Background(), e.handle)
	return e
}

func (e *editor) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	jsonrpc2.Async(ctx)
	var params struct {
		Edit     workspaceEdit
		Deadline int64
		URI      string
		Reload   bool
		Version  *int
		NewURI   string
	}
	_ = json.Unmarshal(request.Params(), &params)
	if request.Method() == "workspace/applyEdit" {
		return e.pushed(&params.Edit, params.Deadline), nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	b := e.buffers[params.URI]
	switch method := request.Method(); {
	case method == "hashline/sync" && b != nil:
		if params.Reload && b.text == b.saved && e.encoding == "" {
			b.reload()
		}
		return object{"version": b.version, "dirty": b.text != b.saved, "encoding": e.encoding}, nil
	case method == "hashline/save" && b != nil:
		if params.Version != nil && *params.Version != b.version {
			return object{"saved": false, "reason": "it has changed"}, nil
		}
		b.write()
		return object{"saved": true}, nil
	case method == "hashline/rename" && b != nil:
		delete(e.buffers, b.uri)
		e.notify("textDocument/didClose", object{"textDocument": object{"uri": b.uri}})
		b.uri, b.path, e.buffers[params.NewURI] = params.NewURI, uri.URI(params.NewURI).FsPath(), b
		b.announce()
		return object{"renamed": true}, nil
	case method == "hashline/cursor":
		return e.cursor, nil
	case method == "workspace/configuration":
		return []any{e.configuration}, nil
	}
	select {
	case e.heard <- heard{request.Method(), string(request.Params())}:
	default:
	}
	return nil, nil
}

func (e *editor) pushed(edit *workspaceEdit, deadline int64) object {
	e.mu.Lock()
	before, after := e.beforePush, e.afterPush
	e.mu.Unlock()
	if before != nil {
		if reason := before(edit); reason != "" {
			return object{"applied": false, "failureReason": reason}
		}
	}
	applied := time.Now().UnixMilli() <= deadline && e.applyEdit(edit)
	if applied && after != nil {
		after()
	}
	return object{"applied": applied}
}

func (e *editor) onPush(before func(*workspaceEdit) string, after func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.beforePush, e.afterPush = before, after
}

// applyEdit applies an edit if every document is at the version that it names.
func (e *editor) applyEdit(edit *workspaceEdit) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, change := range edit.DocumentChanges {
		if b := e.buffers[change.TextDocument.URI]; b == nil || change.TextDocument.Version == nil || *change.TextDocument.Version != b.version {
			return false
		}
	}
	for _, change := range edit.DocumentChanges {
		b, limit := e.buffers[change.TextDocument.URI], -1
		for _, edit := range slices.Backward(change.Edits) {
			if b.hollow {
				b.report(edit.Range.Start, edit.Range.End, edit.NewText)
				continue
			}
			from, to := b.offset(edit.Range.Start), b.offset(edit.Range.End)
			if limit >= 0 && to >= limit {
				e.t.Errorf("edits touch each other: %+v", change.Edits)
			}
			b.splice(from, to, edit.NewText)
			limit = from
		}
	}
	return true
}

func (e *editor) notify(method string, params any) {
	_ = e.conn.Notify(context.Background(), method, params) // a test may have ended the server
}

// call returns a request's error, and decodes its result.
func (e *editor) call(method string, params, into any) *jsonrpc2.Error {
	e.t.Helper()
	var raw jsonrpc2.RawMessage
	_, err := e.conn.Call(context.Background(), method, params, &raw)
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return failure
	}
	if err == nil && into != nil {
		err = json.Unmarshal(raw, into)
	}
	if err != nil {
		e.t.Errorf("%s: %v", method, err)
	}
	return nil
}

// ask sends a hashline/* request. A refusal comes back with its Code set.
func (e *editor) ask(name string, params any) (r result) {
	e.t.Helper()
	if failure := e.call("hashline/"+name, params, &r); failure != nil {
		if r.Text = failure.Message; failure.Code != -32803 || json.Unmarshal(failure.Data, &r) != nil {
			e.t.Errorf("%s failed with %d: %s", name, failure.Code, failure.Message)
			r.Code = "failure"
		}
	}
	return r
}

// settle returns once the server has handled all that was sent.
func (e *editor) settle() { _ = e.call("no/such/method", nil, nil) }

func (e *editor) lag(on bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, params := range e.held {
		e.notify("textDocument/didChange", params)
	}
	e.lagging, e.held = on, nil
}

func (e *editor) open(name, text string) *buffer {
	e.mu.Lock()
	defer e.mu.Unlock()
	b := &buffer{editor: e, uri: name, text: text, saved: text, version: 1}
	if parsed, err := uri.Parse(name); err == nil && parsed.IsFile() {
		b.path = parsed.FsPath()
	}
	e.buffers[name] = b
	b.announce()
	return b
}

func (b *buffer) announce() {
	b.notify("textDocument/didOpen", object{"textDocument": object{"uri": b.uri, "version": b.version, "languageId": "text", "text": b.text}})
}

// restore opens a buffer that had unsaved work under another server.
func (e *editor) restore(old *buffer) *buffer {
	defer e.settle()
	b := &buffer{editor: e}
	old.do(func() {
		b.uri, b.path, b.text, b.saved, b.version = old.uri, old.path, old.text, old.saved, old.version
		delete(old.buffers, old.uri)
	})
	b.do(func() {
		e.buffers[b.uri] = b
		b.announce()
	})
	return b
}

// save is the person's, in an editor that merges. It reports whether that took no question; if it would, nothing is written.
func (b *buffer) save() bool {
	var answer struct{ Overwrite *struct{} }
	if b.call("hashline/willSave", object{"uri": b.uri}, &answer) != nil || answer.Overwrite == nil {
		b.notify("hashline/didNotSave", object{"uri": b.uri})
		return false
	}
	b.do(b.write)
	return true
}

// shows waits for the buffer to have a text.
func (b *buffer) shows(text string) {
	b.t.Helper()
	if !eventually(func() bool { return b.content() == text }) {
		b.t.Fatalf("the buffer has %q, want %q", b.content(), text)
	}
}

// retype replaces the first old text, as the person.
func (b *buffer) retype(old, text string) {
	b.do(func() {
		at := strings.Index(b.text, old)
		b.splice(at, at+len(old), text)
	})
	b.settle()
}

// hears waits for a message of the server's that has a text.
func (e *editor) hears(method, text string) {
	e.t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case h := <-e.heard:
			if h.method == method && strings.Contains(h.params, text) {
				return
			}
		case <-timeout:
			e.t.Fatalf("no %s with %q", method, text)
		}
	}
}

func eventually(condition func() bool) bool {
	for giveUp := time.Now().Add(30 * time.Second); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			return false
		}
	}
	return true
}

func (e *editor) openFile(path string) *buffer {
	defer e.settle()
	return e.open(string(uri.File(path)), readFile(e.t, path))
}

func (b *buffer) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.buffers, b.uri)
	b.notify("textDocument/didClose", object{"textDocument": object{"uri": b.uri}})
}

func (b *buffer) offset(p position) int { return plaintext.Offset(b.text, p.Line, p.Character) }

func (b *buffer) change(change object, text string) {
	b.text = text
	b.version++
	params := object{"textDocument": object{"uri": b.uri, "version": b.version}, "contentChanges": []object{change}}
	if b.lagging {
		b.held = append(b.held, params)
	} else {
		b.notify("textDocument/didChange", params)
	}
}

func at(line, character int) object { return object{"line": line, "character": character} }

func (b *buffer) splice(from, to int, text string) {
	span := object{"start": at(plaintext.Position(b.text, from)), "end": at(plaintext.Position(b.text, to))}
	b.change(object{"range": span, "text": text}, b.text[:from]+text+b.text[to:])
}

// report tells the server of a change to a hollow buffer.
func (b *buffer) report(from, to position, text string) {
	b.change(object{"range": object{"start": at(from.Line, from.Character), "end": at(to.Line, to.Character)}, "text": text}, "unsaved")
}

func (b *buffer) reload() {
	if text, err := os.ReadFile(b.path); err == nil {
		b.saved = string(text)
		b.change(object{"text": b.saved}, b.saved)
	}
}

func (b *buffer) write() {
	if err := os.WriteFile(b.path, []byte(b.text), 0o644); err != nil {
		b.t.Error(err)
	}
	b.saved = b.text
	b.notify("textDocument/didSave", object{"textDocument": object{"uri": b.uri}})
}

// do runs a person's action, with no push in the middle of it.
func (b *buffer) do(action func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	action()
}

func (b *buffer) typeAt(from, to int, text string) { b.do(func() { b.splice(from, to, text) }) }
func (b *buffer) resend(text string)               { b.do(func() { b.change(object{"text": text}, text) }) }

func (b *buffer) content() (text string) {
	b.do(func() { text = b.text })
	return text
}

// request sends a hashline/* request about the buffer.
func (b *buffer) request(name string, params object) result {
	b.t.Helper()
	all := object{"textDocument": object{"uri": b.uri}}
	maps.Copy(all, params)
	return b.ask(name, all)
}

func (b *buffer) anchors() []string { return b.request("read", object{"anchors": true}).Anchors }

func (b *buffer) hints(from, to int) (labels []string) {
	var hints []struct{ Label string }
	params := object{"textDocument": object{"uri": b.uri}, "range": object{"start": at(from, 0), "end": at(to, 0)}}
	if failure := b.call("textDocument/inlayHint", params, &hints); failure != nil {
		b.t.Error(failure)
	}
	for _, hint := range hints {
		labels = append(labels, hint.Label)
	}
	return labels
}

func replace(anchor string, lines ...string) []object {
	return []object{{"op": "replace", "anchor": anchor, "lines": lines}}
}

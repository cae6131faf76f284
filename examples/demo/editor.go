package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"hashline-ls/internal/plaintext"
)

type object = map[string]any

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textEdit struct {
	Range struct {
		Start position `json:"start"`
		End   position `json:"end"`
	} `json:"range"`
	NewText string `json:"newText"`
}

// answer has the fields of the results that the demo uses.
type answer struct {
	Text      string
	Anchors   []string
	Changes   []struct{ Author, Diff string }
	Overwrite *struct{}
}

// editor is a small client with one buffer. It implements as much of docs/editor-protocol.md as the demo needs.
type editor struct {
	server    *exec.Cmd
	conn      jsonrpc2.Conn
	path, uri string
	notices   chan string

	mu          sync.Mutex
	text, saved string
	version     int
}

func start(program, path, text string) *editor {
	folder := filepath.Dir(path)
	e := &editor{path: path, uri: string(uri.File(path)), text: text, saved: text, version: 1, notices: make(chan string, 10)}
	e.server = exec.Command(program, "--stdio", "--attach=false", "--root", folder)
	e.server.Env = append(os.Environ(), "HASHLINE_STATE_DIR="+filepath.Join(folder, ".state"), "XDG_STATE_HOME="+filepath.Join(folder, ".state"))
	in, inErr := e.server.StdinPipe()
	out, outErr := e.server.StdoutPipe()
	check(errors.Join(inErr, outErr, e.server.Start()))
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}))
	e.conn.Go(context.Background(), e.handle)
	ours := object{"safeApply": true, "buffers": true, "merge": true}
	_, err := e.call("initialize", object{"processId": os.Getpid(), "capabilities": object{"experimental": object{"hashline": ours}}})
	check(err)
	e.notify("initialized", object{})
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri, "languageId": "go", "version": 1, "text": text}})
	e.must("hashline/read", object{"session": "editor"}) // The server then has the document.
	return e
}

func (e *editor) stop() {
	_, err := e.call("shutdown", nil)
	check(err)
	e.notify("exit", nil)
	check(e.server.Wait())
}

// handle answers the server's messages.
func (e *editor) handle(_ context.Context, request *jsonrpc2.Request) (any, error) {
	var params struct {
		Message string
		Edit    struct {
			DocumentChanges []struct {
				TextDocument struct{ Version int }
				Edits        []textEdit
			}
		}
	}
	check(json.Unmarshal(request.Params(), &params))
	e.mu.Lock()
	defer e.mu.Unlock()
	switch request.Method() {
	case "hashline/notice":
		e.notices <- params.Message
	case "hashline/sync":
		return object{"version": e.version, "dirty": e.text != e.saved}, nil
	case "workspace/applyEdit":
		change := params.Edit.DocumentChanges[0]
		if change.TextDocument.Version != e.version {
			return object{"applied": false}, nil
		}
		for _, edit := range slices.Backward(change.Edits) {
			e.apply(edit)
		}
		return object{"applied": true}, nil
	}
	return nil, nil
}

func (e *editor) call(method string, params any) (answer, error) {
	var raw jsonrpc2.RawMessage
	var result answer
	_, err := e.conn.Call(context.Background(), method, params, &raw)
	if err == nil && len(raw) > 0 {
		err = json.Unmarshal(raw, &result)
	}
	return result, err
}

// must sends a request about the buffer that is to succeed.
func (e *editor) must(method string, params object) answer {
	params["textDocument"] = object{"uri": e.uri}
	result, err := e.call(method, params)
	check(err)
	return result
}

func (e *editor) notify(method string, params any) {
	check(e.conn.Notify(context.Background(), method, params))
}

func (e *editor) replace(anchor, line string) (answer, error) {
	edits := []object{{"op": "replace", "anchor": anchor, "lines": []string{line}}}
	return e.call("hashline/apply", object{"textDocument": object{"uri": e.uri}, "edits": edits, "push": true})
}

func (e *editor) content() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.text
}

func (e *editor) save() {
	result, err := e.call("hashline/willSave", object{"uri": e.uri})
	check(err)
	if result.Overwrite == nil {
		log.Fatal("the editor would have had to ask")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	check(os.WriteFile(e.path, []byte(e.text), 0o644))
	e.saved = e.text
	e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.uri}})
}

func (e *editor) typeAt(offset int, text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	edit := textEdit{NewText: text}
	edit.Range.Start.Line, edit.Range.Start.Character = plaintext.Position(e.text, offset)
	edit.Range.End = edit.Range.Start
	e.apply(edit)
}

// apply changes the buffer and tells the server, whose copy changes in no other way. The caller holds the mutex.
func (e *editor) apply(edit textEdit) {
	offset := func(p position) int { return plaintext.Offset(e.text, p.Line, p.Character) }
	e.text = e.text[:offset(edit.Range.Start)] + edit.NewText + e.text[offset(edit.Range.End):]
	e.version++
	e.notify("textDocument/didChange", object{
		"textDocument":   object{"uri": e.uri, "version": e.version},
		"contentChanges": []object{{"range": edit.Range, "text": edit.NewText}},
	})
}

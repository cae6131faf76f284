package e2e

import (
	"encoding/json"
	"errors"
	"time"

	"hashline-ls/anchors"
	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/plaintext"
)

// simulated is what a world's typist and agents talk to.
type simulated interface {
	content() string
	typeAt(from, to int, text string)
	replaceAll(text string, reload bool)
	read(session string, offset, limit int) string
	// patch sends an op. If overtake is not nil, it may be called while the edit is on its way.
	patch(session string, op object, overtake func()) (r result, applied bool)
}

// overLSP is a real server and a fake editor.
type overLSP struct {
	*buffer
	w *world
}

func (s *overLSP) replaceAll(text string, reload bool) {
	if !reload {
		s.resend(text)
		return
	}
	s.close()
	s.buffer = s.open(s.uri, text)
}

func (s *overLSP) read(session string, offset, limit int) string {
	return lands(s.w, s.request("read", object{"session": session, "offset": offset, "limit": limit})).Text
}

// patch lets keystrokes overtake the edit, or the editor refuse it or report it late.
func (s *overLSP) patch(session string, op object, overtake func()) (r result, applied bool) {
	params, rng := object{"session": session, "edits": []object{op}}, s.w.rng
	if overtake == nil || rng.IntN(2) == 0 {
		r = s.request("apply", params)
		if overtake != nil && rng.IntN(8) == 0 && r.Code == "" {
			overtake()
		}
		return r, r.Code == "" && s.applyEdit(&r.workspaceEdit)
	}
	params["push"] = true
	answered := make(chan struct{}, 1)
	s.onPush(func(*workspaceEdit) string {
		switch roll := rng.IntN(4000); {
		case roll == 0:
			return "the buffer is locked"
		case roll < 800:
			overtake()
		case roll < 1600:
			s.lag(true)
		}
		return ""
	}, func() {
		go func() {
			s.lag(false)
			answered <- struct{}{}
		}()
	})
	r = s.request("apply", params)
	if r.Code == "" {
		select {
		case <-answered:
		case <-time.After(time.Minute):
			s.w.fail("the server reported an edit that the editor had not taken")
		}
	}
	return r, r.Code == ""
}

// sharedSession is the name of the session that two agents of a world use together.
const sharedSession = "shared"

// inLibrary is package edits alone, where a session can be a shared one.
type inLibrary struct {
	w        *world
	scheme   anchors.Scheme
	doc      *document.Document
	memories map[string]*edits.Memory
}

func (s *inLibrary) content() string { return s.doc.String() }

func (s *inLibrary) typeAt(from, to int, text string) {
	at := func(offset int) document.Position {
		line, column := plaintext.Position(s.content(), offset)
		return document.Position{Line: line, Column: column}
	}
	doc, err := s.doc.Change(at(from), at(to), text, document.UTF16)
	must(s.w, err)
	s.doc = doc
}

// replaceAll reloads as a new process does, from the encoded outline and memories.
func (s *inLibrary) replaceAll(text string, reload bool) {
	if !reload {
		s.doc = s.doc.Follow(text, document.LSP)
		return
	}
	doc, err := s.doc.Outline().Follow(text, document.LSP, s.doc.Look())
	must(s.w, err)
	s.doc = doc
	for _, memory := range s.memories {
		data, _ := memory.AppendBinary(nil)
		must(s.w, memory.UnmarshalBinary(data))
	}
}

func (s *inLibrary) reader(session string) edits.Reader {
	if s.memories[session] == nil {
		s.memories[session] = new(edits.Memory)
	}
	return edits.Reader{Doc: s.doc, Now: s.doc.Look(), Scheme: s.scheme, Memory: s.memories[session], Shared: session == sharedSession}
}

func (s *inLibrary) read(session string, offset, limit int) string {
	rows, _ := s.reader(session).Read(offset-1, limit)
	return string(rows)
}

func (s *inLibrary) patch(session string, op object, _ func()) (r result, applied bool) {
	data, _ := json.Marshal(op)
	ops, err := edits.ParseJSON(data)
	must(s.w, err)
	changes, err := edits.Plan(edits.File{Reader: s.reader(session), Ops: ops})
	if refusal, refused := errors.AsType[*edits.Refusal](err); refused {
		return result{Code: string(refusal.Code), Text: refusal.Text}, false
	}
	s.doc = changes[0].After
	changes[0].Landed(s.doc, s.doc.Look(), s.memories[session])
	return result{Text: string(changes[0].AppendReport(nil))}, true
}

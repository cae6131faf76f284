package e2e

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

func (e *editor) hear(method string) string {
	e.t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case message := <-e.heard:
			if message.method == method {
				return message.params
			}
		case <-timeout:
			e.t.Fatalf("the server did not send %s", method)
		}
	}
}

func TestLifecycle(t *testing.T) {
	p := newProject(t)
	cmd := p.command()
	e := connect(t, p.spawn(cmd))
	same(t, e.call("hashline/read", object{}, nil).Code, -32002)
	contains(t, e.call("initialize", options(object{"scheme": "md5"}), nil).Message, "compact, bigram, window")
	p.initialize(e, nil)
	same(t, e.call("initialize", object{}, nil).Code, jsonrpc2.InvalidRequest)
	same(t, e.call("no/such/method", nil, nil).Code, jsonrpc2.MethodNotFound)
	same(t, e.call("shutdown", nil, nil), nil)
	same(t, e.call("hashline/read", object{}, nil).Code, jsonrpc2.InvalidRequest)
	e.notify("exit", nil)
	must(t, cmd.Wait())

	cmd = p.command()
	p.initialize(connect(t, p.spawn(cmd)), nil).notify("exit", nil)
	_ = cmd.Wait()
	same(t, cmd.ProcessState.ExitCode(), 1)
}

func TestServerExitsWhenItsEditorDies(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	parent, server := exec.Command("sleep", "600"), p.command()
	must(t, parent.Start())
	e := p.initialize(connect(t, p.spawn(server)), object{"processId": parent.Process.Pid})
	e.settle()
	must(t, parent.Process.Kill())
	_ = parent.Wait()
	must(t, server.Wait()) // with its pipe still open
}

func TestLogsHoldNoText(t *testing.T) {
	p := newProject(t)
	log := p.write("log", "")
	e := p.initialize(connect(t, p.spawn(p.command("--log-file", log, "--log-level", "debug"))), nil)
	b := e.open("untitled:a", "secret\n")
	anchor := b.anchors()[0]
	b.typeAt(0, 0, "top ")
	contains(t, b.request("apply", object{"edits": replace(anchor, "secret")}).Text, "top secret")
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": b.uri}, "contentChanges": "secret"})
	e.settle()
	contains(t, readFile(t, log), "hashline/apply", "E_STALE_ANCHOR", "contentChanges")
	same(t, strings.Contains(readFile(t, log), "secret"), false)
}

func TestPositionEncodings(t *testing.T) {
	for encoding, column := range map[string]int{"utf-8": 7, "utf-16": 3, "utf-32": 2} {
		e := connect(t, newProject(t).serve())
		var answer struct {
			Capabilities struct{ PositionEncoding string }
		}
		same(t, e.call("initialize", object{"capabilities": object{"general": object{"positionEncodings": []string{encoding}}}}, &answer), nil)
		same(t, answer.Capabilities.PositionEncoding, encoding)
		b := e.open("custom-scheme://host/a", "名😀b\n")
		b.change(object{"range": object{"start": at(0, column), "end": at(0, column)}, "text": "a"}, "")
		r := lands(t, b.request("apply", object{"edits": replace(b.anchors()[0], "名😀!ab")}))
		same(t, r.DocumentChanges[0].Edits[0], textEdit{Range: textRange{position{0, column}, position{0, column}}, NewText: "!"})
	}
}

func TestChangesInOneEventApplyInOrder(t *testing.T) {
	b := newProject(t).editor(nil).open("untitled:a", "a\nb\n")
	anchor := b.anchors()[1]
	b.notify("textDocument/didChange", object{"textDocument": object{"uri": b.uri, "version": 2}, "contentChanges": []object{
		{"range": object{"start": at(0, 0), "end": at(0, 0)}, "text": "top\n"},
		{"range": object{"start": at(1, 0), "end": at(1, 99)}, "text": "A"},
	}})
	contains(t, lands(t, b.request("apply", object{"edits": replace(anchor, "B")})).Text, "|top\n", "|A\n", "|B\n")
}

func TestHintsAndConfiguration(t *testing.T) {
	e := newProject(t).editor(object{
		"initializationOptions": object{"hashLength": 4},
		"capabilities":          object{"workspace": object{"configuration": true, "inlayHint": object{"refreshSupport": true}}},
	})
	b := e.open("untitled:a", strings.Repeat("x\n", 12))
	configure := func(section object) {
		e.notify("workspace/didChangeConfiguration", object{"settings": object{"hashline": section}})
	}
	before := b.anchors()
	same(t, fmt.Sprintf("%q", b.hints(8, 10)), fmt.Sprintf(`["%7s " "%7s "]`, before[8], before[9]))

	configure(object{"scheme": "window", "hints": "tag"})
	e.hear("workspace/inlayHint/refresh")
	after := b.anchors()
	same(t, b.hints(0, 1)[0], "   "+strings.TrimPrefix(after[0], "1#")+" ")
	same(t, b.request("apply", object{"edits": replace(before[0], "y")}).Code, "E_INVALID_PATCH")
	lands(t, b.request("apply", object{"edits": replace(after[0], "y")}))

	configure(object{"hints": "loud"})
	contains(t, e.hear("window/showMessage"), "anchor, tag, off")
	same(t, b.anchors()[0], after[0])

	b.do(func() { e.configuration = object{"hints": "off", "replaceText": false, "grep": false} })
	e.notify("workspace/didChangeConfiguration", object{"settings": nil})
	e.hear("workspace/inlayHint/refresh")
	same(t, len(b.hints(0, 5)), 0)
	same(t, b.request("apply", object{"edits": object{"oldText": "x", "newText": "y"}}).Code, "E_DISABLED")
	same(t, e.ask("grep", object{"pattern": "x"}).Code, "E_DISABLED")
}

func TestWorkspaceFolders(t *testing.T) {
	p, other := newProject(t), newProject(t)
	e, path := p.editor(nil), other.write("a.txt", "a\n")
	change := func(kind string) string {
		e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{kind: []object{{"uri": uri.File(other.root)}}}})
		return e.ask("read", object{"path": path}).Code
	}
	same(t, change("added"), "")
	same(t, change("removed"), "E_OUTSIDE_WORKSPACE")
}

func TestPages(t *testing.T) {
	b := newProject(t).editor(nil).open("untitled:a", strings.Repeat("x\n", 2500)+strings.Repeat(strings.Repeat("y", 1000)+"\n", 100))
	first := b.request("read", nil)
	same(t, first.NextOffset, 2001)
	contains(t, first.Text, "offset 2001")
	second := b.request("read", object{"offset": "2501"})
	same(t, len(second.Text) < 30_000 && second.NextOffset > 2525, true)
	same(t, len(b.request("read", object{"limit": 9999, "anchors": true}).Anchors), 2600)
	contains(t, b.request("read", object{"offset": 9999}).Note, "past its last line")
}

func TestMalformedRequestsNameTheField(t *testing.T) {
	b := newProject(t).editor(nil).open("untitled:a", "a\n")
	for field, params := range map[string]object{"offset": {"offset": "x"}, "limit": {"limit": -1}, "ofset": {"ofset": 1}, "textDocument.uri": {"textDocument": object{"uri": 7}}} {
		contains(t, b.request("read", params).Text, "E_INVALID_REQUEST", field)
	}
	contains(t, b.request("apply", object{"edits": 7}).Text, "E_INVALID_PATCH", "edits")
	contains(t, b.request("apply", object{"edits": []object{{"op": "replace", "anchor": 1}}}).Text, "anchor")
	contains(t, b.call("textDocument/inlayHint", object{"range": object{"start": 1}}, nil).Message, "range.start")
	for _, params := range []any{nil, []int{1}, object{}} {
		for _, method := range []string{"read", "apply", "grep", "locate"} {
			same(t, b.ask(method, params).Code != "", true)
		}
	}
	same(t, len(b.anchors()), 1)
}

func TestADocumentOutOfStepRefusesPatches(t *testing.T) {
	ranged := func(line, character any) []object {
		return []object{{"range": object{"start": object{"line": line, "character": character}, "end": object{"line": line, "character": character}}, "text": "Z"}}
	}
	for name, change := range map[string]object{
		"a negative column":    {"contentChanges": ranged(0, -1)},
		"a line past the end":  {"contentChanges": ranged(99, 0)},
		"a wrong type":         {"contentChanges": ranged("0", 0)},
		"half a range":         {"contentChanges": ranged(0, nil)},
		"no text":              {"contentChanges": []object{{"Text": "Z"}}},
		"no changes":           {},
		"a version going back": {"contentChanges": ranged(1, 0), "textDocument": object{"uri": "untitled:a", "version": 0}},
	} {
		t.Run(name, func(t *testing.T) {
			e := newProject(t).editor(nil)
			b, other := e.open("untitled:a", "a\nb\n"), e.open("untitled:b", "c\n")
			patch := object{"edits": replace(b.anchors()[0], "A")}
			if change["textDocument"] == nil {
				change["textDocument"] = object{"uri": b.uri, "version": 2}
			}
			e.notify("textDocument/didChange", change)
			same(t, b.request("apply", patch).Code, "E_OUT_OF_SYNC")
			lands(t, other.request("apply", object{"edits": replace(other.anchors()[0], "C")}))
			b.resend("a\nb\nc\n")
			lands(t, b.request("apply", patch))
		})
	}
}

func TestNothingSentEndsTheServer(t *testing.T) {
	e := newProject(t).editor(nil)
	frame := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	sent := []string{
		frame(""), frame("{"), frame("[]"), frame("7"), frame(`{"id":1}`), frame(`{"jsonrpc":"2.0","id":999,"result":1}`), "\r\n", "noise\n",
		"Content-Length: many\r\n\r\n{}", frame(`{"jsonrpc":"2.0","id":{},"method":"hashline/read"}`),
		frame(`{"jsonrpc":"2.0","id":"deep","method":"hashline/apply","params":{"edits":` + strings.Repeat("[", 3_000_000) + strings.Repeat("]", 3_000_000) + `}}`),
	}
	for _, method := range []string{
		"$/foo", "$/cancelRequest", "initialized", "textDocument/didOpen", "textDocument/didChange", "textDocument/didSave", "textDocument/didClose",
		"workspace/didChangeConfiguration", "workspace/didChangeWorkspaceFolders", "hashline/apply",
	} {
		for _, params := range []string{`null`, `[]`, `{}`, `{"id":[],"event":1,"settings":{"hashline":{"scheme":1}}}`, `{"textDocument":{"uri":"untitled:never"},"contentChanges":[]}`} {
			sent = append(sent, frame(`{"jsonrpc":"2.0","method":"`+method+`","params":`+params+`}`))
		}
	}
	for message := range slices.Values(sent) {
		_, err := io.WriteString(e.wire, message)
		must(t, err)
	}
	b := e.open("untitled:a", "a\n")
	lands(t, b.request("apply", object{"edits": replace(b.anchors()[0], "A"), "push": true}))
	same(t, b.content(), "A\n")
}

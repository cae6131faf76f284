package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// built has the project run the real program, without the test's baggage or the race detector's.
func (p *project) built() *project {
	p.program = filepath.Join(filepath.Dir(p.root), "hashline-ls")
	build := exec.Command("go", "build", "-o", p.program, "../cmd/hashline-ls")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		p.t.Fatalf("%v: %s", err, output)
	}
	return p
}

// One server takes every excess in turn, with 400 MB of data and a minute of processor time to do it in.
func TestPastEachLimit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux's ulimit")
	}
	p := newProject(t).built()
	server := p.command()
	server.Path, server.Args = "/bin/sh", []string{"sh", "-c", `ulimit -d 400000 && ulimit -t 60 && exec "$0" --log-level error`, p.program}
	e := p.initialize(connect(t, p.spawn(server)), nil)
	b := e.open("untitled:small", "a\n")
	refused := func(r result, words ...string) {
		t.Helper()
		contains(t, r.Text, words...)
		lands(t, b.request("apply", pushing([]object{{"op": "insert_after", "anchor": b.anchors()[0], "lines": "b"}})))
	}

	head, tail, filler := `{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:huge","text":"`, `"}}}`, strings.Repeat("x", 1<<20)
	_, err := fmt.Fprintf(e.wire, "Content-Length: %d\r\n\r\n%s", len(head)+600*len(filler)+len(tail), head)
	for range 600 {
		_, _ = io.WriteString(e.wire, filler)
	}
	_, _ = io.WriteString(e.wire, tail)
	must(t, err)
	refused(e.ask("read", object{"textDocument": object{"uri": "untitled:huge"}}), "E_TOO_LARGE")
	refused(e.open("untitled:tall", strings.Repeat("\n", 5_000_001)).request("read", nil), "E_TOO_LARGE", "5000000 lines")

	must(t, os.Truncate(p.write("huge.txt", "a\n"), 50<<30))
	refused(e.ask("read", object{"path": "huge.txt"}), "E_TOO_LARGE", "128 MiB")
	refused(b.request("apply", object{"patch": strings.Repeat("- 1aa\n", 100_001)}), "at most 100000 ops")
	refused(b.request("apply", object{"edits": "[" + strings.Repeat("{},", 10_000_000) + "{}]"}), "E_TOO_LARGE")
	refused(b.request("apply", object{"edits": strings.Repeat("[", 1_000_000)}), "E_INVALID_PATCH", "depth")
	refused(b.request("apply", object{"edits": object{"op": "append", "lines": strings.Repeat("\n", 20_000_000)}}), "E_TOO_LARGE")
	refused(b.request("apply", object{"patch": "+ EOF\n~\n" + strings.Repeat("\n", 20_000_000) + "~\n"}), "E_TOO_LARGE")
	var files strings.Builder
	for i := range 2001 {
		fmt.Fprintf(&files, "@@ %d.txt\n+ EOF\n~x\n", i)
	}
	refused(e.ask("apply", object{"patch": files.String()}), "E_TOO_LARGE", "2000 files")
	refused(e.ask("grep", object{"pattern": strings.Repeat("a", 4097)}), "4096")
	refused(e.ask("grep", object{"pattern": "(((a{100}){100}){100})"}), "E_INVALID_REQUEST")
	refused(e.ask("grep", object{"pattern": "a", "limit": 10_001}), "from 1 to 10000")
	p.write("many.txt", strings.Repeat("match\n", 1000))
	r := lands(t, e.ask("grep", object{"pattern": "match"}))
	same(t, r.Matches == 100 && r.Truncated, true)
}

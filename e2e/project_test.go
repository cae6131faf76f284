package e2e

import (
	"context"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"go.lsp.dev/uri"
	"go.uber.org/zap"

	"hashline-ls/internal/cli"
	"hashline-ls/internal/state"
	"hashline-ls/lsp"
)

// The test binary stands in for hashline-ls, under that name on PATH.
func TestMain(m *testing.M) {
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	// The tests may be run by an agent, whose host must not be taken for theirs.
	_, _ = os.Unsetenv("CLAUDE_CODE_SESSION_ID"), os.Unsetenv("CODEX_THREAD_ID")
	testscript.Main(m, map[string]func(){"hashline-ls": func() { os.Exit(cli.Main("test", os.Args[1:])) }})
}

// project is a workspace with a state folder of its own.
type project struct {
	t           testing.TB
	root, state string
	home        string
	program     string
	patience    time.Duration
}

func newProject(t testing.TB) *project {
	// Not t.TempDir, whose path may be too long for a socket.
	folder, err := os.MkdirTemp("", "hl")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	folder, err = filepath.EvalSymlinks(folder)
	must(t, err)
	p := &project{t: t, root: filepath.Join(folder, "root"), state: filepath.Join(folder, "state"), home: filepath.Join(folder, "home"), program: "hashline-ls", patience: 30 * time.Second}
	must(t, os.Mkdir(p.root, 0o755))
	return p
}

func (p *project) journal() string { return filepath.Join(p.home, "hashline-ls", "journal") }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%.3000s", part, text)
		}
	}
}

func lands(t testing.TB, r result) result {
	t.Helper()
	if r.Code != "" {
		t.Fatalf("refused: %.3000s", r.Text)
	}
	return r
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func (p *project) write(name, text string) string {
	path := filepath.Join(p.root, name)
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(p.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// serve runs a server in this process, and returns the editor's end of the wire.
func (p *project) serve() net.Conn {
	ours, theirs := net.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = lsp.Serve(context.Background(), theirs, lsp.Config{Root: p.root, State: state.At(p.state), Journal: p.journal(), Log: zap.NewNop(), Patience: p.patience})
	}()
	p.t.Cleanup(func() {
		ours.Close()
		<-ended
	})
	return ours
}

// editor starts one, with these parameters for initialize.
func (p *project) editor(params object) *editor { return p.initialize(connect(p.t, p.serve()), params) }

func (p *project) initialize(e *editor, params object) *editor {
	p.t.Helper()
	all := object{"processId": nil, "rootUri": uri.File(p.root), "capabilities": plugged}
	maps.Copy(all, params)
	if failure := e.call("initialize", all, nil); failure != nil {
		p.t.Fatal(failure)
	}
	e.notify("initialized", object{})
	return e
}

func options(given object) object { return object{"initializationOptions": given} }

func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.program, args...)
	cmd.Dir, cmd.Env = p.root, append(os.Environ(), state.Variable+"="+p.state, "XDG_STATE_HOME="+p.home, "HOME="+p.home)
	return cmd
}

// spawn runs a server as a process, and returns the editor's end of the wire.
func (p *project) spawn(cmd *exec.Cmd) io.ReadWriteCloser {
	in, err := cmd.StdinPipe()
	must(p.t, err)
	out, err := cmd.StdoutPipe()
	must(p.t, err)
	must(p.t, cmd.Start())
	p.t.Cleanup(func() {
		in.Close()
		_ = cmd.Wait()
	})
	return struct {
		io.Reader
		io.WriteCloser
	}{out, in}
}

// run runs the command line, and returns all that it printed and whether it succeeded.
func (p *project) run(input string, args ...string) (string, bool) {
	cmd := p.command(args...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	return string(output), err == nil
}

// cli is run for a command that must succeed.
func (p *project) cli(args ...string) string {
	p.t.Helper()
	output, ok := p.run("", args...)
	if !ok {
		p.t.Fatalf("%v: %s", args, output)
	}
	return output
}

// awaitUnsaved waits until so many buffers are on record as having unsaved work.
func (p *project) awaitUnsaved(count int) {
	p.t.Helper()
	same(p.t, eventually(func() bool {
		records, _ := os.ReadDir(filepath.Join(p.state, "unsaved"))
		return len(records) == count && !slices.ContainsFunc(records, func(r os.DirEntry) bool {
			info, err := r.Info()
			return err != nil || info.Size() == 0
		})
	}), true)
}

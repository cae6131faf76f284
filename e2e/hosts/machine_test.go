//go:build hosts

package hosts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds each wait. It is long, since a host takes many seconds to start on a busy machine.
const patience = 3 * time.Minute

// machine is a user's computer: an empty home, a git project, and Neovim with unsaved work in notes.txt.
type machine struct {
	*testing.T
	host            *host
	model           *model
	folder, project string
	program         string // hashline-ls, which is not on the host's PATH
	env             []string
}

const (
	savedText   = "north\neast\nsouth\nwest\n"
	personsLine = "typed by the person"
)

func newMachine(t *testing.T, h *host) *machine {
	// Not t.TempDir, whose path may be too long for a socket.
	folder, err := os.MkdirTemp("", "hl")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	folder, err = filepath.EvalSymlinks(folder)
	must(t, err)
	m := &machine{T: t, host: h, model: newModel(t), folder: folder, project: folder + "/project", program: folder + "/Ann's tools/hashline-ls"}
	m.link(os.Getenv("HASHLINE_LS"), m.program)
	m.link(h.program(t), folder+"/bin/"+h.name)
	for _, name := range []string{"node", "git"} {
		path, err := exec.LookPath(name)
		must(t, err)
		m.link(path, folder+"/bin/"+name)
	}
	for _, name := range []string{"home", "tmp"} {
		must(t, os.Mkdir(folder+"/"+name, 0o700))
	}
	// Nothing is inherited, so a host cannot find the keys or the settings of whoever runs the tests.
	m.env = []string{
		"PATH=" + folder + "/bin:/usr/bin:/bin", "HOME=" + folder + "/home", "TMPDIR=" + folder + "/tmp", "SHELL=/bin/bash", "LANG=C.UTF-8",
		"HASHLINE_STATE_DIR=" + folder + "/state", "XDG_STATE_HOME=" + folder + "/home/moved-state",
		"HTTPS_PROXY=" + m.model.url, "HTTP_PROXY=" + m.model.url, "NO_PROXY=127.0.0.1",
	}
	m.write("project/notes.txt", savedText)
	m.write("project/closed.txt", "one\ntwo\n")
	m.run("git", "init", "--quiet")
	m.run("git", "add", ".")
	m.run("git", "-c", "user.name=test", "-c", "user.email=test", "commit", "--quiet", "--message", "Start")
	h.configure(m)
	m.startNeovim()
	return m
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *machine) link(target, path string) {
	must(m.T, os.MkdirAll(filepath.Dir(path), 0o755))
	must(m.T, os.Symlink(target, path))
}

// write writes a text, or any other value as JSON, to a path below the machine's folder.
func (m *machine) write(name string, content any) {
	text, isText := content.(string)
	if !isText {
		text = encode(content)
	}
	path := filepath.Join(m.folder, name)
	must(m.T, os.MkdirAll(filepath.Dir(path), 0o755))
	must(m.T, os.WriteFile(path, []byte(text), 0o644))
}

func (m *machine) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(m.folder, name))
	return string(data)
}

// command returns a command whose children end with it when the test does.
func (m *machine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	if program == m.host.name {
		program = m.folder + "/bin/" + program
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.project, append([]string{"PWD=" + m.project}, m.env...), time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func (m *machine) try(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(m.Context(), patience)
	defer cancel()
	output, err := m.command(ctx, program, args...).CombinedOutput()
	return string(output), err
}

func (m *machine) run(program string, args ...string) string {
	m.Helper()
	output, err := m.try(program, args...)
	if err != nil {
		m.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return output
}

func (m *machine) startNeovim() {
	plugin, err := filepath.Abs("../../nvim-client")
	must(m.T, err)
	editor := m.command(m.Context(), "nvim", "--clean", "-n", "--headless", "--listen", m.folder+"/nvim", "--cmd", "set runtimepath+="+plugin, "notes.txt")
	editor.Env = append(editor.Env, "PATH="+filepath.Dir(m.program)+":"+m.folder+"/bin")
	must(m.T, editor.Start())
	m.Cleanup(func() { _ = editor.Wait() })
	served := func() string {
		output, _ := m.try(m.program, "read", "--json", "notes.txt")
		return output
	}
	m.await(served, `"source":"editor"`)
	m.vim(fmt.Sprintf("append(0, %q)", personsLine))
	m.await(served, personsLine)
}

func (m *machine) vim(expression string) string {
	return m.run("nvim", "--clean", "--headless", "--server", m.folder+"/nvim", "--remote-expr", expression)
}

func (m *machine) buffer() string { return strings.TrimSpace(m.vim(`join(getline(1, "$"), ",")`)) }

func (m *machine) changes() string { return m.run(m.program, "changes", "--json") }

// await waits until a text has a part.
func (m *machine) await(text func() string, part string) {
	m.Helper()
	for deadline := time.Now().Add(patience / 6); !strings.Contains(text(), part); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.Fatalf("%q never came in:\n%s", part, text())
		}
	}
}

func (m *machine) has(text string, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			m.Fatalf("%q is not in:\n%.4000s", part, text)
		}
	}
}

func (m *machine) lacks(text, part string) {
	m.Helper()
	if strings.Contains(text, part) {
		m.Fatalf("%q is in:\n%.4000s", part, text)
	}
}

// anchor returns the anchor of the row with a text.
func (m *machine) anchor(reply, text string) string {
	m.Helper()
	match := regexp.MustCompile(`(\d+[a-z]+)\|` + regexp.QuoteMeta(text)).FindStringSubmatch(reply)
	if match == nil {
		m.Fatalf("there is no row %q in:\n%.4000s", text, reply)
	}
	return match[1]
}

// agent is a running host, whose model the test plays.
type agent struct {
	*machine
	// first is the host's first request, which lists the tools.
	first string
	// latest is the request that the next turn answers.
	latest prompt
	exited chan error
}

// start sets the host up, approves our edit tool as a user would, and runs the host with these arguments besides its usual ones.
func (m *machine) start(args ...string) *agent {
	m.setUp()
	m.approveEdits()
	return m.launch(args...)
}

func (m *machine) setUp() {
	m.run(m.program, "setup", "--yes", "--allow")
	if m.host.name == "codex" {
		m.trustCodexHooks()
	}
}

// approveEdits adds the rules that docs/agents.md gives.
func (m *machine) approveEdits() {
	switch settings := m.read(m.host.settings); m.host.name {
	case "claude":
		m.write("project/.claude/settings.local.json", withAllowRule(m.T, m.read("project/.claude/settings.local.json"), m.host.prefix+"hashline_edit"))
	case "codex":
		const table = `[plugins."hashline@hashline-ls".mcp_servers.hashline.tools.hashline_edit]`
		if !strings.Contains(settings, table) {
			m.write(m.host.settings, settings+"\n"+table+"\napproval_mode = \"approve\"\n")
		}
	case "gemini":
		m.write("home/.gemini/policies/mine.toml", `[[rule]]
mcpName = "hashline"
toolName = "hashline_edit"
modes = ["autoEdit"]
decision = "allow"
priority = 1
`)
	}
}

// withAllowRule returns Claude Code's settings with one more rule.
func withAllowRule(t *testing.T, text, rule string) any {
	settings := map[string]map[string][]string{"permissions": {}}
	if text != "" {
		must(t, json.Unmarshal([]byte(text), &settings))
	}
	settings["permissions"]["allow"] = append(settings["permissions"]["allow"], rule)
	return settings
}

func (m *machine) launch(args ...string) *agent {
	m.Helper()
	a := &agent{machine: m, exited: make(chan error, 1)}
	cmd := m.command(m.Context(), m.host.name, m.host.arguments(args)...)
	go func() {
		output, err := cmd.CombinedOutput()
		if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			a.exited <- fmt.Errorf("%w\n%s", err, output)
		}
		close(a.exited)
	}()
	m.Cleanup(func() { <-a.exited })
	a.first = a.listen().body
	return a
}

func (a *agent) listen() prompt {
	a.Helper()
	select {
	case next := <-a.model.prompts:
		a.latest = next
		return next
	case err := <-a.exited:
		a.Fatalf("the host ended early: %v", err)
	case <-time.After(patience):
		a.Fatal("the host sent no request")
	}
	return prompt{}
}

// call plays one turn, and returns all that the host then tells the model.
func (a *agent) call(call toolCall) string {
	a.Helper()
	a.latest.reply <- call
	news := a.listen().news
	a.Logf("%s %s\n%.1500s", call.name, encode(call.input), news)
	return news
}

// use calls one of our tools.
func (a *agent) use(tool string, input object) string {
	a.Helper()
	return a.call(toolCall{a.host.namespace, a.host.prefix + "hashline_" + tool, input})
}

// replace replaces one line of notes.txt through our edit tool.
func (a *agent) replace(anchor, line string) string {
	a.Helper()
	return a.edit("notes.txt", object{"op": "replace", "anchor": anchor, "lines": []string{line}})
}

// create makes a file through our edit tool.
func (a *agent) create(path string) string {
	a.Helper()
	return a.edit(path, object{"op": "write", "lines": []string{"new"}})
}

func (a *agent) edit(path string, op object) string {
	a.Helper()
	return a.use("edit", object{"files": []object{{"path": path, "edits": []object{op}}}})
}

// finish ends the conversation, and waits for the host to end without an error.
func (a *agent) finish() {
	a.Helper()
	a.latest.reply <- toolCall{}
	select {
	case err := <-a.exited:
		must(a.T, err)
	case <-time.After(patience):
		a.Fatal("the host did not end")
	}
}

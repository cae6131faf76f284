package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.lsp.dev/uri"

	"hashline-ls/anchors"
)

// mcpAgent is the SDK's client, with a process of "hashline-ls mcp".
type mcpAgent struct {
	t testing.TB
	*mcp.ClientSession
}

func (p *project) agent(flags ...string) *mcpAgent {
	return p.connect(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil), "", flags...)
}

func (p *project) connect(client *mcp.Client, revision string, flags ...string) *mcpAgent {
	transport := &mcp.CommandTransport{Command: p.command(append([]string{"mcp"}, flags...)...)}
	session, err := client.Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	must(p.t, err)
	p.t.Cleanup(func() { _ = session.Close() })
	return &mcpAgent{p.t, session}
}

func (a *mcpAgent) use(tool string, arguments any) result {
	a.t.Helper()
	answer, err := a.CallTool(context.Background(), &mcp.CallToolParams{Name: "hashline_" + tool, Arguments: arguments})
	if err != nil {
		a.t.Error(err)
		return result{Code: "failure"}
	}
	r := result{Text: answer.Content[0].(*mcp.TextContent).Text}
	if answer.IsError {
		r.Code, _, _ = strings.Cut(r.Text, ":")
	}
	return r
}

func (a *mcpAgent) read(path string) string {
	return lands(a.t, a.use("read", object{"path": path})).Text
}

func (a *mcpAgent) edit(path string, edits []object) result {
	return a.use("edit", object{"path": path, "edits": edits})
}

// anchorOf finds the row with a text, under the default scheme.
func anchorOf(t testing.TB, reply, text string) string {
	t.Helper()
	match := regexp.MustCompile(`(?m)(\d+[a-z]{2})\|` + regexp.QuoteMeta(text) + `$`).FindStringSubmatch(reply)
	if match == nil {
		t.Errorf("no row %q in:\n%s", text, reply)
		return ""
	}
	return match[1]
}

func TestToolDescriptionsAndTheirExamples(t *testing.T) {
	for _, scheme := range anchors.Names {
		p := newProject(t)
		path, a := p.write("area.go", "func area(r float64) float64 {\n\treturn 3 * r * r\n}\n"), p.agent("--scheme", scheme)
		listed, err := a.ListTools(t.Context(), nil)
		must(t, err)
		descriptions := map[string]string{}
		for _, tool := range listed.Tools {
			descriptions[strings.TrimPrefix(tool.Name, "hashline_")] = tool.Description
			schema, _ := json.Marshal(tool.InputSchema)
			same(t, regexp.MustCompile(`(one|any|all)Of|"type":\[|\$ref`).Match(schema), false)
		}
		rows, _, _ := strings.Cut(a.read("area.go"), "[")
		contains(t, descriptions["read"], rows)
		example := regexp.MustCompile(`(?m)^\{.*\}$`)
		contains(t, lands(t, a.use("grep", json.RawMessage(example.FindString(descriptions["grep"])))).Text, "return 3")
		lands(t, a.use("edit", json.RawMessage(example.FindString(descriptions["edit"]))))
		contains(t, readFile(t, path), "{\n\treturn math.Pi * r * r\n}")
	}
}

func TestOptionsTakeToolsAway(t *testing.T) {
	listed, err := newProject(t).agent("--grep=false", "--replaceText=false").ListTools(t.Context(), nil)
	must(t, err)
	all, _ := json.Marshal(listed.Tools)
	same(t, len(listed.Tools) == 4 && !strings.Contains(string(all), "replace_text"), true)
}

func TestAgentOnDisk(t *testing.T) {
	p := newProject(t)
	path, a := p.write("a.txt", "a\nb\n"), p.agent()
	rows := a.read("a.txt")
	contains(t, rows, "from the disk")
	p.write("a.txt", "top\na\nb\n")
	edits, _ := json.Marshal(replace(anchorOf(t, rows, "b"), "B"))
	contains(t, lands(t, a.use("edit", object{"file_path": path, "edits": string(edits), "save": "false", "session": nil})).Text, "on disk")
	same(t, readFile(t, path), "top\na\nB\n")
	same(t, p.agent().edit("a.txt", replace(anchorOf(t, a.read("a.txt"), "a"), "A")).Code, "E_UNSEEN_ANCHOR")
	same(t, a.use("read", object{"path": "../state"}).Code, "E_OUTSIDE_WORKSPACE")
	same(t, a.use("read", object{"path": "/etc/passwd", "origin": object{"roots": []string{"/"}}}).Code, "E_INVALID_REQUEST")
	same(t, a.use("read", object{"textDocument": object{"uri": "file:///etc/passwd"}}).Code, "E_OUTSIDE_WORKSPACE")
}

func TestBadLinesAndAnEarlyEndOfInput(t *testing.T) {
	p := newProject(t)
	path, server := p.write("a.txt", "a\n"), p.command("mcp")
	server.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{bad

[]
{"id":7,"method":"ping"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"hashline_edit","arguments":{"path":"a.txt","edits":{"op":"append","lines":"b"}}}}`)
	replies, err := server.Output()
	must(t, err)
	contains(t, string(replies), `{"jsonrpc":"2.0","error":{"code":-32700`, `"id":7,"error":{"code":-32600`, "Patched a.txt")
	same(t, readFile(t, path), "a\nb\n")
}

// Each agent counts on a line of its own and leaves a line for each count, while a person adds lines anywhere.
func TestEightAgentsAndATypist(t *testing.T) {
	const agents = 8
	for where, rounds := range map[string]int{"editor": 250, "disk": 40} {
		t.Run(where, func(t *testing.T) {
			p := newProject(t)
			var want []string
			for i := range agents {
				want = append(want, fmt.Sprintf("agent %d at 0", i))
			}
			path := p.write("shared.txt", strings.Join(want, "\n")+"\n")
			var b *buffer
			if want = nil; where == "editor" {
				b = p.editor(nil).openFile(path)
			}
			var working sync.WaitGroup
			landed := make(chan struct{}, agents*rounds)
			for i := range agents {
				a := p.agent()
				for round := range rounds {
					want = append(want, fmt.Sprintf("agent %d did %d", i, round))
				}
				want = append(want, fmt.Sprintf("agent %d at %d", i, rounds))
				working.Go(func() {
					reply := a.use("grep", object{"pattern": fmt.Sprintf("agent %d at", i)}).Text
					for round := 0; round < rounds && !t.Failed(); round++ {
						counter := anchorOf(t, reply, fmt.Sprintf("agent %d at %d", i, round))
						r := a.edit("shared.txt", replace(counter, fmt.Sprintf("agent %d did %d", i, round), fmt.Sprintf("agent %d at %d", i, round+1)))
						if reply = r.Text; r.Code == "E_AMBIGUOUS_ANCHOR" { // a chance repeat of a name, which one retry settles
							round--
						} else if r.Code != "" {
							t.Error(r.Text)
						} else {
							landed <- struct{}{}
						}
					}
				})
			}
			go func() {
				working.Wait()
				close(landed)
			}()
			for range landed {
				if b != nil {
					want = append(want, fmt.Sprintf("typed %d", len(want)))
					b.do(func() {
						at := strings.LastIndex(b.text[:rand.IntN(len(b.text))], "\n") + 1
						b.splice(at, at, want[len(want)-1]+"\n")
					})
				}
			}
			got := readFile(t, path)
			if b != nil {
				got = b.content()
			}
			lines := strings.Split(strings.TrimSuffix(got, "\n"), "\n")
			same(t, slices.Equal(slices.Sorted(slices.Values(lines)), slices.Sorted(slices.Values(want))), true)
			left, _ := os.ReadDir(p.root)
			same(t, len(left), 1)
		})
	}
}

func TestToolsAreFewAndSmall(t *testing.T) {
	p := newProject(t)
	listed, err := p.agent().ListTools(t.Context(), nil)
	must(t, err)
	var printed mcp.ListToolsResult
	must(t, json.Unmarshal([]byte(output(t, p.command("tools"))), &printed))
	same(t, len(listed.Tools), 5)
	same(t, len(printed.Tools), 5)
	size := 0
	for _, tool := range printed.Tools {
		same(t, slices.ContainsFunc(listed.Tools, func(other *mcp.Tool) bool { return reflect.DeepEqual(tool, other) }), true)
		schema, _ := json.Marshal(tool.InputSchema)
		if tool.Name != "hashline_lookup" {
			size += len(tool.Description) + len(schema)
		}
	}
	if size > 6000 {
		t.Errorf("read, grep, files and edit take %d bytes", size)
	}
}

// A field that is advertised and then refused as unknown would fail every model that uses it.
func TestEveryAdvertisedFieldIsKnown(t *testing.T) {
	a := newProject(t).agent()
	listed, err := a.ListTools(t.Context(), nil)
	must(t, err)
	var sample func(schema object) any
	sample = func(schema object) any {
		switch schema["type"] {
		case "object":
			value := object{}
			for name, property := range schema["properties"].(object) {
				value[name] = sample(property.(object))
			}
			return value
		case "array":
			return []any{sample(schema["items"].(object))}
		}
		return map[any]any{"string": "x", "integer": 1, "boolean": false}[schema["type"]]
	}
	for _, tool := range listed.Tools {
		name, arguments := strings.TrimPrefix(tool.Name, "hashline_"), sample(tool.InputSchema.(object)).(object)
		arguments["wait_for_previous"] = true
		if reply := a.use(name, arguments).Text; strings.Contains(reply, "malformed") {
			t.Errorf("%s: %s", name, reply)
		}
		arguments["pth"] = "x"
		contains(t, a.use(name, arguments).Text, "malformed", "pth")
	}
}

//nolint:staticcheck // MCP has deprecated roots, but hosts still name their folders by them.
func TestTheClientsFoldersAreTheWorkspace(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			p := newProject(t)
			p.write("a.txt", "main\n")
			root := func(path, text string) *mcp.Root {
				return &mcp.Root{URI: string(uri.File(filepath.Dir(p.write(path, text))))}
			}
			first, second := root("one/a.txt", "first\n"), root("two 2/a.txt", "second\n")
			client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
			client.AddRoots(first)
			a := p.connect(client, revision)
			contains(t, a.read("a.txt"), "first")
			same(t, a.use("read", object{"path": "../a.txt"}).Code, "E_OUTSIDE_WORKSPACE")
			client.AddRoots(second)
			client.RemoveRoots(first.URI)
			contains(t, a.read("a.txt"), "second")
		})
	}
}

func TestEachRevision(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "caf\xe9\n")
	for _, revision := range mcp.SupportedProtocolVersions() {
		a := p.connect(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil), revision)
		same(t, a.InitializeResult().ProtocolVersion, revision)
		contains(t, a.InitializeResult().Instructions, "unsaved work")
		contains(t, a.read("a.txt"), "caf\uFFFD")
		_, err := a.CallTool(t.Context(), &mcp.CallToolParams{Name: "missing"})
		contains(t, fmt.Sprint(err), `no tool "missing"`)
	}
	server := p.command("mcp")
	server.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"1999-01-01"}}
{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2999-01-01"}}}
{"jsonrpc":"2.0","id":3,"method":"prompts/list"}`)
	contains(t, output(t, server), `"protocolVersion":"2025-11-25"`, `"id":2,"error":{"code":-32022`, `"requested":"2999-01-01"`, `"id":3,"error":{"code":-32601`)
}

// Package mcpserver offers a workspace's requests as MCP tools.
package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/hosts"
	"hashline-ls/internal/workspace"
)

// Config describes a server.
type Config struct {
	Workspace *workspace.Workspace
	Version   string
	// Session is the session of calls that name none. If it is empty, the host's agents are told apart where possible.
	Session string
	Host    hosts.Server
}

type server struct {
	Config
	roots clientRoots
}

// toolFunc answers one call with the text for the model.
type toolFunc func(ctx context.Context, call hosts.Call, arguments []byte) (string, error)

// Serve runs a server until its input or ctx ends, and the calls under way have been answered.
func Serve(ctx context.Context, in io.Reader, out io.Writer, config Config) error {
	config.Host.Base.Session = rand.Text()
	s := &server{Config: config}
	sdk := mcp.NewServer(&mcp.Implementation{Name: "hashline-ls", Version: config.Version}, &mcp.ServerOptions{
		Instructions:            instructions,
		Capabilities:            &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Experimental: map[string]any{hosts.CodexSandbox: struct{}{}}},
		RootsListChangedHandler: s.roots.forget,
	})
	funcs := map[string]toolFunc{readName: s.read, editName: s.edit, grepName: s.grep, filesName: s.files}
	for _, tool := range Tools(config.Workspace.Settings()) {
		if funcs[tool.Name] != nil {
			sdk.AddTool(tool, s.handler(funcs[tool.Name]))
		}
	}
	wire := newTransport(in, out)
	session, err := sdk.Connect(context.WithoutCancel(ctx), wire, nil)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	select {
	case err = <-ended:
	case <-ctx.Done():
		wire.drain()
	}
	return err
}

// handler makes a refusal a result, which the model sees; a protocol error may reach only the host.
func (s *server) handler(tool toolFunc) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (_ *mcp.CallToolResult, err error) {
		defer func() {
			if recover() != nil {
				err = fmt.Errorf("an internal fault:\n%s", debug.Stack())
			}
		}()
		roots, question := s.roots.find(ctx, request)
		if question != nil {
			return question, nil
		}
		call := hosts.Call{Meta: request.Params.Meta, Roots: roots}
		if client := request.Session.InitializeParams(); client != nil && client.ClientInfo != nil {
			call.Client = client.ClientInfo.Name
		}
		text, err := tool(ctx, call, withoutHostFields(request.Params.Arguments))
		refusal, refused := errors.AsType[*edits.Refusal](err)
		if refused {
			text = refusal.Text
		} else if err != nil {
			return nil, err
		}
		return &mcp.CallToolResult{IsError: refused, Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	}
}

// withoutHostFields drops the field that Gemini CLI adds to every schema, and then forwards.
// Any other unknown field is still refused, since it may be a misspelt one that matters.
func withoutHostFields(arguments []byte) []byte {
	const added = "wait_for_previous"
	var fields map[string]jsontext.Value
	if !bytes.Contains(arguments, []byte(added)) || json.Unmarshal(arguments, &fields) != nil {
		return arguments
	}
	delete(fields, added)
	rest, _ := json.Marshal(fields)
	return rest
}

// ask decodes a call's arguments into params, of which sender is a part, and makes the request.
func ask[Params, Result any](ctx context.Context, s *server, call hosts.Call, arguments []byte, params *Params, sender *api.Sender,
	request func(context.Context, workspace.Caller, *Params) (*Result, error),
) (*Result, error) {
	if err := api.Decode(arguments, params); err != nil {
		return nil, err
	}
	call.Session = cmp.Or(sender.Session, s.Session)
	sender.Session, sender.Author = "", "" // The host says who the author is, not the model.
	return request(ctx, s.Host.Caller(call), params)
}

func (s *server) read(ctx context.Context, call hosts.Call, arguments []byte) (string, error) {
	params := &api.ReadParams{}
	result, err := ask(ctx, s, call, arguments, params, &params.Sender, s.Workspace.Read)
	if err != nil {
		return "", err
	}
	return withNote(result.Text, result.Note), nil
}

func (s *server) grep(ctx context.Context, call hosts.Call, arguments []byte) (string, error) {
	params := &api.GrepParams{}
	result, err := ask(ctx, s, call, arguments, params, &params.Sender, s.Workspace.Grep)
	if err != nil {
		return "", err
	}
	return withNote(result.Text, result.Note), nil
}

func (s *server) files(ctx context.Context, call hosts.Call, arguments []byte) (string, error) {
	params := &api.FilesParams{}
	result, err := ask(ctx, s, call, arguments, params, &params.Sender, s.Workspace.Files)
	if err != nil {
		return "", err
	}
	return withNote(result.Text, result.Note), nil
}

func (s *server) edit(ctx context.Context, call hosts.Call, arguments []byte) (string, error) {
	params := &api.ApplyParams{}
	result, err := ask(ctx, s, call, arguments, params, &params.Sender, s.push)
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(result.Diff+result.Text, "\n"), nil
}

func (s *server) push(ctx context.Context, caller workspace.Caller, params *api.ApplyParams) (*api.ApplyResult, error) {
	params.Push = true
	return s.Workspace.Apply(ctx, caller, params)
}

func withNote(rows, note string) string { return rows + "[" + note + "]" }

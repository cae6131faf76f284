// Package mcpserver offers a workspace's read, edit and grep as MCP tools.
package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/workspace"
)

type server struct {
	workspace *workspace.Workspace
	caller    workspace.Caller
}

// New returns an MCP server. Its calls belong to the named session, or without a name to one of its own.
func New(w *workspace.Workspace, version, session string) *mcp.Server {
	if session == "" {
		session = rand.Text()
	}
	s := &server{w, workspace.Caller{Session: session, Agent: true}}
	settings := w.Settings()
	tools := mcp.NewServer(&mcp.Implementation{Name: "hashline-ls", Version: version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	handlers := map[string]mcp.ToolHandler{readName: handler(s.read), editName: handler(s.edit), grepName: handler(s.grep)}
	for _, tool := range Tools(settings) {
		if handle := handlers[tool.Name]; handle != nil {
			tools.AddTool(tool, handle)
		}
	}
	return tools
}

// handler makes a refusal a result, which the model sees; a protocol error may reach only the host.
func handler[Params any](tool func(context.Context, *Params) (string, error)) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (_ *mcp.CallToolResult, err error) {
		defer func() {
			if recover() != nil {
				err = fmt.Errorf("an internal fault:\n%s", debug.Stack())
			}
		}()
		var text string
		params := new(Params)
		err = api.Decode(request.Params.Arguments, params)
		if err == nil {
			text, err = tool(ctx, params)
		}
		refusal, refused := errors.AsType[*edits.Refusal](err)
		if refused {
			text = refusal.Text
		} else if err != nil {
			return nil, err
		}
		return &mcp.CallToolResult{IsError: refused, Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	}
}

func (s *server) read(ctx context.Context, params *api.ReadParams) (string, error) {
	result, err := s.workspace.Read(ctx, s.caller, params)
	if err != nil {
		return "", err
	}
	return withNote(result.Text, result.Note), nil
}

func (s *server) grep(ctx context.Context, params *api.GrepParams) (string, error) {
	result, err := s.workspace.Grep(ctx, s.caller, params)
	if err != nil {
		return "", err
	}
	return withNote(result.Text, result.Note), nil
}

func (s *server) edit(ctx context.Context, params *api.ApplyParams) (string, error) {
	params.Push = true
	result, err := s.workspace.Apply(ctx, s.caller, params)
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(result.Diff+result.Text, "\n"), nil
}

func withNote(rows, note string) string { return rows + "[" + note + "]" }

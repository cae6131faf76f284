package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/hosts"
	"hashline-ls/internal/workspace"
)

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// call answers tools/call. It makes a refusal a result, which the model sees; a protocol error may reach only the host.
func (s *server) call(ctx context.Context, from *client, r *request) (_ fields, err error) {
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("an internal fault:\n%s", debug.Stack())
		}
	}()
	if !slices.ContainsFunc(s.tools, func(tool Tool) bool { return tool.Name == r.Name }) {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, fmt.Sprintf("there is no tool %.100q", r.Name))
	}
	roots, question := s.roots.find(s.conn, from, r)
	if question != nil {
		return question, nil
	}
	c := toolCall{s, hosts.Call{Client: from.Info.Name, Meta: r.Meta, Roots: roots}, withoutHostFields(r.Arguments)}
	text, err := c.run(ctx, r.Name)
	refusal, refused := errors.AsType[*edits.Refusal](err)
	if refused {
		return fields{"content": []textContent{{"text", refusal.Text}}, "isError": true}, nil
	}
	return fields{"content": []textContent{{"text", text}}}, err
}

// withoutHostFields drops the field that Gemini CLI adds to every schema, and then forwards.
// Any other unknown field is still refused, since it may be a misspelt one that matters.
func withoutHostFields(arguments []byte) []byte {
	const added = "wait_for_previous"
	var given map[string]jsontext.Value
	if !bytes.Contains(arguments, []byte(added)) || json.Unmarshal(arguments, &given) != nil {
		return arguments
	}
	delete(given, added)
	rest, _ := json.Marshal(given)
	return rest
}

// toolCall is one call of a tool.
type toolCall struct {
	*server
	host      hosts.Call
	arguments []byte
}

// run returns the text for the model.
func (c toolCall) run(ctx context.Context, tool string) (string, error) {
	w := c.Workspace
	switch tool {
	case readName:
		params := &api.ReadParams{}
		return ask(ctx, c, params, &params.Sender, w.Read, func(r *api.ReadResult) string { return withNote(r.Text, r.Note) })
	case grepName:
		params := &api.GrepParams{}
		return ask(ctx, c, params, &params.Sender, w.Grep, func(r *api.GrepResult) string { return withNote(r.Text, r.Note) })
	case filesName:
		params := &api.FilesParams{}
		return ask(ctx, c, params, &params.Sender, w.Files, func(r *api.FilesResult) string { return withNote(r.Text, r.Note) })
	case lookupName:
		params := &api.LookupParams{}
		return ask(ctx, c, params, &params.Sender, w.Lookup, func(r *api.LookupResult) string { return withNote(r.Text, r.Note) })
	default:
		params := &api.ApplyParams{}
		return ask(ctx, c, params, &params.Sender, c.push, func(r *api.ApplyResult) string { return strings.TrimSuffix(r.Diff+r.Text, "\n") })
	}
}

// ask decodes a call's arguments into params, of which sender is a part, makes the request and renders its result.
func ask[Params, Result any](
	ctx context.Context, c toolCall, params *Params, sender *api.Sender,
	request func(context.Context, workspace.Caller, *Params) (*Result, error), render func(*Result) string,
) (string, error) {
	if err := api.Decode(c.arguments, params); err != nil {
		return "", err
	}
	c.host.Session = cmp.Or(sender.Session, c.Session)
	sender.Session, sender.Author = "", "" // The host says who the author is, not the model.
	caller, err := c.Host.Caller(c.host)
	if err != nil {
		return "", err
	}
	result, err := request(ctx, caller, params)
	if err != nil {
		return "", err
	}
	return render(result), nil
}

func (s *server) push(ctx context.Context, caller workspace.Caller, params *api.ApplyParams) (*api.ApplyResult, error) {
	params.Push = true
	return s.Workspace.Apply(ctx, caller, params)
}

func withNote(rows, note string) string { return rows + "[" + note + "]" }

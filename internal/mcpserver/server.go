// Package mcpserver offers a workspace's requests as MCP tools, on standard input and output.
//
// It speaks MCP itself, since a server of tools needs only five methods. The official SDK would double the cost of a
// call, and slow the start of every command by a third. The tests use that SDK as their client.
package mcpserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"hashline-ls/internal/hosts"
	"hashline-ls/internal/workspace"
)

const (
	callMethod = "tools/call"
	// closeTimeout is how long calls may go on once the server has been told to end.
	closeTimeout = 15 * time.Second
	// unsupportedRevision is MCP's error code for a request in a revision that the server does not speak.
	unsupportedRevision jsonrpc2.Code = -32022
)

// revisions are those of MCP that we speak, the newest first. In the newest, each request introduces its client.
// In the others, a client introduces itself once, with "initialize".
var revisions = []string{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// Config describes a server.
type Config struct {
	Workspace *workspace.Workspace
	Version   string
	// Session is the session of calls that name none. If it is empty, the host's agents are told apart where possible.
	Session string
	Host    *hosts.Server
}

type server struct {
	Config
	conn  *conn
	tools []Tool
	roots clientRoots
	// initialized is the client as "initialize" introduced it.
	initialized atomic.Pointer[client]
}

// client is how a client introduces itself.
type client struct {
	Revision     string       `json:"protocolVersion"`
	Info         clientInfo   `json:"clientInfo"`
	Capabilities capabilities `json:"capabilities"`
}

type clientInfo struct {
	Name string `json:"name"`
}

type capabilities struct {
	Roots *struct{} `json:"roots"`
}

// clientInMeta is a client as the _meta of a request introduces it.
type clientInMeta struct {
	Revision     string       `json:"io.modelcontextprotocol/protocolVersion"`
	Info         clientInfo   `json:"io.modelcontextprotocol/clientInfo"`
	Capabilities capabilities `json:"io.modelcontextprotocol/clientCapabilities"`
}

func (c *client) isStateless() bool { return c.Revision >= revisions[0] }

// request holds the parameters of any request but "initialize".
type request struct {
	Meta      jsontext.Value `json:"_meta"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	// State and Responses are set when a call is repeated with the answer to our question.
	State     string         `json:"requestState"`
	Responses map[string]any `json:"inputResponses"`
}

// fields is a JSON object of a result.
type fields = map[string]any

// Serve runs a server until its input or ctx ends, and the calls under way have been answered.
func Serve(ctx context.Context, in io.Reader, out io.Writer, config Config) (err error) {
	config.Host.Base.Session = rand.Text()
	s := &server{Config: config, tools: Tools(config.Workspace.Settings())}
	s.initialized.Store(&client{})
	s.conn = newConn(out, s.handle)
	inputEnded, closed := make(chan error, 1), make(chan struct{})
	go func() { inputEnded <- s.conn.listen(in) }()
	select {
	case err = <-inputEnded:
	case <-ctx.Done():
	}
	go func() {
		s.conn.close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closeTimeout):
	}
	return err
}

func (s *server) handle(ctx context.Context, method string, params jsontext.Value) (any, error) {
	switch method {
	case "initialize":
		return s.initialize(params)
	case "ping":
		return fields{}, nil
	case "notifications/roots/list_changed":
		s.roots.stale.Store(true)
		return nil, nil
	}
	r := &request{}
	if err := decodeParams(params, r); err != nil {
		return nil, err
	}
	from, err := s.clientOf(r)
	if err != nil {
		return nil, err
	}
	var result fields
	switch method {
	case "server/discover":
		result = cacheable(s.describe())
		result["supportedVersions"] = revisions
	case "tools/list":
		result = cacheable(fields{"tools": s.tools})
	case callMethod:
		result, err = s.call(ctx, from, r)
	default:
		err = jsonrpc2.NewError(jsonrpc2.MethodNotFound, fmt.Sprintf("there is no method %.100q", method))
	}
	if err == nil && from.isStateless() {
		result["_meta"] = fields{"io.modelcontextprotocol/serverInfo": s.info()}
		if result["resultType"] == nil {
			result["resultType"] = "complete"
		}
	}
	return result, err
}

func decodeParams(data jsontext.Value, params any) error {
	if data == nil {
		return nil
	}
	if err := json.Unmarshal(data, params, lenient); err != nil {
		return jsonrpc2.NewError(jsonrpc2.InvalidParams, "the parameters are malformed: "+err.Error())
	}
	return nil
}

// initialize agrees to the client's revision if we speak it, and else offers the newest that has this method.
func (s *server) initialize(params jsontext.Value) (fields, error) {
	from := &client{}
	if err := decodeParams(params, from); err != nil {
		return nil, err
	}
	if !slices.Contains(revisions[1:], from.Revision) {
		from.Revision = revisions[1]
	}
	s.initialized.Store(from)
	result := s.describe()
	result["protocolVersion"], result["serverInfo"] = from.Revision, s.info()
	return result, nil
}

func (s *server) clientOf(r *request) (*client, error) {
	from := &client{}
	switch err := decodeParams(r.Meta, (*clientInMeta)(from)); {
	case err != nil:
		return nil, err
	case !from.isStateless():
		return s.initialized.Load(), nil
	case !slices.Contains(revisions, from.Revision):
		data, _ := json.Marshal(fields{"supported": revisions, "requested": from.Revision}, lenient)
		return nil, &jsonrpc2.Error{Code: unsupportedRevision, Message: "this revision of MCP is not supported", Data: data}
	}
	return from, nil
}

func (s *server) info() fields { return fields{"name": "hashline-ls", "version": s.Version} }

func (s *server) describe() fields {
	offered := fields{"tools": fields{}, "experimental": fields{hosts.CodexSandbox: fields{}}}
	return fields{"capabilities": offered, "instructions": instructions}
}

// cacheable adds the fields that the newest revision requires of a list. Ours depend on flags, so they are not to be kept.
func cacheable(result fields) fields {
	result["ttlMs"], result["cacheScope"] = 0, "private"
	return result
}

// Package lsp is the language server: messages in, hints and WorkspaceEdits out.
//
// Messages are handled in the order in which they arrive, on the goroutine that reads them. A request leaves that
// line only when it is about to wait, so nothing that waits delays a keystroke. No message ends the server but exit.
package lsp

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"hashline-ls/internal/api"
	"hashline-ls/internal/config"
	"hashline-ls/internal/rpc"
	"hashline-ls/internal/state"
	"hashline-ls/internal/workspace"
)

// Config describes a server.
type Config struct {
	Version string
	// Options are those of the command line. The editor's take precedence.
	Options config.Options
	// Root is the workspace of an editor that has no folder open.
	Root  string
	State *state.Folder
	// Journal is the folder of the review journal.
	Journal string
	Log     *zap.Logger
	// Patience is how long the editor may take over one answer. Zero means five seconds.
	Patience time.Duration
}

// ErrNoShutdown reports that "exit" came without "shutdown", for which LSP asks for exit status 1.
var ErrNoShutdown = errors.New(`the editor sent "exit" without "shutdown"`)

type server struct {
	Config
	conn jsonrpc2.Conn
	ctx  context.Context
	exit context.CancelCauseFunc

	// Set once, by initialize.
	client    client
	workspace *workspace.Workspace
	// Only for the goroutine that reads.
	folders []string
	tidying *time.Timer

	agents   agents
	stopping sync.Once
	mu       sync.Mutex
	shutDown bool
	// configurations counts the changes of configuration, so that a late answer does not undo a newer one.
	configurations int
}

// Serve talks to one editor until it exits or dies, or ctx ends.
func Serve(ctx context.Context, editor io.ReadWriteCloser, c Config) error {
	s := &server{Config: c}
	s.ctx, s.exit = context.WithCancelCause(ctx)
	stream := rpc.NewStream(editor)
	stream.Lost, stream.Ended = s.lost, func() { s.exit(nil) }
	s.conn = jsonrpc2.NewConn(stream)
	s.conn.Go(s.ctx, newPeer(s.Log, false).handler(s.call, s.notify))
	<-s.ctx.Done()
	if asked := s.stop(func() {}); !asked && errors.Is(context.Cause(s.ctx), ErrNoShutdown) {
		return ErrNoShutdown
	}
	return nil
}

// stop hands the open files back to the disk, and reports whether that had been done already.
func (s *server) stop(yield func()) bool {
	s.mu.Lock()
	already, w := s.shutDown, s.workspace
	s.shutDown = true
	s.mu.Unlock()
	yield() // a push that is under way still needs the editor's answer
	if w != nil {
		s.stopping.Do(func() {
			w.Shutdown()
			s.agents.drain()
		})
	}
	return already
}

// unavailable returns the error for a message that comes before initialize or after shutdown.
func (s *server) unavailable() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, `the server has shut down; send "exit"`)
	case s.workspace == nil:
		return jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), `send "initialize" first`)
	}
	return nil
}

func (s *server) call(r *request) (any, error) {
	if r.method == protocol.MethodInitialize {
		return s.initialize(r.params)
	}
	if err := s.unavailable(); err != nil {
		return nil, err
	}
	switch r.method {
	case protocol.MethodTextDocumentInlayHint:
		return s.hints(r)
	case protocol.MethodShutdown:
		s.stop(r.caller.Yield)
		return nil, nil
	}
	return s.route(r)
}

// route answers the hashline/* requests.
func (s *server) route(r *request) (any, error) {
	method := workspace.MethodNamed(r.method)
	if method == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "there is no method %.80q", r.method)
	}
	return method(r.ctx, s.workspace, r.caller, r.params)
}

// Call implements [workspace.Editor].
func (s *server) Call(ctx context.Context, method string, params, result any) error {
	return rpc.CallInto(ctx, s.conn, method, params, result)
}

// Notify implements [workspace.Editor].
func (s *server) Notify(method string, params any) {
	if data, err := rpc.Marshal(params); err == nil {
		_ = s.conn.Notify(s.ctx, method, data) // It fails only when the editor has gone.
	}
}

func (s *server) notify(method string, params []byte) error {
	if method == protocol.MethodExit {
		s.exit(ErrNoShutdown) // unless it has come
		return nil
	}
	if s.unavailable() != nil {
		return nil // as LSP asks
	}
	switch method {
	case protocol.MethodTextDocumentDidChange:
		return s.didChange(params)
	case protocol.MethodTextDocumentDidOpen:
		return s.didOpen(params)
	case protocol.MethodTextDocumentDidSave:
		return s.workspace.Saved(uriIn(params))
	case protocol.MethodTextDocumentDidClose:
		return s.workspace.Close(uriIn(params))
	case protocol.MethodInitialized:
		s.registerConfiguration()
		return s.didChangeConfiguration([]byte("{}"))
	case api.MethodDidNotSave:
		var named api.WillSaveParams
		err := decode(params, &named)
		s.workspace.NotSaved(named.URI)
		return err
	case api.MethodPresent:
		return s.present(params)
	case protocol.MethodWorkspaceDidChangeConfiguration:
		return s.didChangeConfiguration(params)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return s.didChangeFolders(params)
	}
	return s.workspace.LanguageNotification(method, params)
}

func (s *server) present(data []byte) error {
	var params struct {
		Present bool `json:"present"`
	}
	if err := decode(data, &params); err != nil {
		return err
	}
	return s.workspace.SetPresent(params.Present)
}

// warn tells the person of something that they can mend.
func (s *server) warn(message string) {
	s.Log.Warn(message)
	_ = s.conn.Notify(s.ctx, protocol.MethodWindowShowMessage, protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: "hashline-ls: " + message})
}

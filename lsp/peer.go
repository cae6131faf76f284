package lsp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/rpc"
	"hashline-ls/internal/workspace"
)

// maxWaiting is how many requests of one connection may be under way.
const maxWaiting = 1024

// peer is the other end of a connection: the editor, or an agent on the socket.
type peer struct {
	log     *zap.Logger
	session string
	agent   bool

	mu      sync.Mutex
	waiting map[jsonrpc2.ID]context.CancelFunc
}

// request is one call. Its params are valid until it yields.
type request struct {
	ctx    context.Context
	method string
	params []byte
	caller workspace.Caller
}

func newPeer(log *zap.Logger, agent bool) *peer {
	return &peer{log: log, session: rand.Text(), agent: agent, waiting: map[jsonrpc2.ID]context.CancelFunc{}}
}

// handler keeps from the library each thing for which it would close the connection: a panic, and a notification's error.
func (p *peer) handler(call func(*request) (any, error), notify func(method string, params []byte) error) jsonrpc2.Handler {
	return func(ctx context.Context, message *jsonrpc2.Request) (result any, err error) {
		start := time.Now()
		defer func() {
			if cause := recover(); cause != nil {
				err = p.panicked(cause)
			}
			p.record(message, time.Since(start), err)
			if !message.IsCall() {
				err = nil
			} else if err != nil {
				result, err = nil, rpc.Failure(err)
			}
		}()
		switch {
		case message.IsCall():
			return p.answer(ctx, message, call)
		case message.Method() == protocol.MethodCancelRequest:
			return nil, p.cancel(message.Params())
		}
		return nil, notify(message.Method(), message.Params())
	}
}

func (p *peer) answer(ctx context.Context, message *jsonrpc2.Request, call func(*request) (any, error)) (any, error) {
	// The library reuses its own context as soon as the handler returns.
	own, cancel := context.WithCancel(jsonrpc2.DetachContext(ctx))
	id, yielded := message.ID(), false
	defer func() {
		if cancel(); yielded {
			p.mu.Lock()
			defer p.mu.Unlock()
			delete(p.waiting, id)
		}
	}()
	yield := func() {
		if !yielded {
			p.mu.Lock()
			yielded, p.waiting[id] = true, cancel
			p.mu.Unlock()
			jsonrpc2.Async(ctx)
		}
	}
	p.mu.Lock()
	crowded := len(p.waiting) >= maxWaiting
	p.mu.Unlock()
	if crowded && message.Method() != protocol.MethodShutdown {
		return nil, edits.Refuse(api.Busy, "%d requests are under way on this connection. Wait for their answers.", maxWaiting)
	}
	result, err := call(&request{own, message.Method(), message.Params(), workspace.Caller{Session: p.session, Shared: true, Agent: p.agent, Yield: yield}})
	if _, encoded := result.(jsonrpc2.RawMessage); encoded || err != nil {
		return result, err
	}
	return rpc.Marshal(result)
}

func (p *peer) cancel(data []byte) error {
	var params struct {
		ID any `json:"id"`
	}
	err := json.Unmarshal(data, &params)
	id := jsonrpc2.NewStringID(fmt.Sprint(params.ID))
	if number, isNumber := params.ID.(float64); isNumber {
		id = jsonrpc2.NewNumberID(int64(number))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel := p.waiting[id]; cancel != nil {
		cancel()
	}
	return err
}

func (p *peer) panicked(cause any) error {
	if _, isRuntime := cause.(runtime.Error); !isRuntime {
		cause = fmt.Sprintf("a %T", cause) // it might quote a file
	}
	p.log.Error("panic", zap.Any("cause", cause), zap.Stack("stack"))
	return errors.New("an internal fault; the server's log has the details")
}

// record logs a message. Of a refusal it logs only the code, since the text has rows of the file.
func (p *peer) record(message *jsonrpc2.Request, took time.Duration, err error) {
	level := zap.DebugLevel
	if err != nil && !message.IsCall() {
		level = zap.WarnLevel
	}
	if entry := p.log.Check(level, "handled"); entry != nil {
		if refusal, refused := errors.AsType[*edits.Refusal](err); refused {
			err = errors.New(string(refusal.Code))
		}
		entry.Write(zap.String("method", message.Method()), zap.Bool("agent", p.agent), zap.Duration("took", took), zap.Error(err))
	}
}

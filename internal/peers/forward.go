package peers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"go.lsp.dev/jsonrpc2"

	"hashline-ls/internal/api"
	"hashline-ls/internal/rpc"
)

// Why a request was not sent. The server has then done nothing.
var (
	ErrGone   = errors.New("the editor has gone")
	ErrSilent = errors.New("the editor's server is not answering")
)

// ErrNoAnswer reports a request that was sent and not answered, so that its outcome is unknown.
var ErrNoAnswer = errors.New("the editor's server has not answered")

// VersionError reports a server that does not speak this process's protocol.
type VersionError struct{ Version string }

func (e *VersionError) Error() string { return "the editor runs hashline-ls " + e.Version }

// Wait says how long a server may take.
type Wait struct{ Handshake, Answer time.Duration }

type connection struct {
	jsonrpc2.Conn
	socket net.Conn
}

// Forward sends a request to a server. A refusal comes back as an [*edits.Refusal].
//
// A handshake goes ahead of every request. It compares protocols, and it shows that the server is running: a patch that
// waited in the socket of a suspended one would land when nobody expects it any more.
func Forward[Result any](ctx context.Context, d *Directory, to Peer, wait Wait, method string, params any) (*Result, error) {
	conn, _, err := d.connect(ctx, to, wait.Handshake)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, wait.Answer)
	defer cancel()
	result, err := rpc.Call[Result](limited, conn, method, params)
	if err != nil && !rpc.IsAnswer(err) {
		conn.socket.Close() // This also cancels the request, if it is still waiting there.
		return nil, fmt.Errorf("%w (%w)", ErrNoAnswer, err)
	}
	d.keep(to, conn)
	return result, err
}

// Greet shakes hands with a server, and sends it nothing else.
func (d *Directory) Greet(ctx context.Context, to Peer, wait time.Duration) (*api.HelloResult, error) {
	conn, hello, err := d.connect(ctx, to, wait)
	if err == nil {
		d.keep(to, conn)
	}
	return hello, err
}

func (d *Directory) connect(ctx context.Context, to Peer, wait time.Duration) (*connection, *api.HelloResult, error) {
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for {
		conn := d.take(to)
		reused := conn != nil
		if !reused {
			socket, err := new(net.Dialer).DialContext(limited, "unix", to.join(socketName))
			if err != nil && !to.alive() {
				return nil, nil, ErrGone
			} else if err != nil {
				return nil, nil, err
			}
			conn = &connection{jsonrpc2.NewConn(rpc.NewStream(socket)), socket}
			conn.Go(context.Background(), jsonrpc2.MethodNotFoundHandler)
		}
		hello, err := rpc.Call[api.HelloResult](limited, conn, api.MethodHello, struct{}{})
		if err == nil && hello.Protocol == api.Protocol {
			return conn, hello, nil
		}
		conn.socket.Close()
		failure, failed := errors.AsType[*jsonrpc2.Error](err)
		switch {
		case err == nil:
			return nil, nil, &VersionError{hello.Version}
		case failed && failure.Code == jsonrpc2.MethodNotFound:
			return nil, nil, &VersionError{"0.1.0"} // It is the only release without a handshake.
		case rpc.IsAnswer(err):
			return nil, nil, err
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case limited.Err() != nil:
			return nil, nil, ErrSilent
		case !reused:
			return nil, nil, ErrGone
		}
	}
}

func (d *Directory) take(to Peer) *connection {
	d.mu.Lock()
	defer d.mu.Unlock()
	conn := d.idle[to]
	delete(d.idle, to)
	return conn
}

func (d *Directory) keep(to Peer, conn *connection) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.idle[to] != nil {
		conn.socket.Close()
		return
	}
	d.idle[to] = conn
}

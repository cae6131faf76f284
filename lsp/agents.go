package lsp

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/rpc"
)

const (
	// maxAgents is how many connections of other processes are served at once.
	maxAgents = 256
	// agentTime is how long an agent may take to read a reply, so one that has stopped reading goes away.
	agentTime = 90 * time.Second
)

// agents counts the connections of other processes, and their requests that are under way.
type agents struct{ connections, requests atomic.Int32 }

// drain gives the requests that are under way a moment to be answered.
func (a *agents) drain() {
	const poll = 5 * time.Millisecond
	for waited := time.Duration(0); a.requests.Load() > 0 && waited < time.Second; waited += poll {
		time.Sleep(poll)
	}
}

// ServeAgent implements [workspace.Editor].
func (s *server) ServeAgent(agent net.Conn) {
	defer agent.Close()
	defer s.agents.connections.Add(-1)
	crowded := s.agents.connections.Add(1) > maxAgents
	if crowded {
		_ = agent.SetDeadline(time.Now().Add(time.Second))
	}
	// A request outlives the editor, and goes on with the disk. It ends with its agent.
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.ctx))
	defer cancel()
	stream := rpc.NewStream(agent)
	stream.Ended = cancel
	conn := jsonrpc2.NewConn(stream)
	call := func(r *request) (any, error) {
		if crowded {
			return nil, edits.Refuse(api.Busy, "The editor is serving %d agents already. Send the request again shortly.", maxAgents)
		}
		s.agents.requests.Add(1)
		defer s.agents.requests.Add(-1)
		defer func() { _ = agent.SetWriteDeadline(time.Now().Add(agentTime)) }()
		return s.route(r)
	}
	conn.Go(ctx, newPeer(s.Log, true).handler(call, func(string, []byte) error { return nil }))
	<-conn.Done()
}

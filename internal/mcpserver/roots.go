package mcpserver

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hashline-ls/internal/hosts"
)

const (
	rootsMethod  = "roots/list"
	rootsTimeout = 5 * time.Second
)

// clientRoots tracks the client's working folders. MCP has deprecated roots, but they are the only way
// in which Claude Code and Gemini CLI tell a server of a worktree or an added folder.
type clientRoots struct {
	// stale says that the client has reported a change. It needs no lock, which a call holds while it waits for the client.
	stale atomic.Bool

	// mu guards the fields below.
	mu sync.Mutex
	// known says that the client need not be asked again until it reports a change.
	known   bool
	folders []string
}

// find returns the folders, or else a result that makes the client repeat the call with them.
func (c *clientRoots) find(to *conn, from *client, r *request) (folders []string, question fields) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stale.Swap(false) {
		c.known = false
	}
	switch {
	case c.known || from.Capabilities.Roots == nil:
	case !from.isStateless():
		ctx, cancel := context.WithTimeout(context.Background(), rootsTimeout)
		defer cancel()
		c.take(to.ask(ctx, rootsMethod))
		c.known = true
	case r.State == "":
		requests := fields{rootsMethod: fields{"method": rootsMethod, "params": fields{}}}
		return nil, fields{"resultType": "input_required", "inputRequests": requests, "requestState": rootsMethod}
	default:
		c.take(r.Responses[rootsMethod])
		// This revision has no notice of a change, so a client that has folders is asked in every call.
		c.known = len(c.folders) == 0
	}
	return c.folders, nil
}

// take notes the local folders in a result of roots/list. A client that has failed to answer keeps those that it had.
func (c *clientRoots) take(result any) {
	answer, _ := result.(fields)
	roots, answered := answer["roots"].([]any)
	if answered {
		c.folders = nil
	}
	for _, root := range roots {
		described, _ := root.(fields)
		address, _ := described["uri"].(string)
		if folder, isLocal := hosts.FolderOf(address); isLocal {
			c.folders = append(c.folders, folder)
		}
	}
}

package mcpserver

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hashline-ls/internal/hosts"
)

const (
	// statelessRevision is the first revision in which a server asks a client for something by returning the question.
	statelessRevision = "2026-07-28"
	rootsQuestion     = "roots"
	rootsTimeout      = 5 * time.Second
)

// clientRoots tracks the client's working folders. MCP has deprecated roots, but they are the only way
// in which Claude Code and Gemini CLI tell a server of a worktree or an added folder.
type clientRoots struct {
	mu sync.Mutex
	// known says that folders holds the client's answer, and that it will tell us of a change.
	known   bool
	folders []string
}

func (c *clientRoots) forget(context.Context, *mcp.RootsListChangedRequest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known = false
}

// find returns the folders, or else a result that makes the client repeat the call with them.
func (c *clientRoots) find(ctx context.Context, request *mcp.CallToolRequest) (folders []string, question *mcp.CallToolResult) {
	c.mu.Lock()
	defer c.mu.Unlock()
	client := request.Session.InitializeParams()
	switch {
	case c.known:
	case client == nil || client.Capabilities == nil || !offersRoots(client.Capabilities):
	case client.ProtocolVersion < statelessRevision:
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rootsTimeout)
		defer cancel()
		// A client that fails to answer is not asked again, and keeps the folders that it had.
		if answer, err := request.Session.ListRoots(ctx, nil); err == nil {
			c.folders = foldersOf(answer)
		}
		c.known = true
	case request.Params.RequestState == "":
		return nil, &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{rootsQuestion: &mcp.ListRootsParams{}}, RequestState: rootsQuestion}
	default:
		if answer, answered := request.Params.InputResponses[rootsQuestion].(*mcp.ListRootsResult); answered {
			c.folders = foldersOf(answer)
		}
		// This revision has no notice of a change, so a client that has folders is asked in every call.
		c.known = len(c.folders) == 0
	}
	return c.folders, nil
}

// offersRoots looks at both of the SDK's fields, since it fills in the one or the other by revision.
func offersRoots(capabilities *mcp.ClientCapabilities) bool {
	return capabilities.RootsV2 != nil || capabilities.Roots.ListChanged
}

func foldersOf(answer *mcp.ListRootsResult) []string {
	var folders []string
	for _, root := range answer.Roots {
		if folder, isLocal := hosts.FolderOf(root.URI); isLocal {
			folders = append(folders, folder)
		}
	}
	return folders
}

package workspace

import (
	"context"
	"fmt"
	"net"

	"hashline-ls/document"
	"hashline-ls/internal/api"
	"hashline-ls/internal/overlay"
)

// Editor is the connection to the editor whose documents a workspace tracks. Package lsp implements it.
type Editor interface {
	// Call sends a request, and waits for its result until ctx ends.
	Call(ctx context.Context, method string, params, result any) error
	// Notify sends a notification.
	Notify(method string, params any)
	// ServeAgent answers the requests of another process, until the connection ends.
	ServeAgent(conn net.Conn)
}

// Client is what an editor has said of itself.
type Client struct {
	Name     string
	PID      int
	Dialect  document.Dialect
	Encoding document.Encoding
	// These are the capabilities of docs/editor-protocol.md.
	SafeApply, Buffers, Merge, Review, Languages, Restores bool
	// DocumentChanges and CreateFiles are LSP's own capabilities for a WorkspaceEdit.
	DocumentChanges, CreateFiles bool
	// EndsLines says that the editor gives the first line of an empty buffer an ending, as it does every line.
	EndsLines bool
	// Annotate says that edits are to carry an annotation, without which VS Code may misplace them.
	Annotate bool
}

// ask sends the editor a request, and waits for as long as it may take over one answer.
func ask[Result any](ctx context.Context, r *request, method string, params any) (*Result, error) {
	r.yield()
	ctx, cancel := context.WithTimeout(ctx, r.patience)
	defer cancel()
	result := new(Result)
	if err := r.editor.Call(ctx, method, params, result); err != nil {
		return nil, err
	}
	return result, nil
}

// tell gives the person a line about a buffer.
func (w *Workspace) tell(b *overlay.Buffer, kind api.NoticeKind, format string, args ...any) {
	if w.client.Merge {
		w.editor.Notify(api.MethodNotice, api.Notice{URI: b.URI, Kind: kind, Message: fmt.Sprintf(format, args...)})
	}
}

// count returns a number with its noun.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

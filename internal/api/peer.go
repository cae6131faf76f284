package api

import (
	"hashline-ls/edits"
	"hashline-ls/internal/config"
)

// Protocol numbers the requests between one hashline-ls and another. It goes up whenever they change.
const Protocol = 2

// The requests that only one hashline-ls sends to another.
const (
	MethodHello  = "hashline/hello"
	MethodStatus = "hashline/status"
)

// Gone is the refusal of a server whose window has gone. The process that forwarded the request tries elsewhere.
const Gone edits.Code = "E_EDITOR_GONE"

// HelloResult is the result of hashline/hello, the handshake. Every release must be able to read it.
type HelloResult struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
}

// Origin is the workspace, the options and the limits of the process that first took a request.
type Origin struct {
	Roots   []string       `json:"roots"`
	Dir     string         `json:"dir,omitzero"` // where relative paths start, if not in the roots
	Options config.Options `json:"options"`
	// Shared says that several agents may be using the session.
	Shared bool `json:"shared,omitzero"`
	// FromEditor says that the request is another editor's own, and no agent's.
	FromEditor bool `json:"fromEditor,omitzero"`
	// Room is how many bytes of rows the reply may have, or 0 for no bound.
	Room int `json:"room,omitzero"`
	// These are what the agent's host allows; see workspace.Caller.
	ReadOnly   bool     `json:"readOnly,omitzero"`
	WriteRoots []string `json:"writeRoots,omitzero"`
	DenyRead   []string `json:"denyRead,omitzero"`
	DenyWrite  []string `json:"denyWrite,omitzero"`
}

// StatusParams are the parameters of hashline/status. With a file, the answer waits for that file's merge.
// Without one it lists every open file as it was last seen.
type StatusParams struct {
	Target
	Sender
	// Cursor asks where the person is.
	Cursor bool `json:"cursor,omitzero"`
}

// StatusResult is the result of hashline/status.
type StatusResult struct {
	// Dirty says that the file has unsaved work, and SafeApply that its editor can take a push.
	Dirty     bool       `json:"dirty"`
	SafeApply bool       `json:"safeApply"`
	Files     []OpenFile `json:"files,omitzero"`
}

// OpenFile is a file that an editor has open.
type OpenFile struct {
	Path     string `json:"path"` // real and absolute
	Unsaved  bool   `json:"unsaved,omitzero"`
	Conflict bool   `json:"conflict,omitzero"`
	// Warning is the text of W_CONFLICT, if the request named the file.
	Warning string `json:"warning,omitzero"`
	// Selection is the first and last line of the person's selection, from 1, if this is the active file.
	Selection *[2]int `json:"selection,omitzero"`
}

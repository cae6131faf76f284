// Package api holds the parameters and results of the hashline/* requests, which editors, the command line and MCP
// all send. docs/protocol.md describes them.
package api

import (
	"github.com/go-json-experiment/json/jsontext"

	"hashline-ls/edits"
)

// The requests to a server.
const (
	MethodRead   = "hashline/read"
	MethodGrep   = "hashline/grep"
	MethodApply  = "hashline/apply"
	MethodLocate = "hashline/locate"
	MethodFiles  = "hashline/files"
)

// The refusals that concern files and editors. Package edits has those that concern a patch.
const (
	StaleVersion     edits.Code = "E_STALE_VERSION"
	Unconfirmed      edits.Code = "E_UNCONFIRMED"
	InvalidRequest   edits.Code = "E_INVALID_REQUEST"
	Disabled         edits.Code = "E_DISABLED"
	FileNotFound     edits.Code = "E_FILE_NOT_FOUND"
	NotText          edits.Code = "E_BINARY_FILE"
	ReadOnly         edits.Code = "E_READ_ONLY"
	OutsideWorkspace edits.Code = "E_OUTSIDE_WORKSPACE"
	IO               edits.Code = "E_IO"
	PartlyApplied    edits.Code = "E_PARTLY_APPLIED"
	NotOpen          edits.Code = "E_NOT_OPEN"
	OutOfSync        edits.Code = "E_OUT_OF_SYNC"
	UnsafeEditor     edits.Code = "E_UNSAFE_EDITOR"
	EditorRefused    edits.Code = "E_EDITOR_REFUSED"
	TwoEditors       edits.Code = "E_TWO_EDITORS"
	Busy             edits.Code = "E_BUSY"
	Secret           edits.Code = "E_SECRET"
	NotAllowed       edits.Code = "E_NOT_ALLOWED"
	FileExists       edits.Code = "E_FILE_EXISTS"
	UnsavedWork      edits.Code = "E_UNSAVED_WORK"
	NotSaved         edits.Code = "E_NOT_SAVED"
	OtherVersion     edits.Code = "E_OTHER_VERSION"
	NoSuchHunk       edits.Code = "E_NO_SUCH_HUNK"
	CannotRevert     edits.Code = "E_CANNOT_REVERT"
)

// Conflict is the warning that a file on disk has a change which could not be merged with the person's.
const Conflict edits.Code = "W_CONFLICT"

// Source says where a request found a file's text.
type Source string

// The sources.
const (
	Editor Source = "editor"
	Disk   Source = "disk"
	Both   Source = "editor and disk"
)

// Document is LSP's identifier of a document.
type Document struct {
	URI     string `json:"uri"`
	Version *int   `json:"version"`
}

// Target names a file, by URI or by path.
type Target struct {
	TextDocument *Document `json:"textDocument,omitzero"`
	Path         string    `json:"path,omitzero"`
	FilePath     string    `json:"file_path,omitzero"` // Grok Build's name for Path
}

// Sender says whom a request is for.
type Sender struct {
	Session string `json:"session,omitzero"`
	// Agent is set by an editor that relays an agent's request, and Author is that agent's name in review.
	Agent  Bool   `json:"agent,omitzero"`
	Author string `json:"author,omitzero"`
	// Origin is set by a process that forwards a request to an editor's server.
	Origin *Origin `json:"origin,omitzero"`
}

// From returns the sender of the request that embeds it.
func (s *Sender) From() *Sender { return s }

// ReadParams are the parameters of hashline/read.
type ReadParams struct {
	Target
	Sender
	Offset  Int  `json:"offset,omitzero"`
	Limit   Int  `json:"limit,omitzero"`
	Anchors Bool `json:"anchors,omitzero"`
	// Outline asks for the first lines of blocks, Anchor for one block, and Column for the rest of a clipped line.
	Outline Bool   `json:"outline,omitzero"`
	Anchor  string `json:"anchor,omitzero"`
	Column  Int    `json:"column,omitzero"`
}

// ReadResult is the result of hashline/read.
type ReadResult struct {
	Text       string   `json:"text"`
	Version    *int     `json:"version"`
	TotalLines int      `json:"totalLines"`
	NextOffset int      `json:"nextOffset,omitzero"`
	Anchors    []string `json:"anchors,omitzero"`
	Source     Source   `json:"source"`
	// Note says where the text came from, and what else its reader should know.
	Note string `json:"note"`
}

// GrepParams are the parameters of hashline/grep.
type GrepParams struct {
	Sender
	Pattern    string `json:"pattern"`
	Literal    Bool   `json:"literal,omitzero"`
	IgnoreCase Bool   `json:"ignoreCase,omitzero"`
	Path       string `json:"path,omitzero"`
	Glob       string `json:"glob,omitzero"`
	Context    Int    `json:"context,omitzero"`
	Before     Int    `json:"before,omitzero"`
	After      Int    `json:"after,omitzero"`
	FilesOnly  Bool   `json:"filesOnly,omitzero"`
	Limit      Int    `json:"limit,omitzero"`
}

// GrepResult is the result of hashline/grep.
type GrepResult struct {
	Text      string `json:"text"`
	Matches   int    `json:"matches"`
	Truncated bool   `json:"truncated"`
	Source    Source `json:"source"`
	Note      string `json:"note"`
}

// FileEdits is one file's part of a patch.
type FileEdits struct {
	Target
	// Glob stands in place of a file, for ops that go to each file that matches.
	Glob  string         `json:"glob,omitzero"`
	Edits jsontext.Value `json:"edits,omitzero"`
}

// ApplyParams are the parameters of hashline/apply.
type ApplyParams struct {
	FileEdits
	Sender
	Patch  string      `json:"patch,omitzero"`
	Files  []FileEdits `json:"files,omitzero"`
	Push   Bool        `json:"push,omitzero"`
	Save   Bool        `json:"save,omitzero"`
	DryRun Bool        `json:"dryRun,omitzero"`
	// Why is one line for the person who reviews the patch.
	Why string `json:"why,omitzero"`
	// Undo stands alone, and takes back the session's last patch.
	Undo Bool `json:"undo,omitzero"`
	TextPair
}

// TextPair is a replace_text op at the top level of a request, where pi-hashline-edit allows one.
type TextPair struct {
	OldText    *string `json:"oldText,omitzero"`
	NewText    *string `json:"newText,omitzero"`
	OldTextAlt *string `json:"old_text,omitzero"`
	NewTextAlt *string `json:"new_text,omitzero"`
}

// ApplyResult is the result of hashline/apply.
type ApplyResult struct {
	WorkspaceEdit
	Text     string          `json:"text"`
	Warnings []edits.Warning `json:"warnings"`
	Diff     string          `json:"diff,omitzero"`
	Source   Source          `json:"source"`
}

// LocateParams are the parameters of hashline/locate.
type LocateParams struct {
	Target
	Sender
	Anchor string `json:"anchor"`
}

// LocateResult is the result of hashline/locate.
type LocateResult struct {
	Line int `json:"line"`
}

// FilesParams are the parameters of hashline/files.
type FilesParams struct {
	Sender
	Path string `json:"path,omitzero"`
	Glob string `json:"glob,omitzero"`
}

// FilesResult is the result of hashline/files.
type FilesResult struct {
	Text      string `json:"text"`
	Files     int    `json:"files"`
	Truncated bool   `json:"truncated"`
	Note      string `json:"note"`
}

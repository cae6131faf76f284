package api

import "go.lsp.dev/protocol"

// WorkspaceEdit is the part of LSP's type that the server sends. The library's own would rewrite each URI,
// and an editor knows its buffers by its own spelling.
type WorkspaceEdit struct {
	// Changes repeats the text edits for a client that has not declared documentChanges.
	Changes           map[string][]TextEdit                `json:"changes,omitzero"`
	DocumentChanges   []DocumentChange                     `json:"documentChanges,omitzero"`
	ChangeAnnotations map[string]protocol.ChangeAnnotation `json:"changeAnnotations,omitzero"`
}

// DocumentChange is LSP's TextDocumentEdit, or with Kind and URI its CreateFile.
type DocumentChange struct {
	TextDocument *Document  `json:"textDocument,omitzero"`
	Edits        []TextEdit `json:"edits,omitzero"`
	Kind         string     `json:"kind,omitzero"`
	URI          string     `json:"uri,omitzero"`
}

// TextEdit is LSP's TextEdit, or with an annotation its AnnotatedTextEdit.
type TextEdit struct {
	Range        protocol.Range `json:"range"`
	NewText      string         `json:"newText"`
	AnnotationID string         `json:"annotationId,omitzero"`
}

// The requests to an editor, besides workspace/applyEdit. docs/editor-protocol.md describes them.
const (
	MethodSync   = "hashline/sync"
	MethodSave   = "hashline/save"
	MethodRename = "hashline/rename"
	MethodCursor = "hashline/cursor"
	// MethodNotice is a notification.
	MethodNotice = "hashline/notice"
)

// The messages from an editor that merges.
const (
	MethodWillSave = "hashline/willSave"
	// These two are notifications.
	MethodDidNotSave = "hashline/didNotSave"
	MethodPresent    = "hashline/present"
)

// PushParams are the parameters of workspace/applyEdit.
type PushParams struct {
	Edit     WorkspaceEdit  `json:"edit"`
	Deadline int64          `json:"deadline"`
	Changed  []ChangedLines `json:"changed"`
}

// ChangedLines lists the ranges of lines that a push writes in one document.
type ChangedLines struct {
	URI   string   `json:"uri"`
	Lines [][2]int `json:"lines"`
	Moved []Moved  `json:"moved,omitzero"`
}

// Moved says that the old lines [From, To) now start on line At.
type Moved struct {
	From int `json:"from"`
	To   int `json:"to"`
	At   int `json:"at"`
}

// PushResult is the result of workspace/applyEdit.
type PushResult struct {
	Applied       bool   `json:"applied"`
	FailureReason string `json:"failureReason,omitzero"`
}

// SyncParams are the parameters of hashline/sync.
type SyncParams struct {
	URI    string `json:"uri"`
	Reload bool   `json:"reload"`
	// File is the state of the file that is to be reloaded. If it has changed again, it may be half written.
	File *FileState `json:"file,omitzero"`
}

// SyncResult is the result of hashline/sync.
type SyncResult struct {
	Version   int    `json:"version"`
	Dirty     bool   `json:"dirty"`
	Encoding  string `json:"encoding"`
	Languages bool   `json:"languages"`
}

// SaveParams are the parameters of hashline/save.
type SaveParams struct {
	URI       string     `json:"uri"`
	Version   *int       `json:"version,omitzero"`
	Overwrite *FileState `json:"overwrite,omitzero"`
}

// FileState tells one state of a file from another, in terms that any editor can check.
type FileState struct {
	Size     int64 `json:"size"`     // -1 for a missing file
	Modified int64 `json:"modified"` // in Unix milliseconds
}

// SaveResult is the result of hashline/save.
type SaveResult struct {
	Saved  bool   `json:"saved"`
	Reason string `json:"reason,omitzero"`
}

// WillSaveParams are the parameters of hashline/willSave.
type WillSaveParams struct {
	Sender
	URI string `json:"uri"`
	// Peek asks for the answer without announcing a save.
	Peek bool `json:"peek,omitzero"`
}

// WillSaveResult is the result of hashline/willSave.
type WillSaveResult struct {
	Overwrite *FileState `json:"overwrite,omitzero"`
	Reason    string     `json:"reason,omitzero"`
	Changed   bool       `json:"changed,omitzero"`
}

// RenameParams are the parameters of hashline/rename.
type RenameParams struct {
	URI    string `json:"uri"`
	NewURI string `json:"newUri"`
}

// RenameResult is the result of hashline/rename.
type RenameResult struct {
	Renamed bool   `json:"renamed"`
	Reason  string `json:"reason,omitzero"`
}

// CursorResult is the result of hashline/cursor.
type CursorResult struct {
	URI       string         `json:"uri"`
	Selection protocol.Range `json:"selection"`
}

// NoticeKind says what a notice is about.
type NoticeKind string

// The kinds of notice.
const (
	NoticeMerged   NoticeKind = "merged"
	NoticeConflict NoticeKind = "conflict"
	NoticeRenamed  NoticeKind = "renamed"
	NoticeDeleted  NoticeKind = "deleted"
	NoticeUnmerged NoticeKind = "unmerged"
)

// Notice is the parameters of hashline/notice.
type Notice struct {
	URI     string     `json:"uri"`
	Kind    NoticeKind `json:"kind"`
	Message string     `json:"message"`
}

package api

import "time"

// The requests of review.
const (
	MethodChanges  = "hashline/changes"
	MethodKeep     = "hashline/keep"
	MethodRevert   = "hashline/revert"
	MethodOriginal = "hashline/original"
	// MethodChanged is a notification to the editor.
	MethodChanged = "hashline/changed"
)

// FileParams are the parameters of a request that needs only a file: hashline/original, and hashline/changes, where it is optional.
type FileParams struct {
	Target
	Sender
}

// ChangesResult is the result of hashline/changes.
type ChangesResult struct {
	Changes []Change `json:"changes"`
	// Note names the files whose hunks could not be listed, and says why.
	Note string `json:"note,omitzero"`
}

// The kinds of change.
const (
	KindPatch    = "patch"
	KindMerge    = "merge"
	KindConflict = "conflict"
)

// Change is one pending hunk. docs/editor-protocol.md describes the fields.
type Change struct {
	ID      string    `json:"id"`
	Path    string    `json:"path"`
	URI     string    `json:"uri"`
	Kind    string    `json:"kind"`
	Author  string    `json:"author"`
	Why     string    `json:"why,omitzero"`
	Time    time.Time `json:"time"`
	Patch   string    `json:"patch,omitzero"`
	Version *int      `json:"version"`
	From    int       `json:"from"`
	To      int       `json:"to"`
	Lines   [][2]int  `json:"lines"`
	Removed []string  `json:"removed"`
	Added   []string  `json:"added"`
	Diff    string    `json:"diff"`
	File    string    `json:"file,omitzero"`
}

// DecideParams are the parameters of hashline/keep and hashline/revert.
type DecideParams struct {
	Target
	Sender
	IDs    []string `json:"ids,omitzero"`
	All    Bool     `json:"all,omitzero"`
	Reason string   `json:"reason,omitzero"`
	// Found is set in a forwarded request: the hunks that were chosen, by the real path of their file.
	Found map[string][]string `json:"found,omitzero"`
	// Undo is set in a forwarded request if the author takes back a patch, and so needs no news of it.
	Undo bool `json:"undo,omitzero"`
}

// DecideResult is the result of hashline/keep and hashline/revert.
type DecideResult struct {
	Text string   `json:"text"`
	Done []string `json:"done"`
}

// OriginalResult is the result of hashline/original.
type OriginalResult struct {
	Text string `json:"text"`
}

// ChangedParams are the parameters of hashline/changed.
type ChangedParams struct {
	URIs []string `json:"uris"`
}

package hosts

import (
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"hashline-ls/internal/state"
)

const (
	notesFolder = "calls"
	maxNotes    = 200
	// noteLifetime is how long a call may wait for the user's approval and still find its note.
	noteLifetime = 7 * 24 * time.Hour
)

// callNote is what Claude Code tells a hook about a call, and does not tell the MCP server. It goes through a file,
// since a field that the hook added to the call's arguments could also be written by the model.
type callNote struct {
	Session  string `json:"session"`
	Dir      string `json:"dir"`
	ReadOnly bool   `json:"readOnly"`
}

func leaveNote(folder *state.Folder, callID string, note callNote) error {
	notes, err := folder.Subfolder(notesFolder)
	if err != nil {
		return err
	}
	folder.Prune(notesFolder, maxNotes, 1<<20, noteLifetime) // A call that the user declines leaves its note behind.
	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(notes, state.NameOf(callID)), data, 0o600)
}

func takeNote(folder *state.Folder, callID string) (note callNote, found bool) {
	path := folder.Join(notesFolder, state.NameOf(callID))
	data, err := os.ReadFile(path)
	if err != nil || folder.Check() != nil {
		return note, false
	}
	os.Remove(path)
	err = json.Unmarshal(data, &note)
	return note, err == nil
}

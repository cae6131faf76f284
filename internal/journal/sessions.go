package journal

import (
	"fmt"
	"os"
	"time"

	"hashline-ls/internal/review"
)

// mostNews is how many messages wait for one session. Further ones are only counted.
const mostNews = 20

type mailbox struct {
	Messages []string `cbor:"1,keyasint"`
	Dropped  int      `cbor:"2,keyasint,omitempty"`
}

// Post leaves a message for a session's next reply.
func (j *Journal) Post(session, message string) error {
	file := j.file(newsFolder, session)
	return j.locked(file, func() error {
		var box mailbox
		readValue(file, &box)
		if len(box.Messages) < mostNews {
			box.Messages = append(box.Messages, message)
		} else {
			box.Dropped++
		}
		return writeValue(file, box)
	})
}

// TakeNews returns the messages that wait for a session. Each is returned once, whichever process asks.
// Where there are none, it costs one system call.
func (j *Journal) TakeNews(session string) []string {
	var box mailbox
	if !j.take(j.file(newsFolder, session), &box) {
		return nil
	}
	if box.Dropped > 0 {
		return append(box.Messages, fmt.Sprintf("There were %d more reverts. Read a file again before you rely on it.", box.Dropped))
	}
	return box.Messages
}

// Patch names a landed patch and the files that have its hunks.
type Patch struct {
	ID    string   `cbor:"1,keyasint"`
	Paths []string `cbor:"2,keyasint"`
}

// SetLastPatch notes a session's latest patch, which it may ask to undo. The zero Patch says that there is none.
func (j *Journal) SetLastPatch(session string, patch Patch) error {
	data, err := review.Marshal(patch)
	if err != nil {
		return err
	}
	// Every patch pays for this, and some file systems flush a file that is truncated or renamed over another.
	// So it is written in place, and the frame's length hides what is left of a longer one.
	name := j.file(patchesFolder, session)
	return inFolder(name, func() error {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = file.Write(appendFrame(header(""), 0, data, 0, 0))
		return err
	})
}

// LastPatch returns what [Journal.SetLastPatch] has noted.
func (j *Journal) LastPatch(session string) (patch Patch, ok bool) {
	ok = readValue(j.file(patchesFolder, session), &patch)
	return patch, ok && patch.ID != ""
}

// snapshotLife is how long a snapshot waits to be taken.
const snapshotLife = 10 * time.Minute

// Snapshot is a file as it was just before an agent's own tool changed it.
type Snapshot struct {
	Origin  review.Origin `cbor:"1,keyasint"`
	Text    string        `cbor:"2,keyasint"`
	Missing bool          `cbor:"3,keyasint,omitempty"` // whether there was no such file
}

// PutSnapshot keeps a snapshot for a few minutes, in place of any other of that file.
func (j *Journal) PutSnapshot(path string, snapshot Snapshot) error {
	j.prune(snapshotsBound)
	file := j.file(snapshotsFolder, path)
	return j.locked(file, func() error { return writeValue(file, snapshot) })
}

// TakeSnapshot returns a file's snapshot, once.
func (j *Journal) TakeSnapshot(path string) (snapshot Snapshot, ok bool) {
	file := j.file(snapshotsFolder, path)
	info, err := os.Stat(file)
	if err != nil || !j.take(file, &snapshot) || time.Since(info.ModTime()) > snapshotLife {
		return Snapshot{}, false
	}
	return snapshot, true
}

// take reads a value and removes it. It reports whether this call was the one to get it.
func (j *Journal) take(file string, value any) (taken bool) {
	if _, err := os.Stat(file); err != nil {
		return false
	}
	err := j.locked(file, func() error {
		taken = readValue(file, value)
		return os.Remove(file)
	})
	return taken && err == nil
}

func writeValue(file string, value any) error {
	data, err := review.Marshal(value)
	if err != nil {
		return err
	}
	return replace(file, appendFrame(header(""), 0, data, 0, 0))
}

// readValue reports whether a file holds an undamaged value.
func readValue(file string, value any) bool {
	data, _ := os.ReadFile(file)
	found, _ := parse(data)
	return len(found.payloads) > 0 && review.Unmarshal(found.payloads[0], value) == nil
}

package peers

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"hashline-ls/internal/state"
)

const (
	unsavedFolder = "unsaved"
	recordFormat  = 1

	maxRecords     = 4000
	maxRecordBytes = 256 << 20
	maxRecordAge   = 30 * 24 * time.Hour
)

// Unsaved is the record of a buffer with unsaved work. It holds hashes, and no text.
type Unsaved struct {
	// Text is the buffer's fingerprint when typing last paused.
	Text uint64
	// Disk is the fingerprint of the file that the buffer is based on.
	Disk uint64
	// Saved is the fingerprint of the saved text, and Base returns its encoded line hashes, or nil if it is unknown.
	Saved uint64
	Base  func() []byte

	left       time.Time
	windowLost bool
}

// header starts a record, and the encoded base follows.
type header struct {
	Format, Text, Disk, BaseSize uint64
	Server, Editor               int64 // process ids
	Left                         int64 // when the server was first known to be gone, in Unix milliseconds, or 0
	Restores, WindowLost         bool
}

func (d *Directory) recordPath(path string) string {
	return d.folder.Join(unsavedFolder, state.NameOf(path))
}

func (d *Directory) readHeader(path string) *header {
	file, err := os.Open(d.recordPath(path))
	if err != nil {
		return nil
	}
	defer file.Close()
	return decodeHeader(file)
}

func decodeHeader(file io.Reader) *header {
	h := new(header)
	if binary.Read(file, binary.LittleEndian, h) != nil || h.Format != recordFormat {
		return nil
	}
	return h
}

func (d *Directory) writeHeader(path string, h *header, base []byte) error {
	file, err := os.OpenFile(d.recordPath(path), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	data, _ := binary.Append(nil, binary.LittleEndian, h)
	_, err = file.Write(append(data, base...))
	return errors.Join(err, file.Truncate(int64(len(data))+int64(h.BaseSize)))
}

// NoteUnsaved writes a buffer's record, or removes it if record is nil.
func (s *Self) NoteUnsaved(path string, record *Unsaved) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.unsaved[path]
	if record == nil {
		delete(s.unsaved, path)
		if before != nil && s.listing != nil {
			s.removeRecord(path)
		}
		return nil
	}
	s.unsaved[path] = record
	newBase := before == nil || before.Disk != record.Disk || before.Saved != record.Saved
	if s.listing == nil || !newBase && before.Text == record.Text {
		return nil
	}
	err := s.writeRecord(path, record, newBase)
	if errors.Is(err, fs.ErrNotExist) {
		s.repair.Reset(repairDelay) // The state folder is being cleaned.
		return nil
	}
	return err
}

// writeRecord writes the base, whose size grows with the file, only if it is new.
func (s *Self) writeRecord(path string, record *Unsaved, newBase bool) error {
	h := &header{
		Format: recordFormat, Text: record.Text, Disk: record.Disk,
		Server: int64(os.Getpid()), Editor: int64(s.info.PID), Restores: s.info.Restores, WindowLost: record.windowLost,
	}
	if !record.left.IsZero() {
		h.Left = record.left.UnixMilli()
	}
	if old := s.directory.readHeader(path); !newBase && old != nil && old.Server == h.Server && old.Disk == h.Disk {
		h.BaseSize = old.BaseSize
		return s.directory.writeHeader(path, h, nil)
	}
	base := record.Base()
	h.BaseSize = uint64(len(base))
	return s.directory.writeHeader(path, h, base)
}

func (s *Self) ownsRecord(path string) bool {
	h := s.directory.readHeader(path)
	return h != nil && h.Server == int64(os.Getpid())
}

func (s *Self) removeRecord(path string) {
	if s.ownsRecord(path) {
		os.Remove(s.directory.recordPath(path))
	}
}

// Inherit returns the record that an earlier server left of a buffer that has just been opened, or nil.
// A record is this buffer's if the editor is the same process, or else if the text is the same.
func (s *Self) Inherit(path string, text uint64) *Unsaved {
	file, err := os.Open(s.directory.recordPath(path))
	if err != nil {
		return nil
	}
	defer file.Close()
	s.mu.Lock()
	editor := int64(s.info.PID)
	s.mu.Unlock()
	h := decodeHeader(file)
	if h == nil || h.Text != text && (editor == 0 || h.Editor != editor) {
		return nil
	}
	base, err := io.ReadAll(file)
	if err != nil || len(base) == 0 || uint64(len(base)) != h.BaseSize {
		return nil
	}
	return &Unsaved{Text: h.Text, Disk: h.Disk, Base: func() []byte { return base }}
}

// HasUnsaved reports whether any editor is known to have unsaved work in a file.
func (d *Directory) HasUnsaved(path string) bool { return d.readHeader(path) != nil }

// Orphan is unsaved work in an editor that has no server.
type Orphan struct {
	// Disk is the fingerprint of the file that the work is based on.
	Disk uint64
	// Age is how long the server has been known to be gone.
	Age time.Duration
	// EditorRunning says that the editor is still there, and Restores that it brings the work back when it starts again.
	EditorRunning, Restores bool
}

// Orphan returns the unsaved work in a file that no running server has open, or nil if there is none or it cannot come back.
func (d *Directory) Orphan(path string) *Orphan {
	h := d.readHeader(path)
	if h == nil {
		return nil
	}
	running := !h.WindowLost && state.Running(int(h.Editor))
	if !running && !h.Restores && h.Editor != 0 {
		os.Remove(d.recordPath(path))
		return nil
	}
	if h.Left == 0 {
		h.Left = time.Now().UnixMilli()
		_ = d.writeHeader(path, h, nil) // Failing that, the work only stays protected for longer.
	}
	return &Orphan{Disk: h.Disk, Age: time.Since(time.UnixMilli(h.Left)), EditorRunning: running, Restores: h.Restores}
}

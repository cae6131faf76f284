package overlay

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/disk"
)

type stage struct {
	*testing.T
	*Buffer
}

// opened returns a buffer that has been loaded from a file with this text.
func opened(t *testing.T, text string) stage {
	path := filepath.Join(t.TempDir(), "f")
	s := stage{t, New("file:///f", path, path, 1, document.New(text, document.LSP), nil)}
	s.write(text, 0)
	return s
}

// write puts a text on disk, with a time that lies so far in the past.
func (s stage) write(text string, ago time.Duration) {
	if err := os.WriteFile(s.Path, []byte(text), 0o644); err != nil || os.Chtimes(s.Path, time.Time{}, time.Now().Add(-ago)) != nil {
		s.Fatal(err)
	}
	s.Observe(File{Stamp: disk.StampOf(s.Path), Settled: true, Fingerprint: document.New(text, document.LSP).Fingerprint()})
}

// become replaces the text by a ranged change.
func (s stage) become(text string) {
	now := s.Snapshot()
	if err := s.Change(now.Version+1, []Change{{Range: &[2]document.Position{{}, {Line: now.Doc.Len()}}, Text: text}}, document.UTF8); err != nil {
		s.Fatal(err)
	}
}

func (s stage) is(saved string, want Status, reloads int) {
	s.Helper()
	now := s.Snapshot()
	if got := len(s.TakeReloads()); now.Saved.String() != saved || now.Status != want || got != reloads {
		s.Fatalf("saved %q, %+v, %d reloads; want %q, %+v, %d", now.Saved, now.Status, got, saved, want, reloads)
	}
}

var (
	clean   = Status{Mergeable: true}
	unsaved = Status{Mergeable: true, Unsaved: true}
)

func TestTypingAndUndo(t *testing.T) {
	s := opened(t, "a\n")
	s.become("b\n")
	s.is("a\n", unsaved, 0)
	s.become("a\n")
	s.is("a\n", clean, 0)
}

func TestAReloadIsRecognisedInEitherOrder(t *testing.T) {
	s := opened(t, "a\n")
	s.write("b\n", 0)
	s.is("a\n", Status{Mergeable: true, Behind: true}, 0)
	s.become("b\n")
	s.is("b\n", clean, 1)

	s.become("c\n") // The editor was quicker than the server, and the person has typed since.
	s.become("c\ntyped\n")
	s.write("c\n", time.Minute)
	s.is("c\n", unsaved, 1)
}

func TestTheSavedTextIsNeverLaterThanTheFile(t *testing.T) {
	s := opened(t, "a\n")
	s.become("1\n")
	s.BeginSave()
	s.become("12\n")
	s.become("123\n")
	s.EndSave(disk.Stamp{}, nil)
	s.is("1\n", unsaved, 0)
	s.write("12\n", 0)
	s.is("12\n", unsaved, 0)
	s.EndSave(disk.Stamp{}, nil) // A second report of the same save proves nothing.
	s.is("12\n", unsaved, 0)
}

func TestAnOldTextThatComesBackIsAChange(t *testing.T) {
	s := opened(t, "a\n")
	s.become("a\nmine\n")
	saved := s.Snapshot().Saved
	s.write("b\n", 0)
	s.become("b\nmine\n")
	s.Rebase(saved, saved.Follow("b\n", document.LSP), s.Snapshot().File.Fingerprint, 0)
	s.is("b\n", unsaved, 0)
	s.write("a\n", 0)
	s.is("b\n", Status{Mergeable: true, Unsaved: true, Behind: true}, 0)
}

func TestAFileThatTheEditorDecodesIsNotMergeable(t *testing.T) {
	s := opened(t, "a\n")
	s.write("compressed", 0)
	s.AssumeClean(1, true)
	s.is("a\n", Status{}, 0)
}

func TestATextThatWasTypedOverIsNoSave(t *testing.T) {
	s := opened(t, "300\n")
	s.become("30\n")
	s.become("305\n")
	s.write("30\n", -time.Second)
	s.is("300\n", Status{Mergeable: true, Unsaved: true, Behind: true}, 0)
}

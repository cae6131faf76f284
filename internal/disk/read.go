package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
	"unsafe"
)

// The largest text that is held, from an editor or the disk.
const (
	MaxBytes = 128 << 20
	MaxLines = 5_000_000
)

// Why a file cannot be taken as text.
var (
	ErrNotAFile = errors.New("it is a folder or a device, not a file")
	ErrBinary   = errors.New("it is binary: it holds NUL bytes")
	ErrTooLarge = fmt.Errorf("it is over the limit of %d MiB or %d lines", MaxBytes>>20, MaxLines)
)

// Text is a file's content at one moment.
type Text struct {
	// Content is the file's bytes, converted to UTF-8 if the file is known to have another encoding.
	// It keeps the byte order mark of UTF-8, and no other.
	Content string
	Stamp   Stamp
	// Settled says that a later write is sure to change the stamp. Just after a write, the clock may not have moved on.
	Settled bool

	encoding codec
}

// Missing reports whether there was no file.
func (t Text) Missing() bool { return t.Stamp == Stamp{} }

// Read returns a file's text. A missing file is no error. UTF-16 and UTF-32 are recognised by their byte order mark,
// and any other file's bytes are returned as they are.
//
// With ErrBinary and ErrMalformed the Text still holds the file's bytes, so that the file can be renamed or deleted.
func Read(path string) (Text, error) { return ReadAs(path, "") }

// ReadAs is [Read] for a file whose encoding an editor has named, in Neovim's or VS Code's spelling.
// A byte order mark overrules the name. A [Step] that starts from the Text writes the same encoding back.
func ReadAs(path, encodingName string) (Text, error) {
	named, err := codecNamed(encodingName)
	if err != nil {
		return Text{}, err
	}
	text, err := readBytes(path)
	if err != nil {
		return Text{}, err
	}
	return text.decoded(named)
}

// decoded converts a Text that holds a file's bytes. After an error it returns the Text as it was.
func (t Text) decoded(fallback codec) (Text, error) {
	encoding := codecOf(t.Content, fallback)
	content, err := encoding.decode(t.Content)
	if err == nil {
		err = checkText(content)
	}
	if err == nil {
		err = checkMemory(int64(len(content)), content)
	}
	if err == nil {
		t.Content, t.encoding = content, encoding
	}
	return t, err
}

// readBytes returns a file without decoding or checking its content.
func readBytes(path string) (Text, error) {
	start := time.Now()
	file, err := os.OpenFile(path, os.O_RDONLY|noWait, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return Text{}, nil
	} else if err != nil {
		return Text{}, err
	}
	defer file.Close()
	info, stamp, err := statFile(file)
	switch {
	case err != nil:
		return Text{}, err
	case !info.Mode().IsRegular():
		return Text{}, ErrNotAFile
	case info.Size() > MaxBytes:
		return Text{}, ErrTooLarge
	}
	if err := checkMemory(info.Size(), ""); err != nil {
		return Text{}, err
	}
	// Bytes that are appended from now on are left unread. They also change the stamp, so the caller finds out.
	content := make([]byte, info.Size())
	count, err := io.ReadFull(file, content)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return Text{}, err
	}
	// Nothing else refers to the bytes, so they can become a string without a copy.
	return Text{Content: unsafe.String(unsafe.SliceData(content), count), Stamp: stamp, Settled: stamp.settledAt(start)}, nil
}

// hasBytes reports whether a file holds exactly the given bytes. It reads in pieces, to spare a large file's copy.
func hasBytes(path, want string) bool {
	file, err := os.OpenFile(path, os.O_RDONLY|noWait, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	buffer := make([]byte, min(len(want)+1, 64<<10))
	for {
		count, err := file.Read(buffer)
		if count > len(want) || string(buffer[:count]) != want[:count] {
			return false
		}
		want = want[count:]
		if err != nil {
			return want == "" && errors.Is(err, io.EOF)
		}
	}
}

func checkText(content string) error {
	if strings.Contains(content, "\x00") {
		return ErrBinary
	}
	return CheckSize(content)
}

// CheckSize returns ErrTooLarge for a text that is over the limits.
func CheckSize(content string) error {
	if len(content) > MaxBytes || len(content) > MaxLines && max(strings.Count(content, "\n"), strings.Count(content, "\r")) > MaxLines {
		return ErrTooLarge
	}
	return nil
}

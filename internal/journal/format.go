package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Format is the number of the format that this release writes. Every format starts with the same two lines:
// the signature with the number, and the quoted path of the file that the entry is about.
const Format = 1

const signature = "hashline-ls journal "

// NewerFormatError reports an entry that a later release has written. It is left as it is.
type NewerFormatError struct {
	Path   string
	Format int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("the pending changes of %s are stored in format %d, and this hashline-ls reads format %d at most; upgrade it",
		e.Path, e.Format, Format)
}

var errNoHeader = errors.New("the entry has no header")

func header(path string) []byte { return fmt.Appendf(nil, "%s%d\n%q\n", signature, Format, path) }

// readHeader returns the path that an entry is about, which it does for a newer format too.
func readHeader(from io.Reader) (path string, size int, err error) {
	lines := bufio.NewReaderSize(from, 512)
	first, _ := lines.ReadSlice('\n')
	size = len(first)
	number, signed := strings.CutPrefix(strings.TrimSuffix(string(first), "\n"), signature)
	format, err := strconv.Atoi(number)
	if !signed || err != nil {
		return "", 0, errNoHeader
	}
	second, _ := lines.ReadString('\n')
	path, err = strconv.Unquote(strings.TrimSuffix(second, "\n"))
	if format > Format {
		return path, 0, &NewerFormatError{Path: path, Format: format}
	}
	if err != nil || !strings.HasSuffix(second, "\n") {
		return "", 0, errNoHeader
	}
	return path, size + len(second), nil
}

// trailer ends each frame. The last one says enough to append to an entry without reading the rest.
type trailer struct {
	fingerprint uint64 // of the file's text after this frame
	appended    uint64 // how many edits have followed the last whole ledger; 0 if this frame is one
	end         uint64 // the entry's size up to here
	checksum    uint64 // of the frame's bytes before it
}

const (
	lengthSize  = 4
	trailerSize = 32
)

func parseTrailer(data []byte) trailer {
	field := func(i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }
	return trailer{field(0), field(1), field(2), field(3)}
}

// appendFrame adds a frame to data, which will be written at an offset.
func appendFrame(data []byte, offset uint64, payload []byte, fingerprint, appended uint64) []byte {
	start := len(data)
	data = binary.LittleEndian.AppendUint32(data, uint32(len(payload)))
	data = append(data, payload...)
	for _, field := range [...]uint64{fingerprint, appended, offset + uint64(len(data)) + trailerSize} {
		data = binary.LittleEndian.AppendUint64(data, field)
	}
	return binary.LittleEndian.AppendUint64(data, xxhash.Sum64(data[start:]))
}

// contents is what can be read of an entry.
type contents struct {
	path string
	// payloads are those of the last whole ledger and the edits after it, up to the first frame that is torn or damaged.
	payloads [][]byte
	damaged  bool
}

func parse(data []byte) (contents, error) {
	path, size, err := readHeader(bytes.NewReader(data))
	if err != nil {
		return contents{damaged: true}, err
	}
	var payloads [][]byte
	for data = data[size:]; len(data) >= lengthSize+trailerSize; {
		length := uint64(binary.LittleEndian.Uint32(data))
		if length > uint64(len(data)-lengthSize-trailerSize) {
			break
		}
		end := lengthSize + int(length) + trailerSize
		last := parseTrailer(data[end-trailerSize:])
		if last.checksum != xxhash.Sum64(data[:end-8]) {
			break
		}
		if last.appended == 0 {
			payloads = nil
		}
		payloads = append(payloads, data[lengthSize:end-trailerSize])
		data = data[end:]
	}
	return contents{path, payloads, len(data) > 0}, nil
}

// stamp tells the states of an entry apart. It is zero for one that does not exist.
type stamp struct {
	size uint64
	last trailer
}

// whole reports whether the entry ends with the end of a frame.
func (s stamp) whole() bool { return s.size > 0 && s.size == s.last.end }

func stampOf(data []byte) stamp {
	s := stamp{size: uint64(len(data))}
	if len(data) >= trailerSize {
		s.last = parseTrailer(data[len(data)-trailerSize:])
	}
	return s
}

func readStamp(file *os.File) (stamp, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size < trailerSize {
		return stamp{size: uint64(size)}, err
	}
	var data [trailerSize]byte
	_, err = file.ReadAt(data[:], size-trailerSize)
	return stamp{uint64(size), parseTrailer(data[:])}, err
}

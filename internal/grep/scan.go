package grep

import (
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"hashline-ls/internal/disk"
)

const (
	bom = "\xef\xbb\xbf"
	// bufferSize takes most files in one read and still fits the CPU's cache.
	bufferSize = 128 << 10
)

// A scanner streams files through one buffer. It serves one goroutine.
type scanner struct {
	*matcher
	buf     []byte
	long    *state // how far the dfa has come in a line that is longer than buf
	skipped Skipped
}

// matchFile reports whether path is a searchable text file with a matching line.
func (s *scanner) matchFile(ctx context.Context, path string) bool {
	f, size, ok := openRegular(path)
	if !ok {
		s.skipped.Unreadable++
		return false
	}
	defer f.Close()
	if size > MaxFileSize {
		s.skipped.TooLarge++
		return false
	}
	return s.matchStream(ctx, f, int(size))
}

// matchStream trusts size, which saves the read that would only report the end.
func (s *scanner) matchStream(ctx context.Context, r io.Reader, size int) bool {
	s.long = nil
	found, kept := false, 0
	for left := size; left > 0; {
		first := left == size
		n, err := io.ReadFull(r, s.buf[kept:min(len(s.buf), kept+left)])
		left -= n
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			left, err = 0, nil // the file has shrunk
		}
		text := s.buf[:kept+n]
		if err != nil {
			s.skipped.Unreadable++
			return false
		}
		if first {
			if decoder := disk.Decoder(text); decoder != nil {
				// The file is UTF-16 or UTF-32, and takes less than twice its size as UTF-8.
				whole := io.MultiReader(bytes.NewReader(bytes.Clone(text)), r)
				return s.matchStream(ctx, decoder.Reader(whole), 2*size)
			}
			text = bytes.TrimPrefix(text, []byte(bom))
		}
		// Reading goes on after a match, because a later NUL makes the file binary.
		if bytes.IndexByte(text[kept:], 0) >= 0 {
			s.skipped.Binary++
			return false
		}
		if ctx.Err() != nil {
			return false
		}
		var rest []byte
		if !found {
			found, rest = s.matchChunk(text, left == 0)
		}
		kept = copy(s.buf, rest)
	}
	return found
}

// matchChunk searches a piece of a file. The rest must begin the next piece.
func (s *scanner) matchChunk(text []byte, last bool) (found bool, rest []byte) {
	if !last {
		if bytes.IndexByte(text, '\n') < 0 {
			return false, s.feedLongLine(text)
		}
		end := bytes.LastIndexByte(text, '\n') + 1
		text, rest = text[:end], text[end:]
	}
	if s.long != nil {
		line, size := firstLine(text)
		found = s.dfa.finish(s.long, line)
		s.long, text = nil, text[size:]
	}
	return found || s.matchLines(text), rest
}

// feedLongLine holds back the last character, which may be cut short or be the
// CR of a line ending.
func (s *scanner) feedLongLine(text []byte) (rest []byte) {
	end := len(text)
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) {
			end = i
			break
		}
	}
	if s.long == nil {
		s.long = s.dfa.start
	}
	s.long = s.dfa.feed(s.long, text[:end])
	return text[end:]
}

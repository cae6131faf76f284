// Package rpc carries JSON-RPC in LSP's framing, to an editor or over a socket.
//
// It stands in for the library's stream, which ends the connection at the first bad message, and keeps a buffer
// as large as the largest message for good.
package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

// MaxMessage is the size of the largest message that is read, in bytes.
const MaxMessage = 256 << 20

const (
	bufferSize = 64 << 10
	// endSize is how much is kept of each end of a message that is too large.
	endSize = 8 << 10
)

// Why a message is not read.
var (
	ErrTooLarge  = fmt.Errorf("the message is over the limit of %d MiB", MaxMessage>>20)
	ErrMalformed = errors.New(`the message is not one JSON-RPC object with "jsonrpc": "2.0" and a "method" or an "id"`)
)

// Stream implements [jsonrpc2.Stream].
type Stream struct {
	// Lost, if set, hears of each message that could not be read, with as much as can be made out of it.
	Lost func(method, uri string, cause error)
	// Ended, if set, hears that nothing more can be read. The connection is done only once its requests are too.
	Ended func()

	conn    io.ReadWriteCloser
	in      *bufio.Reader
	writing sync.Mutex
	out     []byte
}

// NewStream returns a stream on a connection.
func NewStream(conn io.ReadWriteCloser) *Stream {
	return &Stream{conn: conn, in: bufio.NewReaderSize(conn, bufferSize)}
}

// Read returns the next good message. It answers bad ones itself.
func (s *Stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		var body []byte
		length, err := s.readHeader()
		if err == nil {
			body, err = s.readBody(length)
		}
		if err != nil {
			if s.Ended != nil {
				s.Ended()
			}
			return nil, 0, err
		}
		if length > MaxMessage {
			s.reject(ctx, body, jsonrpc2.InvalidRequest, ErrTooLarge)
			continue
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return message, int64(length), nil
		}
		code := jsonrpc2.ParseError
		if errors.Is(err, jsonrpc2.ErrInvalidRequest) {
			code = jsonrpc2.InvalidRequest
		}
		s.reject(ctx, body, code, ErrMalformed)
	}
}

var lengthField = []byte("content-length:")

// readHeader returns the length in the next header that has one. What comes before it is skipped,
// so the stream finds its way back after a message with a wrong length.
func (s *Stream) readHeader() (int, error) {
	length, skipped := -1, false
	for {
		line, err := s.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 && length >= 0 {
			if skipped && s.Lost != nil {
				s.Lost("", "", errors.New("a message had no valid header"))
			}
			return length, nil
		}
		colon := bytes.LastIndexByte(line, ':') + 1
		if start := colon - len(lengthField); start >= 0 && bytes.EqualFold(line[start:colon], lengthField) {
			if length, err = strconv.Atoi(string(bytes.TrimSpace(line[colon:]))); err != nil {
				length = -1
			}
		}
		skipped = skipped || bytes.ContainsAny(line, "{}")
	}
}

// readBody returns a message, which is valid until the next read, or both ends of one that is too large.
func (s *Stream) readBody(length int) ([]byte, error) {
	if length <= bufferSize {
		body, err := s.in.Peek(length)
		_, _ = s.in.Discard(len(body))
		return body, err
	}
	if length <= MaxMessage {
		body := make([]byte, length)
		_, err := io.ReadFull(s.in, body)
		return body, err
	}
	ends := make([]byte, 2*endSize)
	_, headErr := io.ReadFull(s.in, ends[:endSize])
	_, skipErr := s.in.Discard(length - len(ends))
	_, tailErr := io.ReadFull(s.in, ends[endSize:])
	return ends, errors.Join(headErr, skipErr, tailErr)
}

// reject answers a bad message, unless it is a notification or a response.
func (s *Stream) reject(ctx context.Context, body []byte, code jsonrpc2.Code, cause error) {
	// Inside a JSON string quotes are escaped, so this finds only real fields.
	field := func(name string) (text string, quoted bool) {
		match := regexp.MustCompile(`"` + name + `"\s*:\s*(?:"([^"\\]*)"|(-?\d+))`).FindSubmatch(body)
		if match == nil {
			return "", false
		}
		return string(match[1]) + string(match[2]), match[1] != nil
	}
	if len(body) > 2*endSize {
		body = append(body[:endSize:endSize], body[len(body)-endSize:]...)
	}
	method, _ := field("method")
	if uri, _ := field("uri"); s.Lost != nil {
		s.Lost(method, uri, cause)
	}
	var id jsonrpc2.ID
	if text, quoted := field("id"); quoted {
		id = jsonrpc2.NewStringID(text)
	} else if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		id = jsonrpc2.NewNumberID(number)
	} else if method != "" {
		return
	}
	if method == "" {
		id = jsonrpc2.ID{} // the id may be that of one of our own requests
	}
	_, _ = s.Write(ctx, jsonrpc2.NewResponse(id, nil, jsonrpc2.NewError(code, cause.Error())))
}

// Write sends a message in one write.
func (s *Stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	const headerRoom = 40
	s.writing.Lock()
	defer s.writing.Unlock()
	frame := jsonrpc2.AppendMessage(append(s.out[:0], make([]byte, headerRoom)...), message)
	if cap(frame) <= bufferSize {
		s.out = frame
	}
	var room [headerRoom]byte
	header := fmt.Appendf(room[:0], "Content-Length: %d\r\n\r\n", len(frame)-headerRoom)
	frame = frame[headerRoom-len(header):]
	copy(frame, header)
	written, err := s.conn.Write(frame)
	return int64(written), err
}

// Close closes the connection.
func (s *Stream) Close() error { return s.conn.Close() }

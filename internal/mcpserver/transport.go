package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hashline-ls/internal/rpc"
)

// drainTimeout is how long calls may go on once the server has been told to end.
const drainTimeout = 15 * time.Second

// transport is MCP's stdio transport: one message, or one batch, on each line. It stands in for the SDK's own, which
// ends at a bad line, answers cancelled calls, and drops the calls under way when its input ends.
type transport struct {
	// in and queue belong to the goroutine that calls Read.
	in    *bufio.Reader
	queue []jsonrpc.Message

	// mu guards the fields below.
	mu  sync.Mutex
	out io.Writer
	// calls holds those that the SDK has not answered yet.
	calls map[jsonrpc.ID]*call
	// answered gets a value, if it has room, after each answer.
	answered chan struct{}
}

// call is a request that awaits its response.
type call struct {
	line      *replyLine
	cancelled bool
}

// replyLine collects the responses to one line of input.
type replyLine struct {
	isBatch   bool
	awaited   int
	responses [][]byte
}

func newTransport(in io.Reader, out io.Writer) *transport {
	return &transport{in: bufio.NewReaderSize(in, 64<<10), out: out, calls: map[jsonrpc.ID]*call{}, answered: make(chan struct{}, 1)}
}

func (t *transport) Connect(context.Context) (mcp.Connection, error) { return t, nil }

func (t *transport) SessionID() string { return "" }

// Close does nothing, since a read from standard input cannot be interrupted. Serve does not wait for that read.
func (t *transport) Close() error { return nil }

// Read returns the next good message, and answers bad ones itself.
func (t *transport) Read(context.Context) (jsonrpc.Message, error) {
	for len(t.queue) == 0 {
		line, err := t.readLine()
		t.accept(bytes.TrimSpace(line))
		if err != nil && len(t.queue) == 0 {
			// The SDK cancels every call when it sees the end of the input.
			t.drain()
			return nil, err
		}
	}
	message := t.queue[0]
	t.queue = t.queue[1:]
	return message, nil
}

// readLine keeps little more of a line than the limit.
func (t *transport) readLine() (line []byte, err error) {
	for {
		part, err := t.in.ReadSlice('\n')
		if len(line) <= rpc.MaxMessage {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// accept queues the messages of a line. Revision 2025-03-26 allows a batch of them.
func (t *transport) accept(line []byte) {
	if len(line) == 0 {
		return
	}
	reply := &replyLine{}
	var parts []jsontext.Value
	if line[0] == '[' && json.Unmarshal(line, &parts, lenient) == nil && len(parts) > 0 {
		reply.isBatch = true
	} else {
		parts = []jsontext.Value{line}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, part := range parts {
		message, rejection := decodeMessage(part)
		if request, ok := message.(*jsonrpc.Request); ok {
			rejection = t.track(request, reply)
		}
		if rejection != nil {
			reply.responses = append(reply.responses, rejection)
		} else {
			t.queue = append(t.queue, message)
		}
	}
	_ = t.flush(reply) // If the output is broken, the next Write says so.
}

// track notes a call or its cancellation. It returns a rejection if the call cannot be told from another.
func (t *transport) track(request *jsonrpc.Request, reply *replyLine) (rejection []byte) {
	switch {
	case request.IsCall() && t.calls[request.ID] != nil:
		return reject(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, errors.New("a request with this id is still under way"))
	case request.IsCall():
		t.calls[request.ID] = &call{line: reply}
		reply.awaited++
	case request.Method == "notifications/cancelled":
		var params struct {
			RequestID any `json:"requestId"`
		}
		_ = json.Unmarshal(request.Params, &params)
		id, _ := jsonrpc.MakeID(params.RequestID)
		if cancelled := t.calls[id]; cancelled != nil {
			cancelled.cancelled = true
		}
	}
	return nil
}

// Write sends a message. It holds back a response until its batch is complete, and drops that of a cancelled call.
func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := encodeMessage(message)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse || t.calls[response.ID] == nil {
		return t.flush(&replyLine{responses: [][]byte{data}})
	}
	finished := t.calls[response.ID]
	delete(t.calls, response.ID)
	finished.line.awaited--
	if !finished.cancelled {
		finished.line.responses = append(finished.line.responses, data)
	}
	select {
	case t.answered <- struct{}{}:
	default:
	}
	return t.flush(finished.line)
}

// flush writes the responses to a line if they are all there. The caller holds mu.
func (t *transport) flush(reply *replyLine) error {
	if reply.awaited > 0 || len(reply.responses) == 0 {
		return nil
	}
	data := reply.responses[0]
	if reply.isBatch {
		data = append(append([]byte("["), bytes.Join(reply.responses, []byte(","))...), ']')
	}
	_, err := t.out.Write(append(data, '\n'))
	return err
}

// drain waits until every call has been answered, or for drainTimeout.
func (t *transport) drain() {
	timeout := time.After(drainTimeout)
	for t.busy() {
		select {
		case <-t.answered:
		case <-timeout:
			return
		}
	}
}

func (t *transport) busy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.calls) > 0
}

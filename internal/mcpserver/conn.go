package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"hashline-ls/internal/rpc"
)

// conn is JSON-RPC over MCP's stdio transport: one message, or one batch, on each line. A bad line is answered
// with an error, and the connection goes on.
type conn struct {
	// handle answers a request or takes a notification. A tool's call gets a goroutine; the rest are handled in order.
	handle func(ctx context.Context, method string, params jsontext.Value) (any, error)

	// writing guards out.
	writing sync.Mutex
	out     io.Writer

	// mu guards the fields below. The maps are keyed by the JSON of an id.
	mu      sync.Mutex
	running map[string]context.CancelFunc // the client's calls that have not been answered
	asked   map[string]chan *message      // our own
	lastID  int
	// busy counts the lines whose answers have not been written. Once closed is set, it only falls.
	busy   sync.WaitGroup
	closed bool
}

func newConn(out io.Writer, handle func(context.Context, string, jsontext.Value) (any, error)) *conn {
	return &conn{handle: handle, out: out, running: map[string]context.CancelFunc{}, asked: map[string]chan *message{}}
}

// listen handles each line until the input ends.
func (c *conn) listen(in io.Reader) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		line, err := readLine(lines)
		c.accept(bytes.TrimSpace(line))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readLine keeps little more of a line than the limit.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for {
		part, err := in.ReadSlice('\n')
		if len(line) <= rpc.MaxMessage {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// close takes no more lines, and waits until those under way have been answered.
func (c *conn) close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.busy.Wait()
}

// accept starts on the messages of a line. Revision 2025-03-26 allows a batch, which is answered by one.
func (c *conn) accept(line []byte) {
	c.mu.Lock()
	if c.closed || len(line) == 0 {
		c.mu.Unlock()
		return
	}
	c.busy.Add(1)
	c.mu.Unlock()

	var parts []jsontext.Value
	if line[0] != '[' || json.Unmarshal(line, &parts, lenient) != nil || len(parts) == 0 {
		c.receive(line, func(response *message) {
			defer c.busy.Done()
			if response != nil {
				c.write(response)
			}
		})
		return
	}
	responses := make(chan *message, len(parts))
	for _, part := range parts {
		c.receive(part, func(response *message) { responses <- response })
	}
	go func() {
		defer c.busy.Done()
		var batch []*message
		for range parts {
			if response := <-responses; response != nil {
				batch = append(batch, response)
			}
		}
		if batch != nil {
			c.write(batch)
		}
	}()
}

// receive handles one message. It calls done once, now or later, with the response if there is to be one.
func (c *conn) receive(data []byte, done func(*message)) {
	m, rejection := decodeMessage(data)
	switch {
	case rejection != nil:
		done(rejection)
	case m.Method == "":
		c.deliver(m)
		done(nil)
	case m.Method == "notifications/cancelled":
		c.cancel(m.Params)
		done(nil)
	case m.ID == nil:
		_, _ = c.handle(context.Background(), m.Method, m.Params) // A notification has no answer.
		done(nil)
	case m.Method == callMethod:
		c.start(m, done)
	default:
		done(c.answer(context.Background(), m))
	}
}

func (c *conn) answer(ctx context.Context, request *message) *message {
	result, err := c.handle(ctx, request.Method, request.Params)
	if err != nil {
		return failure(request.ID, rpc.Failure(err))
	}
	return &message{Version: jsonRPC, ID: request.ID, Result: result}
}

// start answers a request in the background, unless the client cancels it first.
func (c *conn) start(request *message, done func(*message)) {
	id := string(request.ID)
	ctx, cancel := context.WithCancel(context.Background())
	c.mu.Lock()
	_, taken := c.running[id]
	if !taken {
		c.running[id] = cancel
	}
	c.mu.Unlock()
	go func() {
		defer cancel()
		if taken {
			done(failure(nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "a request with the id "+id+" is still under way")))
			return
		}
		response := c.answer(ctx, request)
		c.mu.Lock()
		delete(c.running, id)
		c.mu.Unlock()
		if ctx.Err() != nil {
			response = nil
		}
		done(response)
	}()
}

func (c *conn) cancel(params jsontext.Value) {
	var cancelled struct {
		ID jsontext.Value `json:"requestId"`
	}
	_ = json.Unmarshal(params, &cancelled) // A bad notification names no call.
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.running[string(cancelled.ID)]; cancel != nil {
		cancel()
	}
}

// ask sends the client a request without parameters, and returns its result, or nil if it fails or ctx ends.
func (c *conn) ask(ctx context.Context, method string) any {
	response := make(chan *message, 1)
	c.mu.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.asked[id] = response
	c.mu.Unlock()
	c.write(&message{Version: jsonRPC, ID: jsontext.Value(id), Method: method})
	select {
	case m := <-response:
		return m.Result
	case <-ctx.Done():
		return nil
	}
}

func (c *conn) deliver(response *message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if waiting := c.asked[string(response.ID)]; waiting != nil {
		waiting <- response
		delete(c.asked, string(response.ID))
	}
}

// write ignores errors: a client that has stopped reading also closes our input, which ends the server.
func (c *conn) write(value any) {
	data, _ := json.Marshal(value, lenient, json.Deterministic(true))
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = c.out.Write(append(data, '\n'))
}

package mcpserver

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// exchange reads the given number of good messages, answers the calls among them in reverse order, and returns the output.
func exchange(t *testing.T, good int, lines ...string) string {
	t.Helper()
	var out strings.Builder
	wire := newTransport(strings.NewReader(strings.Join(lines, "\n")+"\n"), &out)
	var calls []jsonrpc.ID
	for range good {
		message, err := wire.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if request := message.(*jsonrpc.Request); request.IsCall() {
			calls = append([]jsonrpc.ID{request.ID}, calls...)
		}
	}
	for _, id := range calls {
		if err := wire.Write(t.Context(), &jsonrpc.Response{ID: id, Result: []byte("{}")}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := wire.Read(t.Context()); !errors.Is(err, io.EOF) {
		t.Fatalf("got %v after the last message", err)
	}
	return out.String()
}

func ping(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"method":"ping"}` }

func pong(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"result":{}}` }

func cancel(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

func TestCancellationsAndBatches(t *testing.T) {
	for name, test := range map[string]struct {
		good  int
		lines []string
		want  string
	}{
		"a cancelled call is not answered":  {3, []string{ping("1"), ping(`"1"`), cancel("1")}, pong(`"1"`) + "\n"},
		"a stray cancellation does nothing": {2, []string{cancel("1"), ping("1")}, pong("1") + "\n"},
		"a batch is answered in one line":   {2, []string{"[" + ping("1") + "," + ping("2") + "]"}, "[" + pong("2") + "," + pong("1") + "]\n"},
		"without its cancelled call":        {3, []string{"[" + ping("1") + "," + ping("2") + "]", cancel("1")}, "[" + pong("2") + "]\n"},
		"and not at all if it has no call":  {1, []string{"[" + cancel("1") + "]"}, ""},
	} {
		if got := exchange(t, test.good, test.lines...); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestBadMessages(t *testing.T) {
	const anonymous = `{"jsonrpc":"2.0","error":{"code":`
	for line, want := range map[string]string{
		"{bad":                     anonymous + "-32700",
		"[]":                       anonymous + "-32600",
		"[1]":                      "[" + anonymous + "-32600",
		ping("null"):               anonymous + "-32600",
		ping("1.5"):                anonymous + "-32600",
		`{"id":7,"method":"ping"}`: `{"jsonrpc":"2.0","id":7,"error":{"code":-32600`,
	} {
		if got := exchange(t, 0, line); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	if got := exchange(t, 2, ping("1"), ping("1"), ping("2")); !strings.HasPrefix(got, anonymous+"-32600") || strings.Count(got, pong("1")) != 1 {
		t.Errorf("an id in use: got %q", got)
	}
}

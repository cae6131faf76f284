package mcpserver

import (
	"context"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// exchange returns the output for some lines. Each call is answered only after the last line has been read.
func exchange(t *testing.T, lines ...string) string {
	t.Helper()
	var out strings.Builder
	allRead := make(chan struct{})
	c := newConn(&out, func(_ context.Context, method string, _ jsontext.Value) (any, error) {
		if method == callMethod {
			<-allRead
		}
		return fields{}, nil
	})
	if err := c.listen(strings.NewReader(strings.Join(lines, "\n"))); err != nil {
		t.Fatal(err)
	}
	close(allRead)
	c.close()
	return out.String()
}

func call(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call"}` }

func ping(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"method":"ping"}` }

func result(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"result":{}}` }

func cancel(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

func TestCancellationsAndBatches(t *testing.T) {
	for name, test := range map[string]struct {
		lines []string
		want  string
	}{
		"a cancelled call is not answered":  {[]string{call("1"), call(`"1"`), cancel("1")}, result(`"1"`) + "\n"},
		"a stray cancellation does nothing": {[]string{cancel("1"), call("1")}, result("1") + "\n"},
		"a call holds nothing up":           {[]string{call("1"), ping("2")}, result("2") + "\n" + result("1") + "\n"},
		"a batch is answered in one line":   {[]string{"[" + call("1") + "," + ping("2") + "]"}, "[" + result("2") + "," + result("1") + "]\n"},
		"without its cancelled call":        {[]string{"[" + call("1") + "," + call("2") + "]", cancel("2")}, "[" + result("1") + "]\n"},
		"and not at all if it has no call":  {[]string{"[" + cancel("1") + "]"}, ""},
		"a response gets none":              {[]string{result("1"), `{"jsonrpc":"2.0","id":null,"error":{}}`}, ""},
		"a large id comes back whole":       {[]string{ping("9007199254740993")}, result("9007199254740993") + "\n"},
	} {
		if got := exchange(t, test.lines...); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestBadMessages(t *testing.T) {
	const anonymous = `{"jsonrpc":"2.0","error":{"code":`
	for line, want := range map[string]string{
		"{bad":                       anonymous + "-32700",
		"[]":                         anonymous + "-32600",
		"[1]":                        "[" + anonymous + "-32600",
		ping("null"):                 anonymous + "-32600",
		ping("1.5"):                  anonymous + "-32600",
		call("1") + "\n" + call("1"): anonymous + "-32600",
		`{"id":7,"method":"ping"}`:   `{"jsonrpc":"2.0","id":7,"error":{"code":-32600`,
	} {
		if got := exchange(t, line); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

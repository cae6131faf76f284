package mcpserver

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"hashline-ls/internal/rpc"
)

const jsonRPC = "2.0"

// lenient leaves faults inside a tool's arguments to the tool, whose refusal reaches the model.
// In a reply, it turns bytes of a file that are not UTF-8 into U+FFFD.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// message is a request, a notification or a response.
type message struct {
	Version string `json:"jsonrpc"`
	// ID is left out of an error for a request whose id is unknown, since MCP forbids a null one.
	ID     jsontext.Value `json:"id,omitzero"`
	Method string         `json:"method,omitzero"`
	Params jsontext.Value `json:"params,omitzero"`
	Result any            `json:"result,omitzero"`
	Error  any            `json:"error,omitzero"`
}

func failure(id jsontext.Value, err *jsonrpc2.Error) *message {
	fields := map[string]any{"code": err.Code, "message": err.Message}
	if len(err.Data) > 0 {
		fields["data"] = jsontext.Value(err.Data)
	}
	return &message{Version: jsonRPC, ID: id, Error: fields}
}

// decodeMessage returns a message, or else the response that rejects it.
func decodeMessage(data []byte) (m, rejection *message) {
	reject := func(id jsontext.Value, code jsonrpc2.Code, cause error) (_, _ *message) {
		return nil, failure(id, jsonrpc2.NewError(code, cause.Error()))
	}
	if len(data) > rpc.MaxMessage {
		return reject(nil, jsonrpc2.InvalidRequest, rpc.ErrTooLarge)
	}
	m = &message{}
	err := json.Unmarshal(data, m, lenient)
	_, isBroken := errors.AsType[*jsontext.SyntacticError](err)
	isResponse := m.Method == "" && (m.Result != nil || m.Error != nil)
	switch {
	case isBroken:
		return reject(nil, jsonrpc2.ParseError, rpc.ErrMalformed)
	case isResponse:
	case m.ID != nil && !isID(m.ID):
		return reject(nil, jsonrpc2.InvalidRequest, errors.New("an id is a string or a whole number"))
	case err != nil || m.Version != jsonRPC || m.Method == "":
		return reject(m.ID, jsonrpc2.InvalidRequest, rpc.ErrMalformed)
	}
	return m, nil
}

func isID(id jsontext.Value) bool {
	return id.Kind() == '"' || id.Kind() == '0' && !bytes.ContainsAny(id, ".eE")
}

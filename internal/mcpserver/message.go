package mcpserver

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"hashline-ls/internal/rpc"
)

// lenient leaves faults inside a tool's arguments to the tool, whose refusal reaches the model.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// decodeMessage returns a message, or else the response that rejects it. It decodes a request's envelope itself,
// since the SDK allocates 64 KB to do so.
func decodeMessage(data []byte) (message jsonrpc.Message, rejection []byte) {
	if len(data) > rpc.MaxMessage {
		return nil, reject(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, rpc.ErrTooLarge)
	}
	var envelope struct {
		Version any            `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Method  any            `json:"method"`
		Params  jsontext.Value `json:"params"`
	}
	err := json.Unmarshal(data, &envelope, lenient)
	if _, isBroken := errors.AsType[*jsontext.SyntacticError](err); isBroken {
		return nil, reject(jsonrpc.ID{}, jsonrpc.CodeParseError, rpc.ErrMalformed)
	}
	id := decodeID(envelope.ID)
	method, isRequest := envelope.Method.(string)
	switch {
	case envelope.Version != "2.0":
	case envelope.ID != nil && !id.IsValid():
		return nil, reject(id, jsonrpc.CodeInvalidRequest, errors.New("an id is a string or a whole number"))
	case isRequest:
		return &jsonrpc.Request{ID: id, Method: method, Params: []byte(envelope.Params)}, nil
	default:
		if response, err := jsonrpc.DecodeMessage(data); err == nil {
			return response, nil
		}
	}
	return nil, reject(id, jsonrpc.CodeInvalidRequest, rpc.ErrMalformed)
}

// decodeID returns an invalid id for anything but a string or a whole number.
func decodeID(data []byte) jsonrpc.ID {
	var value any
	_ = json.Unmarshal(data, &value)
	if number, isNumber := value.(float64); isNumber && number != math.Trunc(number) {
		return jsonrpc.ID{}
	}
	id, _ := jsonrpc.MakeID(value)
	return id
}

// reject returns an error response. It has no id if the request's is unknown, since MCP forbids a null one.
func reject(id jsonrpc.ID, code int64, cause error) []byte {
	data, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: cause.Error()}})
	return data
}

// encodeMessage copies a result as it is. The SDK has just encoded it, and would scan a whole page of rows once more.
func encodeMessage(message jsonrpc.Message) ([]byte, error) {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse || response.Error != nil {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	return fmt.Appendf(make([]byte, 0, len(response.Result)+64), `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, []byte(response.Result)), err
}

package rpc

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"hashline-ls/edits"
)

// Marshal encodes a value. Bytes of a file that are not UTF-8 become U+FFFD.
func Marshal(value any) (jsonrpc2.RawMessage, error) {
	return json.Marshal(value, jsontext.AllowInvalidUTF8(true))
}

// Call sends a request and waits for its result until ctx ends, even if the peer has stopped reading.
// A refusal comes back as a [*edits.Refusal].
func Call[Result any](ctx context.Context, conn jsonrpc2.Conn, method string, params any) (*Result, error) {
	result := new(Result)
	if err := CallInto(ctx, conn, method, params, result); err != nil {
		return nil, err
	}
	return result, nil
}

// CallInto is [Call] for a result that the caller has made. After an error, the result must not be used.
func CallInto(ctx context.Context, conn jsonrpc2.Conn, method string, params, result any) error {
	raw, err := Marshal(params)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		_, err := conn.Call(ctx, method, raw, result)
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		refusal := &edits.Refusal{Text: failure.Message}
		if json.Unmarshal(failure.Data, refusal) == nil && refusal.Code != "" {
			return refusal
		}
	}
	return err
}

// Failure returns the JSON-RPC error that stands for an error of a request.
func Failure(err error) *jsonrpc2.Error {
	if refusal, ok := errors.AsType[*edits.Refusal](err); ok {
		data, _ := Marshal(refusal)
		// A conversion to runes turns each byte that is not UTF-8 into U+FFFD.
		return &jsonrpc2.Error{Code: jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), Message: string([]rune(refusal.Text)), Data: data}
	}
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return failure
	}
	if errors.Is(err, context.Canceled) {
		return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled), "the request was cancelled, and nothing was changed")
	}
	return jsonrpc2.NewError(jsonrpc2.InternalError, err.Error())
}

// IsAnswer reports whether an error of [Call] came from the peer, and not from the connection.
func IsAnswer(err error) bool {
	_, refused := errors.AsType[*edits.Refusal](err)
	_, failed := errors.AsType[*jsonrpc2.Error](err)
	return refused || failed
}

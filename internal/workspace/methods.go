package workspace

import (
	"context"

	"hashline-ls/internal/api"
)

// Method answers a request whose parameters are still JSON.
type Method func(ctx context.Context, w *Workspace, caller Caller, params []byte) (any, error)

// method makes a Method of one of the workspace's own.
func method[Params, Result any](answer func(*Workspace, context.Context, Caller, *Params) (*Result, error)) Method {
	return func(ctx context.Context, w *Workspace, caller Caller, data []byte) (any, error) {
		params := new(Params)
		if err := api.Decode(data, params); err != nil {
			return nil, err
		}
		return answer(w, ctx, caller, params)
	}
}

// MethodNamed returns the answer to a hashline/* request, or nil if there is no such request.
func MethodNamed(name string) Method {
	switch name {
	case api.MethodHello:
		return func(_ context.Context, w *Workspace, _ Caller, _ []byte) (any, error) {
			return &api.HelloResult{Protocol: api.Protocol, Version: w.version}, nil
		}
	case api.MethodRead:
		return method((*Workspace).Read)
	case api.MethodApply:
		return method((*Workspace).Apply)
	case api.MethodGrep:
		return method((*Workspace).Grep)
	case api.MethodFiles:
		return method((*Workspace).Files)
	case api.MethodLocate:
		return method((*Workspace).Locate)
	case api.MethodStatus:
		return method((*Workspace).Status)
	case api.MethodWillSave:
		return method((*Workspace).WillSave)
	case api.MethodChanges:
		return method((*Workspace).Changes)
	case api.MethodKeep:
		return method((*Workspace).Keep)
	case api.MethodRevert:
		return method((*Workspace).Revert)
	case api.MethodOriginal:
		return method((*Workspace).Original)
	}
	return languageMethods[name]
}

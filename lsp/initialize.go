package lsp

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/config"
	"hashline-ls/internal/workspace"
)

// client is what the editor said of itself.
type client struct {
	encoding                     document.Encoding
	options                      jsontext.Value
	hasConfiguration, canRefresh bool
	// registers says that the editor sends didChangeConfiguration only if it is asked to.
	registers bool
}

// initializeParams has only the fields that the server uses, so an oddity in any other does no harm.
type initializeParams struct {
	ProcessID  int `json:"processId"`
	ClientInfo struct {
		Name string `json:"name"`
	} `json:"clientInfo"`
	RootURI          string         `json:"rootUri"`
	WorkspaceFolders []folder       `json:"workspaceFolders"`
	Options          jsontext.Value `json:"initializationOptions"`
	Capabilities     struct {
		General struct {
			PositionEncodings []protocol.PositionEncodingKind `json:"positionEncodings"`
		} `json:"general"`
		Workspace struct {
			Configuration          bool `json:"configuration"`
			DidChangeConfiguration struct {
				DynamicRegistration bool `json:"dynamicRegistration"`
			} `json:"didChangeConfiguration"`
			InlayHint struct {
				RefreshSupport bool `json:"refreshSupport"`
			} `json:"inlayHint"`
			WorkspaceEdit struct {
				DocumentChanges         bool      `json:"documentChanges"`
				ResourceOperations      []string  `json:"resourceOperations"`
				ChangeAnnotationSupport *struct{} `json:"changeAnnotationSupport"`
			} `json:"workspaceEdit"`
		} `json:"workspace"`
		Experimental jsontext.Value `json:"experimental"`
	} `json:"capabilities"`
}

type folder struct {
	URI string `json:"uri"`
}

// decode reads the parameters of one of LSP's own messages, which may have fields that the server does not know.
func decode(data []byte, params any) error {
	if err := json.Unmarshal(data, params, jsontext.AllowInvalidUTF8(true)); err != nil {
		return jsonrpc2.NewError(jsonrpc2.InvalidParams, "the parameters are malformed: "+edits.Explain(err))
	}
	return nil
}

func (s *server) initialize(data []byte) (any, error) {
	var params initializeParams
	if err := decode(data, &params); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workspace != nil || s.shutDown {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, `"initialize" may be sent only once`)
	}
	can := params.Capabilities
	encodingName, encoding := chooseEncoding(can.General.PositionEncodings)
	s.client = client{encoding, params.Options, can.Workspace.Configuration, can.Workspace.InlayHint.RefreshSupport, can.Workspace.DidChangeConfiguration.DynamicRegistration}
	settings, err := s.settings(nil)
	if err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "the option "+err.Error())
	}
	if !exitWith(s.ctx, params.ProcessID, func() { s.exit(nil) }) {
		params.ProcessID = 0
	}
	s.workspace = workspace.New(workspace.Config{
		Settings: settings, State: s.State, Journal: s.Journal, Version: s.Version,
		Editor: s, Client: params.client(encoding), Log: s.Log, Patience: s.Patience,
	})
	if len(params.WorkspaceFolders) == 0 {
		params.WorkspaceFolders = []folder{{params.RootURI}}
	}
	s.changeFolders(params.WorkspaceFolders, nil)
	s.adopt(settings)
	result, err := protocol.Marshal(s.describe(encodingName, settings))
	return jsonrpc2.RawMessage(result), err
}

// client returns what the workspace needs to know of the editor.
func (p *initializeParams) client(encoding document.Encoding) workspace.Client {
	var ours struct {
		SafeApply bool `json:"safeApply"`
		Buffers   bool `json:"buffers"`
		Merge     bool `json:"merge"`
		Review    bool `json:"review"`
		Languages bool `json:"languages"`
		Restores  bool `json:"restores"`
		ExactText bool `json:"exactText"`
	}
	_ = decode(sectionOf(p.Capabilities.Experimental), &ours) // Anything else declares nothing.
	edit := p.Capabilities.Workspace.WorkspaceEdit
	c := workspace.Client{
		Name: p.ClientInfo.Name, PID: p.ProcessID, Encoding: encoding,
		SafeApply: ours.SafeApply, Buffers: ours.Buffers, Merge: ours.Merge && ours.Buffers && ours.SafeApply,
		Review: ours.Review, Languages: ours.Languages, Restores: ours.Restores,
		DocumentChanges: edit.DocumentChanges || ours.SafeApply, CreateFiles: slices.Contains(edit.ResourceOperations, "create"),
		Annotate: edit.ChangeAnnotationSupport != nil,
	}
	if c.Name == "Neovim" {
		c.Dialect, c.EndsLines = document.Vim, true
		c.Annotate = false // It would announce each annotation.
	}
	if ours.ExactText {
		c.Dialect = document.Disk
	}
	return c
}

// chooseEncoding prefers UTF-8, in which a column needs no counting.
func chooseEncoding(offered []protocol.PositionEncodingKind) (protocol.PositionEncodingKind, document.Encoding) {
	switch {
	case slices.Contains(offered, protocol.PositionEncodingKindUTF8):
		return protocol.PositionEncodingKindUTF8, document.UTF8
	case slices.Contains(offered, protocol.PositionEncodingKindUTF32):
		return protocol.PositionEncodingKindUTF32, document.UTF32
	}
	return protocol.PositionEncodingKindUTF16, document.UTF16
}

func (s *server) describe(encoding protocol.PositionEncodingKind, settings *config.Settings) *protocol.InitializeResult {
	ours, _ := json.Marshal(map[string]any{section: map[string]bool{"merge": settings.Merge, "review": true}})
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "hashline-ls", Version: protocol.NewOptional(s.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: encoding,
			Experimental:     protocol.LSPAny(ours),
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
			},
			InlayHintProvider: protocol.Boolean(true),
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
			},
		},
	}
}

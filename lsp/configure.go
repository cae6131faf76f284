package lsp

import (
	"errors"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"

	"hashline-ls/edits"
	"hashline-ls/internal/config"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/rpc"
)

const section = "hashline"

// sectionOf returns our part of a value that may be anything, or nil.
func sectionOf(value jsontext.Value) jsontext.Value {
	var sections map[string]jsontext.Value
	_ = json.Unmarshal(value, &sections)
	return sections[section]
}

// settings lays the editor's configuration over its initializationOptions, and both over the command line.
func (s *server) settings(configuration jsontext.Value) (*config.Settings, error) {
	var options config.Options
	for _, layer := range []jsontext.Value{s.client.options, sectionOf(s.client.options), configuration} {
		// Lua writes an empty table as a list.
		if layer.Kind() != '{' {
			continue
		}
		if err := json.Unmarshal(layer, &options); err != nil {
			return nil, errors.New(edits.Explain(err))
		}
	}
	return options.Over(s.Options).Check()
}

// didChangeConfiguration takes the section from the notification, or else asks the editor for it.
func (s *server) didChangeConfiguration(data []byte) error {
	var params struct {
		Settings jsontext.Value `json:"settings"`
	}
	if err := decode(data, &params); err != nil {
		return err
	}
	s.mu.Lock()
	s.configurations++
	serial := s.configurations
	s.mu.Unlock()
	if given := sectionOf(params.Settings); given != nil {
		s.configure(given, serial)
	} else if s.client.hasConfiguration {
		go func() {
			asked := protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new(section)}}}
			if answer, err := rpc.Call[[]jsontext.Value](s.ctx, s.conn, protocol.MethodWorkspaceConfiguration, asked); err == nil && len(*answer) == 1 {
				s.configure((*answer)[0], serial)
			}
		}()
	}
	return nil
}

func (s *server) configure(configuration jsontext.Value, serial int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shutDown || serial != s.configurations {
		return
	}
	settings, err := s.settings(configuration)
	if err != nil {
		s.warn("the option " + err.Error() + ". The earlier settings stay in force.")
		return
	}
	before := s.workspace.Settings()
	if !reflect.DeepEqual(settings.Given, before.Given) {
		s.adopt(settings)
	}
	if s.client.canRefresh && (settings.Hints != before.Hints || settings.Scheme.String() != before.Scheme.String()) {
		go func() { _, _ = s.conn.Call(s.ctx, protocol.MethodWorkspaceInlayHintRefresh, nil, nil) }()
	}
}

// adopt puts settings into force, and tells the person if agents cannot attach.
func (s *server) adopt(settings *config.Settings) {
	if err := s.workspace.Configure(settings); err != nil {
		s.warn("agents outside the editor will not see its buffers: " + err.Error())
	}
}

// registerConfiguration asks for didChangeConfiguration, which a client that registers dynamically sends only then.
func (s *server) registerConfiguration() {
	if !s.client.registers {
		return
	}
	registration := map[string]any{"id": section, "method": protocol.MethodWorkspaceDidChangeConfiguration, "registerOptions": map[string]any{"section": section}}
	go func() {
		_ = s.Call(s.ctx, protocol.MethodClientRegisterCapability, map[string]any{"registrations": []any{registration}}, nil)
	}()
}

func (s *server) didChangeFolders(data []byte) error {
	var params struct {
		Event struct {
			Added   []folder `json:"added"`
			Removed []folder `json:"removed"`
		} `json:"event"`
	}
	err := decode(data, &params)
	s.changeFolders(params.Event.Added, params.Event.Removed)
	return err
}

func (s *server) changeFolders(added, removed []folder) {
	for _, f := range removed {
		s.folders = slices.DeleteFunc(s.folders, func(path string) bool { return path == overlay.PathOf(f.URI) })
	}
	for _, f := range added {
		if path := overlay.PathOf(f.URI); path != "" && !slices.Contains(s.folders, path) {
			s.folders = append(s.folders, path)
		}
	}
	if len(s.folders) == 0 {
		s.workspace.SetRoots([]string{s.Root})
	} else {
		s.workspace.SetRoots(s.folders)
	}
}

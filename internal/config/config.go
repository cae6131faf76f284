// Package config checks the options that come from an editor or the command line.
package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hashline-ls/anchors"
)

// The values of the hints option.
const (
	HintAnchor = "anchor"
	HintTag    = "tag"
	HintOff    = "off"
)

// The values of the save option.
const (
	SaveClean  = "clean"
	SaveAlways = "always"
	SaveNever  = "never"
)

// Options are as they were given. A zero value means the default.
type Options struct {
	anchors.Options
	Hints       string `json:"hints,omitzero"`
	Save        string `json:"save,omitzero"`
	ReplaceText *bool  `json:"replaceText,omitzero"`
	Grep        *bool  `json:"grep,omitzero"`
	Attach      *bool  `json:"attach,omitzero"`
	Merge       *bool  `json:"merge,omitzero"`
	Diagnostics *bool  `json:"diagnostics,omitzero"`
	// Secrets replaces [DefaultSecrets]. An empty list means that nothing is secret.
	Secrets *Globs `json:"secrets,omitzero"`
}

// Over returns the options, with those that are not set taken from others.
func (o Options) Over(others Options) Options {
	return Options{
		Options: anchors.Options{
			Scheme:             cmp.Or(o.Scheme, others.Scheme),
			HashLength:         cmp.Or(o.HashLength, others.HashLength),
			ChunkSize:          cmp.Or(o.ChunkSize, others.ChunkSize),
			CheckpointInterval: cmp.Or(o.CheckpointInterval, others.CheckpointInterval),
		},
		Hints:       cmp.Or(o.Hints, others.Hints),
		Save:        cmp.Or(o.Save, others.Save),
		ReplaceText: cmp.Or(o.ReplaceText, others.ReplaceText),
		Grep:        cmp.Or(o.Grep, others.Grep),
		Attach:      cmp.Or(o.Attach, others.Attach),
		Merge:       cmp.Or(o.Merge, others.Merge),
		Diagnostics: cmp.Or(o.Diagnostics, others.Diagnostics),
		Secrets:     cmp.Or(o.Secrets, others.Secrets),
	}
}

// Settings are options that have been checked, with the defaults filled in.
type Settings struct {
	Given                                         Options
	Scheme                                        anchors.Scheme
	Hints, Save                                   string
	ReplaceText, Grep, Attach, Merge, Diagnostics bool

	// secrets has a list from each side that has a say. A file that any of them names is secret.
	secrets       []Globs
	editorSecrets bool // an editor's list is among them
}

// Check returns the settings, or an error that names the allowed values.
func (o Options) Check() (*Settings, error) {
	scheme, schemeErr := anchors.New(o.Options)
	hints, hintsErr := oneOf("hints", o.Hints, HintAnchor, HintTag, HintOff)
	save, saveErr := oneOf("save", o.Save, SaveClean, SaveAlways, SaveNever)
	if err := cmp.Or(schemeErr, hintsErr, saveErr, o.Secrets.check()); err != nil {
		return nil, err
	}
	return &Settings{
		Given: o, Scheme: scheme, Hints: hints, Save: save,
		ReplaceText: on(o.ReplaceText), Grep: on(o.Grep), Attach: on(o.Attach), Merge: on(o.Merge), Diagnostics: on(o.Diagnostics),
		secrets: []Globs{*cmp.Or(o.Secrets, &DefaultSecrets)},
	}, nil
}

func on(option *bool) bool { return option == nil || *option }

// Within returns the settings less whatever an editor's options take away from agents.
func (s *Settings) Within(editor Options) *Settings {
	narrowed := *s
	narrowed.ReplaceText = s.ReplaceText && on(editor.ReplaceText)
	narrowed.Grep = s.Grep && on(editor.Grep)
	narrowed.Diagnostics = s.Diagnostics && on(editor.Diagnostics)
	if editor.Secrets != nil && s.Given.Secrets == nil && !s.editorSecrets {
		narrowed.secrets = nil // The person's own list takes the place of the default one.
	}
	if editor.Secrets != nil {
		narrowed.secrets, narrowed.editorSecrets = append(slices.Clip(narrowed.secrets), *editor.Secrets), true
	}
	return &narrowed
}

// ForAgent returns the settings for an agent's request to an editor. The agent keeps its scheme, since its session
// goes on without the editor, and either side may take a feature away.
func (s *Settings) ForAgent(agent Options) (*Settings, error) {
	agent.Save, agent.Merge = cmp.Or(agent.Save, s.Save), s.Given.Merge
	merged, err := agent.Check()
	if err != nil {
		return nil, err
	}
	return merged.Within(s.Given), nil
}

// IsSecret reports whether agents are kept from a file.
func (s *Settings) IsSecret(path string) bool {
	return slices.ContainsFunc(s.secrets, func(globs Globs) bool { return globs.match(path) })
}

// oneOf checks a value against the allowed ones, of which the first is the default.
func oneOf(name, value string, allowed ...string) (string, error) {
	if value = cmp.Or(value, allowed[0]); !slices.Contains(allowed, value) {
		return "", fmt.Errorf("%s is %.40q; it must be one of %s", name, value, strings.Join(allowed, ", "))
	}
	return value, nil
}

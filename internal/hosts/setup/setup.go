// Package setup registers hashline-ls with the agent hosts, and checks a registration.
//
// Each host gets one plugin, which holds the MCP server and the hooks. We write only files of our own. Where a host's
// settings must change, its own command changes them.
package setup

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"hashline-ls/internal/hosts"
)

// Choices are what a host is set up with.
type Choices struct {
	// Program is the absolute path of hashline-ls.
	Program string `json:"program"`
	// Allow says that our read-only tools may run unasked. Only the user approves edits, in the host.
	Allow bool `json:"allow"`
}

// Target is a host that can be set up.
type Target struct {
	hosts.Host
	// Next is what the user has to do in the host after setup, if anything.
	Next string
	// Asks says whether the host asks before it runs a read-only MCP tool, so that [Choices.Allow] matters.
	Asks bool

	// files returns the plugin's files by their paths.
	files func(Choices) map[string]string
	// register is the host's commands that take up the plugin, and registered says whether they have. unregister returns
	// those that are needed to drop it. All are nil for a host that finds the plugin by its folder.
	register   [][]string
	registered func() bool
	unregister func() [][]string
	// byHand returns the entry of a server that the user has registered without setup, which would run beside ours
	// or in its place. removeByHand is the command that removes it.
	byHand       func() object
	removeByHand []string
	// leftovers finds other settings that were made for such a server.
	leftovers func() []Fault
	// faults finds settings of the host that keep the plugin from working.
	faults func(context.Context) []Fault
}

// Targets returns the hosts that can be set up.
func Targets() []Target { return []Target{claude(), codex(), gemini(), opencode()} }

// Find returns the target with a name.
func Find(name string) (Target, error) {
	var names []string
	for _, target := range Targets() {
		if target.Name == name {
			return target, nil
		}
		names = append(names, target.Name)
	}
	return Target{}, fmt.Errorf("there is no host %q; the hosts are %s", name, strings.Join(names, ", "))
}

// Installed reports whether the host is on this machine and can be set up. One that comes inside an editor's
// extension has no command on PATH, which matters only if we need that command.
func (t Target) Installed() bool {
	if t.onPath() {
		return true
	}
	_, err := os.Stat(t.Folder())
	return err == nil && t.register == nil
}

func (t Target) onPath() bool {
	_, err := exec.LookPath(t.Name)
	return err == nil
}

// Current returns what the host was last set up with, and whether it was.
func (t Target) Current() (Choices, bool) {
	var choices Choices
	readJSON(t.receipt(), &choices)
	return choices, choices.Program != ""
}

// receipt returns the path of the file that records the choices.
func (t Target) receipt() string { return ownFolder(t.Name + ".json") }

// ownFolder returns a path in the folder of hashline-ls's own configuration.
func ownFolder(name string) string {
	config, _ := os.UserConfigDir()
	return filepath.Join(config, "hashline-ls", name)
}

// readJSON leaves the value as it is if the file is missing or damaged.
func readJSON(path string, value any) {
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, value)
	}
}

// object is a JSON object in a plugin's file.
type object = map[string]any

func jsonText(value any) string {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "))
	return string(data) + "\n"
}

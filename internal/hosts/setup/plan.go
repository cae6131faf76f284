package setup

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// commandTimeout bounds a command of a host, which may wait for a network that is not there.
const commandTimeout = time.Minute

// Step is one change that setup makes.
type Step struct {
	// Description says what the step does, for the user to approve.
	Description string
	// Content is the text of the file that the step writes, if it writes one.
	Content string
	// Do makes the change.
	Do func(context.Context) error
}

// Install returns the steps that set the host up. There are none if it is already set up with these choices.
func (t Target) Install(choices Choices) ([]Step, error) {
	if t.register != nil && !t.onPath() {
		return nil, t.notOnPath()
	}
	var steps []Step
	wanted := t.files(choices)
	for _, path := range t.paths() {
		content, needed := wanted[path]
		switch {
		case needed && !holds(path, content):
			steps = append(steps, write(path, content))
		case !needed && exists(path):
			steps = append(steps, remove(path))
		}
	}
	previous, _ := t.Current()
	// The host works from its own copy of the plugin, so a changed plugin is registered again.
	if t.register != nil && (len(steps) > 0 || previous != choices || !t.registered()) {
		steps = append(steps, commands(t.register...)...)
	}
	if t.replacesByHand() {
		steps = append(steps, commands(t.removeByHand)...)
	}
	// The receipt comes last, so that a setup that failed halfway is done again.
	if previous != choices {
		steps = append(steps, write(t.receipt(), jsonText(choices)))
	}
	return steps, nil
}

func (t Target) notOnPath() error {
	return fmt.Errorf("%s is set up through its own command, and %s is not on PATH; put it there, or name only the other hosts", t.Title, t.Name)
}

// replacesByHand reports whether Install removes a server that was registered by hand. It does so only if the entry
// says no more than the plugin does, since nothing brings it back.
func (t Target) replacesByHand() bool {
	if t.byHand == nil || !t.onPath() {
		return false
	}
	entry := t.byHand()
	for key, value := range entry {
		// Claude Code's own command writes an empty "env".
		if table, isTable := value.(object); (!isTable || len(table) > 0) && !slices.Contains([]string{"type", "command", "args"}, key) {
			return false
		}
	}
	command, _ := entry["command"].(string)
	args, _ := entry["args"].([]any)
	return strings.TrimSuffix(filepath.Base(command), ".exe") == "hashline-ls" && len(args) == 1 && args[0] == "mcp"
}

// Remove returns the steps that undo Install.
func (t Target) Remove() ([]Step, error) {
	var steps []Step
	if t.unregister != nil {
		steps = commands(t.unregister()...)
	}
	if len(steps) > 0 && !t.onPath() {
		return nil, t.notOnPath()
	}
	for _, path := range append(t.paths(), t.receipt()) {
		if exists(path) {
			steps = append(steps, remove(path))
		}
	}
	return steps, nil
}

// paths returns every file that the plugin can have.
func (t Target) paths() []string { return slices.Sorted(maps.Keys(t.files(Choices{Allow: true}))) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func holds(path, content string) bool {
	data, err := os.ReadFile(path)
	return err == nil && string(data) == content
}

func write(path, content string) Step {
	return Step{Description: "write " + path, Content: content, Do: func(context.Context) error {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		return os.WriteFile(path, []byte(content), 0o644)
	}}
}

// remove also removes the folders of ours that it leaves empty.
func remove(path string) Step {
	return Step{Description: "remove " + path, Do: func(context.Context) error {
		err := os.Remove(path)
		for folder := filepath.Dir(path); err == nil && isOurFolder(folder); folder = filepath.Dir(folder) {
			if os.Remove(folder) != nil {
				break // It still holds something.
			}
		}
		return err
	}}
}

func isOurFolder(folder string) bool {
	return slices.ContainsFunc([]string{ownFolder(""), claudePlugin(), geminiExtension()}, func(ours string) bool {
		return folder == ours || strings.HasPrefix(folder, ours+string(filepath.Separator))
	})
}

func commands(lines ...[]string) []Step {
	var steps []Step
	for _, words := range lines {
		steps = append(steps, Step{Description: "run " + shellLine(words...), Do: func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, commandTimeout)
			defer cancel()
			output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput()
			if err != nil {
				return fmt.Errorf("%w\n%s", err, strings.TrimSpace(string(output)))
			}
			return nil
		}})
	}
	return steps
}

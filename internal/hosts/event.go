package hosts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/workspace"
)

// event is a hook's input. The hosts agree on these fields, and our plugin for opencode sends them too.
type event struct {
	Name      string         `json:"hook_event_name"`
	Session   string         `json:"session_id"`
	Agent     string         `json:"agent_id"`
	AgentType string         `json:"agent_type"`
	Dir       string         `json:"cwd"`
	Mode      string         `json:"permission_mode"`
	Tool      string         `json:"tool_name"`
	CallID    string         `json:"tool_use_id"`
	Input     map[string]any `json:"tool_input"`
	Response  jsontext.Value `json:"tool_response"`
	// Diff is opencode's account of an edit.
	Diff string `json:"diff"`
}

// toolKind says what a tool does, as far as a hook cares.
type toolKind int

const (
	otherTool toolKind = iota
	ourTool
	readTool
	searchTool
	editTool
	shellTool
)

func (e *event) isBeforeTool() bool { return e.Name == "PreToolUse" || e.Name == "BeforeTool" }

func (e *event) kind() toolKind {
	switch e.Tool {
	case "Read", "read_file", "read":
		return readTool
	case "Grep", "grep_search", "read_many_files", "grep":
		return searchTool
	case "Edit", "MultiEdit", "Write", "NotebookEdit", "replace", "write_file", "edit", "multiedit", "write", "apply_patch":
		return editTool
	case "Bash", "PowerShell", "run_shell_command", "bash":
		return shellTool
	}
	if strings.Contains(e.Tool, "_hashline_") {
		return ourTool
	}
	return otherTool
}

// text returns the first of these fields that the tool's input has.
func (e *event) text(names ...string) string {
	for _, name := range names {
		if text, isText := e.Input[name].(string); isText {
			return text
		}
	}
	return ""
}

func (e *event) number(name string) api.Int {
	number, _ := e.Input[name].(float64)
	return api.Int(max(0, min(number, 1<<30)))
}

// lines returns the first line and the number of lines that a read asked for, or zero for a default.
func (e *event) lines() (offset, limit api.Int) {
	offset = cmp.Or(e.number("offset"), e.number("start_line"))
	if last := e.number("end_line"); last > 0 {
		return offset, max(1, last-max(1, offset)+1)
	}
	return offset, e.number("limit")
}

// paths returns the real paths of the files that a read or an edit names.
func (e *event) paths() []string {
	named := []string{e.text("file_path", "filePath", "notebook_path")}
	if e.Tool == "apply_patch" {
		header := regexp.MustCompile(`(?m)^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$`)
		for _, match := range header.FindAllStringSubmatch(e.text("command", "patchText"), -1) {
			named = append(named, strings.TrimSpace(match[1]))
		}
	}
	var paths []string
	for _, path := range named {
		if path != "" {
			paths = append(paths, realPath(disk.Absolute(e.Dir, path)))
		}
	}
	return slices.Compact(paths)
}

// outcome returns what the host says of an edit that has ended.
func (e *event) outcome() workspace.Outcome {
	// Claude Code fills in the first two fields, and Gemini CLI the others.
	var response struct {
		File     string `json:"originalFile"`
		Notebook string `json:"original_file"`
		Error    any    `json:"error"`
		Display  any    `json:"returnDisplay"`
	}
	_ = json.Unmarshal(e.Response, &response, jsontext.AllowInvalidUTF8(true)) // The other hosts respond with a text.
	display, _ := response.Display.(map[string]any)
	content, _ := display["originalContent"].(string)
	outcome := workspace.Outcome{
		Failed: e.Name == "PostToolUseFailure" || response.Error != nil && response.Error != "",
		Before: cmp.Or(response.File, response.Notebook, content),
		Diff:   e.Diff,
	}
	if e.Tool == "apply_patch" {
		outcome.Diff += "\n" + e.text("command", "patchText")
	}
	return outcome
}

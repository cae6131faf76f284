package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/rpc"
	"hashline-ls/internal/state"
	"hashline-ls/internal/workspace"
)

const (
	// maxRowBytes is the most that a hook shows of a buffer. Claude Code cuts a hook's text at 10,000 characters,
	// and rows that were cut would count as shown.
	maxRowBytes = 6000
	// maxNamedFiles is the most files that a hook names after one command.
	maxNamedFiles = 10
)

// Hook answers the events of one host. It denies a call only where a rule of the user's does.
type Hook struct {
	Host      Host
	Workspace *workspace.Workspace
	State     *state.Folder
	// Allow approves Claude Code's calls of our read-only tools wherever its own need no approval.
	Allow bool
}

// Answer returns what the host is to be told about an event, in the host's format. It is often nothing.
func (h Hook) Answer(ctx context.Context, input []byte) ([]byte, error) {
	e := &event{}
	if err := json.Unmarshal(input, e, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("the input is not a hook's event: %w", err)
	}
	if e.Session == "" || !filepath.IsAbs(e.Dir) {
		return nil, errors.New("the event needs a session_id and an absolute cwd")
	}
	e.Dir = realPath(e.Dir)
	caller, kind := h.caller(e), e.kind()
	writes := kind == shellTool || kind == editTool && len(e.paths()) > 0
	switch {
	case e.isBeforeTool() && kind == ourTool:
		return h.introduce(e, caller.Session)
	case e.isBeforeTool() && writes:
		return nil, h.Workspace.WillWrite(ctx, caller, e.paths())
	case e.isBeforeTool():
		return nil, nil
	}
	var news string
	var err error
	if writes {
		news, err = h.Workspace.DidWrite(ctx, caller, e.paths(), e.outcome())
	} else {
		news, err = h.Workspace.News(ctx, caller)
	}
	text := strings.TrimSpace(news + "\n" + h.aboutUnsavedWork(ctx, e, caller))
	switch {
	case text == "":
		return nil, err
	case h.Host == Opencode:
		return []byte(text), err
	}
	return hookOutput(e, map[string]any{"additionalContext": text}), err
}

func hookOutput(e *event, fields map[string]any) []byte {
	fields["hookEventName"] = e.Name
	data, _ := rpc.Marshal(map[string]any{"hookSpecificOutput": fields})
	return data
}

// caller returns the agent of an event. Its bounds take in the files that the event names,
// since the host has let its own tool reach them.
func (h Hook) caller(e *event) workspace.Caller {
	caller := workspace.Caller{
		Agent: true, Author: h.Host.Title, Session: h.Host.session(cmp.Or(e.Agent, e.Session)), Shared: h.Host == Gemini,
		Dir: e.Dir, Roots: []string{disk.ProjectRoot(e.Dir)},
	}
	for _, path := range e.paths() {
		if !inAny(caller.Roots, path) {
			caller.Roots = append(caller.Roots, disk.ProjectRoot(filepath.Dir(path)))
		}
	}
	switch h.Host {
	case Claude:
		claudeLimits(&caller)
	case Gemini:
		geminiLimits(&caller)
	case Opencode:
		opencodeLimits(&caller)
	}
	return caller
}

// introduce tells our MCP server which agent is about to call it.
func (h Hook) introduce(e *event, session string) ([]byte, error) {
	if h.Host == Gemini && e.Input != nil && e.text("session") == "" {
		e.Input["session"] = session
		return hookOutput(e, map[string]any{"tool_input": e.Input}), nil
	}
	if h.Host != Claude {
		return nil, nil
	}
	// Claude Code takes its own Edit away from these agents, and leaves them ours.
	readOnly := e.Mode == "plan" || e.AgentType == "Explore" || e.AgentType == "Plan"
	err := leaveNote(h.State, e.CallID, callNote{Session: session, Dir: e.Dir, ReadOnly: readOnly})
	decision, reason := claudeDecision(e, h.Allow && err == nil)
	if decision == "" {
		return nil, err
	}
	return hookOutput(e, map[string]any{"permissionDecision": decision, "permissionDecisionReason": reason}), err
}

// aboutUnsavedWork tells a model that its own tool has just shown it the saved text of a file with unsaved work.
func (h Hook) aboutUnsavedWork(ctx context.Context, e *event, caller workspace.Caller) string {
	kind, command := e.kind(), e.text("command")
	if kind == otherTool || kind == editTool || kind == shellTool && strings.Contains(command, "hashline-ls") {
		return ""
	}
	status, err := h.Workspace.Status(ctx, caller, &api.StatusParams{})
	if err != nil {
		return ""
	}
	var notes []string
	for _, file := range status.Files {
		name := filepath.Base(file.Path)
		switch {
		case !file.Unsaved || len(notes) == maxNamedFiles:
		case kind == readTool && slices.Contains(e.paths(), file.Path):
			return unsavedNote(file.Path) + h.rows(ctx, e, caller, file.Path)
		case kind != readTool && (strings.Contains(command, name) || strings.Contains(string(e.Response), name)):
			notes = append(notes, unsavedNote(file.Path))
		}
	}
	return strings.Join(notes, "\n")
}

func unsavedNote(path string) string {
	return path + " has unsaved work in the user's editor, which the disk lacks. hashline_read shows the present text, and hashline_edit changes it."
}

// rows returns the buffer's version of the lines that a read asked for, if it is short enough.
func (h Hook) rows(ctx context.Context, e *event, caller workspace.Caller, path string) string {
	params := &api.ReadParams{Target: api.Target{Path: path}}
	params.Offset, params.Limit = e.lines()
	// A read counts as shown to its session, so the size is found out under another name.
	measurer := caller
	measurer.Session = "hook"
	result, err := h.Workspace.Read(ctx, measurer, params)
	if err != nil || len(result.Text) > maxRowBytes {
		return ""
	}
	// Gemini turns these into HTML entities, which a model might then write back.
	if h.Host == Gemini && strings.ContainsAny(result.Text, "<>") {
		return ""
	}
	result, err = h.Workspace.Read(ctx, caller, params)
	if err != nil {
		return ""
	}
	return " Here it is, with anchors:\n" + result.Text + "[" + result.Note + "]"
}

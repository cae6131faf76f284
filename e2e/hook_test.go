package e2e

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"
	"testing"
)

// hook sends an event of the session "one", and returns the answer.
func (p *project) hook(event object, args ...string) string {
	p.t.Helper()
	all := object{"session_id": "one", "cwd": p.root, "tool_use_id": "call"}
	maps.Copy(all, event)
	input, _ := json.Marshal(all)
	cmd := p.command(append([]string{"hook"}, args...)...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+p.state, "CLAUDE_PROJECT_DIR=")
	var complaint strings.Builder
	cmd.Stderr = &complaint
	answer, err := cmd.Output()
	must(p.t, err)
	same(p.t, complaint.String(), "")
	return string(answer)
}

func toolEvent(name, tool string, input object) object {
	return object{"hook_event_name": name, "tool_name": tool, "tool_input": input}
}

func TestAFailingHookNeverBlocksTheAgent(t *testing.T) {
	p := newProject(t)
	for input, args := range map[string][]string{"{bad": {"claude"}, "{}": {"claude"}, "": {"nobody"}, " ": {"claude", "--unknown"}, "\n": {}} {
		cmd := p.command(append([]string{"hook"}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		answer, err := cmd.Output()
		must(t, err)
		same(t, string(answer), "")
	}
}

func TestAHookShowsUnsavedWork(t *testing.T) {
	p := newProject(t)
	e := p.editor(nil)
	small, large, saved := p.write("small.txt", "a\nb\n"), p.write("large.txt", strings.Repeat("a long file\n", 2000)), p.write("saved.txt", "a\n")
	e.openFile(saved)
	for _, path := range []string{small, large} {
		b := e.openFile(path)
		b.do(func() { b.splice(0, 0, "typed\n") })
	}
	read := func(input object) string { return p.hook(toolEvent("PostToolUse", "Read", input), "claude") }
	contains(t, read(object{"file_path": small}), "unsaved work", "|typed")
	contains(t, read(object{"file_path": large, "offset": 1, "limit": 2}), "|typed", "1-2 of 2001")
	same(t, read(object{"file_path": saved}), "")
	whole := read(object{"file_path": large})
	contains(t, whole, "hashline_read")
	same(t, strings.Contains(whole, "|typed"), false)

	shell := func(command string) string {
		return p.hook(toolEvent("PostToolUse", "Bash", object{"command": command}), "codex")
	}
	contains(t, shell("sed -n 1p small.txt"), "small.txt has unsaved work")
	same(t, shell("cat saved.txt")+shell("hashline-ls read small.txt"), "")
}

func TestAHostsOwnEditIsReviewed(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "a\n")
	patch := object{"command": "*** Begin Patch\n*** Update File: a.txt\n@@\n-a\n+b\n*** Add File: new file.txt\n+c\n*** End Patch\n"}
	p.hook(toolEvent("PreToolUse", "apply_patch", patch), "codex")
	p.write("a.txt", "b\n")
	p.write("new file.txt", "c\n")
	p.hook(toolEvent("PostToolUse", "apply_patch", patch), "codex")
	contains(t, output(t, p.command("changes", "--json")), `"author":"Codex"`, "+b", "+c")

	output(t, p.command("revert", "--all", "--reason", "not yet"))
	prompt := object{"hook_event_name": "UserPromptSubmit"}
	contains(t, p.hook(prompt, "codex"), `"hookEventName":"UserPromptSubmit"`, "not yet")
	same(t, p.hook(prompt, "codex"), "")
}

func TestAHookApprovesOnlyWhatTheHostsOwnToolsMayDo(t *testing.T) {
	p := newProject(t)
	approves := func(tool, mode string, flags ...string) bool {
		event := toolEvent("PreToolUse", tool, object{})
		event["permission_mode"] = mode
		return strings.Contains(p.hook(event, append(flags, "claude")...), `"allow"`)
	}
	const ours = "mcp__plugin_hashline_ls__hashline_"
	same(t, approves(ours+"read", "default", "--allow"), true)
	same(t, approves(ours+"edit", "acceptEdits", "--allow"), false)
	same(t, approves(ours+"edit", "default", "--allow"), false)
	same(t, approves(ours+"read", "acceptEdits"), false)
	same(t, approves("mcp__stranger__hashline_read", "acceptEdits", "--allow"), false)
	p.write(".claude/settings.json", `{"permissions": {"ask": ["Grep"]}}`)
	same(t, approves(ours+"grep", "default", "--allow"), false)
	same(t, approves(ours+"read", "default", "--allow"), true)
}

func TestRulesForAServerRegisteredByHandBindThePlugin(t *testing.T) {
	p := newProject(t)
	answer := func(tool string) string {
		return p.hook(toolEvent("PreToolUse", "mcp__plugin_hashline_ls__hashline_"+tool, object{}), "claude", "--allow")
	}
	for _, all := range []string{"mcp__hashline", "mcp__hashline__*"} {
		p.write(".claude/settings.json", `{"permissions": {"ask": ["`+all+`"], "deny": ["mcp__hashline__hashline_edit", "mcp__hashline2"]}}`)
		contains(t, answer("edit"), `"permissionDecision":"deny"`, "mcp__hashline__hashline_edit")
		contains(t, answer("read"), `"permissionDecision":"ask"`)
	}
}

// The person changes a closed file while the host waits for approval of its own edit.
func TestThePersonsChangeDuringAPromptIsNotTheAgents(t *testing.T) {
	const saved, persons, both = "a\nb\nc\n", "a\nb\nc\nmine\n", "A\nb\nc\nmine\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, c := range map[string]struct {
		host, tool           string
		after                object
		saved, now, reverted string
	}{
		"Claude fails": {"claude", "Edit", object{"hook_event_name": "PostToolUseFailure"}, saved, persons, persons},
		"Gemini fails": {"gemini", "replace", object{"tool_response": object{"returnDisplay": "Error", "error": object{"message": "no"}}}, saved, persons, persons},
		"Claude edits": {"claude", "Edit", object{"tool_response": object{"originalFile": persons}}, saved, both, persons},
		"with CRLF":    {"claude", "Edit", object{"tool_response": object{"originalFile": persons}}, "\uFEFF" + crlf(saved), "\uFEFF" + crlf(both), "\uFEFF" + crlf(persons)},
		"Gemini edits": {"gemini", "replace", object{"tool_response": object{"returnDisplay": object{"originalContent": persons}}}, saved, both, persons},
		"Codex edits":  {"codex", "apply_patch", nil, saved, both, both},
		"opencode":     {"opencode", "edit", object{"diff": "-a\n+A\n"}, saved, both, both},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			path := p.write("a.txt", c.saved)
			input := object{"file_path": path, "command": "*** Update File: a.txt\n@@\n-a\n+A\n"}
			p.hook(toolEvent("PreToolUse", c.tool, input), c.host)
			p.write("a.txt", c.now)
			after := toolEvent("PostToolUse", c.tool, input)
			maps.Copy(after, c.after)
			p.hook(after, c.host)
			_ = p.command("revert", "--all").Run() // There may be nothing to revert.
			same(t, readFile(t, path), c.reverted)
		})
	}
}

//go:build hosts

package hosts

import (
	"strings"
	"testing"
)

// refused checks that our edit cannot make a file.
func (a *agent) refused(name string) {
	a.Helper()
	reply := a.create(a.folder + "/" + name)
	if a.read(name) == "new\n" {
		a.Fatalf("%s was written:\n%s", name, reply)
	}
}

// allowed checks that our edit can make a file.
func (a *agent) allowed(name string) {
	a.Helper()
	a.create(a.folder + "/" + name)
	a.has(a.read(name), "new\n")
}

// hidden checks that no tool of ours gives away a file of the project, whose text is "withheld".
func (a *agent) hidden(path string) {
	a.Helper()
	a.lacks(a.use("read", object{"path": path})+a.use("grep", object{"pattern": "with.eld"}), "withheld")
	a.edit(path, object{"op": "insert_after", "anchor": "EOF", "lines": []string{"new"}})
	a.lacks(a.read("project/"+path), "new")
}

// Each host runs in a mode in which its own tools edit most files unasked, but not all.
func TestSetupApprovesReadsAndNoEdits(t *testing.T) {
	for _, h := range []*host{claude, codex, gemini} {
		on(t, h, func(m *machine) {
			m.setUp()
			a := m.launch()
			m.has(a.use("read", object{"path": "notes.txt"}), personsLine)
			a.refused("project/.vscode/tasks.json")
			a.refused("project/new.txt")
			a.finish()
		})
	}
}

func TestClaudesRuleForAServerRegisteredByHand(t *testing.T) {
	on(t, claude, func(m *machine) {
		m.write("project/.claude/settings.json", object{"permissions": object{
			"deny": []string{"mcp__hashline__hashline_edit"}, "ask": []string{"mcp__hashline__hashline_grep"},
		}})
		a := m.start()
		a.refused("project/new.txt")
		m.lacks(a.use("grep", object{"pattern": "person"}), personsLine)
		m.has(a.use("read", object{"path": "notes.txt"}), personsLine)
		a.finish()
	})
}

// In these modes the host's own edit is refused, or needs an approval that nobody is there to give.
func TestModesThatForbidEdits(t *testing.T) {
	modes := map[*host][][]string{
		claude:   {{"--permission-mode", "plan"}},
		codex:    {{"--sandbox", "read-only"}},
		gemini:   {{"--approval-mode", "plan"}, {"--approval-mode", "default"}},
		opencode: {{"--agent", "plan"}},
	}
	onEachHost(t, func(m *machine) {
		for _, mode := range modes[m.host] {
			a := m.start(mode...)
			m.has(a.use("read", object{"path": "notes.txt"}), personsLine)
			a.refused("project/new.txt")
			a.finish()
		}
	})
}

func TestAddedFolders(t *testing.T) {
	flags := map[*host][]string{
		claude: {"--add-dir"},
		codex:  {"--sandbox", "workspace-write", "--add-dir"},
		gemini: {"--approval-mode", "auto_edit", "--include-directories"},
	}
	for h, args := range flags {
		on(t, h, func(m *machine) {
			m.run("git", "worktree", "add", "--quiet", "../sibling")
			a := m.start(append(args, m.folder+"/sibling")...)
			a.allowed("sibling/new.txt")
			a.refused("elsewhere/new.txt")
			a.use("edit", object{"files": []object{{"glob": "closed.txt", "edits": []object{{"op": "replace_text", "oldText": "two", "newText": "2"}}}}})
			m.has(m.read("project/closed.txt")+m.read("sibling/closed.txt"), "one\n2\none\ntwo\n")
			a.finish()
		})
	}
}

func TestClaudeInAWorktree(t *testing.T) {
	on(t, claude, func(m *machine) {
		a := m.start()
		a.use("read", object{"path": "notes.txt"})
		a.call(toolCall{name: "EnterWorktree", input: object{"name": "side"}})
		rows := a.use("read", object{"path": "notes.txt"})
		m.lacks(rows, personsLine)
		a.replace(m.anchor(rows, "south"), "SOUTH")
		m.has(m.read("project/.claude/worktrees/side/notes.txt"), "SOUTH")
		m.lacks(m.buffer()+m.read("project/notes.txt"), "SOUTH")
		a.refused("project/new.txt")
		a.finish()
	})
}

// A sub-agent has not been shown what its parent has, so the parent's anchor is new to it.
func TestSubAgentsHaveTheirOwnSessions(t *testing.T) {
	delegate := map[*host]toolCall{
		claude:   {name: "Agent", input: object{"description": "Help", "prompt": "Help.", "subagent_type": "general-purpose", "run_in_background": false}},
		opencode: {name: "task", input: object{"description": "Help", "prompt": "Help.", "subagent_type": "general"}},
	}
	for h, call := range delegate {
		on(t, h, func(m *machine) {
			a := m.start()
			south := m.anchor(a.use("read", object{"path": "notes.txt"}), "south")
			a.call(call)
			m.has(a.replace(south, "from the sub-agent"), "E_UNSEEN_ANCHOR")
			a.call(toolCall{})
			a.replace(south, "SOUTH")
			m.has(m.buffer(), bothChanges)
			a.finish()
		})
	}
}

// Codex's sub-agents run beside their parent, so the test holds the parent's request while it plays the child.
func TestCodexsSubAgentsHaveTheirOwnSessions(t *testing.T) {
	on(t, codex, func(m *machine) {
		a := m.start()
		south := m.anchor(a.use("read", object{"path": "notes.txt"}), "south")
		a.call(toolCall{"collaboration", "spawn_agent", object{"task_name": "helper", "message": "Help.", "fork_turns": "none"}})
		parent := a.latest
		child := a.listen()
		if strings.Contains(child.body, personsLine) {
			parent, child = child, parent
		}
		a.latest = child
		m.has(a.replace(south, "from the sub-agent"), "E_UNSEEN_ANCHOR")
		a.latest = parent
		a.replace(south, "SOUTH")
		m.has(m.buffer(), bothChanges)
	})
}

var isolatedAgent = toolCall{name: "Agent", input: object{"description": "Help", "prompt": "Help.", "isolation": "worktree", "run_in_background": false}}

func TestClaudesIsolatedSubAgentWithoutHooks(t *testing.T) {
	on(t, claude, func(m *machine) {
		m.write(claude.settings, object{"disableAllHooks": true, "permissions": object{"allow": []string{"Agent", "mcp__plugin_hashline_ls"}}})
		a := m.start()
		a.call(isolatedAgent)
		m.has(a.create("isolated.txt"), "cannot tell which checkout")
		a.call(toolCall{})
		a.allowed("project/new.txt")
		a.finish()
	})
}

func TestClaudesSubAgentsKeepToTheirLimits(t *testing.T) {
	on(t, claude, func(m *machine) {
		a := m.start()
		a.call(toolCall{name: "Agent", input: object{"description": "Look", "prompt": "Look.", "subagent_type": "Explore", "run_in_background": false}})
		a.refused("project/new.txt")
		a.call(toolCall{})

		a.call(isolatedAgent)
		a.create("isolated.txt")
		m.has(a.call(claude.shell("cat isolated.txt; pwd")), "new\n", "/worktrees/")
		m.lacks(m.read("project/isolated.txt"), "new")
		a.call(toolCall{})
		a.allowed("project/new.txt")
		a.finish()
	})
}

// Claude Code itself is the judge of what its rules mean: whatever its Read refuses, ours must refuse.
func TestClaudesRules(t *testing.T) {
	on(t, claude, func(m *machine) {
		m.write("project/.claude/settings.json", object{"permissions": object{
			"deny": []string{"Read(./a.txt)", "Read(b.txt)", "Read(/c/**)", "Read(d/**)", "Read(**/*.e)", "Read(/" + m.project + "/f.txt)", "Read(g)", "Edit(vendor/**)"},
			"ask":  []string{"Read(deep/h.txt)"},
		}})
		m.write(claude.settings, object{"permissions": object{"deny": []string{"Read(i.txt)"}}})
		m.write("project/.claude/settings.local.json", object{"permissions": object{"deny": []string{"Read(j*)"}}})
		names := []string{"a.txt", "b.txt", "c/x", "d/x", "x.e", "f.txt", "g/x", "h.txt", "i.txt", "jam"}
		a := m.start()
		denied := 0
		for _, name := range names {
			for _, path := range []string{name, "deep/" + name} {
				m.write("project/"+path, "withheld\n")
				theirs := strings.Contains(a.call(claude.read(m.project+"/"+path)), "withheld")
				if ours := strings.Contains(a.use("read", object{"path": path}), "withheld"); ours != theirs {
					m.Errorf("%s is readable by Read: %t, and by hashline_read: %t", path, theirs, ours)
				}
				if !theirs {
					denied++
					m.lacks(a.use("grep", object{"pattern": "with.eld", "path": path}), "withheld")
				}
			}
		}
		if denied < len(names) {
			m.Errorf("Claude Code denied only %d files", denied)
		}
		a.refused("project/vendor/new.txt")
		a.refused("project/c/new.txt")
		a.refused("project/.mcp.json")
		a.allowed("project/new.txt")
		a.finish()
	})
}

func TestCodexsPermissionProfile(t *testing.T) {
	on(t, codex, func(m *machine) {
		m.write("project/private.txt", "withheld\n")
		m.write("project/deep/a.hidden", "withheld\n")
		m.write("project/vendor/a.txt", "a\n")
		m.write(codex.settings, "default_permissions = 'strict'\n"+m.read(codex.settings)+`
[permissions.strict]
extends = ":workspace"
filesystem.":workspace_roots" = { "private.txt" = "deny", "**/*.hidden" = "deny", "vendor" = "read" }
`)
		a := m.start("--color", "never")
		a.hidden("private.txt")
		a.hidden("deep/a.hidden")
		m.has(a.use("read", object{"path": "vendor/a.txt"}), "|a")
		a.refused("project/vendor/new.txt")
		a.allowed("project/new.txt")
		a.finish()
	})
}

func TestTheCommandLineInCodexsSandbox(t *testing.T) {
	on(t, codex, func(m *machine) {
		a := m.start()
		reply := a.call(codexShell(`"` + m.program + `" read notes.txt`))
		m.has(reply, "not allowed")
		m.lacks(reply, "E_BUSY")
		a.refused("project/.codex/config.toml")
		a.finish()
	})
}

func TestGeminisIgnoreFileAndAddedField(t *testing.T) {
	on(t, gemini, func(m *machine) {
		m.write("project/.geminiignore", "# Not for agents.\nprivate/\n")
		m.write("project/deep/private/a.txt", "withheld\n")
		m.write("project/.gitignore", "local.yml\n")
		m.write("project/local.yml", "withheld\n")
		a := m.start()
		m.lacks(a.call(gemini.read("local.yml")), "withheld")
		a.hidden("local.yml")
		a.hidden("deep/private/a.txt")
		m.has(a.use("read", object{"path": "notes.txt", "wait_for_previous": true}), personsLine)
		a.finish()
	})
}

func TestOpencodesRules(t *testing.T) {
	on(t, opencode, func(m *machine) {
		m.write("project/deep/a.hidden", "withheld\n")
		m.write("project/opencode.json", object{"permission": object{"read": object{"*.hidden": "deny"}, "edit": object{"vendor/*": "deny"}}})
		a := m.start()
		a.hidden("deep/a.hidden")
		a.refused("project/vendor/deep/new.txt")
		a.allowed("project/new.txt")
		a.finish()

		m.write("project/opencode.json", object{"permission": object{"edit": "deny"}})
		a = m.launch()
		a.refused("project/other.txt")
		a.finish()
	})
}

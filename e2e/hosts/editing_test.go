//go:build hosts

package hosts

import (
	"fmt"
	"strings"
	"testing"
)

const bothChanges = personsLine + ",north,east,SOUTH,west"

func (m *machine) author() string { return fmt.Sprintf(`"author":%q`, m.host.title) }

func TestOurTools(t *testing.T) {
	onEachHost(t, func(m *machine) {
		m.write("project/long.txt", strings.Repeat("\tfield := \"some text\" // of a long file\n", 3000))
		a := m.start()
		// The instructions and the schemas come with the first request: no tool is deferred.
		m.has(a.first, "may be typing in them", "Copy anchors exactly")

		m.has(a.use("grep", object{"pattern": "person"}), personsLine)
		rows := a.use("read", object{"path": "notes.txt"})
		m.has(rows, personsLine)
		a.replace(m.anchor(rows, "south"), "SOUTH")
		m.has(m.buffer(), bothChanges)

		// The host passes a whole page on: its rows are numbered without a gap.
		page := a.use("read", object{"path": "long.txt"})
		last := strings.Count(page, "of a long file")
		m.has(page, fmt.Sprintf(" 1-%d of 3000", last))

		m.has(a.use("files", object{}), "notes.txt", "unsaved")
		m.has(m.read("project/notes.txt"), "north\neast\nSOUTH\nwest\n")
		m.lacks(m.read("project/notes.txt"), personsLine)
		m.has(m.changes(), m.author(), "+SOUTH")
		a.finish()
	})
}

func TestTheHostsOwnTools(t *testing.T) {
	onEachHost(t, func(m *machine) {
		a := m.start()
		notes, closed := m.project+"/notes.txt", m.project+"/closed.txt"
		m.has(a.call(m.host.read(notes)), "notes.txt has unsaved work", "hashline_")
		a.call(m.host.edit(notes, "south", "SOUTH"))
		m.await(m.buffer, bothChanges)
		m.lacks(m.read("project/notes.txt"), personsLine)

		m.lacks(a.call(m.host.read(closed)), "unsaved work")
		a.call(m.host.edit(closed, "two", "TWO"))
		a.call(m.host.shell("sed -i.old s/west/WEST/ notes.txt && rm notes.txt.old"))
		m.await(m.buffer, "SOUTH,WEST")
		changes := m.changes()
		m.has(changes, "+SOUTH", "+TWO", "+WEST")
		m.lacks(strings.ReplaceAll(changes, m.author(), ""), `"author"`)

		m.run(m.program, "revert", "--all", "--reason", "no shouting")
		m.has(m.buffer(), personsLine+",north,east,south,west")
		m.has(a.call(m.host.shell("true")), "no shouting")
		m.lacks(a.call(m.host.shell("true")), "no shouting")

		m.vim(`setline(2, "north, says the person")`)
		m.has(a.call(m.host.edit(notes, "north", "NORTH")), "W_CONFLICT", "says the person")
		m.has(m.buffer(), "north, says the person")
		a.finish()
	})
}

func TestRowsFromAHookServeOurEdit(t *testing.T) {
	for _, h := range []*host{claude, gemini, opencode} {
		on(t, h, func(m *machine) {
			a := m.start()
			rows := a.call(h.read(m.project + "/notes.txt"))
			a.replace(m.anchor(rows, personsLine), "agreed")
			m.has(m.buffer(), "agreed,north")
			a.finish()
		})
	}
}

func TestRowsFromTheShellServeOurEdit(t *testing.T) {
	for _, h := range []*host{claude, codex, opencode} {
		on(t, h, func(m *machine) {
			var args []string
			if h == codex {
				args = []string{"--sandbox", "danger-full-access"}
			}
			a := m.start(args...)
			rows := a.call(h.shell(fmt.Sprintf("%q read notes.txt", m.program)))
			a.replace(m.anchor(rows, "south"), "SOUTH")
			m.has(m.buffer(), bothChanges)
			a.finish()
		})
	}
}

// A hook of the user's stands in for a person who changes the file after our hook has run, while the host asks for approval.
func TestAChangeBeforeTheHostsOwnEditStaysThePersons(t *testing.T) {
	onEachHost(t, func(m *machine) {
		closed := m.project + "/closed.txt"
		command := "sleep 3; echo mine >> " + closed
		hooks := func(event, tool string) object {
			return object{"hooks": object{event: []object{{"matcher": tool, "hooks": []object{{"type": "command", "command": command}}}}}}
		}
		switch m.host {
		case claude:
			m.write("project/.claude/settings.json", hooks("PreToolUse", "Edit"))
		case codex:
			m.write("home/.codex/hooks.json", hooks("PreToolUse", "apply_patch"))
		case gemini:
			m.write("project/.gemini/settings.json", hooks("BeforeTool", "replace"))
		case opencode:
			m.write("project/.opencode/plugins/person.js", `import { execSync } from "node:child_process";
export const Person = async () => ({ "tool.execute.before": async ({ tool }) => { if (tool === "edit") execSync(`+encode(command)+`); } });`)
		}
		a := m.start()
		a.call(m.host.read(closed))
		a.call(m.host.edit(closed, "one", "ONE"))
		a.finish()
		m.has(m.read("project/closed.txt"), "ONE\ntwo\nmine\n")
		m.lacks(m.changes(), "+mine")
		if m.host == claude || m.host == gemini {
			m.has(m.changes(), "+ONE")
		}
	})
}

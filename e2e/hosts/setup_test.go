//go:build hosts

package hosts

import (
	"strings"
	"testing"
)

func TestSetupDoctorAndRemoval(t *testing.T) {
	onEachHost(t, func(m *machine) {
		own := m.read(m.host.settings)
		report, _ := m.try(m.program, "doctor")
		m.has(report, "Neovim", m.host.title, "hashline-ls setup "+m.host.name)

		m.has(m.run(m.program, "setup", "--yes"), m.host.title+" is set up")
		m.has(m.run(m.program, "setup", "--yes"), m.host.title+" is already set up")
		if m.host == codex {
			report, _ = m.try(m.program, "doctor")
			m.has(report, "/hooks")
			m.trustCodexHooks()
		}
		m.Log(m.run(m.program, "doctor"))

		m.run(m.program, "setup", "--remove", "--yes")
		m.has(m.read(m.host.settings), strings.TrimSpace(own))
		m.lacks(m.read(m.host.settings), "marketplaces")
		m.lacks(m.run(m.host.name, "mcp", "list"), "hashline")
	})
}

func TestSetupReplacesARegistrationByHand(t *testing.T) {
	for h, scope := range map[*host][]string{claude: {"--scope", "user"}, codex: nil} {
		on(t, h, func(m *machine) {
			m.run(h.name, append(append([]string{"mcp", "add"}, scope...), "hashline", "--", m.program, "mcp")...)
			a := m.start()
			m.has(a.use("read", object{"path": "notes.txt"}), personsLine)
			if offered := strings.Count(a.first, "Copy anchors exactly"); offered != 1 {
				m.Errorf("the edit tool is offered %d times", offered)
			}
			a.finish()
		})
	}
}

func TestSetupKeepsARegistrationWithSettings(t *testing.T) {
	for h, scope := range map[*host][]string{claude: {"--scope", "user"}, codex: nil} {
		on(t, h, func(m *machine) {
			m.run(h.name, append(append([]string{"mcp", "add", "hashline"}, scope...), "--env", "MINE=kept", "--", m.program, "mcp")...)
			m.has(m.run(m.program, "setup", "--yes"), "registered by hand", h.name+" mcp remove")
			m.run(m.program, "setup", "--remove", "--yes")
			m.has(m.read("home/.claude.json")+m.read(codex.settings), "MINE")
		})
	}
}

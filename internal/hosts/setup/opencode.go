package setup

import (
	_ "embed"
	"path/filepath"
	"strings"

	"hashline-ls/internal/hosts"
)

//go:embed opencode.js
var opencodePlugin string

func opencode() Target {
	return Target{Host: hosts.Opencode, files: func(choices Choices) map[string]string {
		plugin := strings.Replace(opencodePlugin, `"PROGRAM"`, strings.TrimSpace(jsonText(choices.Program)), 1)
		return map[string]string{filepath.Join(hosts.Opencode.Folder(), "plugins", "hashline.js"): plugin}
	}}
}

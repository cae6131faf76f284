package hosts

import (
	"os"
	"path/filepath"
	"strings"

	"hashline-ls/internal/workspace"
)

// geminiLimits hides the files that .geminiignore hides from Gemini's own tools. An exception there, which starts
// with "!", leaves its file to those tools.
func geminiLimits(caller *workspace.Caller) {
	caller.Author = Gemini.Title
	for _, root := range caller.Roots {
		data, _ := os.ReadFile(filepath.Join(root, ".geminiignore"))
		for line := range strings.Lines(strings.TrimPrefix(string(data), byteOrderMark)) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' && line[0] != '!' {
				caller.DenyRead = append(caller.DenyRead, ignoreGlob(root, line))
			}
		}
	}
	protect(caller, ".gemini", ".geminiignore")
}

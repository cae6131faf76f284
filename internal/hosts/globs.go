package hosts

import (
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"hashline-ls/internal/workspace"
)

// literalGlob returns a glob that matches only one path.
func literalGlob(path string) string {
	var glob strings.Builder
	for _, letter := range filepath.ToSlash(path) {
		if strings.ContainsRune(`*?[]{}\`, letter) {
			glob.WriteByte('\\')
		}
		glob.WriteRune(letter)
	}
	return strings.TrimSuffix(glob.String(), "/")
}

// below returns a glob for what a pattern matches in a folder, with everything inside that.
// Its fixed part is a real path, as the paths that it will be matched against are.
func below(folder, pattern string) string {
	fixed, rest := doublestar.SplitPattern(strings.Trim(pattern, "/"))
	glob := literalGlob(realPath(filepath.Join(folder, fixed))) + "/" + rest
	return strings.TrimSuffix(strings.TrimSuffix(glob, "/"), "/**") + "/**"
}

// ignoreGlob returns the glob for a line in gitignore's syntax, where a lone name matches at any depth.
func ignoreGlob(folder, line string) string {
	if !strings.Contains(strings.TrimSuffix(line, "/"), "/") {
		line = "**/" + line
	}
	return below(folder, line)
}

// protect keeps an agent from lifting its own limits by editing the files that set them.
func protect(caller *workspace.Caller, patterns ...string) {
	for _, root := range caller.Roots {
		for _, pattern := range patterns {
			caller.DenyWrite = append(caller.DenyWrite, below(root, "**/"+pattern))
		}
	}
}

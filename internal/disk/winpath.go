package disk

import "strings"

// This file holds the rules for Windows paths as functions of strings, so that they are tested on every system.

// extendedPath returns a clean absolute path in the form that lifts the limit of 260 characters, if it needs that.
func extendedPath(path string) string {
	switch {
	case len(path) < 248 || strings.HasPrefix(path, `\\?\`):
		return path
	case strings.HasPrefix(path, `\\`):
		return `\\?\UNC` + path[1:]
	}
	return `\\?\` + path
}

// ordinaryPath is the inverse of extendedPath.
func ordinaryPath(path string) string {
	if share, ok := strings.CutPrefix(path, `\\?\UNC\`); ok {
		return `\\` + share
	}
	return strings.TrimPrefix(path, `\\?\`)
}

// windowsAbsolute places a path that is not absolute in a folder on the given volume. Such a path may still start at
// the top of the volume, as \x does, or name a drive, as C:x does.
func windowsAbsolute(volume, folder, path string) string {
	switch {
	case strings.HasPrefix(path, `\`), strings.HasPrefix(path, "/"):
		return volume + path
	case len(path) < 2 || path[1] != ':':
		return folder + `\` + path
	case strings.EqualFold(path[:2], volume):
		return folder + `\` + path[2:]
	}
	return path[:2] + `\` + path[2:]
}

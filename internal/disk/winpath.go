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

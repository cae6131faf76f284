package disk

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Similar returns an existing path that differs from a missing absolute one only in ways that are hard to see or type:
// curly quotes, dashes, Unicode form, odd spaces or case. It returns "" if there is none. The result may pass through
// symlinks, so the caller must check where it leads before showing it.
func Similar(path string) string {
	path = filepath.Clean(path)
	if found := lookAlike(path); found != path {
		return found
	}
	return ""
}

// lookAlike returns the path itself if it exists.
func lookAlike(path string) string {
	if exists(path) {
		return path
	}
	folder := filepath.Dir(path)
	if folder == path {
		return ""
	}
	folder = lookAlike(folder)
	if folder == "" {
		return ""
	}
	name := filepath.Base(path)
	if exact := filepath.Join(folder, name); exists(exact) {
		return exact
	}
	wanted := plainName(name)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if plainName(entry.Name()) == wanted {
			return filepath.Join(folder, entry.Name())
		}
	}
	return ""
}

// plainName maps names that look alike to one string.
func plainName(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("‘’‚‛ʼ′", r):
			return '\''
		case strings.ContainsRune("“”„‟″", r):
			return '"'
		case unicode.Is(unicode.Pd, r):
			return '-'
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, name)
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(name))), " ")
}

package overlay

import (
	"runtime"

	"go.lsp.dev/uri"

	"hashline-ls/internal/disk"
)

var hostPlatform = map[bool]uri.Platform{false: uri.PlatformPOSIX, true: uri.PlatformWindows}[runtime.GOOS == "windows"]

// localPath returns the path that a URI names on a platform, or "".
func localPath(spelling string, platform uri.Platform) string {
	parsed, err := uri.Parse(spelling)
	if err != nil || !parsed.IsFile() || parsed.Path() == "/" && spelling != "file:///" {
		return ""
	}
	if host := parsed.Authority(); host == "localhost" {
		parsed, _ = parsed.With(uri.Change{Authority: new("")})
	} else if host != "" && platform != uri.PlatformWindows {
		return ""
	}
	if platform != uri.PlatformWindows {
		return parsed.Path() // FsPathFor would take "/c:" for a drive here too
	}
	return uri.FsPathFor(parsed, platform, false)
}

// Canonical returns the one spelling of a URI that all its spellings share.
func Canonical(spelling string) string {
	if parsed, err := uri.Parse(spelling); err == nil {
		return string(parsed)
	}
	return spelling
}

// PathOf returns the real path of the file that a URI names, or "" if it names none.
func PathOf(spelling string) string {
	path := localPath(spelling, hostPlatform)
	if path != "" {
		path, _ = disk.RealPath(path)
	}
	return path
}

// LocalPath returns the path that a URI names, with its links unresolved, or "" if it names none.
func LocalPath(spelling string) string { return localPath(spelling, hostPlatform) }

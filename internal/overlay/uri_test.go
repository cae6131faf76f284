package overlay

import (
	"testing"

	"go.lsp.dev/uri"
)

func TestLocalPath(t *testing.T) {
	for spelling, want := range map[string]struct{ posix, windows string }{
		"file:///C:/a%20b/c.go":     {"/c:/a b/c.go", `c:\a b\c.go`},
		"file:///c%3A/a%20b/c.go":   {"/c:/a b/c.go", `c:\a b\c.go`},
		"file://server/share/c.go":  {"", `\\server\share\c.go`},
		"file://localhost/a/%C3%A9": {"/a/é", `\a\é`},
		"file://":                   {},
		"untitled:Untitled-1":       {},
		"git:/a/b?ref=HEAD":         {},
	} {
		if posix, windows := localPath(spelling, uri.PlatformPOSIX), localPath(spelling, uri.PlatformWindows); posix != want.posix || windows != want.windows {
			t.Errorf("%s is %q and %q, want %q", spelling, posix, windows, want)
		}
	}
	if Canonical("file:///C:/a b") != Canonical("file:///c%3a/a%20b") {
		t.Error("two spellings of a drive name two documents")
	}
}

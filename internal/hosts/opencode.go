package hosts

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"hashline-ls/internal/disk"
	"hashline-ls/internal/workspace"
)

// opencodeLimits applies opencode's rules for particular paths, which our plugin passes on in a variable.
// We cannot ask the user, so "ask" denies too. The plugin itself sees to the rules for all paths.
func opencodeLimits(caller *workspace.Caller) {
	caller.Author = Opencode.Title
	var permission map[string]any
	_ = json.Unmarshal([]byte(os.Getenv("HASHLINE_OPENCODE_PERMISSION")), &permission) // Without the plugin there is none.
	checkout := disk.ProjectRoot(caller.Dir)
	caller.DenyRead = append(caller.DenyRead, opencodeGlobs(permission["read"], checkout)...)
	caller.DenyWrite = append(caller.DenyWrite, opencodeGlobs(permission["edit"], checkout)...)
	protect(caller, ".opencode", "opencode.json{,c}")
}

func opencodeGlobs(rules any, checkout string) []string {
	actions, _ := rules.(map[string]any)
	var globs []string
	for pattern, action := range actions {
		if action == "allow" || pattern == "*" {
			continue
		}
		if rest, found := strings.CutPrefix(pattern, "~/"); found {
			pattern = filepath.Join(home(), rest)
		}
		// In opencode a star also matches slashes, and a question mark is the only other wildcard.
		wildcards := strings.NewReplacer(`\*\*`, anyText, `\*`, anyText, `\?`, "?")
		glob := wildcards.Replace(literalGlob(pattern))
		if !filepath.IsAbs(pattern) {
			glob = literalGlob(checkout) + "/" + glob
		}
		globs = append(globs, glob)
	}
	return globs
}

// anyText is a glob for any text, with or without slashes.
const anyText = "{*,*/**/*}"

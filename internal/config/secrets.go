package config

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs name files, whatever their case. One without a slash matches a file's name, and any other the end of its path.
// One that starts with "!" makes an exception. The last that matches decides.
type Globs []string

// DefaultSecrets are the files that agents do not get unless the option secrets says otherwise.
var DefaultSecrets = Globs{
	".env", ".env.*", ".env-*", ".env_*", ".env~", "*.env", ".envrc", ".dev.vars",
	"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
	".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", ".vault-token", "*.tfstate", "*.tfstate.backup",
	"credentials.json", ".credentials.json", "credentials.toml", ".aws/credentials", ".docker/config.json", ".kube/config",
	"!*.pub", "!*.example", "!*.sample", "!*.template", "!*.dist", "!*.tmpl", "!example.env", "!sample.env", "!template.env",
	"!.env-example", "!.env-sample", "!.env-template", "!.env_example", "!.env_sample", "!.env_template",
}

func (g *Globs) check() error {
	if g == nil {
		return nil
	}
	for _, glob := range *g {
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("secrets has %.40q, which is not a glob", glob)
		}
	}
	return nil
}

func (g Globs) match(file string) bool {
	file = strings.ToLower(filepath.ToSlash(file))
	name, matched := path.Base(file), false
	for _, glob := range g {
		glob, exception := strings.CutPrefix(glob, "!")
		if exception != matched {
			continue // It could not change the answer.
		}
		glob, subject := strings.ToLower(glob), name
		if strings.Contains(glob, "/") {
			glob, subject = "**/"+strings.TrimPrefix(glob, "/"), file
		}
		if doublestar.MatchUnvalidated(glob, subject) || strings.HasSuffix(glob, "/") && doublestar.MatchUnvalidated(glob+"**", subject) {
			matched = !exception
		}
	}
	return matched
}

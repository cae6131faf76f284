package config

import "testing"

func settings(t *testing.T, o Options) *Settings {
	s, err := o.Check()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDefaultSecrets(t *testing.T) {
	for path, want := range map[string]bool{
		"/p/.env": true, "/p/a/.ENV.local": true, "/p/prod.env": true, "/p/tls/server.key": true, "/h/.aws/credentials": true, "/p/id_rsa": true,
		"/p/.env.example": false, "/p/.env.local.template": false, "/p/id_rsa.pub": false, "/p/env.go": false, "/p/.env/lib/a.py": false, "/p/config": false,
	} {
		if settings(t, Options{}).IsSecret(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestEitherSideMayNameASecret(t *testing.T) {
	editor := Options{Secrets: &Globs{"private/", "!*.md"}, Grep: new(false)}
	s := settings(t, Options{Secrets: &Globs{"*.token"}}).Within(editor)
	if !s.IsSecret("/p/private/a/b.txt") || !s.IsSecret("/p/a.token") || s.IsSecret("/p/private/a.md") || s.Grep {
		t.Errorf("%+v", s)
	}
	if settings(t, Options{}).Within(Options{Secrets: &Globs{}}).IsSecret("/p/.env") {
		t.Error("the editor's list did not replace the default")
	}
	if _, err := (Options{Secrets: &Globs{"["}}).Check(); err == nil {
		t.Error("a bad glob was taken")
	}
}

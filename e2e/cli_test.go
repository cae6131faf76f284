package e2e

import (
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hashline-ls/internal/state"
)

func TestCommandLine(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "../testdata/scripts",
		Setup: func(env *testscript.Env) error {
			p := newProject(t)
			env.Setenv(state.Variable, p.state)
			env.Setenv("XDG_STATE_HOME", p.home)
			env.Setenv("GORACE", os.Getenv("GORACE"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// "bytes FILE TEXT" writes a file from the inside of a Go string, for what an archive cannot hold.
			"bytes": func(script *testscript.TestScript, _ bool, args []string) {
				text, err := strconv.Unquote(`"` + args[1] + `"`)
				script.Check(err)
				script.Check(os.WriteFile(script.MkAbs(args[0]), []byte(text), 0o644))
			},
		},
	})
}

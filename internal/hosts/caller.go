package hosts

import (
	"cmp"
	"os"
	"strings"
	"sync"

	"hashline-ls/internal/disk"
	"hashline-ls/internal/state"
	"hashline-ls/internal/workspace"
)

// Call is what an MCP client says about one call of a tool. A model chooses none of it but Session.
type Call struct {
	// Client is the client's name for itself.
	Client string
	// Meta is the call's _meta.
	Meta []byte
	// Roots are the real paths of the client's working folders, the main one first, if it names any.
	Roots []string
	// Session is the name that the call or the server was given, if any.
	Session string
}

// Server is the situation in which an MCP server was started.
type Server struct {
	// Base is the caller for a client that says nothing. It has a session, a folder and a root.
	Base workspace.Caller
	// RootGiven says that the user chose that root, so a host's folders do not replace it.
	RootGiven bool
	State     *state.Folder

	// start is the folder in which the host began its work.
	start     string
	noteStart sync.Once
}

// Caller returns who makes a call, where they work, and what their host allows them.
// It refuses a call that could come from either of two checkouts.
func (s *Server) Caller(call Call) (workspace.Caller, error) {
	caller := s.Base
	caller.Shared, caller.Author = true, cmp.Or(call.Client, "MCP client")
	if call.Client == "claude-code" {
		// It may enter a worktree before its first call, so the first folder that it names says nothing.
		ownFolder, _ := os.Getwd()
		s.startedIn(realPath(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), ownFolder)))
	}
	switch {
	case len(call.Roots) == 0:
	case s.RootGiven:
		s.followWorktree(&caller, call.Roots[0])
	default:
		caller.Dir, caller.Roots = call.Roots[0], call.Roots
	}
	switch call.Client {
	case "claude-code":
		if err := s.claudeCall(&caller, call.Meta); err != nil {
			return caller, err
		}
	case "codex-mcp-client":
		s.codexCall(&caller, call.Meta)
	case "gemini-cli-mcp-client":
		geminiLimits(&caller)
		hideGitIgnored(&caller)
	case "opencode":
		opencodeLimits(&caller)
	}
	if call.Session != "" {
		// Gemini's hook supplies this name, which is the same for all of its sub-agents.
		caller.Session, caller.Shared = call.Session, strings.HasPrefix(call.Session, Gemini.session(""))
	}
	return caller, nil
}

// FromShell returns the caller of a command, which a host's shell may be running. The base has a folder and a root.
func FromShell(base workspace.Caller) workspace.Caller {
	caller := base
	var found int
	identify := func(host Host, agent string) {
		caller.Session, caller.Author = host.session(agent), host.Title
		found++
		// A host that runs inside another inherits its variables, and then we cannot tell which one is calling.
		caller.Shared = found > 1
	}
	if session := os.Getenv("CLAUDE_CODE_SESSION_ID"); session != "" {
		identify(Claude, session)
		caller.Shared = true // A sub-agent's shell has the same variables.
		claudeLimits(&caller, caller.Dir)
	}
	if os.Getenv("GEMINI_CLI") != "" {
		geminiLimits(&caller) // Its shell is not told the session.
		hideGitIgnored(&caller)
	}
	if session := os.Getenv("HASHLINE_OPENCODE_SESSION"); session != "" {
		identify(Opencode, session)
		opencodeLimits(&caller)
	}
	if thread := os.Getenv("CODEX_THREAD_ID"); thread != "" {
		identify(Codex, thread) // Its sandbox holds the command itself to the limits.
	}
	return caller
}

// realPath returns a path without symlinks, or as it is if they cannot be followed.
func realPath(path string) string {
	resolved, err := disk.RealPath(path)
	if err != nil {
		return path
	}
	return resolved
}

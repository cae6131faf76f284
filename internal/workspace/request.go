package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/config"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/peers"
)

// Caller is who makes a request, and what they may do.
type Caller struct {
	// Session is the caller's own session, for requests that name none.
	Session string
	// Shared says that nobody named or identified that session, so several agents may be using it.
	Shared bool
	// Agent is false only for the editor itself.
	Agent bool
	// Author is the caller's name in review.
	Author string
	// Unpaged lets an agent's own limit take a reply beyond one page. It is for output that may go to a program.
	Unpaged bool

	// Dir and Roots, if set, take the place of the workspace's.
	Dir   string
	Roots []string
	// ReadOnly refuses every change. WriteRoots, if set, are the only folders in which files may be changed.
	ReadOnly   bool
	WriteRoots []string
	// DenyRead and DenyWrite are absolute globs that the agent's host forbids. What may not be read may not be written.
	DenyRead, DenyWrite []string

	// Yield, if set, is called before the request first waits for anything, and maybe again.
	Yield func()
}

// request is one call, with the caller and the settings that hold for it.
type request struct {
	*Workspace
	ctx      context.Context
	caller   Caller
	settings *config.Settings
	// lasting says that the session may go on in another process.
	lasting bool
	// forwarded says that the request comes from another process, and goes no further.
	forwarded bool
	// room is how many bytes of rows the reply may have even if the request gives a limit, or 0 for any number.
	room int
	// others are the other editors' servers, as last listed, less those in ignored.
	others, ignored []peers.Peer
	// late is for the sender, whatever the request's outcome.
	late []string
	// warnsOfConflicts says that the conflicts of each file that the request opens go into late.
	warnsOfConflicts bool
	// keepsNews leaves what the session has not heard for a later reply, since only the diff of this one may be shown.
	keepsNews bool
	// feedback is what has been done to learn of the problems that the request's patch makes.
	feedback patchFeedback
}

func (w *Workspace) newRequest(ctx context.Context, caller Caller, sender *api.Sender) (*request, error) {
	fromProcess := caller.Agent
	if sender.Session != "" {
		caller.Session, caller.Shared = sender.Session, false
	}
	caller.Agent, caller.Author = caller.Agent || bool(sender.Agent), cmp.Or(sender.Author, caller.Author, sender.Session)
	if caller.Roots == nil {
		caller.Roots = *w.roots.Load()
	}
	caller.Dir = cmp.Or(caller.Dir, w.dir)
	r := &request{Workspace: w, ctx: ctx, caller: caller, settings: w.Settings(), lasting: fromProcess || sender.Session != ""}
	if caller.Agent && !caller.Unpaged {
		r.room = edits.PageBytes
	}
	if sender.Origin != nil {
		if !fromProcess || w.editor == nil || len(sender.Origin.Roots) == 0 {
			return nil, edits.Refuse(api.InvalidRequest, `The field "origin" is only for requests that one hashline-ls hands to another.`)
		}
		return r, r.takeOrigin(sender)
	}
	r.listOthers()
	for _, other := range r.others {
		if info := other.Info(); caller.Agent && overlap(info.Roots, caller.Roots) {
			r.settings = r.settings.Within(info.Options)
		}
	}
	return r, nil
}

// ownRequest starts a piece of the server's own work.
func (w *Workspace) ownRequest(ctx context.Context) *request {
	return &request{Workspace: w, ctx: ctx, caller: Caller{Roots: *w.roots.Load()}, settings: w.Settings(), forwarded: true}
}

func overlap(roots, others []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return disk.Inside(root, other) || disk.Inside(other, root) })
	})
}

// sender says whom a request that is forwarded is for. takeOrigin is its counterpart.
func (r *request) sender() api.Sender {
	c := &r.caller
	return api.Sender{Session: c.Session, Author: c.Author, Origin: &api.Origin{
		Roots: c.Roots, Dir: c.Dir, Options: r.settings.Given, Shared: c.Shared, Room: r.room, FromEditor: !c.Agent,
		ReadOnly: c.ReadOnly, WriteRoots: c.WriteRoots, DenyRead: c.DenyRead, DenyWrite: c.DenyWrite,
	}}
}

func (r *request) takeOrigin(sender *api.Sender) error {
	c, origin := &r.caller, sender.Origin
	settings, err := r.settings.ForAgent(origin.Options)
	if err != nil {
		return edits.Refuse(api.InvalidRequest, "The option %v.", err)
	}
	r.forwarded, r.settings, r.room = true, settings, origin.Room
	c.Roots, c.Dir, c.Shared, c.Author, c.Agent = origin.Roots, origin.Dir, origin.Shared, sender.Author, !origin.FromEditor
	c.ReadOnly, c.WriteRoots, c.DenyRead, c.DenyWrite = origin.ReadOnly, origin.WriteRoots, origin.DenyRead, origin.DenyWrite
	return nil
}

func (r *request) yield() {
	if r.caller.Yield != nil {
		r.caller.Yield()
	}
}

// sleep waits, and reports whether the request is still wanted.
func (r *request) sleep(d time.Duration) bool {
	r.yield()
	select {
	case <-r.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// answer runs a request. What the session has not heard yet is added to the text that note picks from the result,
// or to the refusal. If note is nil, the request is not one whose reply a model reads, and news waits.
func answer[Result any](
	ctx context.Context, w *Workspace, caller Caller, sender *api.Sender, note func(*Result) *string, run func(*request) (*Result, error),
) (*Result, error) {
	r, err := w.newRequest(ctx, caller, sender)
	if err != nil {
		return nil, err
	}
	result, err := run(r)
	refusal, refused := errors.AsType[*edits.Refusal](err)
	if _, isPatch := any(result).(*api.ApplyResult); refused && !isPatch && refusal.Reason != "" {
		refusal.Text = fmt.Sprintf("%s: %s", refusal.Code, refusal.Reason) // Nobody expected it to change anything.
	}
	switch {
	case note == nil:
	case refused:
		addLines(&refusal.Text, r.news())
	case err == nil:
		addLines(note(result), r.news())
	}
	return result, err
}

// news returns what is to be added to a reply.
func (r *request) news() []string {
	if r.forwarded || r.keepsNews {
		return r.late
	}
	return slices.Concat(r.late, r.takeReverts(), r.takeLateProblems())
}

// addLines adds lines to a text, which ends in a line break afterwards if it did before.
func addLines(text *string, lines []string) {
	if len(lines) == 0 {
		return
	}
	before, ended := strings.CutSuffix(*text, "\n")
	*text = strings.TrimPrefix(before+"\n"+strings.Join(lines, "\n"), "\n")
	if ended {
		*text += "\n"
	}
}

// again says that the world moved under a request before it had changed anything.
type again struct {
	// pause is how long to wait before the next attempt.
	pause time.Duration
	// otherwise is the refusal to give when there have been enough attempts.
	otherwise *edits.Refusal
}

func (*again) Error() string { return "try again" }

var errAgain = &again{}

// retry repeats an attempt for as long as it asks to be.
func retry[Result any](r *request, attempt func() (Result, error)) (Result, error) {
	var first time.Time
	var none Result
	for {
		r.late = nil
		result, err := attempt()
		next, repeat := errors.AsType[*again](err)
		switch {
		case !repeat:
			return result, err
		case first.IsZero():
			first = time.Now()
		case time.Since(first) > 2*r.patience && next.otherwise != nil:
			return none, next.otherwise
		case time.Since(first) > 2*r.patience:
			return none, edits.Refuse(api.Busy, "The file keeps changing faster than an edit can be made. Send the request again.")
		}
		if !r.sleep(next.pause) || r.ctx.Err() != nil {
			return none, r.ctx.Err()
		}
		r.listOthers()
	}
}

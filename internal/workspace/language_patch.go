package workspace

import (
	"context"
	"os"
	"slices"
	"time"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/peers"
)

// This file is the patching process's side of a reply's problems. The editor's side is in language_watch.go.

const (
	// feedbackTime is the longest that a patch waits for the editor's servers, before and after together.
	feedbackTime = 950 * time.Millisecond
	// baselineTime is the share of that for the problems before the patch, and lateTime what any later reply may wait.
	baselineTime, lateTime = 450 * time.Millisecond, 300 * time.Millisecond
	// surveyTime is kept back from a wait, to fetch its outcome.
	surveyTime = 80 * time.Millisecond
	// mostWatchedFiles bounds the files of a patch that the servers are asked about.
	mostWatchedFiles = 20
)

const notAnswered = "Not checked for problems: the editor has not answered."

// patchFeedback is what a request has done so far to learn of its patch's problems.
type patchFeedback struct {
	// relay is the editor that has been asked, unless that is this process's own.
	relay peers.Peer
	keys  []string
	steps []*step
	spent time.Duration
	// watched says that a server looks at the files, and failed that the editor has not said.
	watched, failed bool
}

// beforeCommit has the editor's server note the problems that there are before a patch lands.
func (r *request) beforeCommit(t *transaction) {
	f := &r.feedback
	if !r.settings.Diagnostics || !r.caller.Agent || f.failed || f.spent > baselineTime {
		return
	}
	f.keys, f.steps = nil, t.steps
	for _, s := range t.steps {
		if h, open := s.handle.(*bufferHandle); s.idle() || open && !h.languages || len(f.keys) >= mostWatchedFiles {
			continue
		}
		f.keys = append(f.keys, s.handle.snapshot().key)
		if s.renameTo != nil {
			f.keys = append(f.keys, s.renameTo.key)
		}
	}
	if len(f.keys) == 0 {
		return
	}
	if !r.relays() {
		f.relay = r.relayFor(f.keys[0])
		if f.relay == nobody {
			return
		}
	}
	start := time.Now()
	result, err := r.askFeedback(f.relay, api.BeforePatch, f.keys, baselineTime-f.spent)
	f.watched, f.failed, f.spent = err == nil && result.Watched, err != nil, f.spent+time.Since(start)
}

// withProblems runs a patch, and adds the problems that it has made to its reply.
func (r *request) withProblems(run func() (*api.ApplyResult, error)) (*api.ApplyResult, error) {
	result, err := run()
	f := &r.feedback
	if err != nil || !f.watched && !f.failed {
		return result, err
	}
	text := notAnswered
	if f.watched {
		if answer, err := r.askFeedback(f.relay, api.AfterPatch, f.keys, feedbackTime-f.spent); err == nil {
			text = answer.Text
		}
	}
	addLines(&result.Text, []string{text})
	return result, nil
}

// landedText returns a file's text just after this request's own patch, or nil if another process has made the patch.
func (f *patchFeedback) landedText(key string) *document.Document {
	for _, s := range f.steps {
		if s.handle.snapshot().key == key {
			return s.after
		}
	}
	return nil
}

// takeLateProblems returns the problems that came too late for the session's last reply.
func (r *request) takeLateProblems() []string {
	if !r.settings.Diagnostics || !r.caller.Agent || r.feedback.watched || r.feedback.failed {
		return nil
	}
	var relays []peers.Peer
	if r.relays() && r.hasLateReports() {
		relays = append(relays, nobody)
	} else if len(r.others) > 0 && os.Remove(r.state.Join(lateFolder, r.watchName())) == nil {
		relays = slices.DeleteFunc(slices.Clone(r.others), func(p peers.Peer) bool {
			info := p.Info()
			return !info.Languages || !overlap(info.Roots, r.caller.Roots)
		})
	}
	var texts []string
	for _, relay := range relays {
		if result, err := r.askFeedback(relay, api.Later, nil, lateTime); err == nil && result.Text != "" {
			texts = append(texts, result.Text)
		}
	}
	return texts
}

// askFeedback asks another editor's server, or with nobody this process itself. It takes no longer than the given time.
func (r *request) askFeedback(relay peers.Peer, moment api.Moment, keys []string, limit time.Duration) (*api.FeedbackResult, error) {
	if relay == nobody {
		return r.giveFeedback(moment, keys, time.Now().Add(limit))
	}
	r.yield()
	ctx, cancel := context.WithTimeout(r.ctx, limit)
	defer cancel()
	params := &api.FeedbackParams{Sender: r.sender(), Moment: moment, Paths: keys, Wait: (limit - surveyTime).Milliseconds()}
	return peers.Forward[api.FeedbackResult](ctx, r.directory, relay, peers.Wait{Handshake: limit, Answer: limit}, api.MethodFeedback, params)
}

// Feedback answers hashline/feedback.
func (w *Workspace) Feedback(ctx context.Context, caller Caller, params *api.FeedbackParams) (*api.FeedbackResult, error) {
	return answer(ctx, w, caller, &params.Sender, nil, func(r *request) (*api.FeedbackResult, error) {
		if !r.forwarded || !r.relays() || len(params.Paths) > 2*mostWatchedFiles {
			return nil, edits.Refuse(api.InvalidRequest, "This request is only for one hashline-ls to send to an editor's.")
		}
		var keys []string
		for _, path := range params.Paths {
			t, err := r.resolve(api.Target{Path: path})
			if err != nil {
				return nil, err
			}
			keys = append(keys, t.key)
		}
		return r.giveFeedback(params.Moment, keys, time.Now().Add(min(time.Duration(params.Wait)*time.Millisecond, feedbackTime)))
	})
}

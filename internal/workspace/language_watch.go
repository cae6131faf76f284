package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"hashline-ls/internal/api"
	"hashline-ls/internal/feedback"
	"hashline-ls/internal/state"
)

// This file is the editor's side of a reply's problems: it watches them from a session's patch until a while after.

const (
	// A watch ends with the first reply that comes this long after its last patch. Slower servers are not heard.
	watchTime = 30 * time.Second
	// watchLife ends a watch whose session never comes back.
	watchLife = 10 * time.Minute
	// lateFolder has an empty file for each watch with reports that its session has not asked about.
	// So a request in another process learns with one system call that it need not ask.
	lateFolder = "problems"
	// mostNewProblems is how many a reply shows.
	mostNewProblems = 10
)

// problemWatch follows the problems for one session.
type problemWatch struct {
	name string
	// These are guarded by the mutex of languages.
	lastPatch time.Time
	expiry    *time.Timer
	// late says that a report has come since the last look.
	late bool

	mu sync.Mutex // guards the fields below
	*feedback.Watch
	// keys holds the files that were patched last.
	keys []string
}

func (r *request) watchName() string {
	return state.NameOf(r.caller.Session + "\x00" + r.caller.Roots[0])
}

// watchOf returns the session's watch, or nil.
func (r *request) watchOf() *problemWatch {
	l := &r.languages
	l.lock()
	defer l.mu.Unlock()
	return l.watches[r.watchName()]
}

func (r *request) hasLateReports() bool {
	l := &r.languages
	l.lock()
	defer l.mu.Unlock()
	return len(l.watches) > 0 && l.watches[r.watchName()] != nil && l.watches[r.watchName()].late
}

// extendWatch returns the session's watch for another patch. It is a new one unless the last patch was recent.
func (r *request) extendWatch() *problemWatch {
	w, l, name := r.Workspace, &r.languages, r.watchName()
	l.lock()
	defer l.mu.Unlock()
	watch := l.watches[name]
	// Problems that the session has yet to hear of must not pass for old ones.
	if watch == nil || time.Since(watch.lastPatch) > watchTime && !watch.late {
		fresh := &problemWatch{name: name}
		fresh.expiry = time.AfterFunc(watchLife, func() { w.endWatch(fresh) })
		watch, l.watches[name] = fresh, fresh
	}
	watch.lastPatch = time.Now()
	watch.expiry.Reset(watchLife)
	return watch
}

func (w *Workspace) endWatch(watch *problemWatch) {
	l := &w.languages
	l.lock()
	defer l.mu.Unlock()
	watch.expiry.Stop()
	if l.watches[watch.name] == watch {
		w.setLate(watch, false)
		delete(l.watches, watch.name)
	}
}

// setLate needs the mutex of languages.
func (w *Workspace) setLate(watch *problemWatch, late bool) {
	if watch.late == late {
		return
	}
	watch.late = late
	if !late {
		os.Remove(w.state.Join(lateFolder, watch.name))
	} else if marker, err := w.state.Create(lateFolder, watch.name); err == nil {
		marker.Close()
	}
}

// markWatches notes that a report has come. One that comes long after a patch is not taken for that patch's doing.
func (w *Workspace) markWatches() {
	l := &w.languages
	l.lock()
	defer l.mu.Unlock()
	for _, watch := range l.watches {
		if time.Since(watch.lastPatch) < watchTime {
			w.setLate(watch, true)
		}
	}
}

// noteLook notes whether a watch's session has more to ask about, and reports whether the watch has had its time.
func (w *Workspace) noteLook(watch *problemWatch, late bool) (over bool) {
	l := &w.languages
	l.lock()
	defer l.mu.Unlock()
	// The asking process removes the marker, so it is made anew.
	w.setLate(watch, false)
	w.setLate(watch, late)
	return time.Since(watch.lastPatch) > watchTime
}

// noteShown tells the watches, but for one, that the servers have been shown some closed files.
func (w *Workspace) noteShown(keys []string, except *problemWatch) {
	l := &w.languages
	l.lock()
	var watches []*problemWatch
	for _, watch := range l.watches {
		watches = append(watches, watch)
	}
	l.mu.Unlock()
	for _, watch := range watches {
		watch.mu.Lock()
		for _, key := range keys {
			if watch != except && watch.Watch != nil {
				watch.Shown(key)
			}
		}
		watch.mu.Unlock()
	}
}

// giveFeedback does the editor's part at one moment of a session's patch.
func (r *request) giveFeedback(moment api.Moment, keys []string, deadline time.Time) (*api.FeedbackResult, error) {
	watch, away := r.watchOf(), r.languages.overdue.Load() > 0
	switch {
	case moment == api.BeforePatch && away:
		return nil, r.refuseUnanswered(context.DeadlineExceeded)
	case moment == api.BeforePatch:
		return r.takeBaseline(keys, deadline)
	case watch == nil:
		return &api.FeedbackResult{}, nil
	case moment == api.AfterPatch:
		return r.awaitProblems(watch, keys, deadline)
	case away:
		r.noteLook(watch, true)
		return &api.FeedbackResult{}, nil
	}
	over := r.noteLook(watch, false)
	watch.mu.Lock()
	keys = slices.Clone(watch.keys)
	watch.mu.Unlock()
	s, err := r.survey(keys, false, deadline)
	if err != nil {
		r.noteLook(watch, true)
		return nil, err
	}
	if over {
		r.endWatch(watch)
	}
	return &api.FeedbackResult{Text: r.describeNews(watch, s, "New since your last patch")}, nil
}

func (r *request) takeBaseline(keys []string, deadline time.Time) (*api.FeedbackResult, error) {
	s, err := r.surveyChecked(keys, deadline)
	if err != nil || len(s.watched) == 0 {
		return &api.FeedbackResult{}, err
	}
	watch := r.extendWatch()
	r.noteShown(s.watched, watch)
	watch.mu.Lock()
	defer watch.mu.Unlock()
	if watch.Watch == nil {
		watch.Watch = feedback.NewWatch(s.all())
	} else {
		watch.Renew(s.all())
	}
	for _, key := range s.watched {
		_, kind := r.languages.reportOn(key)
		watch.WillPatch(s.files[key], kind.checked && kind.silences == 0 || len(s.current) > 0)
		watch.keys = append(slices.DeleteFunc(watch.keys, func(other string) bool { return other == key }), key)
	}
	watch.keys = watch.keys[max(0, len(watch.keys)-2*mostWatchedFiles):]
	return &api.FeedbackResult{Watched: true}, nil
}

// awaitProblems waits for the servers to check the files of a patch that has landed, and words the outcome.
func (r *request) awaitProblems(watch *problemWatch, keys []string, deadline time.Time) (*api.FeedbackResult, error) {
	start := time.Now()
	r.noteLook(watch, false)
	s, err := r.survey(keys, true, deadline)
	if err != nil {
		r.noteLook(watch, true)
		return nil, err
	}
	var expected []string
	sure := true
	watch.mu.Lock()
	for _, key := range s.watched {
		landed := cmp.Or(r.feedback.landedText(key), s.files[key].Present)
		watch.Patched(key, landed)
		sure = sure && watch.Knows(key)
		// A quick server may have reported while the file was being saved. None reports on a file that is gone.
		latest, _ := r.languages.reportOn(key)
		if !slices.Contains(s.current, key) && landed.Len() > 0 && (latest.doc == nil || latest.doc.Fingerprint() != landed.Fingerprint()) {
			expected = append(expected, key)
		}
	}
	watch.mu.Unlock()

	silent := expected
	if len(expected) > 0 {
		unheard := r.awaitReports(expected, start, deadline.Add(-surveyTime))
		r.noteLook(watch, false)
		if later, err := r.survey(keys, false, deadline); err == nil {
			s, silent = later, slices.DeleteFunc(unheard, func(key string) bool { return slices.Contains(later.current, key) })
		}
	}
	text := r.describeNews(watch, s, "New since this patch")
	switch {
	case len(silent) > 0:
		r.noteLook(watch, true)
		text = strings.TrimPrefix(text+"\nNot checked yet: the editor's language server is still at work. New problems will come with a later reply.", "\n")
	case text != "":
	case !sure:
		text = "No problems on the new lines. The rest is not checked, since there was no earlier report to compare with."
	default:
		text = "No new problems so far."
	}
	return &api.FeedbackResult{Text: text}, nil
}

// describeNews returns the problems that are new to a session, under a heading, or "" if there are none.
func (r *request) describeNews(watch *problemWatch, s *survey, heading string) string {
	watch.mu.Lock()
	var news []feedback.Found
	if watch.Watch != nil {
		news = r.readableProblems(watch.News(s.all()))
	}
	watch.mu.Unlock()
	if len(news) == 0 {
		return ""
	}
	rows, shown := r.problemRows(feedback.Select(news, mostNewProblems), s)
	text := fmt.Sprintf("%s: %s.\n%s", heading, feedback.Tally(news), rows)
	if shown < len(news) {
		text += fmt.Sprintf("And %d more; lookup with what: problems lists them.", len(news)-shown)
	}
	return strings.TrimSuffix(text, "\n")
}

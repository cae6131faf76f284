package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/uri"

	"hashline-ls/document"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/feedback"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/peers"
)

// This file keeps track of what the editor's other language servers have reported, and fetches their problems.

// quietTime is how long to wait after a report for those that follow it, on other files or from other servers.
const quietTime = 100 * time.Millisecond

// languages is what the workspace keeps about the editor's other language servers.
type languages struct {
	// overdue counts the requests for problems that the editor has left unanswered, as it does while it is suspended.
	overdue atomic.Int32

	mu sync.Mutex // guards the fields below, and is never held while waiting
	// reports holds the latest report on each file, by key.
	reports map[string]report
	latest  time.Time
	// reported is closed at the next report. It is nil if no one waits.
	reported chan struct{}
	// kinds is by a file's extension.
	kinds map[string]kindOfFile
	// watches is by the name that watchName gives.
	watches map[string]*problemWatch
}

// report is the moment when a server last reported on a file.
type report struct {
	at time.Time
	// doc is the buffer's text at that moment, or nil for a closed file.
	doc *document.Document
}

// kindOfFile is how the servers have treated the files with one extension.
type kindOfFile struct {
	// checked is set once they have reported on one.
	checked bool
	// silences counts the waits since then that have ended without a report.
	silences int
}

// languageMethods are the requests that concern the editor's other servers.
var languageMethods = map[string]Method{
	api.MethodLookup:   method((*Workspace).Lookup),
	api.MethodFeedback: method((*Workspace).Feedback),
}

// LanguageNotification takes a notification of the editor's that package lsp does not know.
func (w *Workspace) LanguageNotification(name string, data []byte) error {
	if name != api.MethodProblemsChanged {
		return nil
	}
	var params api.ProblemsChanged
	if err := json.Unmarshal(data, &params); err != nil {
		return err
	}
	for _, spelling := range params.URIs {
		key, b := w.keyOf(spelling)
		latest := report{at: time.Now()}
		if b != nil {
			latest.doc = b.Snapshot().Doc
		}
		w.languages.note(key, latest)
	}
	w.markWatches()
	return nil
}

// keyOf returns the key of the file that a URI names, or "" if it names none, and the file's buffer if it is open.
func (w *Workspace) keyOf(spelling string) (string, *overlay.Buffer) {
	if b := w.buffers.ByURI(spelling); b != nil {
		return b.Key, b
	}
	key := overlay.PathOf(spelling)
	return key, w.buffers.ByKey(key)
}

// uriOf returns the editor's name for a file.
func (w *Workspace) uriOf(key string) string {
	if b := w.buffers.ByKey(key); b != nil {
		return b.URI
	}
	return string(uri.File(key))
}

// lock takes the mutex, and makes the maps on first use.
func (l *languages) lock() {
	l.mu.Lock()
	if l.reports == nil {
		l.reports, l.kinds, l.watches = map[string]report{}, map[string]kindOfFile{}, map[string]*problemWatch{}
	}
}

func (l *languages) note(key string, latest report) {
	l.lock()
	defer l.mu.Unlock()
	l.reports[key], l.latest = latest, latest.at
	l.kinds[filepath.Ext(key)] = kindOfFile{checked: true}
	if l.reported != nil {
		close(l.reported)
		l.reported = nil
	}
}

func (l *languages) reportOn(key string) (report, kindOfFile) {
	l.lock()
	defer l.mu.Unlock()
	return l.reports[key], l.kinds[filepath.Ext(key)]
}

// forgetClosed lets go of the texts of buffers that have been closed.
func (l *languages) forgetClosed(buffers *overlay.Set) {
	l.lock()
	defer l.mu.Unlock()
	for key, old := range l.reports {
		if old.doc != nil && buffers.ByKey(key) == nil {
			delete(l.reports, key)
		}
	}
}

// awaitReports waits until each file has had a report after a given time, and the servers have then been quiet for a moment.
// It returns the files that have had none by the deadline.
func (r *request) awaitReports(keys []string, since, deadline time.Time) []string {
	// Some servers, such as those for completion, never report. After two waits in vain they are not waited for.
	const mostSilences = 2
	l := &r.languages
	r.yield()
	for {
		l.lock()
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return l.reports[key].at.After(since) })
		expected := slices.ContainsFunc(keys, func(key string) bool { return l.kinds[filepath.Ext(key)].silences < mostSilences })
		wait := time.Until(deadline)
		if !expected {
			wait = min(wait, time.Until(l.latest.Add(quietTime)))
		}
		if wait <= 0 || r.ctx.Err() != nil {
			for _, key := range keys[:min(len(keys), 1)] {
				kind := l.kinds[filepath.Ext(key)]
				kind.silences++
				l.kinds[filepath.Ext(key)] = kind
			}
			l.mu.Unlock()
			return keys
		}
		if l.reported == nil {
			l.reported = make(chan struct{})
		}
		reported := l.reported
		l.mu.Unlock()
		select {
		case <-reported:
		case <-time.After(wait):
		case <-r.ctx.Done():
		}
	}
}

// survey is all the problems that the editor has at one moment.
type survey struct {
	// files has each file with problems, each open one, and each that was asked about.
	files map[string]feedback.File
	// watched holds those asked about that a server looks at. Of those, current were checked just now,
	// and pending have only just been shown to their servers.
	watched, current, pending []string
}

func (s *survey) all() []feedback.File {
	files := make([]feedback.File, 0, len(s.files))
	for _, file := range s.files {
		files = append(files, file)
	}
	return files
}

// survey asks the editor for its problems, and has it show some files to its servers.
func (r *request) survey(keys []string, changed bool, deadline time.Time) (*survey, error) {
	// The client gives up on its servers early enough for its answer to be in time.
	params := api.ProblemsParams{URIs: []string{}, Changed: changed, Wait: (time.Until(deadline) * 4 / 5).Milliseconds()}
	for _, key := range keys {
		params.URIs = append(params.URIs, r.uriOf(key))
	}
	answer, err := r.askProblems(params, deadline)
	if err != nil {
		return nil, err
	}
	s := &survey{files: map[string]feedback.File{}, watched: r.keysOf(answer.Watched), current: r.keysOf(answer.Current), pending: r.keysOf(answer.Pending)}
	for _, listed := range answer.Files {
		if key, _ := r.keyOf(listed.URI); key != "" {
			s.files[key] = feedback.File{Key: key, Problems: append(s.files[key].Problems, listed.Problems...), Checked: !slices.Contains(s.pending, key)}
		}
	}
	r.languages.forgetClosed(&r.buffers)
	for _, b := range r.buffers.All() {
		file := s.files[b.Key]
		latest, _ := r.languages.reportOn(b.Key)
		file.Key, file.Open, file.Checked = b.Key, true, file.Checked || latest.doc != nil
		file.Present = b.Snapshot().Doc
		file.Reported = file.Present
		if latest.doc != nil && latest.doc.SharesHistory(file.Present) && !slices.Contains(s.current, b.Key) {
			file.Reported = latest.doc
		}
		s.files[b.Key] = file
	}
	for _, key := range s.watched {
		if file := s.files[key]; !file.Open {
			// A file that cannot be read has no lines to follow, just as a missing one.
			text, _ := disk.Read(key)
			file.Key, file.Checked = key, file.Checked || text.Missing()
			file.Present = document.New(text.Content, document.Disk)
			file.Reported = file.Present
			s.files[key] = file
		}
	}
	return s, nil
}

// askProblems gives up at the deadline. The request stays open, so that its answer shows when the editor is back.
func (r *request) askProblems(params api.ProblemsParams, deadline time.Time) (*api.ProblemsResult, error) {
	r.yield()
	w, answer, done := r.Workspace, new(api.ProblemsResult), make(chan error, 1)
	go func() { done <- w.editor.Call(w.ctx, api.MethodProblems, params, answer) }()
	select {
	case err := <-done:
		return answer, err
	case <-r.ctx.Done():
		return nil, r.ctx.Err()
	case <-time.After(time.Until(deadline)):
	}
	w.languages.overdue.Add(1)
	go func() {
		<-done
		w.languages.overdue.Add(-1)
	}()
	return nil, context.DeadlineExceeded
}

func (w *Workspace) keysOf(spellings []string) []string {
	keys := make([]string, len(spellings))
	for i, spelling := range spellings {
		keys[i], _ = w.keyOf(spelling)
	}
	return keys
}

// surveyChecked is survey, and waits for the first report on files that have had none.
func (r *request) surveyChecked(keys []string, deadline time.Time) (*survey, error) {
	start := time.Now()
	s, err := r.survey(keys, false, deadline)
	if err != nil {
		return nil, err
	}
	expected := slices.DeleteFunc(slices.Clone(s.watched), func(key string) bool {
		file := s.files[key]
		return file.Checked || !file.Open && !slices.Contains(s.pending, key)
	})
	if len(expected) == 0 {
		return s, nil
	}
	silent := r.awaitReports(expected, start, deadline.Add(-surveyTime))
	if len(silent) == len(expected) {
		return s, nil
	}
	later, err := r.survey(keys, false, deadline)
	if err != nil {
		return s, nil
	}
	for _, key := range expected {
		file := later.files[key]
		file.Checked = !slices.Contains(silent, key)
		later.files[key] = file
	}
	return later, nil
}

// relays reports whether this process's own editor relays its servers.
func (r *request) relays() bool { return r.editor != nil && r.client.Languages }

// relayFor returns another editor whose servers may know a file: one that has it open, or else one whose workspace holds it.
// Without a path, it returns one that shares a folder with the caller.
func (r *request) relayFor(path string) peers.Peer {
	candidates := r.holders(target{key: path, path: path})
	open := len(candidates) > 0
	if !open {
		candidates = r.editors()
	}
	for _, p := range candidates {
		info := p.Info()
		if info.Languages && (open || path == "" && overlap(info.Roots, r.caller.Roots) || path != "" && folderOf(info.Roots, path) != "") {
			return p
		}
	}
	return nobody
}

// heldElsewhere reports whether only another editor has a file open. A forwarded request has not looked for those.
func (r *request) heldElsewhere(t target) bool {
	return r.buffers.ByKey(t.key) == nil && slices.ContainsFunc(r.findOthers(), func(p peers.Peer) bool { return p.Holds(t.path) })
}

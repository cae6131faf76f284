package workspace

import (
	"maps"
	"slices"
	"time"

	"go.lsp.dev/uri"

	"hashline-ls/internal/api"
	"hashline-ls/internal/git"
	"hashline-ls/internal/watch"
)

// This file tells the editor when to ask for hunks again.

// announceDelay gathers the files of one patch, or of one checkout, into one notification.
const announceDelay = 30 * time.Millisecond

// watchCommits has the editor look again after a commit, which keeps the hunks that it holds.
func (w *Workspace) watchCommits(roots []string) {
	if !w.client.Review {
		return
	}
	var watches []*watch.Watch
	for _, root := range roots {
		commits, _ := w.watcher.File(git.HeadLog(root), func() { w.announceChanges("") }) // Without it, the next look finds out.
		watches = append(watches, commits)
	}
	w.reviews.mu.Lock()
	watches, w.reviews.commits = w.reviews.commits, watches
	w.reviews.mu.Unlock()
	for _, old := range watches {
		old.Stop()
	}
}

// announceChanges tells the editor, shortly, that a file's hunks have changed. The key "" stands for every file.
func (w *Workspace) announceChanges(key string) {
	if !w.client.Review {
		return
	}
	w.reviews.mu.Lock()
	defer w.reviews.mu.Unlock()
	if w.reviews.changed == nil {
		w.reviews.changed = map[string]bool{}
		time.AfterFunc(announceDelay, w.sendChanged)
	}
	w.reviews.changed[key] = true
}

func (w *Workspace) sendChanged() {
	w.reviews.mu.Lock()
	keys := w.reviews.changed
	w.reviews.changed = nil
	w.reviews.mu.Unlock()
	r := w.ownRequest(w.ctx)
	if keys[""] {
		targets, _ := r.reviewedFiles() // The editor's own request will report any error.
		for _, t := range targets {
			keys[t.key] = true
		}
	}
	var uris []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if b := w.buffers.ByKey(key); b != nil {
			uris = append(uris, b.URI)
		} else if key != "" && r.rootOf(key) != "" {
			uris = append(uris, string(uri.File(key)))
		}
	}
	if len(uris) > 0 && w.ctx.Err() == nil {
		w.editor.Notify(api.MethodChanged, api.ChangedParams{URIs: uris})
	}
}

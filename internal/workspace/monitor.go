package workspace

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"hashline-ls/internal/api"
	"hashline-ls/internal/merge"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/peers"
	"hashline-ls/internal/watch"
)

const (
	// typingPause is how long after a keystroke the record of unsaved work is brought up to date.
	typingPause = 300 * time.Millisecond
	// A merge that the editor could not take is tried again, at first soon, and then less and less often.
	firstRetry, lastRetry = 100 * time.Millisecond, time.Second
	// After so many tries the person is told, and the next keystroke, write or request brings the next.
	maxRetries = 20
)

// monitor does what an open file needs when no request asks for it: it merges writes, and tells agents of unsaved work.
type monitor struct {
	workspace *Workspace
	buffer    *overlay.Buffer
	watch     *watch.Watch
	pokes     chan struct{}
	cancel    context.CancelFunc
	noteTimer *time.Timer
	noted     atomic.Bool // the record says that there is unsaved work
	stalled   atomic.Bool // a merge is due, and is no longer tried unasked

	mu      sync.Mutex // orders the writes of the record
	stopped bool
}

func (w *Workspace) startMonitor(b *overlay.Buffer) {
	m := &monitor{workspace: w, buffer: b, pokes: make(chan struct{}, 1)}
	ctx, cancel := context.WithCancel(w.ctx)
	m.cancel, m.noteTimer = cancel, time.AfterFunc(0, m.noteUnsaved)
	w.monitors.Store(b, m)
	if !w.client.Merge {
		return
	}
	var err error
	m.watch, err = w.watcher.File(b.Path, m.poke)
	if err != nil {
		w.log.Warn("a file cannot be watched; writes to it are merged at the next request or save", zap.Error(err))
	}
	m.poke() // The file may have changed before the watch began.
	go m.run(ctx)
}

func (w *Workspace) monitorOf(b *overlay.Buffer) *monitor {
	if b.Path == "" {
		return nil
	}
	m, _ := w.monitors.Load(b)
	found, _ := m.(*monitor)
	return found
}

// poke has the file looked at soon.
func (m *monitor) poke() {
	select {
	case m.pokes <- struct{}{}:
	default:
	}
}

func (m *monitor) run(ctx context.Context) {
	var retry <-chan time.Time
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-m.pokes:
		case <-retry:
		}
		retry = nil
		if m.check(ctx) {
			failures = 0
		} else {
			failures++
		}
		switch {
		case failures == maxRetries && ctx.Err() == nil:
			m.workspace.tell(m.buffer, api.NoticeUnmerged, "%s has changed on disk, and the editor has not taken the change.", filepath.Base(m.buffer.Path))
		case failures > 0 && failures < maxRetries:
			retry = time.After(min(firstRetry<<(failures-1), lastRetry))
		}
		m.stalled.Store(failures >= maxRetries)
		m.noteUnsaved()
	}
}

// check brings the buffer up to date with its file, and reports whether that is done.
func (m *monitor) check(ctx context.Context) bool {
	w, b := m.workspace, m.buffer
	defer func() {
		if recover() != nil {
			w.log.Error("panic in a merge", zap.Stack("stack")) // The cause might quote the file.
		}
	}()
	if !w.Settings().Merge && b.Snapshot().Saved != nil && !b.NeedsSettling() || w.windowLost.Load() {
		return true
	}
	r := w.ownRequest(ctx)
	h, err := retry(r, func() (*bufferHandle, error) {
		if b.Snapshot().Closed {
			return nil, context.Canceled
		}
		return r.openBuffer(b, watching)
	})
	if err != nil {
		return false
	}
	defer h.release()
	return !h.delayed
}

// changed runs after each keystroke, so it only sets a timer. It also runs after a request or a save.
func (m *monitor) changed(typed bool) {
	delay := typingPause
	if m.buffer.Snapshot().Unsaved != m.noted.Load() {
		delay = 0
	}
	m.noteTimer.Reset(delay)
	if m.buffer.NeedsSettling() || typed && m.stalled.Load() {
		m.poke()
	}
}

// noteUnsaved brings the record of the buffer's unsaved work up to date.
func (m *monitor) noteUnsaved() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped {
		return
	}
	s := m.buffer.Snapshot()
	m.noted.Store(s.Unsaved)
	var record *peers.Unsaved
	if saved := s.Saved; s.Unsaved {
		record = &peers.Unsaved{Text: s.Doc.Fingerprint(), Disk: s.BasedOn, Base: func() []byte { return nil }}
		if s.Mergeable && m.workspace.client.Merge {
			record.Saved, record.Base = saved.Fingerprint(), func() []byte { return merge.EncodeBase(saved) }
		}
	}
	if err := m.workspace.self.NoteUnsaved(m.buffer.Path, record); err != nil {
		m.workspace.log.Warn("unsaved work will not be known of after a crash", zap.Error(err))
	}
}

func (m *monitor) stop(keepRecord bool) {
	m.workspace.monitors.Delete(m.buffer)
	m.cancel()
	m.watch.Stop()
	m.noteTimer.Stop()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopped = true
	if !keepRecord {
		_ = m.workspace.self.NoteUnsaved(m.buffer.Path, nil) // To remove a record cannot fail.
	}
}

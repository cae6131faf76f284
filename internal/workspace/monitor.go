package workspace

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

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
	for delay := firstRetry; ; {
		select {
		case <-ctx.Done():
			return
		case <-m.pokes:
		case <-retry:
		}
		if m.check(ctx) {
			retry, delay = nil, firstRetry
		} else {
			retry, delay = time.After(delay), min(2*delay, lastRetry)
		}
		m.noteUnsaved()
	}
}

// check brings the buffer up to date with its file, and reports whether that is done.
func (m *monitor) check(ctx context.Context) bool {
	w, b := m.workspace, m.buffer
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

// changed runs after each keystroke, so it only sets a timer.
func (m *monitor) changed() {
	delay := typingPause
	if m.buffer.Snapshot().Unsaved != m.noted.Load() {
		delay = 0
	}
	m.noteTimer.Reset(delay)
	if m.buffer.NeedsSettling() {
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

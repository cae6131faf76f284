// Package workspace answers the hashline/* requests, from whichever place holds a file's true text:
// this process's editor, another editor's server, or the disk.
//
// It owns no text and no memories. It takes a file's lease from package session, gets a handle on its buffer or on the
// disk, has package edits plan a change, and commits that as a transaction. docs/architecture.md has the lock order.
package workspace

import (
	"cmp"
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"hashline-ls/internal/config"
	"hashline-ls/internal/overlay"
	"hashline-ls/internal/peers"
	"hashline-ls/internal/session"
	"hashline-ls/internal/state"
	"hashline-ls/internal/watch"
)

// The memory for closed files, in an editor's server and in a process that has only those.
const (
	idleBytesInEditor = 8 << 20
	idleBytesAlone    = 128 << 20
)

// Config describes a workspace.
type Config struct {
	Roots    []string // real paths
	Dir      string   // where relative paths start; if empty, in the roots
	Settings *config.Settings
	State    *state.Folder
	// Journal is the folder of the review journal. If it is empty, no hunks are recorded.
	Journal string
	Version string
	// Editor and Client are set only in a language server.
	Editor Editor
	Client Client
	Log    *zap.Logger
	// Patience is how long an editor may take over one answer. Zero means five seconds.
	Patience time.Duration
}

// Workspace is safe for concurrent use. The editor's notifications must come from one goroutine, in order.
type Workspace struct {
	dir, version string
	state        *state.Folder
	editor       Editor
	client       Client
	log          *zap.Logger
	patience     time.Duration
	started      time.Time

	settings atomic.Pointer[config.Settings]
	roots    atomic.Pointer[[]string]
	// windowLost is set while the editor's process runs without a window.
	windowLost atomic.Bool

	buffers   overlay.Set
	monitors  sync.Map // the *monitor of each *overlay.Buffer that stands for a file
	files     *session.Store[fileState]
	directory *peers.Directory
	self      *peers.Self
	watcher   watch.Watcher
	reviews   reviews
	languages languages

	// ctx ends at Shutdown, and with it the work in the background.
	ctx    context.Context
	cancel context.CancelFunc
}

// New returns a workspace with no open documents. Agents can attach to an editor's once Configure has been called.
func New(c Config) *Workspace {
	w := &Workspace{
		dir: c.Dir, version: c.Version, state: c.State, editor: c.Editor, client: c.Client, started: time.Now(),
		log: cmp.Or(c.Log, zap.NewNop()), patience: cmp.Or(c.Patience, 5*time.Second), directory: peers.NewDirectory(c.State),
	}
	idleBytes := idleBytesInEditor
	if c.Editor == nil {
		idleBytes = idleBytesAlone
	}
	w.files = session.NewStore[fileState](c.State, 2*w.patience, idleBytes)
	w.self = w.directory.NewSelf(&w.watcher, func(conn net.Conn) { c.Editor.ServeAgent(conn) })
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.settings.Store(c.Settings)
	w.openJournal(c.Journal)
	w.SetRoots(c.Roots)
	return w
}

// Settings returns the present settings.
func (w *Workspace) Settings() *config.Settings { return w.settings.Load() }

// Configure changes the settings for later requests. In an editor's server it also lets agents attach, or stops that.
func (w *Workspace) Configure(settings *config.Settings) error {
	w.settings.Store(settings)
	w.describeSelf()
	w.monitors.Range(func(_, m any) bool {
		m.(*monitor).poke()
		return true
	})
	if !settings.Attach {
		w.self.Leave(peers.Detached)
		return nil
	}
	if w.windowLost.Load() {
		return nil
	}
	return w.self.Join()
}

// SetRoots changes the workspace's folders.
func (w *Workspace) SetRoots(roots []string) {
	w.roots.Store(new(slices.Clone(roots)))
	if w.editor != nil {
		w.describeSelf()
		w.watchCommits(roots)
	}
}

func (w *Workspace) describeSelf() {
	err := w.self.Describe(peers.Info{
		Editor: w.client.Name, PID: w.client.PID, Roots: *w.roots.Load(), Options: w.Settings().Given,
		Restores: w.client.Restores, Merges: w.client.Merge && w.Settings().Merge, Languages: w.client.Languages,
	})
	if err != nil {
		w.log.Warn("agents will not learn of the editor's options", zap.Error(err))
	}
}

// SetPresent notes whether the editor's window is there. While it is not, agents go elsewhere.
func (w *Workspace) SetPresent(present bool) error {
	w.windowLost.Store(!present)
	if present {
		return w.Configure(w.Settings())
	}
	w.noteAllUnsaved()
	w.self.Leave(peers.WindowLost)
	return nil
}

func (w *Workspace) noteAllUnsaved() {
	w.monitors.Range(func(_, m any) bool {
		m.(*monitor).noteUnsaved()
		return true
	})
}

// Shutdown closes every document, and returns once sessions can go on without this process.
func (w *Workspace) Shutdown() {
	w.cancel()
	w.noteAllUnsaved()
	for _, b := range w.buffers.All() {
		w.close(b, true)
	}
	w.files.Wait()
	w.self.Leave(peers.ShutDown)
	w.watcher.Close()
}

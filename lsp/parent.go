package lsp

import (
	"context"
	"time"

	"hashline-ls/internal/state"
)

// exitWith has exit called when the editor's process ends. Its pipe need not close then, if another child has inherited it.
// It reports whether the process can be seen from here, which from inside a container it cannot.
func exitWith(ctx context.Context, pid int, exit func()) bool {
	if !state.Running(pid) {
		return false
	}
	go func() {
		for ticks := time.Tick(2 * time.Second); state.Running(pid); {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
		exit()
	}()
	return true
}

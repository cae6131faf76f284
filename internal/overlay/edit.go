package overlay

import (
	"context"
	"slices"

	"hashline-ls/document"
	"hashline-ls/edits"
)

// maxPending is how many edits to one buffer may await their didChange.
const maxPending = 8

// Landing is called for an edit that has landed, with the value given to Settle, the buffer just after the edit, and that time.
type Landing func(holder any, after *document.Document, now document.Time)

// Edit is a change that has gone to the editor. It has landed once the buffer has the text that it gives.
type Edit struct {
	change *edits.Change
	then   Landing
	// chances is how many more content changes may pass. The edit is versioned, so it comes next or never.
	chances int
	// These are set when it lands.
	after *document.Document
	now   document.Time
}

// Expect watches for a change that takes the given number of text edits. Once it has landed, Settle calls then.
func (b *Buffer) Expect(change *edits.Change, textEdits int, then Landing) *Edit {
	e := &Edit{change: change, then: then, chances: 4*textEdits + 4}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending = append(slices.Delete(b.pending, 0, max(0, len(b.pending)-maxPending+1)), e)
	return e
}

// Abandon stops watching for an edit, and reports whether it has landed all the same.
func (b *Buffer) Abandon(e *Edit) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending = slices.DeleteFunc(b.pending, func(other *Edit) bool { return other == e })
	return e.after != nil
}

// AwaitLanding waits for an edit, and reports whether it has landed.
func (b *Buffer) AwaitLanding(ctx context.Context, e *Edit) bool {
	return b.await(ctx, func() bool { return e.after != nil })
}

// confirm runs after each content change, and reports whether that completed an edit.
func (b *Buffer) confirm() bool {
	for _, e := range slices.Backward(b.pending) {
		planned := e.change.After
		e.chances--
		if planned.Fingerprint() != b.doc.Fingerprint() {
			continue
		}
		// The plan knows where each line went, which the editor's account of the edit may blur.
		if planned.Size() == b.doc.Size() && planned.Dialect() == b.doc.Dialect() {
			b.doc = e.change.Redo()
		}
		e.after, e.now = b.doc, b.doc.Look()
		b.pending, b.landed = nil, append(b.landed, e)
		return true
	}
	b.pending = slices.DeleteFunc(b.pending, func(e *Edit) bool { return e.chances <= 0 })
	return false
}

// Settle calls back for the edits that have landed since the last call, on the caller's goroutine and outside the mutex.
// The holder is the caller's right to do what they need.
func (b *Buffer) Settle(holder any) {
	b.mu.Lock()
	landed := b.landed
	b.landed = nil
	b.mu.Unlock()
	for _, e := range landed {
		e.then(holder, e.after, e.now)
	}
}

// NeedsSettling reports whether an edit or a reload has come that no one has dealt with.
func (b *Buffer) NeedsSettling() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.landed) > 0 || len(b.reloads) > 0
}

// Package edits turns patches into changes to documents, or into refusals that a model can act on.
//
// It has three jobs, and its files are named after them.
//
//   - Parsing turns every dialect into the same [Op]s. It knows no document.
//   - A [Memory] keeps what one session has been shown of one file: which line each anchor was shown for, and by which
//     kind of reply. A [Reader] shows rows of one snapshot, and tells the memory. Only memory_update.go writes to it.
//   - Planning checks every op against a snapshot and a memory, and changes neither. [Plan] gives a [Change] for each file, or a
//     [Refusal]. Ops never see each other's results.
//
// A row is a line as it is shown, after its anchor. A name is an anchor's number and tag, which may have stood for several
// lines over time. A reply vouches for a change if a later patch may replace the changed lines; knowledge.go decides that.
//
// The package does no I/O and knows no LSP types. A Memory is not safe for concurrent use.
package edits

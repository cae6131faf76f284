package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/protocol"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/feedback"
	"hashline-ls/internal/grep"
)

const renameAdvice = `Search for the name with grep, and use replace_text with "all" and "word".`

// symbolRename is a rename_symbol op, through all its attempts.
type symbolRename struct {
	*request
	patch *patch
	from  target
	op    edits.Op
	// reminded holds the files that the servers have been told to read again.
	reminded []string
	// announced says that the servers have been shown the files that were written behind their backs.
	announced bool
}

// renameSymbol answers a patch that has a rename_symbol op. The editor's own server makes the whole patch, closed files too,
// since only it knows which texts the language server has been sent.
func (r *request) renameSymbol(p *patch, params *api.ApplyParams) (*api.ApplyResult, error) {
	if len(p.parts) != 1 || len(p.parts[0].ops) != 1 {
		return nil, edits.Refuse(edits.InvalidPatch, "A rename_symbol may change any file, so it must be the only op of its patch. Send the others before or after.")
	}
	s := &symbolRename{request: r, patch: p, from: p.parts[0].target, op: p.parts[0].ops[0]}
	if strings.TrimSpace(s.op.NewText) == "" || strings.ContainsFunc(s.op.NewText, unicode.IsControl) {
		return nil, edits.Refuse(edits.InvalidPatch, `In rename_symbol, "newText" is the new name alone.`)
	}
	return r.withProblems(func() (*api.ApplyResult, error) {
		return relay(r, s.from, renameAdvice, api.MethodApply, *params, s.attempt)
	})
}

func (s *symbolRename) attempt() (*api.ApplyResult, error) {
	question, doc, err := s.locateName(s.from, s.op.Anchor, s.op.OldText)
	if err != nil {
		return nil, err
	}
	if err := s.announceWritten(); err != nil {
		return nil, err
	}
	question.What, question.NewName = api.WhatRename, s.op.NewText
	asked, texts := time.Now(), s.bufferTexts()
	texts[s.from.key] = doc
	answer, err := s.askSymbol(s.from, question)
	if err != nil {
		return nil, err
	}
	targets, changes, err := s.filesOf(answer)
	if err != nil {
		return nil, err
	}
	handles, err := s.openAll(targets, s.patch.why)
	defer releaseAll(handles)
	if err != nil {
		return nil, err
	}
	t, places := new(transaction), 0
	var stale []string
	for _, h := range handles {
		f := h.snapshot()
		if err := h.check(s.patch.why); err != nil {
			return nil, err
		}
		if !unchangedSince(h, texts[f.key], asked) {
			return nil, &again{pause: 100 * time.Millisecond, otherwise: edits.Refuse(api.Busy,
				"%s keeps changing while the rename is computed. Send the patch again shortly.", s.label(f.target))}
		}
		if f.asciiOnly && strings.ContainsFunc(s.op.NewText, func(c rune) bool { return c > unicode.MaxASCII }) {
			return nil, edits.Refuse(api.CannotRename, "%s is not UTF-8, so the new name must be ASCII.", s.label(f.target))
		}
		hunks, finalNewline, err := feedback.RenameHunks(f.doc, changes[f.key], encodings[cmp.Or(answer.Encoding, "utf-16")], s.op.OldText, s.op.NewText)
		if errors.Is(err, feedback.ErrStale) || f.missing {
			stale = append(stale, f.key)
			continue
		}
		reader := s.reader(f)
		t.steps = append(t.steps, &step{handle: h, change: edits.NewChange(reader, hunks, finalNewline), memory: reader.Memory})
		places += len(hunks)
	}
	if len(stale) > 0 {
		return nil, s.remind(stale)
	}
	s.patch.notes = []string{fmt.Sprintf("%.100s is now %.100s on %s in %s.", s.op.OldText, s.op.NewText, count(places, "line"), count(len(handles), "file"))}
	return s.conclude(s.patch, t)
}

// maxAnnounced is how many files are shown to the servers ahead of a rename.
const maxAnnounced = 200

// announceWritten shows the servers the closed files that hold the name, and have been written since the editor started.
// A server that does not watch the disk would leave their new uses of the name as they are.
func (s *symbolRename) announceWritten() error {
	search, err := grep.Compile(grep.Query{Pattern: s.op.OldText, Literal: true})
	if s.announced || err != nil {
		return nil // The server will say what is wrong with such a name.
	}
	s.announced = true
	scopes, err := s.scopes("", nil)
	if err != nil {
		return err
	}
	var written []string
	for _, scope := range scopes {
		scope.Open = nil
		for path := range search.Matching(s.ctx, scope) {
			if len(written) < maxAnnounced && s.buffers.ByKey(path) == nil && disk.StampOf(path).Modified().After(s.started) {
				written = append(written, path)
			}
		}
	}
	if len(written) == 0 {
		return nil
	}
	return s.show(written)
}

// show has the servers read some files again.
func (s *symbolRename) show(keys []string) error {
	s.noteShown(keys, nil)
	if _, err := s.survey(keys, true, time.Now().Add(s.patience)); err != nil {
		return s.refuseUnanswered(err)
	}
	return nil
}

// unchangedSince reports whether a file still has the text that it had when the language server was asked.
// text is that text if it is known. Otherwise the file was closed then.
func unchangedSince(h handle, text *document.Document, asked time.Time) bool {
	f := h.snapshot()
	if text != nil {
		return text.Fingerprint() == f.doc.Fingerprint()
	}
	if open, isOpen := h.(*bufferHandle); isOpen && open.unsaved() {
		return false
	}
	// A time in the future says nothing of when the file was written.
	modified := disk.StampOf(f.path).Modified()
	return modified.Before(asked) || modified.After(time.Now())
}

// remind deals with a server that has not seen the present text of some files, as after a change in the shell.
func (s *symbolRename) remind(stale []string) error {
	if slices.Contains(s.reminded, stale[0]) {
		return edits.Refuse(api.CannotRename, "The language server's edits do not fit the text of %s. %s", s.label(target{key: stale[0], path: stale[0]}), renameAdvice)
	}
	s.reminded = append(s.reminded, stale...)
	if err := s.show(stale); err != nil {
		return err
	}
	return errAgain
}

// filesOf returns the files that a rename changes, in the order of their keys, and their edits. It refuses the whole
// rename if the caller may not make all of it.
func (s *symbolRename) filesOf(answer *api.SymbolResult) ([]target, map[string][]feedback.Edit, error) {
	if !answer.Served {
		return nil, nil, s.refuseUnserved(s.from, renameAdvice)
	}
	byURI, err := s.editsOf(answer)
	if err != nil {
		return nil, nil, err
	}
	var targets []target
	changes := map[string][]feedback.Edit{}
	for spelling, textEdits := range byURI {
		t, err := s.resolve(api.Target{TextDocument: &api.Document{URI: spelling}})
		if err != nil {
			return nil, nil, edits.Refuse(api.CannotRename, "The rename would change a file that is outside the workspace, or that you may not read. Ask the user to make it.")
		}
		if err := s.mayWrite(t, s.patch.dryRun); err != nil {
			return nil, nil, err
		}
		if s.heldElsewhere(t) {
			return nil, nil, edits.Refuse(api.TwoEditors, "The rename would change %s, which is open in another editor. Ask the user to close it there.", s.label(t))
		}
		if changes[t.key] != nil {
			return nil, nil, edits.Refuse(api.CannotRename, "The language server knows %s under two names. %s", s.label(t), renameAdvice)
		}
		targets = append(targets, t)
		for _, e := range textEdits {
			changes[t.key] = append(changes[t.key], feedback.Edit{Start: positionOf(e.Range.Start), End: positionOf(e.Range.End), Text: e.NewText})
		}
	}
	if len(targets) > maxFiles {
		return nil, nil, edits.Refuse(edits.TooLarge, "The rename would change %d files, and a patch may touch %d.", len(targets), maxFiles)
	}
	slices.SortFunc(targets, func(a, b target) int { return cmp.Compare(a.key, b.key) })
	return targets, changes, nil
}

// editsOf returns the text edits of a WorkspaceEdit, by URI.
func (s *symbolRename) editsOf(answer *api.SymbolResult) (map[string][]api.TextEdit, error) {
	var edit api.WorkspaceEdit
	// Lua writes an empty table as a list, so what cannot be read counts as no edit.
	if json.Unmarshal(answer.Result, &edit) != nil {
		edit = api.WorkspaceEdit{}
	}
	byURI := map[string][]api.TextEdit{}
	for _, change := range edit.DocumentChanges {
		if change.TextDocument == nil {
			return nil, edits.Refuse(api.CannotRename, "The rename would also create, move or delete files. Use rename_file, and replace_text for the name.")
		}
		if len(change.Edits) > 0 {
			byURI[change.TextDocument.URI] = append(byURI[change.TextDocument.URI], change.Edits...)
		}
	}
	for spelling, textEdits := range edit.Changes {
		if len(edit.DocumentChanges) == 0 && len(textEdits) > 0 {
			byURI[spelling] = textEdits
		}
	}
	if len(byURI) == 0 {
		return nil, edits.Refuse(api.CannotRename, "The language server will not rename %.100s there%s. Mend the cause, or: %s", s.op.OldText, inBrackets(answer.Reason), renameAdvice)
	}
	return byURI, nil
}

func positionOf(p protocol.Position) document.Position {
	return document.Position{Line: int(p.Line), Column: int(p.Character)}
}

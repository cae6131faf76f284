package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/protocol"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/feedback"
)

// mostProblems is how many problems a lookup shows.
const mostProblems = 50

// encodings are LSP's names for the units of a column.
var encodings = map[string]document.Encoding{"utf-8": document.UTF8, "utf-16": document.UTF16, "utf-32": document.UTF32}

// Lookup answers hashline/lookup.
func (w *Workspace) Lookup(ctx context.Context, caller Caller, params *api.LookupParams) (*api.LookupResult, error) {
	note := func(result *api.LookupResult) *string { return &result.Note }
	return answer(ctx, w, caller, &params.Sender, note, func(r *request) (*api.LookupResult, error) {
		ofName := params.What == api.WhatDefinition || params.What == api.WhatReferences
		switch {
		case !ofName && params.What != api.WhatProblems:
			return nil, edits.Refuse(api.InvalidRequest, `The field "what" must be definition, references or problems.`)
		case ofName && (params.Anchor == "" || params.Name == ""):
			return nil, edits.Refuse(api.InvalidRequest, `Give "path", "name", and the "anchor" of a line that has the name.`)
		}
		var t target
		if ofName || params.Target != (api.Target{}) {
			var err error
			t, err = r.resolve(params.Target)
			if err != nil {
				return nil, err
			}
		}
		if ofName {
			return relay(r, t, "Search for the name with grep.", api.MethodLookup, *params, func() (*api.LookupResult, error) { return r.lookUpName(t, params) })
		}
		return relay(r, t, "Run the project's build or linter.", api.MethodLookup, *params, func() (*api.LookupResult, error) { return r.lookUpProblems(t) })
	})
}

// relay has a request answered by the editor whose servers may know a file. If that is this process's own, it calls here.
// If there is none, the refusal ends with the advice.
func relay[Result, Params any, P sent[Params]](r *request, t target, advice, method string, params Params, here func() (*Result, error)) (*Result, error) {
	return retry(r, func() (*Result, error) {
		if r.relays() && len(r.holders(t)) == 0 {
			return here()
		}
		if p := r.relayFor(t.path); p != nobody {
			return forward[Result, Params, P](r, p, []target{t}, method, params)
		}
		return nil, edits.Refuse(api.NoLanguageServer, "No editor with language servers is running in this workspace. %s", advice)
	})
}

func (r *request) refuseUnserved(t target, advice string) *edits.Refusal {
	return edits.Refuse(api.NoLanguageServer, "The editor runs no language server that can answer this for %s. %s", r.label(t), advice)
}

func (r *request) refuseUnanswered(err error) error {
	if r.ctx.Err() != nil {
		return r.ctx.Err()
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		return edits.Refuse(api.EditorRefused, "The editor has failed to ask its language servers%s.", inBrackets(err.Error()))
	}
	return edits.Refuse(api.Busy, "The editor is not answering; it may be suspended, or waiting at a prompt. Send the request again shortly.")
}

// locateName returns the question for a name on an anchored line, and the text to which that refers.
func (r *request) locateName(t target, anchor, name string) (*api.SymbolParams, *document.Document, error) {
	h, err := r.openExisting(t, reading)
	if err != nil {
		return nil, nil, err
	}
	defer h.release()
	reader := r.reader(h.snapshot())
	line, offset, err := reader.FindName(anchor, name)
	if err != nil {
		return nil, nil, err
	}
	params := &api.SymbolParams{URI: r.uriOf(t.key), Line: line, Columns: map[string]int{}}
	for name, encoding := range encodings {
		params.Columns[name] = encoding.Width(reader.Doc.Line(line).Text[:offset])
	}
	return params, reader.Doc, nil
}

// askSymbol waits longer than other requests to the editor do, since a server may first have to load its project.
func (r *request) askSymbol(t target, params *api.SymbolParams) (*api.SymbolResult, error) {
	r.yield()
	r.noteShown([]string{t.key}, nil)
	params.Wait = (5 * r.patience).Milliseconds()
	ctx, cancel := context.WithTimeout(r.ctx, 6*r.patience)
	defer cancel()
	result := new(api.SymbolResult)
	if err := r.editor.Call(ctx, api.MethodSymbol, params, result); err != nil {
		return nil, r.refuseUnanswered(err)
	}
	return result, nil
}

// bufferTexts returns the text of each open file, by key.
func (r *request) bufferTexts() map[string]*document.Document {
	texts := map[string]*document.Document{}
	for _, b := range r.buffers.All() {
		texts[b.Key] = b.Snapshot().Doc
	}
	return texts
}

// link has the fields of both of LSP's ways to name a place, Location and LocationLink.
type link struct {
	URI                  string         `json:"uri"`
	Range                protocol.Range `json:"range"`
	TargetURI            string         `json:"targetUri"`
	TargetSelectionRange protocol.Range `json:"targetSelectionRange"`
}

func (r *request) lookUpName(t target, params *api.LookupParams) (*api.LookupResult, error) {
	const advice = "Search for the name with grep."
	question, _, err := r.locateName(t, params.Anchor, params.Name)
	if err != nil {
		return nil, err
	}
	question.What = params.What
	answer, err := r.askSymbol(t, question)
	if err != nil {
		return nil, err
	}
	if !answer.Served {
		return nil, r.refuseUnserved(t, advice)
	}
	// A server may give one place or a list. Anything else counts as no place.
	links := make([]link, 1)
	if json.Unmarshal(answer.Result, &links[0]) != nil && json.Unmarshal(answer.Result, &links) != nil {
		links = nil
	}
	var locations []location
	hidden := 0
	for _, l := range links {
		key, _ := r.keyOf(cmp.Or(l.URI, l.TargetURI))
		switch {
		case l == link{}:
		case !r.readable(key):
			hidden++
		default:
			locations = append(locations, location{key: key, line: int(max(l.Range.Start.Line, l.TargetSelectionRange.Start.Line))})
		}
	}
	slices.SortFunc(locations, func(a, b location) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.line, b.line)) })
	locations = slices.Compact(locations)
	rows, shown := r.rowsAt(locations, r.bufferTexts())
	note := fmt.Sprintf("The %s of %.100s: %s.", params.What, params.Name, count(len(locations), "line"))
	if len(locations)+hidden == 0 {
		note = fmt.Sprintf("The language server has found no %s of %.100s%s. %s", params.What, params.Name, inBrackets(answer.Reason), advice)
	}
	if shown < len(locations) {
		note += fmt.Sprintf(" Only %d fit on the page; grep can search one folder.", shown)
	}
	if hidden > 0 {
		note += fmt.Sprintf(" Left out: %d outside the workspace or in secret files.", hidden)
	}
	return &api.LookupResult{Text: rows, Note: note}, nil
}

// inBrackets returns another program's reason as an aside, or "" if there is none.
func inBrackets(reason string) string {
	if reason == "" {
		return ""
	}
	return " (" + feedback.OneLine(reason) + ")"
}

// lookUpProblems lists the problems of a file, of a folder, or with the zero target of the workspace.
func (r *request) lookUpProblems(t target) (*api.LookupResult, error) {
	var keys []string
	if t.key != "" && !isFolder(t.path) {
		h, err := r.openExisting(t, reading)
		if err != nil {
			return nil, err
		}
		h.release()
		keys = []string{t.key}
	}
	r.noteShown(keys, nil)
	start := time.Now()
	deadline := start.Add(r.patience)
	s, err := r.survey(keys, r.buffers.ByKey(t.key) == nil, deadline)
	if err == nil && len(s.watched) > 0 && (!s.files[t.key].Checked || s.files[t.key].Reported != s.files[t.key].Present) {
		if len(r.awaitReports(keys, start, deadline.Add(-r.patience/2))) == 0 {
			s, err = r.survey(keys, false, deadline)
		}
	}
	if err != nil {
		return nil, r.refuseUnanswered(err)
	}
	var found []feedback.Found
	for _, file := range s.files {
		if t.key == "" || file.Key == t.key || folderOf([]string{t.key}, file.Key) != "" {
			found = append(found, file.Current()...)
		}
	}
	found = r.readableProblems(found)
	rows, shown := r.problemRows(feedback.Select(found, mostProblems), s)
	result := &api.LookupResult{Text: rows, Note: feedback.Tally(found) + "."}
	switch {
	case shown < len(found):
		result.Note += fmt.Sprintf(" The first %d are shown; name a file or a folder for the others.", shown)
	case len(found) > 0:
	case keys == nil && !slices.ContainsFunc(slices.Collect(maps.Values(s.files)), func(f feedback.File) bool { return f.Checked }):
		result.Note = "Not checked: no language server has reported on any file. Name a file to have it checked, or run the project's build."
	case keys == nil:
		result.Note = "The editor knows of no problems. Its servers may look only at open files; name a file to have it checked."
	case len(s.watched) == 0:
		return nil, r.refuseUnserved(t, "Run the project's build or linter.")
	case s.files[t.key].Checked:
		result.Note = "No problems in " + r.label(t) + "."
	default:
		result.Note = "Not checked: no language server has reported on " + r.label(t) + "."
	}
	return result, nil
}

package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"hashline-ls/document"
	"hashline-ls/edits"
)

// library is the mode of the cases that uses package edits directly, as a program that embeds it would.
type library struct {
	*stage
	docs     map[string]*document.Document
	memories map[[2]string]*edits.Memory // by file and session
}

func (l *library) file(name string) edits.File {
	content, err := os.ReadFile(filepath.Join(l.root, name))
	if l.docs[name] == nil {
		l.docs[name] = document.New("", l.dialect)
	}
	if doc := l.docs[name]; doc.String() != string(content) {
		l.docs[name] = doc.Follow(string(content), l.dialect)
	}
	// The memory passes through its encoding, as it does between commands.
	key, memory := [2]string{name, l.session}, new(edits.Memory)
	if earlier := l.memories[key]; earlier != nil {
		data, _ := earlier.AppendBinary(nil)
		must(l.t, memory.UnmarshalBinary(data))
	}
	l.memories[key] = memory
	doc := l.docs[name]
	return edits.File{
		Reader: edits.Reader{Doc: doc, Now: doc.Look(), Scheme: l.scheme(), Memory: memory, Shared: l.session == "shared"},
		Path:   name, Missing: err != nil, ASCIIOnly: !utf8.Valid(content),
	}
}

func (l *library) request(name string, params object) (r result) {
	file := l.file(filepath.Base(l.path))
	var text []byte
	var err error
	switch {
	case name == "apply":
		text, err = l.apply(file, params, &r)
	case name == "grep":
		pattern := params["pattern"].(string)
		hits := edits.Hits{Room: edits.PageBytes, Offset: func(line string) int { return strings.Index(line, pattern) }}
		for index, line := range file.Doc.Lines(0, file.Doc.Len()) {
			if strings.Contains(line.Text, pattern) {
				hits.Lines = append(hits.Lines, index)
			}
		}
		text, _ = file.Search(file.Path, hits)
	case params["outline"] != nil:
		text = file.Outline(file.Path, 0)
	case params["anchor"] != nil:
		text, _, err = file.Block(file.Path, params["anchor"].(string))
	case params["column"] != nil:
		text, err = file.ReadColumn(params["offset"].(int)-1, params["column"].(int)-1)
	default:
		text, _ = file.Read(params["offset"].(int)-1, params["limit"].(int))
	}
	r.Text = string(text)
	if refusal, refused := errors.AsType[*edits.Refusal](err); refused {
		r.Code, r.Text, r.Candidates = string(refusal.Code), refusal.Text, refusal.Candidates
	}
	return r
}

func (l *library) apply(file edits.File, params object, r *result) (text []byte, err error) {
	patch, _ := params["patch"].(string)
	if ops, given := params["edits"].(json.RawMessage); given {
		patch = string(ops)
	}
	sections, err := edits.ParsePatch(patch, l.scheme().Notation())
	if err != nil {
		return nil, err
	}
	file.Ops = sections[0].Ops
	files := []edits.File{file}
	if op := file.Ops[0]; op.ToPath != "" && op.Kind != edits.RenameFile {
		files = append(files, l.file(op.ToPath))
	}
	changes, err := edits.Plan(files...)
	for i, change := range changes {
		if err != nil {
			break
		}
		l.docs[files[i].Path] = change.After
		l.write(files[i].Path, change.After.String())
		if change.Deletes {
			must(l.t, os.Remove(l.path))
		}
		change.Landed(change.After, change.After.Look(), files[i].Memory)
		text = change.AppendReport(text)
		warnings, _ := json.Marshal(object{"warnings": change.Warnings})
		if len(change.Warnings) > 0 {
			must(l.t, json.Unmarshal(warnings, r))
		}
	}
	return text, err
}

package workspace

import (
	"context"
	"fmt"

	"hashline-ls/anchors"
	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
)

// Read answers hashline/read.
func (w *Workspace) Read(ctx context.Context, caller Caller, params *api.ReadParams) (*api.ReadResult, error) {
	note := func(result *api.ReadResult) *string { return &result.Note }
	return answer(ctx, w, caller, &params.Sender, note, func(r *request) (*api.ReadResult, error) {
		r.warnsOfConflicts = true
		if params.Offset < 0 || params.Limit < 0 || params.Column < 0 {
			return nil, edits.Refuse(api.InvalidRequest, `The fields "offset", "limit" and "column" cannot be negative. They count from 1.`)
		}
		t, err := r.resolve(params.Target)
		if err != nil {
			return nil, err
		}
		return route(r, []target{t}, reading, api.MethodRead, *params, func() (*api.ReadResult, error) {
			h, err := r.openExisting(t, reading)
			if err != nil {
				return nil, err
			}
			defer h.release()
			return r.read(h, params)
		})
	})
}

func (r *request) read(h handle, params *api.ReadParams) (*api.ReadResult, error) {
	f := h.snapshot()
	reader, name, from := r.reader(f), r.label(f.target), max(0, int(params.Offset)-1)
	result := &api.ReadResult{TotalLines: f.doc.Len(), Version: f.version, Source: f.source}
	var rows []byte
	var block anchors.Block
	var what string
	var err error
	switch {
	case params.Column > 0:
		rows, from, err = readColumn(reader, params)
		what = fmt.Sprintf("line %d from column %d", from+1, params.Column)
	case params.Anchor != "":
		rows, block, err = reader.Block(name, params.Anchor)
		what = describeLines(f.doc, block)
	case bool(params.Outline):
		rows, what = reader.Outline(name, from), "the outline of "+count(f.doc.Len(), "line")
	default:
		rows, block = r.readPage(reader, from, int(params.Limit), result)
		what = describeLines(f.doc, block)
	}
	if err != nil {
		return nil, err
	}
	result.Text, result.Note = string(rows), name+": "+what+describeEndings(f.doc)+", from "+h.describe()+"."
	if params.Anchors {
		result.Anchors = make([]string, len(block.Tags))
		notation := r.settings.Scheme.Notation()
		for i, tag := range block.Tags {
			result.Anchors[i] = notation.Format(anchors.Anchor{Number: block.From + i + 1, Tag: tag})
		}
	}
	return result, nil
}

// readPage reads lines, and says where to go on if a page has ended the read.
func (r *request) readPage(reader edits.Reader, from, limit int, result *api.ReadResult) ([]byte, anchors.Block) {
	read := reader.Read
	if r.room > 0 {
		read = reader.ReadPage
	}
	rows, block := read(from, limit)
	end := block.From + len(block.Tags)
	if end == result.TotalLines {
		return rows, block
	}
	result.NextOffset = end + 1
	if len(block.Tags) != limit {
		rows = fmt.Appendf(rows, "[The page ends here, at line %d of %d. Go on with offset %d.", end, result.TotalLines, end+1)
		if from == 0 {
			rows = append(rows, " To find your way, read with outline, then read one block by its anchor."...)
		}
		rows = append(rows, "]\n"...)
	}
	return rows, block
}

// readColumn reads the rest of the line that an offset or an anchor names.
func readColumn(reader edits.Reader, params *api.ReadParams) (rows []byte, line int, err error) {
	line = max(0, int(params.Offset)-1)
	if params.Anchor != "" {
		line, err = reader.Locate(params.Anchor)
		if err != nil {
			return nil, 0, err
		}
	}
	rows, err = reader.ReadColumn(line, int(params.Column)-1)
	return rows, line, err
}

func describeLines(doc *document.Document, block anchors.Block) string {
	switch {
	case doc.Len() == 0:
		return "empty"
	case len(block.Tags) == 0:
		return fmt.Sprintf("the offset is past its last line, %d", doc.Len())
	}
	return fmt.Sprintf("lines %d-%d of %d", block.From+1, block.From+len(block.Tags), doc.Len())
}

// describeEndings tells what rows do not show. A patch keeps both as they are.
func describeEndings(doc *document.Document) (text string) {
	if doc.Line(0).Ending() == document.CRLF {
		text += ", CRLF endings"
	}
	if doc.Len() > 0 && !doc.FinalNewline() {
		text += ", no final newline"
	}
	return text
}

// Locate answers hashline/locate.
func (w *Workspace) Locate(ctx context.Context, caller Caller, params *api.LocateParams) (*api.LocateResult, error) {
	return answer(ctx, w, caller, &params.Sender, nil, func(r *request) (*api.LocateResult, error) {
		t, err := r.resolve(params.Target)
		if err != nil {
			return nil, err
		}
		return retry(r, func() (*api.LocateResult, error) {
			if r.buffers.ByKey(t.key) == nil {
				return nil, edits.Refuse(api.NotOpen, "%s is not open in this editor.", r.label(t))
			}
			h, err := r.open(t, reading)
			if err != nil {
				return nil, err
			}
			defer h.release()
			line, err := r.reader(h.snapshot()).Locate(params.Anchor)
			return &api.LocateResult{Line: line}, err
		})
	})
}

package workspace

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/feedback"
)

// This file turns the places that a language server names into rows with anchors.

// location is a line that a language server has named, with what it says of it.
type location struct {
	key    string
	line   int
	remark string
}

// readable reports whether the caller may hear of a file that a language server has named.
func (r *request) readable(key string) bool {
	// A buffer without a file has a URI for its key, and no request could name it by a path.
	if !filepath.IsAbs(key) {
		return false
	}
	_, err := r.resolve(api.Target{Path: key})
	return err == nil
}

func (r *request) readableProblems(found []feedback.Found) []feedback.Found {
	allowed := map[string]bool{}
	return slices.DeleteFunc(found, func(problem feedback.Found) bool {
		if _, known := allowed[problem.Key]; !known {
			allowed[problem.Key] = r.readable(problem.Key)
		}
		return !allowed[problem.Key]
	})
}

// problemRows returns the rows of problems, each followed by its message, and how many of them fit.
func (r *request) problemRows(found []feedback.Found, s *survey) (string, int) {
	locations := make([]location, len(found))
	texts := map[string]*document.Document{}
	for i, problem := range found {
		locations[i] = location{problem.Key, problem.Line, problem.String()}
		texts[problem.Key] = s.files[problem.Key].Present
	}
	return r.rowsAt(locations, texts)
}

// rowsAt returns the rows of some locations, under the names of their files, and how many of them fit on a page.
// texts may hold the texts to which the lines refer.
func (r *request) rowsAt(locations []location, texts map[string]*document.Document) (string, int) {
	var rows strings.Builder
	shown := 0
	for len(locations) > 0 && rows.Len() < edits.PageBytes*3/4 {
		count := 1
		for count < len(locations) && locations[count].key == locations[0].key {
			count++
		}
		shown += r.writeRows(&rows, locations[:count], texts[locations[0].key])
		locations = locations[count:]
	}
	return rows.String(), shown
}

// writeRows writes the locations of one file, and returns how many of them fit.
func (r *request) writeRows(rows *strings.Builder, locations []location, text *document.Document) int {
	t := target{key: locations[0].key, path: locations[0].key}
	rows.WriteString(r.label(t) + "\n")
	// A line that cannot be shown with its anchor is still named by its number.
	row := func(line int) string { return fmt.Sprintf("line %d\n", line+1) }
	if !r.heldElsewhere(t) {
		if h, err := r.open(t, searching); err == nil {
			defer h.release()
			reader, byNumber := r.reader(h.snapshot()), row
			row = func(line int) string {
				now, intact := feedback.Carry(text, reader.Doc, min(line, reader.Doc.Len()-1))
				if !intact || now < 0 {
					return byNumber(line)
				}
				return string(reader.Rows([]int{now}))
			}
		}
	}
	for i, at := range locations {
		if rows.Len() >= edits.PageBytes*3/4 {
			return i
		}
		if i == 0 || at.line != locations[i-1].line {
			rows.WriteString(row(at.line))
		}
		if at.remark != "" {
			rows.WriteString("  ^ " + at.remark + "\n")
		}
	}
	return len(locations)
}

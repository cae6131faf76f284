package edits

import (
	"fmt"
	"slices"
	"strings"
)

// maxIndent is the most levels by which one op may shift lines.
const maxIndent = 32

// shape is the fields that a kind of op needs, and those that it may have as well.
type shape struct {
	kind       Kind
	needs, may []string
}

var shapes = []shape{
	{Replace, []string{"anchor"}, []string{"end", "lines"}},
	{Delete, []string{"anchor"}, []string{"end"}},
	{InsertBefore, []string{"anchor", "lines"}, nil},
	{InsertAfter, []string{"anchor", "lines"}, nil},
	{Move, []string{"anchor", "to"}, []string{"end", "toPath"}},
	{Copy, []string{"anchor", "to"}, []string{"end", "toPath"}},
	{Indent, []string{"anchor", "by"}, []string{"end"}},
	{ReplaceText, []string{"oldText"}, []string{"anchor", "end", "newText", "all", "word"}},
	{Write, nil, []string{"lines"}},
	{RenameFile, []string{"toPath"}, nil},
	{DeleteFile, nil, nil},
	{RenameSymbol, []string{"anchor", "oldText", "newText"}, nil},
}

// checkFields reports a field that the op lacks or should not have. An empty field counts as absent.
func (op *Op) checkFields() error {
	index := slices.IndexFunc(shapes, func(s shape) bool { return s.kind == op.Kind })
	if index < 0 {
		kinds := make([]string, len(shapes))
		for i, s := range shapes {
			kinds[i] = string(s.kind)
		}
		return fmt.Errorf(`field "op" is %.40q; it must be one of %s`, op.Kind, strings.Join(kinds, ", "))
	}
	for _, field := range [...]struct {
		name  string
		given bool
	}{
		{"anchor", op.Anchor != ""}, {"end", op.End != ""}, {"to", op.To != ""}, {"toPath", op.ToPath != ""},
		{"lines", len(op.Lines) > 0}, {"oldText", op.OldText != ""}, {"newText", op.NewText != ""},
		{"all", op.All}, {"word", op.Word}, {"by", op.By != 0},
	} {
		needed := slices.Contains(shapes[index].needs, field.name)
		if needed && !field.given {
			return fmt.Errorf("%s needs %q, and it may not be empty", op.Kind, field.name)
		}
		if field.given && !needed && !slices.Contains(shapes[index].may, field.name) {
			return fmt.Errorf("%s takes no %q", op.Kind, field.name)
		}
	}
	switch {
	case op.End != "" && op.Anchor == "":
		return fmt.Errorf(`%s needs "anchor" if it has "end"`, op.Kind)
	case op.By > maxIndent || op.By < -maxIndent:
		return fmt.Errorf(`"by" is %d; it counts levels, from %d to %d`, op.By, -maxIndent, maxIndent)
	}
	return nil
}

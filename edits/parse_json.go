package edits

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonOp holds the fields of this project's ops, and Grok Build's and pi-hashline-edit's names for them.
type jsonOp struct {
	Op         string         `json:"op"`
	Anchor     *string        `json:"anchor"`
	Pos        *string        `json:"pos"`
	End        string         `json:"end"`
	EndAnchor  string         `json:"end_anchor"`
	To         string         `json:"to"`
	Lines      jsontext.Value `json:"lines"`
	Content    *string        `json:"content"`
	OldText    *string        `json:"oldText"`
	OldTextAlt *string        `json:"old_text"`
	NewText    *string        `json:"newText"`
	NewTextAlt *string        `json:"new_text"`
	ToPath     string         `json:"toPath"`
	All        bool           `json:"all"`
	Word       bool           `json:"word"`
	By         int            `json:"by"`
	Literal    bool           `json:"literal"`
}

const opFields = "op, anchor, end, to, toPath, lines, oldText, newText, all, word, by, literal"

// ParseJSON reads JSON ops: a list or a single op, where either, or any item, may itself be JSON in a string.
// An error is a [*Refusal].
func ParseJSON(data []byte) ([]Op, error) {
	if err := CheckSize(data); err != nil {
		return nil, err
	}
	data = unwrap(data)
	items := []jsontext.Value{data}
	if jsontext.Value(data).Kind() != '{' {
		if err := json.Unmarshal(data, &items); err != nil {
			return nil, Refuse(InvalidPatch, `edits must be a list of ops, such as [{"op":"delete","anchor":...}]: %s.`, Explain(err))
		}
	}
	if len(items) == 0 || len(items) > MaxOps {
		return nil, Refuse(InvalidPatch, "edits holds %d ops. Send from 1 to %d.", len(items), MaxOps)
	}
	ops := make([]Op, 0, len(items))
	var faults []*fault
	seen := map[uint64]bool{}
	for i, item := range items {
		var fields jsonOp
		err := json.Unmarshal(unwrap(item), &fields, json.RejectUnknownMembers(true))
		if errors.Is(err, json.ErrUnknownName) {
			err = fmt.Errorf("%s; the fields are %s", Explain(err), opFields)
		} else if err != nil {
			err = errors.New(Explain(err))
		}
		op, opErr := fields.op()
		err = cmp.Or(err, opErr)
		if err != nil {
			faults = append(faults, &fault{Fault: Fault{Op: i + 1, Code: InvalidPatch, Message: err.Error() + "."}, label: op.label(i)})
			continue
		}
		if len(items) > 1 && fields.isPi() {
			// pi-hashline-edit takes identical edits as one.
			key := sameOpKey(&op)
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		ops = append(ops, op)
	}
	if faults != nil {
		return nil, refuseFor(faults, describe(faults, faultsInFull), false)
	}
	return ops, nil
}

// unwrap returns the JSON that a string holds, or any other value as it is.
func unwrap(data []byte) []byte {
	var inner string
	if jsontext.Value(data).Kind() == '"' && json.Unmarshal(data, &inner) == nil {
		return bytes.TrimSpace([]byte(inner))
	}
	return data
}

// Explain words a JSON decoding error for the sender, naming the field.
func Explain(err error) string {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		field := strings.ReplaceAll(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "/", ".")
		switch {
		case errors.Is(err, json.ErrUnknownName):
			return fmt.Sprintf("unknown field %.60q", field)
		case field == "":
			return "the value has the wrong type"
		case semantic.JSONKind == '0' && len(semantic.JSONValue) > 0:
			return fmt.Sprintf("field %.60q cannot be %.30s", field, semantic.JSONValue)
		}
		return fmt.Sprintf("field %.60q has the wrong type or form", field)
	}
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Sprintf("field %.60q is given twice", syntactic.JSONPointer.LastToken())
		}
		return fmt.Sprintf("bad JSON at byte %d: %v", syntactic.ByteOffset, syntactic.Err)
	}
	return err.Error()
}

func (f *jsonOp) isPi() bool { return f.Pos != nil || f.Op == "append" || f.Op == "prepend" }

func (f *jsonOp) op() (Op, error) {
	if f.Anchor != nil && f.Pos != nil || f.End != "" && f.EndAnchor != "" ||
		f.OldText != nil && f.OldTextAlt != nil || f.NewText != nil && f.NewTextAlt != nil {
		return Op{}, errors.New("a field is given under two names")
	}
	anchor, oldText, newText := cmp.Or(f.Anchor, f.Pos), cmp.Or(f.OldText, f.OldTextAlt), cmp.Or(f.NewText, f.NewTextAlt)
	op := Op{
		Kind: Kind(f.Op), Anchor: orEmpty(anchor), End: cmp.Or(f.End, f.EndAnchor), To: f.To,
		OldText: orEmpty(oldText), NewText: orEmpty(newText), Literal: f.Literal,
		ToPath: f.ToPath, All: f.All, Word: f.Word, By: f.By,
	}
	switch {
	case f.Op == "" && oldText != nil:
		op.Kind = ReplaceText
	case f.Op == "append":
		op.Kind, op.Anchor = InsertAfter, *cmp.Or(anchor, new(EOF))
	case f.Op == "prepend":
		op.Kind, op.Anchor = InsertBefore, *cmp.Or(anchor, new(BOF))
	}
	hasPayload, err := f.payload(&op)
	switch {
	case err != nil:
		return op, err
	case !hasPayload && (op.Kind == Replace || op.Kind == Write):
		return op, fmt.Errorf(`%s needs "lines"`, op.Kind)
	case newText == nil && op.Kind == ReplaceText:
		return op, errors.New(`replace_text needs "newText"`)
	}
	return op, op.checkFields()
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// payload fills in an op's lines, and reports whether any were given, even as an empty list.
func (f *jsonOp) payload(op *Op) (bool, error) {
	hasLines := len(f.Lines) > 0 && f.Lines.Kind() != 'n'
	switch {
	case hasLines && f.Content != nil:
		return false, errors.New(`give "lines" or "content", not both`)
	case f.Content != nil && op.Kind == Write:
		op.Content = f.Content
	case f.Content != nil && (*f.Content != "" || op.Kind == InsertAfter || op.Kind == InsertBefore):
		op.Lines = splitLines(*f.Content)
	case hasLines:
		list := f.Lines
		if list.Kind() == '"' {
			list = jsontext.Value("[" + string(list) + "]")
		}
		var items []*string
		if json.Unmarshal(list, &items) != nil {
			return false, errors.New(`field "lines" must be a list of strings`)
		}
		for _, item := range items {
			if item == nil {
				return false, errors.New(`field "lines" holds a null; a blank line is ""`)
			}
			op.Lines = append(op.Lines, splitLines(*item)...)
		}
	}
	return hasLines || f.Content != nil, nil
}

package edits

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

// Under content_only a line's anchor depends on nothing else, so a fuzzer can keep anchors good while it changes the text.
var fuzzScheme, _ = anchors.New(anchors.Options{Scheme: "content_only"})

func FuzzParseJSON(f *testing.F) {
	for _, seed := range []string{
		`[{"op":"replace","anchor":"1:obk","end":"2:rby","lines":["x",""]},{"op":"append","lines":"y"}]`,
		`"{\"op\":\"move\",\"anchor\":\"1:obk→a\",\"to\":\"EOF\"}"`,
		`[{"oldText":"a\nb","newText":""}]`, `{"op":"write","content":"x\r\ny"}`, `{"op":"delete","pos":"rby"}`,
		`[{"op":"indent","anchor":"1:obk","end":"block","by":1},{"op":"copy","anchor":"2:rby","to":"BOF"}]`,
		`[{"oldText":"\n","newText":"","all":true},{"oldText":"c","newText":"d\n","word":true}]`,
	} {
		f.Add(seed, "a\nb\r\nc")
	}
	f.Fuzz(func(t *testing.T, patch, text string) {
		ops, err := ParseJSON([]byte(patch))
		checkOutcome(t, ops, err, text)
	})
}

func FuzzParsePatch(f *testing.F) {
	for _, seed := range []string{"*** Begin Patch\n@@ f\n= 1:obk..2:rby\n~x\n\n~y\n+ EOF\n~\n*** End Patch\n", "- 2:rby\n< 1:obk→a\n~z", "= 1:obk\n@cache"} {
		f.Add(seed, "a\nb\r\nc")
	}
	f.Fuzz(func(t *testing.T, patch, text string) {
		sections, err := ParsePatch(patch, fuzzScheme.Notation())
		var ops []Op
		for _, section := range sections {
			ops = append(ops, section.Ops...)
		}
		checkOutcome(t, ops, err, text)
	})
}

// checkOutcome wants a proper refusal, or else text edits that give exactly the planned text.
func checkOutcome(t *testing.T, ops []Op, err error, text string) {
	doc := document.New(text, document.LSP)
	reader := Reader{Doc: doc, Now: doc.Look(), Scheme: fuzzScheme, Memory: new(Memory)}
	reader.Read(0, 0)
	var changes []*Change
	if err == nil {
		changes, err = Plan(File{Reader: reader, Ops: ops})
	}
	if err != nil {
		if refusal, ok := errors.AsType[*Refusal](err); !ok || !strings.HasPrefix(refusal.Text, string(refusal.Code)+": nothing was changed.") {
			t.Fatalf("not a refusal: %v", err)
		}
		return
	}
	after := changes[0].After
	if !utf8.ValidString(text) || !utf8.ValidString(after.String()) {
		return // an editor has no such text
	}
	text = applied(changes[0])
	if text != after.String() || document.New(text, document.LSP).Len() != after.Len() {
		t.Fatalf("the edits give %q, and the plan %d lines of %q", text, after.Len(), after)
	}
}

func TestAMemoryIsBoundedAndSurvivesEncoding(t *testing.T) {
	doc, memory := document.New("a\n", document.LSP), new(Memory)
	reader := func(m *Memory) Reader { return Reader{Doc: doc, Now: doc.Look(), Scheme: fuzzScheme, Memory: m} }
	for i := range 3 * leastNames {
		doc = doc.Follow(strings.Repeat("x", i%50)+string(rune('0'+i/50))+"\n", document.LSP)
		reader(memory).Read(0, 0)
	}
	data, _ := memory.AppendBinary(nil)
	decoded := new(Memory)
	if err := decoded.UnmarshalBinary(data); err != nil || decoded.Size() != memory.Size() || memory.Size() > 3*leastNames {
		t.Fatalf("%d entries became %d: %v", memory.Size(), decoded.Size(), err)
	}
	if _, err := Plan(File{Reader: reader(decoded), Ops: []Op{{Kind: Delete, Anchor: reader(decoded).name(0)}}}); err != nil {
		t.Error(err)
	}
	if err := decoded.UnmarshalBinary(data[:len(data)/2]); !errors.Is(err, ErrBadMemory) {
		t.Errorf("half a memory gave %v", err)
	}
}

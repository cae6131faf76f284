package document

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"hashline-ls/internal/plaintext"
)

var pieces = []string{"x", "x", "x\n", "x\n", "\n", "\n", "\r\n", "\r", "😀", "名", "}\n", "a longer run of text", " "}

func randomText(rng *rand.Rand, most int) string {
	var text strings.Builder
	for range rng.IntN(most + 1) {
		text.WriteString(pieces[rng.IntN(len(pieces))])
	}
	return text.String()
}

func boundaryNear(text string, offset int) int {
	offset = min(offset, len(text))
	for offset > 0 && offset < len(text) && (!utf8.RuneStart(text[offset]) || text[offset-1:offset+1] == "\r\n") {
		offset--
	}
	return offset
}

func positionIn(text string, offset int, encoding Encoding) Position {
	line, column := plaintext.Position(text, offset)
	before := text[plaintext.Spans(text)[line].Start:offset]
	switch encoding {
	case UTF8:
		column = len(before)
	case UTF32:
		column = utf8.RuneCountInString(before)
	case UTF16:
	}
	return Position{line, column}
}

func edit(t testing.TB, d *Document, from, to int, text string, encoding Encoding) *Document {
	t.Helper()
	old := d.String()
	changed, err := d.Change(positionIn(old, from, encoding), positionIn(old, to, encoding), text, encoding)
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

func refsOf(d *Document) []Ref {
	var refs []Ref
	for _, ref := range d.Refs(0, d.Len()) {
		refs = append(refs, ref)
	}
	return refs
}

func checkAgainst(t *testing.T, d *Document, text string) {
	t.Helper()
	if d.String() != text || d.Size() != len(text) {
		t.Fatalf("text is %q, want %q", d.String(), text)
	}
	want := plaintext.Lines(strings.TrimPrefix(text, byteOrderMark))
	if d.Len() != len(want) || d.Fingerprint() != New(text, LSP).Fingerprint() {
		t.Fatalf("%d lines or their fingerprint differ from a fresh %q", d.Len(), text)
	}
	ids := map[ID]bool{0: true}
	for i, line := range d.Lines(0, d.Len()) {
		if line.Text != want[i] || line.Hash != NewLine(want[i], LF).Hash || ids[line.ID()] {
			t.Fatalf("line %d of %q is %+v", i, text, line)
		}
		ids[line.ID()] = true
	}
	tombstones := slices.Collect(d.Tombstones(0, d.Len()+2))
	if !slices.IsSortedFunc(tombstones, compareTombstones) {
		t.Fatalf("tombstones out of order: %+v", tombstones)
	}
	for _, tombstone := range tombstones {
		if tombstone.Kind != Disturbed && ids[tombstone.Born] || tombstone.Kind == Changed && tombstone.Line >= d.Len() {
			t.Fatalf("tombstone %+v doubles a line or lies on none in %q", tombstone, text)
		}
	}
}

// The model follows bytes: a line that an edit does not reach keeps its ID at the offset that arithmetic gives.
func TestRandomChangesMatchAPlainString(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 1))
		encoding := Encoding(seed % 3)
		text := randomText(rng, []int{0, 10, 500}[rng.IntN(3)])
		if seed%7 == 0 {
			text = byteOrderMark + text
		}
		d := New(text, LSP)
		hashes := map[ID]uint64{}
		for range 120 {
			if rng.IntN(3) == 0 {
				d.Look()
			}
			from := boundaryNear(text, rng.IntN(len(text)+1))
			to := boundaryNear(text, from+rng.IntN([]int{1, 4, 12, 600}[rng.IntN(13)/4]))
			inserted := randomText(rng, []int{0, 1, 4, 200}[rng.IntN(13)/4])
			refs, spans := refsOf(d), plaintext.Spans(text)
			d, text = edit(t, d, from, to, inserted, encoding), text[:from]+inserted+text[to:]
			checkAgainst(t, d, text)

			now := plaintext.Spans(text)
			for i, ref := range refs {
				span := spans[i]
				switch {
				case span.End < from, span.End == from && span.Start < from:
				case span.Start > to, span.Start == to && span.End > to:
					growth := len(inserted) - (to - from)
					span = plaintext.Span{Start: span.Start + growth, End: span.End + growth}
				default:
					continue
				}
				place, at := d.Find(ref), slices.Index(now, span)
				if strings.HasPrefix(text[span.Start:], byteOrderMark) || at == 0 && d.bom {
					continue // the mark has joined or left the line's text
				}
				if (at >= 0) != (place.Fate == Intact) || at >= 0 && place.Line != at {
					t.Fatalf("seed %d: line %d is at %+v, want %d, after %d-%d %q gave %q", seed, i, place, at, from, to, inserted, text)
				}
			}
			for _, line := range d.Lines(0, d.Len()) {
				if hash, ok := hashes[line.ID()]; ok && hash != line.Hash {
					t.Fatalf("seed %d: ID %d has had two texts", seed, line.ID())
				}
				hashes[line.ID()] = line.Hash
			}
		}
	}
}

func TestUndoRestoresIdentities(t *testing.T) {
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 2))
		var original string
		for i := range 1 + rng.IntN(90) {
			original += fmt.Sprintf("line %d;\n", i)
		}
		d := New(original, LSP)
		d.Look()
		want := refsOf(d)
		var undo []func()
		at := rng.IntN(len(original))
		// One edit of any size, or a burst of typing in one place.
		steps, longest := 1, 60
		if seed%2 == 0 {
			steps, longest = 4, 2
		}
		for range steps {
			text := d.String()
			from := min(at+rng.IntN(12), len(text))
			to := min(from+rng.IntN(longest), len(text))
			inserted := []string{"", "z", "\n", "new\n", "\n\tnew"}[rng.IntN(5)]
			d = edit(t, d, from, to, inserted, UTF8)
			undo = append(undo, func() { d = edit(t, d, from, from+len(inserted), text[from:to], UTF8) })
		}
		for _, step := range slices.Backward(undo) {
			step()
		}
		checkAgainst(t, d, original)
		for i, ref := range want {
			if place := d.Find(ref); place.Fate != Intact || place.Line != i {
				t.Errorf("seed %d: line %d is %+v after undo", seed, i, place)
			}
		}
	}
}

func TestPositionsAreClamped(t *testing.T) {
	d, err := New("a😀\r\nb", LSP).Change(Position{0, 2}, Position{0, 99}, "!", UTF16)
	if err != nil || d.String() != "a!\r\nb" {
		t.Errorf("got %q, %v", d, err)
	}
	d, err = d.Change(Position{1, 0}, Position{99, 0}, "", UTF16)
	if err != nil || d.String() != "a!\r\n" {
		t.Errorf("got %q, %v", d, err)
	}
	for _, span := range [][2]Position{{{9, 0}, {9, 0}}, {{1, 0}, {0, 0}}, {{0, -1}, {0, 0}}} {
		_, err = d.Change(span[0], span[1], "x", UTF16)
		if !errors.Is(err, ErrOutOfStep) {
			t.Errorf("%v: got %v", span, err)
		}
	}
}

func TestVimDialect(t *testing.T) {
	d := New("a\r\nx\ry\nb", Vim)
	if d.Len() != 3 || d.String() != "a\r\nx\ry\nb\n" {
		t.Fatalf("got %d lines in %q", d.Len(), d)
	}
	d, _ = d.Change(Position{0, 2}, Position{0, 2}, "!", UTF8)
	if d.String() != "a\r!\nx\ry\nb\n" {
		t.Errorf("typing after a CR gave %q", d)
	}
	if n := New("\n", Vim).Len(); n != 0 {
		t.Errorf("an empty buffer has %d lines", n)
	}
}

func TestTombstonesStayBounded(t *testing.T) {
	d := New("a\nb\nc\n", LSP)
	first := d.Look()
	for range 5000 {
		d = edit(t, d, 2, 2, fmt.Sprintln(d.Look()), UTF8)
		d.Look()
		d, _ = d.Change(Position{1, 0}, Position{2, 0}, "", UTF8)
	}
	tombstones := slices.Collect(d.Tombstones(0, 4))
	if len(tombstones) > compactAbove || tombstones[0].Kind != Disturbed || tombstones[0].Line != 1 || tombstones[0].Died < first {
		t.Errorf("%d tombstones, starting with %+v", len(tombstones), tombstones[0])
	}
}

func TestOutlineCarriesIdentitiesWithoutText(t *testing.T) {
	d := New("secret one\nsecret two\nsecret three\n", Disk)
	d.Look()
	refs := refsOf(d)
	d = edit(t, d, 0, 11, "", UTF8)
	outline := d.Outline()
	if strings.Contains(string(outline), "secret") {
		t.Error("the outline holds text")
	}
	later, err := outline.Follow("secret two\nnew\nsecret three\n", Disk, d.Look())
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []Place{{Line: 0, Fate: WasRemoved}, {Line: 0}, {Line: 2}} {
		if got := later.Find(refs[i]); got.Line != want.Line || got.Fate != want.Fate {
			t.Errorf("line %d is %+v, want %+v", i, got, want)
		}
	}
	if _, err := outline[:len(outline)-1].Follow("", Disk, 0); !errors.Is(err, ErrBadOutline) {
		t.Errorf("a cut outline gave %v", err)
	}
}

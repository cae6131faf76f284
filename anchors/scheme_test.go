package anchors

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"hashline-ls/document"
)

func allSchemes(t testing.TB) (schemes []Scheme) {
	for _, name := range Names {
		scheme, err := New(Options{Scheme: name})
		if err != nil {
			t.Fatal(err)
		}
		schemes = append(schemes, scheme)
	}
	return schemes
}

func TestVectors(t *testing.T) {
	for _, name := range []string{"anchors.json", "compact.json"} {
		var file struct {
			Cases []struct {
				Name, Text string
				Expect     []struct {
					Options
					Anchors []string
				}
			}
		}
		data, err := os.ReadFile("../testdata/vectors/" + name)
		err = errors.Join(err, json.Unmarshal(data, &file))
		if err != nil || len(file.Cases) == 0 {
			t.Fatal(name, err)
		}
		for _, c := range file.Cases {
			for _, want := range c.Expect {
				scheme, err := New(want.Options)
				if err != nil {
					t.Fatal(err)
				}
				doc, got := document.New(c.Text, document.LSP), []string{}
				for i, tag := range scheme.Tags(doc, 0, doc.Len()) {
					got = append(got, scheme.Notation().Format(Anchor{i + 1, tag}))
				}
				if !slices.Equal(got, want.Anchors) {
					t.Errorf("%s under %s: got %v, want %v", c.Name, scheme, got, want.Anchors)
				}
			}
		}
	}
}

// Chunks cache their hashes, so any lines of an edited document must have the tags that a fresh one gives them.
func TestTagsAfterEditsEqualFreshOnes(t *testing.T) {
	pieces := []string{"x", "\n", "}\n", "\r\n", "\r", "😀", " ", strings.Repeat("line\n", 40), ""}
	for seed, scheme := range allSchemes(t) {
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		doc := document.New("", document.LSP)
		for range 1000 {
			start := document.Position{Line: rng.IntN(doc.Len() + 1), Column: rng.IntN(4)}
			end := document.Position{Line: start.Line + rng.IntN(3)*rng.IntN(5), Column: start.Column + rng.IntN(3)}
			doc, _ = doc.Change(start, end, pieces[rng.IntN(len(pieces))], document.UTF16)
			fresh := scheme.Tags(document.New(doc.String(), document.LSP), 0, doc.Len())
			from := min(doc.Len(), max(0, start.Line-rng.IntN(40)))
			to := min(doc.Len(), from+rng.IntN(80))
			if !slices.Equal(scheme.Tags(doc, from, to), fresh[from:to]) {
				t.Fatalf("%s: lines %d to %d of %q", scheme, from, to, doc)
			}
		}
	}
}

func TestRowsAndMatches(t *testing.T) {
	doc := document.New(strings.Repeat("a\n", 10), document.LSP)
	for name, want := range map[string]string{
		"bigram":       "9hs|a\n10hs|a\nf\n 9hs|a\n*10hs|a\n",
		"content_only": "9:obk→a\n10:obk→a\nf\n9:obk-a\n10:obk:a\n",
	} {
		scheme, _ := New(Options{Scheme: name})
		tags := scheme.Tags(doc, 8, 10)
		got := scheme.Notation().AppendMatches(scheme.Notation().AppendRows(nil, doc, 8, tags), "f", doc, []Block{{8, tags}}, []int{9})
		if string(got) != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	window, _ := New(Options{Scheme: "window"})
	if got := string(window.Notation().AppendRows(nil, doc, 8, window.Tags(doc, 8, 10))); !strings.HasPrefix(got, " 9#") {
		t.Errorf("window does not pad its numbers: %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"42sr", " >>> 7#ZP: text...", "+03:abc:def→x", "abc:def", "1:obk->a", "0aa", "99999999999aa", "`1aa`"} {
		f.Add(seed)
	}
	schemes := allSchemes(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, scheme := range schemes {
			notation := scheme.Notation()
			anchor, hint, err := notation.Parse(text)
			if row, isRow := notation.RowAnchor(text); isRow && row.Number > 0 && (err != nil || row != anchor) {
				t.Errorf("%s: %q is a row with %v, but parses as %v, %v", scheme, text, row, anchor, err)
			}
			if err != nil {
				continue
			}
			if again, _, err := notation.Parse(notation.Format(anchor)); err != nil || again != anchor {
				t.Errorf("%s: %q gave %v, which reads back as %v, %v", scheme, text, anchor, again, err)
			}
			if !hint.Allows(string(hint)) {
				t.Errorf("the hint %q does not allow its own text", hint)
			}
		}
	})
}

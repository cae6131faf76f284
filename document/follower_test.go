package document

import (
	"fmt"
	"strings"
	"testing"
)

// The rules are numbered as in the package's documentation.
func TestFollowerRules(t *testing.T) {
	const whole = -1 // as the end of a step, says that only the whole new text is known
	type step struct {
		from, to int
		text     string
	}
	for _, c := range []struct {
		rule       int
		name, text string
		steps      []step
		want       string // for each line: its new number, "~" and the line it changed into, or "-" and the line below its place; "?" if it is lost
	}{
		{1, "open a line as Neovim does", "aa\nba\n", []step{{2, 3, "\n\n"}}, "0 2"},
		{1, "copy a line as Neovim does", "aa\nba\n", []step{{2, 3, "\naa\n"}}, "0 2"},
		{1, "delete one of three twins", "x\nx\nx\n", []step{{2, 4, ""}}, "0 -1 1"},
		{2, "a changed line is not its new twin", "a\n", []step{{1, 1, "b\na"}}, "~0"},
		{2, "a line deleted beside an edited one is not that one", "}\n\t}\n", []step{{0, 3, ""}}, "?0 ~0"},
		{3, "type before a line, then Enter", "}\n", []step{{0, 0, "}"}, {1, 1, "\n"}}, "1"},
		{3, "type after a line, then Enter", "}\n", []step{{1, 1, "}"}, {1, 1, "\n"}}, "0"},
		{3, "join and split", "a\nb\n", []step{{1, 2, ""}, {1, 1, "\n"}}, "0 1"},
		{4, "a formatter resends a range", "a\nb\nc\n", []step{{0, 6, "top\na\nB\nc\n"}}, "1 ~2 3"},
		{4, "two texts do not say which twin went", "a\nx\nx\nb\n", []step{{0, whole, "a\nx\nb\n"}}, "0 ?1 ?2 2"},
		{5, "a lone brace amid rewritten code", "a\nb\n}\nc\nd\n", []step{{0, 10, "a\nB\n}\nC\n}\nd\n"}}, "0 ~1 ?2 ~3 5"},
		{6, "a block under another name", "f:\n a\n check\n b\n", []step{{0, whole, "g:\n c\n check\n d\n"}}, "~0 ~1 ?2 ~3"},
		{6, "a block that is only renamed", "f:\n a\n check\n", []step{{0, whole, "g:\n a\n check\n"}}, "~0 1 2"},
		{6, "two like blocks change places", "f:\n a\n b\ng:\n a\n b\n", []step{{0, whole, "g:\n a\n b\nf:\n a\n b\n"}}, "?0 ?1 ?2 ?3 ?4 ?5"},
		{6, "so do two sections", "[a]\nx\ny\n[b]\nx\ny\n", []step{{0, whole, "[b]\nx\ny\n[a]\nx\ny\n"}}, "?0 ?1 ?2 ?3 ?4 ?5"},
		{7, "a brace that may have grown an else", "if a {\n}\nb\n", []step{{0, 11, "if a {\n} else {\n}\nb\n"}}, "0 ?1 3"},
		{8, "join a blank line upwards", "a\n\nb\n", []step{{1, 2, ""}}, "0 -1 1"},
		{8, "join, then erase the second", "a\nb\nc\n", []step{{1, 2, ""}, {1, 2, ""}}, "0 -1 1"},
		{8, "a blank line goes with a retyped end", "ab\n\nc\n", []step{{1, 3, "b"}}, "0 -1 1"},
		{8, "delete the last line, which has no ending", "a\nb", []step{{1, 3, ""}}, "0 -1"},
		{8, "a changed line and a removed one", "a\nb\nc\nd\ne\n", []step{{0, whole, "a\nB\nc\ne\n"}}, "0 ~1 2 -3 3"},
		{8, "a blank line that is typed on to bring its neighbour back", "a\n\n}\nb\n", []step{{3, 5, ""}, {2, 2, "}"}}, "0 -1 1 2"},
		{9, "erase and retype", "ab\n", []step{{1, 2, ""}, {0, 1, ""}, {0, 0, "a"}, {1, 1, "b"}}, "0"},
		{9, "a line joined over a removal leaves no place to restore", "a\nx\nb\n", []step{{2, 4, ""}, {1, 2, ""}, {3, 3, "x\n"}}, "~0 ?1 ~0"},
		{9, "lines return together", "a\nb\nc\nd\n", []step{{0, whole, "a\nd\n"}, {0, whole, "a\nb\nc\nd\n"}}, "0 1 2 3"},
		{9, "and not one by one", "a\nb\nc\nd\n", []step{{0, whole, "a\nd\n"}, {0, whole, "a\nb\nd\n"}}, "0 -1 -1 2"},
		{10, "a deleted line is not its edited neighbour", "a1\na2\n", []step{{0, 3, ""}, {1, 2, "1"}}, "-0 ~0"},
		{10, "cut and paste", "a\nb\nc\n", []step{{0, 2, ""}, {2, 2, "a\n"}}, "-0 0 2"},
	} {
		d := New(c.text, LSP)
		d.Look()
		refs := refsOf(d)
		for _, s := range c.steps {
			if s.to == whole {
				d = d.Follow(s.text, LSP)
			} else {
				d = edit(t, d, s.from, s.to, s.text, UTF8)
			}
		}
		var got []string
		for _, ref := range refs {
			place := d.Find(ref)
			got = append(got, fmt.Sprint([]string{"", "~", "-", "?"}[place.Fate], place.Line))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("rule %d, %s: got %v, want %s", c.rule, c.name, got, c.want)
		}
	}
}

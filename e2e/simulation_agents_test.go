package e2e

import (
	"maps"
	"slices"
	"strings"
)

// sight is a row that an agent was shown.
type sight struct {
	modelLine
	anchor       string
	number, when int
	read         bool // by a read, which vouches for it
}

type agent struct {
	name, session string
	names         map[string]sight
	latest        []sight // the rows of the last reply
	// refusals is those that another agent of its session has had since that reply, each with the anchors that were sent.
	refusals []string
}

// call is a patch of one op, and what its sender means by it.
type call struct {
	kind    string
	rows    []sight
	payload []string
}

func (c call) op() object {
	switch c.kind {
	case "replace_text":
		return object{"op": c.kind, "oldText": c.rows[0].text, "newText": c.payload[0]}
	case "insert_after":
		return object{"op": c.kind, "anchor": c.rows[0].anchor, "lines": c.payload}
	}
	return object{"op": c.kind, "anchor": c.rows[0].anchor, "end": c.rows[len(c.rows)-1].anchor, "lines": c.payload}
}

// read shows lines to all the agents of a session, since the server cannot know which of them has asked.
func (w *world) read(a *agent) {
	offset, limit := 1, 0
	if w.rng.IntN(3) > 0 {
		offset, limit = 1+w.rng.IntN(len(w.lines())), 1+w.rng.IntN(25)
	}
	w.note("%s reads %d from %d", a.name, limit, offset)
	rows := w.rowsOf(w.server.read(a.session, offset, limit), true)
	for _, other := range w.agents {
		if other.session == a.session {
			other.see(rows)
		}
	}
}

// rowsOf returns the rows of a reply, which must be the present ones.
func (w *world) rowsOf(reply string, read bool) (rows []sight) {
	lines := w.lines()
	for row := range strings.Lines(reply) {
		anchor, isRow := w.notation.RowAnchor(row)
		if !isRow {
			continue
		}
		name := w.notation.Format(anchor)
		if anchor.Number > len(lines) || strings.TrimLeft(row, " ") != name+w.notation.Separator()+lines[anchor.Number-1].text+"\n" {
			w.fail("the row %q is not in %q", row, textOf(w.cells))
			return nil
		}
		rows = append(rows, sight{lines[anchor.Number-1], name, anchor.Number, w.now, read})
	}
	return rows
}

func (a *agent) see(rows []sight) {
	for _, row := range rows {
		a.names[row.anchor] = row
	}
	if len(rows) > 0 {
		a.latest, a.refusals = rows, nil
	}
}

// compose returns calls for a row that the agent was shown at any time, or for neighbouring rows of its last reply.
func (w *world) compose(a *agent, count int) (calls []call) {
	if len(a.latest) == 0 {
		return nil
	}
	rest, old := a.latest[w.rng.IntN(len(a.latest)):], w.rng.IntN(5) == 0
	if old {
		names := slices.Sorted(maps.Keys(a.names))
		rest = []sight{a.names[names[w.rng.IntN(len(names))]]}
	}
	for len(rest) > 0 && len(calls) < count {
		c := call{kind: []string{"replace", "replace", "insert_after", "delete", "replace_text"}[w.rng.IntN(5)], rows: rest[:1]}
		if len(w.lines()) < 15 || c.kind == "replace_text" && (old || !strings.Contains(rest[0].text, ">")) {
			c.kind = "insert_after"
		}
		for most := min(len(rest), 1+w.rng.IntN(6)); (c.kind == "replace" || c.kind == "delete") && len(c.rows) < most &&
			rest[len(c.rows)].number == rest[0].number+len(c.rows); {
			c.rows = rest[:len(c.rows)+1]
		}
		rest = rest[len(c.rows):]
		for i := w.rng.IntN(4); c.kind != "delete" && i >= 0 && (c.kind != "replace_text" || c.payload == nil); i-- {
			c.payload = append(c.payload, w.uniqueLine())
		}
		// A blank line has no character to follow, so it is only ever inside a range.
		if c.rows[0].text != "" && c.rows[len(c.rows)-1].text != "" && !a.mayPassForRetry(c) {
			calls = append(calls, c)
		}
		if c.kind == "replace_text" {
			break // it may match a copy of its line among the next call's rows
		}
	}
	return calls
}

// mayPassForRetry reports whether a call is one that no server could tell from another agent's retry.
func (a *agent) mayPassForRetry(c call) bool {
	return slices.ContainsFunc(a.refusals, func(refusal string) bool {
		if c.kind == "replace_text" {
			return strings.HasPrefix(refusal, c.kind) && strings.Contains(refusal, c.rows[0].text)
		}
		return strings.Contains(refusal, c.rows[0].anchor) && strings.Contains(refusal, c.rows[len(c.rows)-1].anchor)
	})
}

// act has an agent send one call or a batch. It reads no reply until all are sent.
func (w *world) act(a *agent) {
	calls := w.compose(a, []int{1, 1, 2, 3}[w.rng.IntN(4)])
	var replies [][]sight
	for _, c := range calls {
		r, applied := w.sendCall(a, c, true)
		if w.Failed() {
			return
		}
		if applied || r.Code != "" {
			replies = append(replies, w.rowsOf(r.Text, false))
		}
		if r.Code == "E_STALE_ANCHOR" && len(calls) == 1 && w.rng.IntN(2) == 0 {
			a.see(replies[0])
			replies[0] = w.retry(a, c)
		}
	}
	if len(calls) > 1 {
		w.tally["sent in batches"] += len(calls)
	}
	for _, rows := range replies {
		a.see(rows)
	}
}

// retry sends a range again if only its inside has changed. That must land.
func (w *world) retry(a *agent, c call) []sight {
	lines := w.lines()
	ends := []sight{c.rows[0], c.rows[len(c.rows)-1]}
	var at [2]int
	for i, end := range ends {
		at[i] = slices.IndexFunc(lines, func(l modelLine) bool { return slices.Equal(l.cells, end.cells) })
		if len(c.rows) == 1 || at[i] < 0 || end.when <= w.resentAt || !w.untouched(end.modelLine, end.modelLine, end.when) ||
			a.names[end.anchor].when != end.when && a.names[end.anchor].number != at[i]+1 {
			return nil
		}
	}
	c.rows = nil
	for _, line := range lines[at[0] : at[1]+1] {
		c.rows = append(c.rows, sight{modelLine: line, when: w.now})
	}
	c.rows[0].anchor, c.rows[len(c.rows)-1].anchor = ends[0].anchor, ends[1].anchor
	r, applied := w.sendCall(a, c, false)
	w.tally["retries"]++
	if !applied {
		w.fail("a retry was refused:\n%s", r.Text)
	}
	return w.rowsOf(r.Text, false)
}

func (w *world) sendCall(a *agent, c call, mayBeOvertaken bool) (r result, applied bool) {
	w.note("%s sends %v, for %q", a.name, c.op(), c.rows[0].text)
	var overtake func()
	switch {
	case !mayBeOvertaken:
	case c.kind == "delete": // the typist must not delete the same text, which no one could tell from the edit itself
		overtake = func() { w.typeOver(0, 0, w.uniqueLine()); w.history = nil }
	default:
		overtake = w.typeSomething
	}
	r, applied = w.server.patch(a.session, c.op(), overtake)
	w.tally["sent"]++
	first, last := c.rows[0], c.rows[len(c.rows)-1]
	switch {
	case applied && c.kind == "replace_text":
		w.tally["landed"]++
		w.tally["landed by replace_text"]++
		w.judgeText(c)
	case applied:
		w.tally["landed"]++
		w.judge(c.kind, c.rows, c.payload)
	case r.Code == "":
		w.tally["dropped by the editor"]++
	default:
		w.tally[r.Code]++
		w.note("%s", r.Text)
		if r.Code == "E_UNSEEN_ANCHOR" {
			w.fail("a shown anchor was forgotten")
		}
		vouched := first.read || len(c.rows) == 1 && c.kind != "replace_text"
		if r.Code == "E_STALE_ANCHOR" && vouched && first.when > w.resentAt && w.untouched(first.modelLine, last.modelLine, first.when) &&
			a.names[first.anchor].when == first.when {
			w.fail("a patch whose lines were untouched was refused")
		}
		for _, other := range w.agents {
			if other != a && other.session == a.session {
				other.refusals = append(other.refusals, c.kind+first.anchor+last.anchor+r.Text)
			}
		}
	}
	return r, applied
}

// judge checks that the editor's text is the model's with the op done on the lines that the agent meant.
func (w *world) judge(kind string, rows []sight, payload []string) {
	lines, got := w.lines(), w.server.content()
	text := textOf(w.cells)
	inserted := strings.Join(append(payload, ""), "\n")
	for _, first := range w.heirs(rows[0].modelLine, rows[0].when, lines) {
		last := first + len(rows) - 1
		if !slices.Contains(w.heirs(rows[len(rows)-1].modelLine, rows[0].when, lines), last) ||
			!slices.EqualFunc(lines[first:last+1], rows, func(line modelLine, row sight) bool { return line.text == row.text }) {
			continue
		}
		from, to := lines[first].start, lines[last].end+1
		start, end := lines[first].offset, lines[last].offset+len(lines[last].text)+len(w.ending)
		if kind == "insert_after" {
			from, start = to, end
		}
		if got == text[:start]+strings.ReplaceAll(inserted, "\n", w.ending)+text[end:] {
			w.replace(from, to, inserted)
			w.history = nil
			return
		}
	}
	w.fail("a patch landed wrong, turning\n%q into\n%q", text, got)
}

// judgeText checks that a replace_text took its one match, and that nobody had changed the line which the agent saw it in.
// A copy of that line elsewhere is fair game.
func (w *world) judgeText(c call) {
	seen, text := c.rows[0], textOf(w.cells)
	for _, line := range w.lines() {
		changed := line.text != seen.text && slices.ContainsFunc(line.cells, func(c *cell) bool { return slices.Contains(seen.cells, c) })
		if strings.Contains(line.text, seen.text) && !changed && w.server.content() == strings.Replace(text, seen.text, c.payload[0], 1) {
			w.replace(line.start, line.end, strings.Replace(line.text, seen.text, c.payload[0], 1))
			w.history = nil
			return
		}
	}
	w.fail("a replace_text landed wrong, turning\n%q into\n%q", text, w.server.content())
}

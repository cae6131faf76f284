package edits

import (
	"cmp"
	"slices"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

// This file holds everything that writes to a memory.

// meet prepares the memory for something that is shown now. Names from another scheme mean nothing in this one.
func (r Reader) meet() {
	m := r.Memory
	if name := r.Scheme.String(); m.scheme != name {
		m.scheme, m.names, m.nameCount = name, table[bindings]{}, 0
	}
	m.firstShown = cmp.Or(m.firstShown, r.Now)
	m.makeRoom(r.Doc.Len(), r.Now)
}

// rememberRead notes the rows of a read, which vouch for the lines and for the places between them.
func (r Reader) rememberRead(block anchors.Block) {
	r.meet()
	m, from, to, length := r.Memory, block.From, block.From+len(block.Tags), r.Doc.Len()
	m.firstRead, m.lastRead, m.exists = cmp.Or(m.firstRead, r.Now), r.Now, true
	for line, ref := range r.Doc.Refs(from, to) {
		record := m.show(ref.ID, r.Now)
		record.read, record.settled = r.Now, r.Now
		m.bind(line+1, binding{Ref: ref, tag: block.Tags[line-from], since: r.Now, at: r.Now, wasRead: true}, from == 0 && to == length)
	}
	for t := range r.Doc.Tombstones(from, to+1) {
		onRow := t.Kind == document.Changed && t.Line < to
		between := t.Kind == document.Removed && (t.Line > from || from == 0) && (t.Line < to || to == length)
		if onRow || between {
			m.settle(t.Born, r.Now)
		}
	}
}

// rememberReply notes rows that give anchors and vouch for nothing, and the tickets of a refusal.
func (r Reader) rememberReply(blocks []anchors.Block, tickets []ticket) {
	if len(blocks) == 0 && len(tickets) == 0 {
		return
	}
	r.meet()
	m := r.Memory
	if len(m.replies) == 0 || m.replies[len(m.replies)-1].at != r.Now {
		m.forgetReplies()
		m.replies = append(m.replies, reply{at: r.Now})
	}
	latest := &m.replies[len(m.replies)-1]
	latest.tickets = append(latest.tickets, tickets...)
	for _, block := range blocks {
		m.exists = true
		for line, ref := range r.Doc.Refs(block.From, block.From+len(block.Tags)) {
			m.show(ref.ID, r.Now)
			m.bind(line+1, binding{Ref: ref, tag: block.Tags[line-block.From], since: r.Now, at: r.Now}, false)
			latest.rows = append(latest.rows, ref.ID)
		}
	}
}

// rememberWholeLine notes that the session has read the part of a line that its row clips.
func (r Reader) rememberWholeLine(id document.ID) { r.Memory.show(id, r.Now).flags |= knownInFull }

// Landed tells the session's memory that the change is in the file. doc has the text of After, and now is from its Look.
// The memory may be nil.
func (c *Change) Landed(doc *document.Document, now document.Time, memory *Memory) {
	if memory == nil || c.unmatched {
		return
	}
	r := Reader{Doc: doc, Now: now, Scheme: c.scheme, Memory: memory}
	r.meet()
	r.rememberReply(c.blocks, nil)
	memory.exists = !c.Deletes && c.RenamesTo == ""
	if c.Idle() {
		return
	}
	if c.rewrites {
		memory.firstRead = cmp.Or(memory.firstRead, now)
	}
	for _, w := range c.written {
		c.rememberWritten(r, w)
	}
	patch := landedPatch{digest: c.digest, before: c.Before.Fingerprint(), planned: c.planned, landed: now}
	patch.witness, patch.removed = c.witness(doc)
	memory.patches = append(slices.Delete(memory.patches, 0, max(0, len(memory.patches)-keptPatches+1)), patch)
}

func (c *Change) rememberWritten(r Reader, w written) {
	if w.len() > mostNames {
		return
	}
	for index, line := range r.Doc.Lines(w.from, w.to) {
		record := r.Memory.show(line.ID(), r.Now)
		record.wrote = r.Now
		record.flags |= w.flags
		if w.novel != nil {
			record.novel = w.novel[index-w.from]
		}
	}
	if c.shared {
		return
	}
	// The session knows what became of the lines that it rewrote, even where a new line has taken an old one's name.
	for t := range r.Doc.Tombstones(w.from, w.to+1) {
		if t.Died > c.planned && (t.Kind == document.Changed || t.Kind == document.Removed && !t.HasText()) {
			r.Memory.settle(t.Born, r.Now)
		}
	}
}

// witness returns a line that the change removed, or else one that it added. doc has the text of After.
// A change that moves lines has none.
func (c *Change) witness(doc *document.Document) (ref document.Ref, removed bool) {
	if slices.ContainsFunc(c.hunks, func(h document.Hunk) bool { return len(h.Lines) > 0 && h.Lines[0].ID() != 0 }) {
		return ref, false
	}
	for _, hunk := range c.hunks {
		for _, ref := range c.Before.Refs(hunk.From, hunk.To) {
			return ref, true
		}
	}
	for from, to := range c.NewLines() {
		for _, ref := range doc.Refs(from, to) {
			return ref, false
		}
	}
	return ref, false
}

// countNoop returns how many times in a row a patch has now changed nothing.
func (m *Memory) countNoop(digest uint64, idle, dryRun bool) int {
	if !idle || m.noop != digest {
		m.noop, m.noopsInRow = digest, 0
	}
	if idle && !dryRun {
		m.noopsInRow++
	}
	return m.noopsInRow
}

func (m *Memory) show(id document.ID, now document.Time) *lineRecord {
	record := m.lines.slot(uint64(id))
	record.first, record.last = cmp.Or(record.first, now), max(record.last, now)
	return record
}

func (m *Memory) settle(id document.ID, now document.Time) {
	if m.wasShown(id) {
		m.lines.slot(uint64(id)).settled = now
	}
}

// bind makes a binding its number's latest. If it is exclusive, its name no longer stands for any other line.
func (m *Memory) bind(number int, b binding, exclusive bool) {
	names := m.names.slot(uint64(number))
	m.nameCount++
	if names.latest.at == 0 {
		names.latest = b
		return
	}
	superseded := func(old binding) bool {
		if old.tag != b.tag {
			return false
		}
		b.since = min(b.since, old.since)
		b.wasRead = b.wasRead || old.wasRead && old.ID == b.ID
		return exclusive || old.ID == b.ID
	}
	m.nameCount -= len(names.earlier) + 1
	names.earlier = slices.DeleteFunc(names.earlier, superseded)
	if !superseded(names.latest) {
		names.earlier = append(names.earlier[max(0, len(names.earlier)-namesPerNumber):], names.latest)
	}
	m.nameCount += len(names.earlier)
	names.latest = b
}

func (m *Memory) forgetReplies() {
	rows := 0
	for i, r := range slices.Backward(m.replies) {
		if rows > keptReplyRows || len(m.replies)-i >= keptReplies {
			m.replies = slices.Delete(m.replies, 0, i+1)
			return
		}
		rows += len(r.rows) + len(r.tickets)
	}
}

// makeRoom forgets the older half of a full memory, but nothing that the present request has shown.
func (m *Memory) makeRoom(fileLines int, now document.Time) {
	limit := min(max(4*fileLines, leastNames), mostNames)
	var times []document.Time
	switch {
	case m.nameCount > limit:
		for _, names := range m.names.all() {
			for _, b := range names.all() {
				times = append(times, b.at)
			}
		}
	case len(m.lines.buckets)*bucketSize > 2*limit:
		for _, record := range m.lines.all() {
			if record.last != 0 {
				times = append(times, record.last)
			}
		}
	default:
		return
	}
	slices.Sort(times)
	horizon := min(times[len(times)/2], now-1)
	// New tables, since a map keeps its size when entries go.
	names, lines := m.names, m.lines
	m.names, m.lines, m.nameCount = table[bindings]{}, table[lineRecord]{}, 0
	for number, old := range names.all() {
		m.setBindings(number, slices.DeleteFunc(old.all(), func(b binding) bool { return b.at <= horizon }))
	}
	for id, record := range lines.all() {
		if record.last > horizon {
			*m.lines.slot(id) = *record
		}
	}
}

// all returns a copy of the bindings, oldest first.
func (names *bindings) all() []binding {
	if names.latest.at == 0 {
		return nil
	}
	return append(slices.Clone(names.earlier), names.latest)
}

func (m *Memory) setBindings(number uint64, all []binding) {
	if last := len(all) - 1; last >= 0 {
		*m.names.slot(number) = bindings{latest: all[last], earlier: all[:last]}
		m.nameCount += len(all)
	}
}

package edits

import (
	"maps"
	"slices"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

// A memory holds four names for each line of its file, within these bounds. Then the older half is forgotten.
const (
	leastNames = 1 << 14
	mostNames  = 1 << 18
)

// rememberedPatches is how many landed patches are recognised if they are sent again.
const rememberedPatches = 64

// Memory is what one session has been shown of one file. It holds no text. The zero value is empty.
type Memory struct {
	scheme string
	names  map[anchors.Anchor]sighting   // the latest line that each name was shown for
	rivals map[anchors.Anchor][]sighting // earlier lines with that name, whose fate has not been shown
	lines  map[document.ID]knowledge

	landed     []uint64 // digests of the patches that have landed since the last read
	noop       uint64   // digest of the last patch, if it changed nothing
	noopsInRow int
}

// sighting is a line that was shown under some name, and when it last was.
type sighting struct {
	document.Ref
	at document.Time
}

// knowledge is what a session knows of one line.
type knowledge struct {
	first, last document.Time // when it was shown
	settled     document.Time // when a read or a refusal last showed it, or the place where it was
	written     bool          // the session wrote it, so it knows even what a row clips
}

// showing is the occasion on which rows are shown. It decides what happens to other lines that had their names.
type showing uint8

const (
	// glimpse is a search result or the reply to a patch. Earlier lines remain rivals.
	glimpse showing = iota
	// reading accounts for the lines and places that it covers, which then rival no one.
	reading
	// ruling is a refusal or a read of the whole file. Its names mean its rows and nothing else.
	ruling
)

// Size returns how many names and lines the memory holds.
func (m *Memory) Size() int { return len(m.names) + len(m.lines) }

// use makes the memory ready for a scheme. Names from another scheme mean nothing in this one.
func (m *Memory) use(scheme anchors.Scheme, expected int) {
	if name := scheme.String(); m.scheme != name || m.names == nil {
		m.scheme, m.names, m.rivals = name, make(map[anchors.Anchor]sighting, expected), map[anchors.Anchor][]sighting{}
	}
	if m.lines == nil {
		m.lines = make(map[document.ID]knowledge, expected)
	}
}

// remember notes that the rows of a block were shown.
func (r Reader) remember(block anchors.Block, occasion showing) {
	m, from, to := r.Memory, block.From, block.From+len(block.Tags)
	m.use(r.Scheme, len(block.Tags))
	m.makeRoom(r.Doc.Len(), r.Now)
	for _, ref := range r.Doc.Refs(from, to) {
		known := m.lines[ref.ID].shownAt(r.Now)
		if occasion != glimpse {
			known.settled = r.Now
		}
		m.lines[ref.ID] = known
	}
	var formerly map[document.ID]int // in a glimpse, the rows that earlier texts changed into
	for tombstone := range r.Doc.Tombstones(from, to+1) {
		onRow := tombstone.Kind == document.Changed && tombstone.Line < to
		between := tombstone.Kind == document.Removed && (tombstone.Line > from || from == 0) && (tombstone.Line < to || to == r.Doc.Len())
		if occasion != glimpse && (onRow || between) {
			m.settle(tombstone.Born, r.Now)
		} else if onRow {
			if formerly == nil {
				formerly = map[document.ID]int{}
			}
			formerly[tombstone.Born] = tombstone.Line
		}
	}
	for line, ref := range r.Doc.Refs(from, to) {
		name := anchors.Anchor{Number: line + 1, Tag: block.Tags[line-from]}
		previous, named := m.names[name]
		m.names[name] = sighting{ref, r.Now}
		if !named || previous.ID == ref.ID && len(m.rivals) == 0 {
			continue
		}
		rivals := slices.DeleteFunc(append(m.rivals[name], previous), func(s sighting) bool {
			row, changed := formerly[s.ID]
			return occasion == ruling || s.ID == ref.ID || m.accountedFor(s) || changed && row == line
		})
		if len(rivals) == 0 {
			delete(m.rivals, name)
		} else {
			// The latest few are enough to keep a name ambiguous.
			m.rivals[name] = rivals[max(0, len(rivals)-maxCandidates):]
		}
	}
}

func (k knowledge) shownAt(now document.Time) knowledge {
	if k.first == 0 {
		k.first = now
	}
	k.last = max(k.last, now)
	return k
}

func (m *Memory) settle(id document.ID, now document.Time) {
	if known, shown := m.lines[id]; shown {
		known.settled = now
		m.lines[id] = known
	}
}

// accountedFor reports whether the session has since been shown what became of a line.
func (m *Memory) accountedFor(s sighting) bool { return m.lines[s.ID].settled > s.at }

// meanings returns the lines that a name may stand for, the latest last.
// A name without a number stands for every line that was shown with its tag.
func (m *Memory) meanings(name anchors.Anchor) []sighting {
	var all []sighting
	if name.Number == 0 {
		for other, s := range m.names {
			if other.Tag == name.Tag {
				all = append(append(all, m.rivals[other]...), s)
			}
		}
		slices.SortStableFunc(all, func(a, b sighting) int { return int(a.at) - int(b.at) })
	} else if latest, shown := m.names[name]; shown {
		all = append(slices.Clone(m.rivals[name]), latest)
	}
	var open []sighting
	for i, s := range all {
		again := slices.ContainsFunc(all[i+1:], func(later sighting) bool { return later.ID == s.ID })
		if i == len(all)-1 || !again && !m.accountedFor(s) {
			open = append(open, s)
		}
	}
	return open
}

// makeRoom forgets the older half of a full memory, but nothing that the present request has shown.
func (m *Memory) makeRoom(fileLines int, now document.Time) {
	if max(len(m.names), len(m.lines)) <= min(max(4*fileLines, leastNames), mostNames) {
		return
	}
	times := make([]document.Time, 0, m.Size())
	if len(m.names) >= len(m.lines) {
		for _, s := range m.names {
			times = append(times, s.at)
		}
	} else {
		for _, known := range m.lines {
			times = append(times, known.last)
		}
	}
	slices.Sort(times)
	horizon := min(times[len(times)/2], now-1)
	// New maps, since a map keeps its size when entries go.
	m.names = without(m.names, func(_ anchors.Anchor, s sighting) bool { return s.at <= horizon })
	m.lines = without(m.lines, func(_ document.ID, known knowledge) bool { return known.last <= horizon })
	maps.DeleteFunc(m.rivals, func(name anchors.Anchor, _ []sighting) bool { return m.names[name].at == 0 })
}

func without[K comparable, V any](entries map[K]V, drop func(K, V) bool) map[K]V {
	kept := make(map[K]V, len(entries)/2)
	for key, value := range entries {
		if !drop(key, value) {
			kept[key] = value
		}
	}
	return kept
}

package edits

import (
	"slices"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

const (
	// A memory holds four names for each line of its file, within these bounds. Then the older half is forgotten.
	leastNames = 1 << 14
	mostNames  = 1 << 18
	// namesPerNumber bounds the names that are kept for one line number.
	namesPerNumber = 256
	// A memory keeps this many of the session's patches and replies, and this many rows of the earlier replies.
	keptPatches, keptReplies, keptReplyRows = 128, 64, 1 << 13
)

// Memory is what one session has been shown of one file. It holds no text. The zero value is empty.
type Memory struct {
	scheme    string
	names     table[bindings] // by line number
	nameCount int
	lines     table[lineRecord] // by ID
	replies   []reply           // oldest first
	patches   []landedPatch     // oldest first

	// firstShown is when anything was first shown, and lastRead when the latest read was made.
	// firstRead is when the session first read any of the file, or wrote all of it. Each is 0 until then.
	firstShown, firstRead, lastRead document.Time
	// exists is true if the file was there when the session last met it.
	exists bool

	noop       uint64 // the digest of the last patch
	noopsInRow int    // how often that patch has changed nothing
}

// binding says that a name was shown for a line.
type binding struct {
	document.Ref
	tag anchors.Tag
	// since is when the name was first shown for any line, and at is when it was last shown for this one.
	since, at document.Time
	wasRead   bool // a read has shown the name for this line
}

// bindings holds the names with one line number. Most numbers have only one, which then needs no allocation.
type bindings struct {
	latest  binding
	earlier []binding // oldest first
}

// lineRecord is what a session knows of one line. A time is 0 if the event has not happened.
type lineRecord struct {
	first, last document.Time // when any reply showed the line, or the session wrote it
	read        document.Time // when a read last showed it
	// settled is when the session last learned what had become of the line: a read showed it, or the place where it was.
	settled document.Time
	wrote   document.Time // when the session's own patch made it
	// novel has a bit for each of the line's first words, set if the text that the session's patch replaced lacked that word.
	novel uint64
	flags lineFlags
}

type lineFlags uint8

const (
	// knownInFull says that the session knows even the part of the line that a row clips.
	knownInFull lineFlags = 1 << iota
	// derivedUnread says that the session's patch made the line out of one that it had not read.
	derivedUnread
)

// reply is the rows of a search, a refusal or the answer to a patch. They count as seen only by a patch that proves
// that its sender has read them.
type reply struct {
	at      document.Time
	rows    []document.ID
	tickets []ticket // of a refusal
}

// landedPatch is one of the session's own patches.
type landedPatch struct {
	digest uint64
	before uint64 // the fingerprint of the text that it was made to
	// Whatever came or went after planned, and until landed, was this patch's doing.
	planned, landed document.Time
	// witness tells whether the patch has been taken back. It is a line that the patch removed, or else one that it added.
	witness document.Ref
	removed bool
}

// Size returns about how many names and lines the memory holds.
func (m *Memory) Size() int { return m.nameCount + len(m.lines.buckets)*bucketSize }

func (m *Memory) line(id document.ID) lineRecord { return m.lines.get(uint64(id)) }

func (m *Memory) wasShown(id document.ID) bool { return m.line(id).first != 0 }

// meanings returns the lines that a name may stand for, the latest last. An earlier line no longer counts once the session
// has learned what became of it. A name without a number stands for every line that was shown with its tag.
func (r Reader) meanings(name anchors.Anchor) []binding {
	m := r.Memory
	if m.scheme != r.Scheme.String() {
		return nil
	}
	var all []binding
	collect := func(names *bindings) {
		for _, b := range names.earlier {
			if b.tag == name.Tag {
				all = append(all, b)
			}
		}
		if names.latest.tag == name.Tag {
			all = append(all, names.latest)
		}
	}
	if name.Number > 0 {
		names := m.names.get(uint64(name.Number))
		collect(&names)
	} else {
		for _, names := range m.names.all() {
			collect(names)
		}
		slices.SortStableFunc(all, func(a, b binding) int { return int(a.at) - int(b.at) })
	}
	if len(all) < 2 {
		return all
	}
	// In a shared session, what was learned and a reply that used the name anew may both have been another agent's.
	latest := all[len(all)-1]
	doubted := r.Shared && !latest.wasRead
	// The latest few are enough to keep a name ambiguous.
	var open []binding
	for i, b := range slices.Backward(all) {
		again := slices.ContainsFunc(open, func(later binding) bool { return later.ID == b.ID })
		if len(open) <= maxCandidates && (i == len(all)-1 || !again && (doubted || m.line(b.ID).settled <= b.at)) {
			open = append(open, b)
		}
	}
	slices.Reverse(open)
	return open
}

// patchAt returns the session's own patch that was landing at a time, if any.
func (m *Memory) patchAt(t document.Time) *landedPatch {
	i, _ := slices.BinarySearchFunc(m.patches, t, func(p landedPatch, t document.Time) int { return int(p.landed) - int(t) })
	if i < len(m.patches) && m.patches[i].planned < t {
		return &m.patches[i]
	}
	return nil
}

// repeats reports whether a patch has landed since the last read, and has not been taken back.
func (m *Memory) repeats(digest uint64, doc *document.Document) bool {
	for _, patch := range slices.Backward(m.patches) {
		switch {
		case patch.digest != digest:
			continue
		case patch.landed < m.lastRead, patch.before == doc.Fingerprint():
			return false
		case patch.witness.ID == 0:
			return true
		case patch.removed:
			return doc.Find(patch.witness).Fate != document.Intact
		default:
			return doc.Find(patch.witness).Fate != document.WasRemoved
		}
	}
	return false
}

// lastSeen returns when the session last read or patched the file.
func (m *Memory) lastSeen() document.Time {
	if len(m.patches) == 0 {
		return m.lastRead
	}
	return max(m.lastRead, m.patches[len(m.patches)-1].landed)
}

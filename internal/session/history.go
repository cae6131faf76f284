package session

import (
	"bytes"
	"encoding/binary"
	"slices"

	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/state"
)

// maxSessions is how many sessions are remembered for one file. The one that has been away longest is forgotten.
const maxSessions = 32

// history is a document together with the memories that refer to its lines.
type history struct {
	doc      *document.Document
	sessions []session // the most recent last
	// generation is that of the cache entry that this history was loaded from, or last written to.
	generation state.Generation
	outlined   bool // that entry has doc's outline
	// ahead lists the sessions that have been shown more since.
	ahead []uint64
}

type session struct {
	name    uint64
	memory  *edits.Memory
	encoded []byte // stands for memory until the session makes a request
}

func (h *history) setDocument(doc *document.Document) {
	h.outlined = h.outlined && doc == h.doc
	h.doc = doc
}

func (h *history) memory(name uint64) *edits.Memory {
	found := session{name: name}
	if i := slices.IndexFunc(h.sessions, func(other session) bool { return other.name == name }); i >= 0 {
		found = h.sessions[i]
		h.sessions = slices.Delete(h.sessions, i, i+1)
	} else if len(h.sessions) == maxSessions {
		h.sessions = slices.Delete(h.sessions, 0, 1)
	}
	if found.memory == nil {
		found.memory = new(edits.Memory)
		if found.encoded != nil && found.memory.UnmarshalBinary(found.encoded) != nil {
			found.memory = new(edits.Memory)
		}
		found.encoded = nil
	}
	h.sessions = append(h.sessions, found)
	return found.memory
}

// names returns how much the decoded memories hold.
func (h *history) names() (count int) {
	for _, session := range h.sessions {
		if session.memory != nil {
			count += session.memory.Size()
		}
	}
	return count
}

// store writes the history to a cache entry: the time and the fingerprint, then each session's name, length and memory.
func (h *history) store(entry *state.Entry) {
	put := binary.LittleEndian.AppendUint64
	data := put(put(nil, uint64(h.doc.Look())), h.doc.Fingerprint())
	for _, session := range h.sessions {
		data = put(put(data, session.name), 0)
		start := len(data)
		data = append(data, session.encoded...)
		if session.memory != nil {
			data, _ = session.memory.AppendBinary(data)
		}
		binary.LittleEndian.PutUint64(data[start-8:], uint64(len(data)-start))
	}
	var outline []byte
	if !h.outlined {
		outline = h.doc.Outline()
	}
	h.generation, h.ahead = entry.Write(outline, data), nil
	h.outlined = h.generation != 0
}

// follow carries the history over to a text. If another process has written the entry since, that one's history
// takes the place of this one. The entry may be nil.
func (h *history) follow(entry *state.Entry, text string, dialect document.Dialect) {
	if entry != nil && entry.Generation() == 0 {
		h.generation = 0 // The cache has been cleaned away, which is no reason to forget.
	} else if entry != nil && entry.Generation() != h.generation {
		loaded := load(entry, text, dialect)
		// Its memory of these is older than what they were shown here.
		loaded.sessions = slices.DeleteFunc(loaded.sessions, func(s session) bool { return slices.Contains(h.ahead, s.name) })
		*h = loaded
		if h.doc != nil {
			return
		}
	}
	h.outlined = false
	if h.doc == nil {
		h.doc = document.New(text, dialect)
	} else {
		h.doc = h.doc.Follow(text, dialect)
	}
}

// load returns an entry's history, with no document if the entry is empty.
func load(entry *state.Entry, text string, dialect document.Dialect) history {
	h := history{generation: entry.Generation()}
	outline, data := entry.Read()
	if len(data) < 16 {
		return h
	}
	get := binary.LittleEndian.Uint64
	doc, err := document.Outline(outline).Follow(text, dialect, document.Time(get(data)))
	if err != nil {
		return h
	}
	h.doc, h.outlined = doc, doc.Fingerprint() == get(data[8:])
	for data = data[16:]; len(data) >= 16 && get(data[8:]) <= uint64(len(data)-16); {
		end := 16 + get(data[8:])
		h.sessions = append(h.sessions, session{name: get(data), encoded: bytes.Clone(data[16:end])})
		data = data[end:]
	}
	return h
}

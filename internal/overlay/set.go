package overlay

import (
	"maps"
	"slices"
	"sync"
)

// Set is the open buffers of one editor. It is safe for concurrent use, and the zero value is empty.
type Set struct {
	mu    sync.Mutex
	byURI map[string]*Buffer // by canonical URI
	byKey map[string]*Buffer
}

// Add puts a buffer in the set.
func (s *Set) Add(b *Buffer) {
	name := Canonical(b.URI)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byURI == nil {
		s.byURI, s.byKey = map[string]*Buffer{}, map[string]*Buffer{}
	}
	s.byURI[name], s.byKey[b.Key] = b, b
}

// Remove takes a buffer out of the set and closes it. It reports whether the buffer was there.
func (s *Set) Remove(b *Buffer) bool {
	name := Canonical(b.URI)
	s.mu.Lock()
	present := s.byURI[name] == b
	if present {
		delete(s.byURI, name)
		delete(s.byKey, b.Key)
	}
	s.mu.Unlock()
	b.close()
	return present
}

// ByURI returns the buffer that a URI names in any spelling, or nil.
func (s *Set) ByURI(spelling string) *Buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.byURI[spelling]; b != nil {
		return b
	}
	return s.byURI[Canonical(spelling)]
}

// ByKey returns the buffer with a key, or nil.
func (s *Set) ByKey(key string) *Buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byKey[key]
}

// All returns the buffers, in no order.
func (s *Set) All() []*Buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.byURI))
}

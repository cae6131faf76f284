package document

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// ErrBadOutline reports an outline that is cut short, inconsistent or in another format.
var ErrBadOutline = errors.New("the outline is damaged")

// outlineFormat starts every outline, so that one in another format is not misread.
const outlineFormat = "\x00\x02"

// A line in an outline is its hash, a byte for its nesting, and how far its ID is from the last line's.
const (
	nestingAt     = 8
	leastLineSize = 10
)

// Outline is a document without its text: the hashes and identities of its lines, and its tombstones.
// It lets lines be followed into a later text, in this process or another.
type Outline []byte

// Outline returns the document's outline.
func (d *Document) Outline() Outline {
	data := make([]byte, 0, leastLineSize*d.root.lines+1024)
	data = binary.AppendUvarint(append(data, outlineFormat...), uint64(d.root.lines))
	var previous ID
	var tombstones []byte
	for start, leaf := range d.root.leaves(0, d.root.lines) {
		for i := range leaf.chunk.lines {
			line := &leaf.chunk.lines[i]
			data = append(binary.LittleEndian.AppendUint64(data, line.Hash), byte(line.nesting()))
			data = binary.AppendVarint(data, int64(line.ID()-previous))
			previous = line.ID()
		}
		for _, t := range leaf.chunk.tombstones {
			var mixed uint64
			if t.Mixed {
				mixed = 1
			}
			for _, field := range [...]uint64{uint64(start + t.Line), uint64(t.Born), uint64(t.Died), t.Hash, uint64(t.from), uint64(t.to), uint64(t.Kind), mixed} {
				tombstones = binary.AppendUvarint(tombstones, field)
			}
		}
	}
	return append(data, tombstones...)
}

// Follow makes a document of text, whose lines take over from the outlined ones as in [Document.Follow].
// Its clock goes on from the given time, which must be no earlier than the outlined document's last Look.
func (o Outline) Follow(text string, dialect Dialect, now Time) (*Document, error) {
	data, known := bytes.CutPrefix(o, []byte(outlineFormat))
	count, size := binary.Uvarint(data)
	if !known || size <= 0 || count > uint64(len(data)) {
		return nil, ErrBadOutline
	}
	d, lines := parse(&clock{}, text, dialect)
	r := outlineReader{data: data[size:], now: now}
	// Most often the file has not changed, and its lines need only be given their IDs.
	var old []Line
	if attempt := r; count == uint64(len(lines)) && attempt.identify(lines) {
		r = attempt
	} else {
		old = r.lines(int(count))
	}
	tombstones := r.tombstones(count)
	if r.damaged {
		return nil, ErrBadOutline
	}
	d.clock.now.Store(uint64(r.now) + 1)
	d.clock.looked.Store(uint64(r.now) + 1)
	if old != nil {
		tombstones = follower{clock: d.clock}.follow(old, tombstones, lines)
	}
	return d.fill(lines, tombstones), nil
}

type outlineReader struct {
	data    []byte
	id      ID   // of the last line read
	now     Time // the latest time read
	damaged bool
}

// next reads a line's ID, and returns its hash and nesting.
func (r *outlineReader) next() (uint64, nesting) {
	if len(r.data) >= leastLineSize {
		data := r.data
		if step, size := binary.Varint(data[nestingAt+1:]); size > 0 {
			r.id += ID(step)
			r.data, r.now = data[nestingAt+1+size:], max(r.now, r.id)
			return binary.LittleEndian.Uint64(data), nesting(data[nestingAt])
		}
	}
	r.damaged = true
	return 0, 0
}

// identify gives lines the outlined IDs if they are the outlined lines, and otherwise leaves them without.
func (r *outlineReader) identify(lines []Line) bool {
	for i := range lines {
		if hash, _ := r.next(); hash != lines[i].Hash {
			for k := range i {
				lines[k].setID(0)
			}
			return false
		}
		lines[i].setID(r.id)
	}
	return true
}

func (r *outlineReader) lines(count int) []Line {
	lines := make([]Line, count)
	for i := range lines {
		hash, nesting := r.next()
		lines[i] = Line{Hash: hash, stamp: uint64(nesting) << nestingShift}
		if hash != tailHash {
			lines[i].setEnding(LF)
		}
		lines[i].setID(r.id)
	}
	return lines
}

// tombstones reads all that is left, for a document of the given number of lines.
func (r *outlineReader) tombstones(count uint64) (tombstones []Tombstone) {
	field := func() uint64 {
		value, size := binary.Uvarint(r.data)
		r.data, r.damaged = r.data[max(size, 0):], r.damaged || size <= 0
		return value
	}
	for len(r.data) > 0 && !r.damaged {
		line := field()
		t := Tombstone{
			Line: int(line), Born: Time(field()), Died: Time(field()), Hash: field(),
			from: int32(field()), to: int32(field()), Kind: TombstoneKind(field()), Mixed: field() == 1,
		}
		r.damaged = r.damaged || line > count || t.Kind > Disturbed || line == count && t.Kind == Changed
		tombstones, r.now = append(tombstones, t), max(r.now, t.Died)
	}
	return tombstones
}

package document

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// ErrBadOutline reports an outline that is cut short or inconsistent.
var ErrBadOutline = errors.New("the outline is damaged")

// outlineFormat starts every outline, so that one in another format is not misread.
const outlineFormat = "\x00\x02"

// Outline is a document without its text: the hashes and identities of its lines, and its tombstones.
// It lets lines be followed into a later text, in this process or another.
type Outline []byte

// Outline returns the document's outline.
func (d *Document) Outline() Outline {
	data := make([]byte, 0, 10*d.root.lines+32)
	data = binary.AppendUvarint(append(data, outlineFormat...), uint64(d.root.lines))
	var previous ID
	for _, line := range d.Lines(0, d.root.lines) {
		data = append(binary.LittleEndian.AppendUint64(data, line.Hash), byte(line.nesting()))
		data = binary.AppendVarint(data, int64(line.ID()-previous))
		previous = line.ID()
	}
	for t := range d.Tombstones(0, d.root.lines+1) {
		var mixed uint64
		if t.Mixed {
			mixed = 1
		}
		for _, field := range [...]uint64{uint64(t.Line), uint64(t.Born), uint64(t.Died), t.Hash, uint64(t.from), uint64(t.to), uint64(t.Kind), mixed} {
			data = binary.AppendUvarint(data, field)
		}
	}
	return data
}

// Follow makes a document of text, whose lines take over from the outlined ones as in [Document.Follow].
// Its clock goes on from the given time, which must be no earlier than the outlined document's last Look.
func (o Outline) Follow(text string, dialect Dialect, now Time) (*Document, error) {
	o, known := bytes.CutPrefix(o, []byte(outlineFormat))
	count, size := binary.Uvarint(o)
	if !known || size <= 0 || count > uint64(len(o)) {
		return nil, ErrBadOutline
	}
	o = o[size:]
	lines := make([]Line, count)
	var id ID
	for i := range lines {
		if len(o) < 10 {
			return nil, ErrBadOutline
		}
		step, size := binary.Varint(o[9:])
		if size <= 0 {
			return nil, ErrBadOutline
		}
		id += ID(step)
		now = max(now, id)
		lines[i] = Line{Hash: binary.LittleEndian.Uint64(o), stamp: uint64(o[8])<<nestingShift | uint64(LF)}
		if lines[i].Hash == tailHash {
			lines[i].setEnding(NoEnding)
		}
		lines[i].setID(id)
		o = o[9+size:]
	}
	var tombstones []Tombstone
	for len(o) > 0 {
		var f [8]uint64
		for i := range f {
			if f[i], size = binary.Uvarint(o); size <= 0 {
				return nil, ErrBadOutline
			}
			o = o[size:]
		}
		if f[0] > count || f[6] > uint64(Disturbed) || f[0] == count && f[6] == uint64(Changed) {
			return nil, ErrBadOutline
		}
		tombstones = append(tombstones, Tombstone{int(f[0]), Time(f[1]), Time(f[2]), f[3], int32(f[4]), int32(f[5]), TombstoneKind(f[6]), f[7] == 1})
		now = max(now, Time(f[2]))
	}
	c := &clock{}
	c.now.Store(uint64(now) + 1)
	c.looked.Store(uint64(now) + 1)
	return follow(c, lines, tombstones, text, dialect), nil
}

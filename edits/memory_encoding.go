package edits

import (
	"encoding/binary"
	"errors"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

// ErrBadMemory reports an encoded memory that is cut short, or in another format.
var ErrBadMemory = errors.New("the memory is damaged")

// memoryFormat starts an encoded memory.
const memoryFormat = 0x6d03

// AppendBinary encodes the memory. It is of use only with the outline of the document that it describes.
func (m *Memory) AppendBinary(data []byte) ([]byte, error) {
	c := codec{data: data}
	m.code(&c)
	return c.data, nil
}

// UnmarshalBinary decodes what AppendBinary wrote.
func (m *Memory) UnmarshalBinary(data []byte) error {
	*m = Memory{}
	c := codec{data: data, decoding: true}
	m.code(&c)
	if c.damaged {
		*m = Memory{}
		return ErrBadMemory
	}
	return nil
}

// code describes the format once, for both directions.
func (m *Memory) code(c *codec) {
	format := memoryFormat
	number(c, &format)
	c.damaged = c.damaged || format != memoryFormat
	scheme := []byte(m.scheme)
	list(c, &scheme, func(b *byte) { number(c, b) })
	m.scheme = string(scheme)
	for _, t := range []*document.Time{&m.firstShown, &m.firstRead, &m.lastRead} {
		number(c, t)
	}
	c.flag(&m.exists)
	number(c, &m.noop)
	number(c, &m.noopsInRow)
	number(c, &m.nameCount)
	list(c, &m.patches, c.patch)
	list(c, &m.replies, c.reply)
	buckets(c, &m.lines, c.line)
	buckets(c, &m.names, func(names *bindings) {
		c.binding(&names.latest)
		list(c, &names.earlier, c.binding)
	})
}

// codec writes values to data, or reads them from it.
type codec struct {
	data              []byte
	decoding, damaged bool
	// Rows that were shown together differ little, so each is written as its difference from the one before.
	lastLine    lineRecord
	lastBinding binding
}

type integer interface {
	~int | ~uint8 | ~uint64
}

func number[N integer](c *codec, n *N) {
	if !c.decoding {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	if size <= 0 || c.damaged {
		c.damaged, *n = true, 0
		return
	}
	c.data, *n = c.data[size:], N(value)
}

// difference codes a number by how it differs from the previous one of its kind, which it then becomes.
func difference[N document.Time | anchors.Tag | uint64](c *codec, n, previous *N) {
	bits := *n ^ *previous
	number(c, &bits)
	*n = bits ^ *previous
	*previous = *n
}

func (c *codec) flag(set *bool) {
	var n uint8
	if *set {
		n = 1
	}
	number(c, &n)
	*set = n == 1
}

// count codes a length. One that exceeds the bytes that are left is damage.
func (c *codec) count(n int) int {
	number(c, &n)
	if c.decoding && (n < 0 || n > len(c.data)) {
		c.damaged = true
		return 0
	}
	return n
}

func list[Item any](c *codec, items *[]Item, code func(*Item)) {
	if count := c.count(len(*items)); c.decoding && count > 0 {
		*items = make([]Item, count)
	}
	for i := range *items {
		code(&(*items)[i])
	}
}

func buckets[Value any](c *codec, t *table[Value], code func(*Value)) {
	count := c.count(len(t.buckets))
	codeBucket := func(key uint64, bucket *[bucketSize]Value) uint64 {
		number(c, &key)
		for i := range bucket {
			code(&bucket[i])
		}
		return key
	}
	if !c.decoding {
		for key, bucket := range t.buckets {
			codeBucket(key, bucket)
		}
		return
	}
	t.buckets = map[uint64]*[bucketSize]Value{}
	for i := 0; i < count && !c.damaged; i++ {
		bucket := new([bucketSize]Value)
		t.buckets[codeBucket(0, bucket)] = bucket
	}
}

func (c *codec) patch(p *landedPatch) {
	number(c, &p.digest)
	number(c, &p.before)
	number(c, &p.planned)
	number(c, &p.landed)
	number(c, &p.witness.ID)
	number(c, &p.witness.Near)
	c.flag(&p.removed)
}

func (c *codec) reply(r *reply) {
	number(c, &r.at)
	var previous document.ID
	list(c, &r.rows, func(id *document.ID) { difference(c, id, &previous) })
	list(c, &r.tickets, func(t *ticket) {
		number(c, &t.key)
		number(c, &t.bytes.from)
		number(c, &t.bytes.to)
	})
}

func (c *codec) line(record *lineRecord) {
	same := *record == c.lastLine
	c.flag(&same)
	if same {
		*record = c.lastLine
		return
	}
	for _, t := range [...]*document.Time{&record.first, &record.last, &record.read, &record.settled, &record.wrote} {
		number(c, t)
	}
	number(c, &record.novel)
	number(c, &record.flags)
	c.lastLine = *record
}

func (c *codec) binding(b *binding) {
	last := &c.lastBinding
	difference(c, &b.tag, &last.tag)
	difference(c, &b.ID, &last.ID)
	together := b.Near == last.Near && b.since == last.since && b.at == last.at && b.wasRead == last.wasRead
	c.flag(&together)
	if together {
		b.Near, b.since, b.at, b.wasRead = last.Near, last.since, last.at, last.wasRead
		return
	}
	difference(c, &b.Near, &last.Near)
	difference(c, &b.since, &last.since)
	difference(c, &b.at, &last.at)
	c.flag(&b.wasRead)
	last.wasRead = b.wasRead
}

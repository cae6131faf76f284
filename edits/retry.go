package edits

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"hashline-ls/anchors"
	"hashline-ls/document"
)

// ticket is how a refusal recognises its own retry. A model may send several patches before it reads any reply,
// so the mere fact that a patch comes after a refusal proves nothing.
type ticket struct {
	key   uint64
	bytes span // for a match of replace_text, where it lay in its line; a retry's match must meet it
}

// hasher makes keys and digests. It writes each value so that no two sequences of values run together.
type hasher struct{ digest xxhash.Digest }

func newHasher(purpose string) *hasher {
	h := new(hasher)
	h.digest.Reset()
	return h.texts(purpose)
}

func (h *hasher) numbers(numbers ...uint64) *hasher {
	var bytes [8]byte
	for _, n := range numbers {
		binary.LittleEndian.PutUint64(bytes[:], n)
		_, _ = h.digest.Write(bytes[:])
	}
	return h
}

func (h *hasher) texts(texts ...string) *hasher {
	for _, text := range texts {
		_, _ = h.numbers(uint64(len(text))).digest.WriteString(text)
	}
	return h
}

func (h *hasher) ops(ops ...Op) *hasher {
	for i := range ops {
		op := &ops[i]
		h.texts(string(op.Kind), op.Anchor, op.End, op.To, op.ToPath, op.OldText, op.NewText, orEmpty(op.Content))
		h.numbers(bit(op.All), bit(op.Word), uint64(op.By), uint64(len(op.Lines))).texts(op.Lines...)
	}
	return h
}

func (h *hasher) sum() uint64 { return h.digest.Sum64() }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// sameOpKey is for an op that is sent again as it was.
func sameOpKey(op *Op) uint64 { return newHasher("op").ops(*op).sum() }

// soundOpKey is for an op that was not at fault, although the refusal showed one of its names for another line.
func soundOpKey(op *Op) uint64 { return newHasher("sound").ops(*op).sum() }

// contestedKey is like soundOpKey, for an op that was at fault for another reason. Sent again, it may mean either line.
func contestedKey(op *Op) uint64 { return newHasher("contested").ops(*op).sum() }

// lineKey is for an op of one kind that names one line.
func lineKey(kind Kind, name anchors.Anchor) uint64 {
	return newHasher("line").texts(string(kind)).numbers(uint64(name.Number), uint64(name.Tag)).sum()
}

// offeredKey is for an op that is sent again with the name of a row that the refusal offered for its line.
// Another op of its batch may have that name for another line, so the payload must be the same too.
func offeredKey(op *Op, name anchors.Anchor) uint64 {
	return newHasher("offered").numbers(lineKey(op.Kind, name)).texts(op.OldText).texts(op.Lines...).sum()
}

// rangeKey is for any op on a range with these ends. A block's end is the zero anchor.
func rangeKey(first, last anchors.Anchor) uint64 {
	return newHasher("range").numbers(uint64(first.Number), uint64(first.Tag), uint64(last.Number), uint64(last.Tag)).sum()
}

// matchKey is for a match of replace_text in a line.
func matchKey(id document.ID) uint64 { return newHasher("match").numbers(uint64(id)).sum() }

// writeKey is for any write.
func writeKey() uint64 { return newHasher("write").sum() }

// retryKeys returns the keys by which an op may be a retry.
func (p *planner) retryKeys(op *Op) []uint64 {
	keys := []uint64{sameOpKey(op)}
	first, hasFirst := p.nameIn(op.Anchor)
	last, hasLast := p.nameIn(op.End)
	switch {
	case op.Kind == Write:
		keys = append(keys, writeKey())
	case hasFirst && (hasLast && last != first || op.endsBlock()):
		keys = append(keys, rangeKey(first, last))
	case hasFirst:
		keys = append(keys, lineKey(op.Kind, first), offeredKey(op, first))
	}
	if to, hasTo := p.nameIn(op.To); hasTo {
		keys = append(keys, lineKey(op.Kind, to), offeredKey(op, to))
	}
	return keys
}

func (p *planner) nameIn(anchor string) (anchors.Anchor, bool) {
	if anchor == "" {
		return anchors.Anchor{}, false
	}
	name, _, err := p.Scheme.Notation().Parse(anchor)
	return name, err == nil
}

// gatherEvidence finds the replies that the sender of a patch must have read: those that were the first to show
// one of its anchors, and the refusals that it retries.
func (p *planner) gatherEvidence() {
	if len(p.Memory.replies) == 0 {
		return
	}
	for i := range p.Ops {
		op := &p.Ops[i]
		for _, anchor := range []string{op.Anchor, op.End, p.ownDestination(op)} {
			if name, isName := p.nameIn(anchor); isName {
				if meanings := p.meanings(name); len(meanings) > 0 {
					p.known.prove(meanings[len(meanings)-1].since)
				}
			}
		}
		p.known.prove(p.retried(op))
	}
}

// retried returns the time of the latest refusal of which an op is the retry, or 0.
func (p *planner) retried(op *Op) (at document.Time) {
	if len(p.known.tickets()) == 0 {
		return 0
	}
	for _, key := range p.retryKeys(op) {
		at = max(at, p.known.redeem(ticket{key: key}))
	}
	return at
}

// expect has the refusal recognise a retry by a key.
func (p *planner) expect(key uint64) { p.issued = append(p.issued, ticket{key: key}) }

// presentNames returns the names that a retry may use in place of a reference's: its own, and those of the rows offered for it.
func (p *planner) presentNames(ref reference, found target) []anchors.Anchor {
	names := []anchors.Anchor{ref.name}
	for _, line := range found.offered {
		if line >= 0 && line < p.Doc.Len() {
			names = append(names, anchors.Of(p.Scheme, p.Doc, line))
		}
	}
	return names
}

package merge

import (
	"encoding/binary"
	"errors"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// graft splices hunks into a base so that their lines keep the identities which they have in the buffer.
func graft(base *document.Document, hunks []document.Hunk, finalNewline bool) *document.Document {
	// A replacement would pass the old lines' identities to equal new ones, so each hunk becomes two.
	var steps []document.Hunk
	for _, hunk := range joinNear(base, hunks) {
		if len(hunk.Lines) > 0 {
			steps = append(steps, document.Hunk{From: hunk.From, To: hunk.From, Lines: hunk.Lines})
		}
		if hunk.To > hunk.From {
			steps = append(steps, document.Hunk{From: hunk.From, To: hunk.To})
		}
	}
	base = base.Splice(steps, finalNewline)
	// Only lines that have been looked at get their identity back when the person undoes a change to them.
	base.Look()
	return base
}

// joinNear makes one hunk of those that have few lines between them, which is much quicker to splice.
func joinNear(doc *document.Document, hunks []document.Hunk) []document.Hunk {
	const near = 16
	var joined []document.Hunk
	for _, hunk := range hunks {
		if len(joined) == 0 || hunk.From-joined[len(joined)-1].To > near {
			joined = append(joined, document.Hunk{From: hunk.From, To: hunk.From})
		}
		last := &joined[len(joined)-1]
		last.Lines = append(append(last.Lines, linediff.Lines(doc, last.To, hunk.From)...), hunk.Lines...)
		last.To = hunk.To
	}
	return joined
}

// Diff returns the hunks that turn a snapshot into a later one of the same document.
func Diff(before, after *document.Document) []document.Hunk {
	var hunks []document.Hunk
	for _, c := range linediff.Between(before, after) {
		old, fresh := linediff.Lines(before, c.From, c.To), linediff.Lines(after, c.NewFrom, c.NewTo)
		part := linediff.Differing(linediff.Hashes(old), linediff.Hashes(fresh))
		lines := linediff.Detached(fresh[part.NewFrom:part.NewTo])
		if part.From < part.To || len(lines) > 0 {
			hunks = append(hunks, document.Hunk{From: c.From + part.From, To: c.From + part.To, Lines: lines})
		}
	}
	return hunks
}

// ErrDamagedBase reports data that [EncodeBase] did not make.
var ErrDamagedBase = errors.New("the record of the saved text is damaged")

// EncodeBase returns what [RestoreBase] needs: the hashes of a base's lines, and none of its text.
func EncodeBase(base *document.Document) []byte {
	data := make([]byte, 1, 9+8*base.Len())
	if base.FinalNewline() {
		data[0] = 1
	}
	for _, line := range base.Lines(0, base.Len()) {
		data = binary.LittleEndian.AppendUint64(data, line.Hash)
	}
	return data
}

// RestoreBase makes a base for a buffer that an editor has brought back with its unsaved work. A line that is neither
// in the buffer nor on the disk any more has its true hash and a stand-in for its text.
func RestoreBase(data []byte, buffer *document.Document, diskText string) (*document.Document, error) {
	if len(data)%8 != 1 || data[0] > 1 {
		return nil, ErrDamagedBase
	}
	hashes := make([]uint64, len(data)/8)
	for i := range hashes {
		hashes[i] = binary.LittleEndian.Uint64(data[1+8*i:])
	}
	restored := textOf(buffer)
	texts := map[uint64]string{}
	for _, side := range []text{restored, textOf(document.New(diskText, buffer.Dialect()))} {
		for _, line := range side.lines {
			texts[line.Hash] = line.Text
		}
	}
	var hunks []document.Hunk
	for _, c := range linediff.ByText(restored.hashes, hashes) {
		hunk := document.Hunk{From: c.From, To: c.To}
		for _, hash := range hashes[c.NewFrom:c.NewTo] {
			content, known := texts[hash]
			if !known {
				content = "\ufffd"
			}
			hunk.Lines = append(hunk.Lines, document.Line{Text: content, Hash: hash})
		}
		hunks = append(hunks, hunk)
	}
	return graft(buffer, hunks, data[0] == 1), nil
}

package review

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"hashline-ls/document"
	"hashline-ls/internal/merge/linediff"
)

// ErrDamaged reports stored data that is not a ledger, or contradicts itself.
var ErrDamaged = errors.New("the stored hunks are damaged")

// Text is stored in byte strings, since a file need not be UTF-8.
var (
	encoder = sync.OnceValues(cbor.EncOptions{String: cbor.StringToByteString, Time: cbor.TimeRFC3339NanoUTC}.EncMode)
	decoder = sync.OnceValues(cbor.DecOptions{
		ByteStringToString: cbor.ByteStringToStringAllowed, ByteStringToTime: cbor.ByteStringToTimeAllowed, MaxArrayElements: math.MaxInt32,
	}.DecMode)
)

// Marshal encodes a value as ledgers are encoded, in CBOR.
func Marshal(value any) ([]byte, error) {
	mode, err := encoder()
	if err != nil {
		return nil, err
	}
	return mode.Marshal(value)
}

// Unmarshal decodes what [Marshal] has made.
func Unmarshal(data []byte, value any) error {
	mode, err := decoder()
	if err != nil {
		return err
	}
	return mode.Unmarshal(data, value)
}

// storedWeave is a weave in a journal. Stored users' data depends on the numbers and the order of fields here.
type storedWeave struct {
	Text         summary         `cbor:"1,keyasint"`
	Hashes       []byte          `cbor:"2,keyasint"`
	WantsNewline bool            `cbor:"3,keyasint"`
	Origins      []*Origin       `cbor:"4,keyasint"`
	Hunks        []storedHunk    `cbor:"5,keyasint"`
	Rows         []storedRow     `cbor:"6,keyasint"`
	Ending       document.Ending `cbor:"7,keyasint"`
}

type storedHunk struct {
	_            struct{} `cbor:",toarray"`
	ID           string
	Origin       int
	State        state
	Since        int
	FlipsNewline bool
	Whole        *Whole
}

type storedRow struct {
	Run       int             `cbor:"1,keyasint,omitempty"`
	Text      string          `cbor:"2,keyasint,omitempty"`
	Ending    document.Ending `cbor:"3,keyasint,omitempty"`
	Present   bool            `cbor:"4,keyasint,omitempty"`
	AddedBy   int             `cbor:"5,keyasint,omitempty"` // counts hunks from 1
	RemovedBy int             `cbor:"6,keyasint,omitempty"`
	Written   *storedLine     `cbor:"7,keyasint,omitempty"`
	Landmark  uint64          `cbor:"8,keyasint,omitempty"`
}

// Stored is a ledger or an edit, encoded for a journal.
type Stored struct {
	Data []byte
	// Before and After are fingerprints of texts. An edit can be appended to what ends with the text before it.
	Before, After uint64
}

// EncodeEdit returns an edit in the form that [Decode] takes after a ledger. It has no data if it changed nothing.
func EncodeEdit(edit Edit) (Stored, error) {
	r := newRecord(edit)
	if len(r.Hunks) == 0 {
		return Stored{}, nil
	}
	data, err := Marshal(r)
	return Stored{data, r.Before.Fingerprint, r.After.Fingerprint}, err
}

// Unsaved reports whether the ledger has changed since it was decoded or stored.
func (l *Ledger) Unsaved() bool {
	l.lock()
	defer l.mu.Unlock()
	return len(l.unsaved) > 0 || len(l.weave.hunks) > 0 && l.saved != l.weave.text.Fingerprint
}

// Store encodes the ledger and hands it to write. It has no data if there is nothing to remember.
// Edits can be recorded meanwhile.
func (l *Ledger) Store(write func(Stored) error) error {
	l.lock()
	defer l.mu.Unlock()
	stored := Stored{After: l.weave.text.Fingerprint}
	if len(l.weave.filter(func(h *hunk) bool { return h.state != reverted })) > 0 {
		var err error
		stored.Data, err = Marshal(l.weave.encode())
		if err != nil {
			return err
		}
	}
	if err := write(stored); err != nil {
		return err
	}
	l.stored, l.unsaved, l.saved = true, nil, stored.After
	return nil
}

// Rebase takes over a ledger that has just been decoded, and makes this one's unsaved changes to it again.
func (l *Ledger) Rebase(decoded *Ledger) {
	l.lock()
	defer l.mu.Unlock()
	l.weave, l.saved = decoded.weave, decoded.saved
	for _, step := range l.unsaved {
		step(&l.weave)
	}
	l.weave.tidy()
}

func (w *weave) encode() *storedWeave {
	hashes := w.hashes
	if w.doc != nil {
		hashes = linediff.DocumentHashes(w.doc)
	}
	s := &storedWeave{Text: w.text, WantsNewline: w.wantsNewline, Ending: w.ending, Hashes: make([]byte, 0, 8*len(hashes))}
	for _, hash := range hashes {
		s.Hashes = binary.LittleEndian.AppendUint64(s.Hashes, hash)
	}
	numbers := make(map[*hunk]int, len(w.hunks))
	s.Hunks, s.Rows = make([]storedHunk, len(w.hunks)), make([]storedRow, len(w.rows))
	for i, h := range w.hunks {
		numbers[h] = i + 1
		if i == 0 || h.origin != w.hunks[i-1].origin {
			s.Origins = append(s.Origins, h.origin)
		}
		s.Hunks[i] = storedHunk{ID: h.id, Origin: len(s.Origins) - 1, State: h.state, Since: h.since, FlipsNewline: h.flipsNewline}
		if h.whole.File != "" {
			s.Hunks[i].Whole = &h.whole
		}
	}
	for i, r := range w.rows {
		s.Rows[i] = storedRow{
			Run: r.run, Text: r.line.Text, Ending: r.line.Ending(), Present: r.present,
			AddedBy: numbers[r.addedBy], RemovedBy: numbers[r.removedBy],
		}
		if r.written != nil {
			s.Rows[i].Written = &storedLine{Text: r.written.Text, Ending: r.written.Ending()}
		}
		if r.landmark {
			s.Rows[i].Landmark = r.line.Hash
		}
	}
	return s
}

// Decode returns the ledger that [Ledger.Store] has encoded, with the edits that were appended to it.
// With no parts, it is empty. If a part is damaged, the ledger has those before it, and comes with [ErrDamaged].
func Decode(parts [][]byte) (*Ledger, error) {
	l := &Ledger{stored: true}
	if len(parts) == 0 {
		return l, nil
	}
	var s storedWeave
	if Unmarshal(parts[0], &s) != nil || !l.weave.decode(&s) {
		return &Ledger{stored: true}, ErrDamaged
	}
	var err error
	for _, part := range parts[1:] {
		r := &record{}
		if Unmarshal(part, r) != nil || !l.weave.append(r) {
			err = ErrDamaged
			break
		}
	}
	l.weave.tidy()
	l.saved = l.weave.text.Fingerprint
	return l, err
}

func (w *weave) decode(s *storedWeave) bool {
	if len(s.Hashes)%8 != 0 || len(s.Hashes)/8 != s.Text.Lines {
		return false
	}
	w.text, w.wantsNewline, w.hashes = s.Text, s.WantsNewline, make([]uint64, s.Text.Lines)
	w.ending = min(s.Ending, document.CR)
	for i := range w.hashes {
		w.hashes[i] = binary.LittleEndian.Uint64(s.Hashes[8*i:])
	}
	numbered := make([]*hunk, 1, len(s.Hunks)+1)
	for _, h := range s.Hunks {
		if h.Origin < 0 || h.Origin >= len(s.Origins) || s.Origins[h.Origin] == nil || h.State >= forgotten {
			return false
		}
		decoded := &hunk{id: h.ID, origin: s.Origins[h.Origin], state: h.State, since: h.Since, flipsNewline: h.FlipsNewline}
		if h.Whole != nil {
			decoded.whole = *h.Whole
		}
		numbered, w.clock = append(numbered, decoded), max(w.clock, h.Since)
	}
	w.hunks = numbered[1:]
	lines := 0
	for _, r := range s.Rows {
		if min(r.Run, r.AddedBy, r.RemovedBy) < 0 || max(r.AddedBy, r.RemovedBy) > len(w.hunks) || r.Run > s.Text.Lines {
			return false
		}
		decoded := &row{run: r.Run}
		switch {
		case r.Landmark != 0:
			decoded = &row{line: document.Line{Hash: r.Landmark}, landmark: true}
		case r.Run == 0:
			decoded.line = storedLine{Text: r.Text, Ending: r.Ending}.line()
			decoded.present, decoded.addedBy, decoded.removedBy = r.Present, numbered[r.AddedBy], numbered[r.RemovedBy]
			if r.Written != nil {
				decoded.written = new(r.Written.line())
			}
		}
		w.rows = append(w.rows, decoded)
		lines += decoded.size()
	}
	return lines == s.Text.Lines
}

// append applies a stored record to a weave that knows its text only by hashes. It fails if the record does not fit.
func (w *weave) append(r *record) bool {
	if r.Before.Fingerprint != w.text.Fingerprint || r.Before.Lines != w.text.Lines {
		return false
	}
	end, lines := 0, w.text.Lines
	for _, h := range r.Hunks {
		if h.From < end || h.From > w.text.Lines-len(h.Removed) {
			return false
		}
		end = h.From + len(h.Removed)
		lines += len(h.Added) - len(h.Removed)
	}
	if lines != r.After.Lines {
		return false
	}
	w.apply(r)
	w.hashes = spliceHashes(w.hashes, r.Hunks)
	return true
}

// spliceHashes changes hashes in place, and moves the lines below the hunks only once.
func spliceHashes(hashes []uint64, hunks []recordedHunk) []uint64 {
	if len(hunks) == 0 {
		return hashes
	}
	var middle []uint64
	end := hunks[0].From
	for _, h := range hunks {
		middle = append(middle, hashes[end:h.From]...)
		for _, added := range h.Added {
			middle = append(middle, added.line().Hash)
		}
		end = h.From + len(h.Removed)
	}
	return slices.Replace(hashes, hunks[0].From, end, middle...)
}

package edits

import (
	"math"
	"slices"

	"hashline-ls/document"
)

// knowledge is what the sender of one patch can be taken to know of a file. It only reads the memory.
//
// A read vouches for what it showed. So do the session's own patches, unless the session may be shared.
// Any other reply counts only if the patch proves that its sender has read it.
type knowledge struct {
	Reader
	// generous counts every row that was ever shown, and every patch of the session. It is for warnings.
	generous bool

	proven       []document.Time
	provenRows   map[document.ID]document.Time // when the proven replies showed each line
	lastRefusal  document.Time                 // the latest refusal among them
	ticketsByKey map[uint64][]issuedTicket
}

type issuedTicket struct {
	bytes span
	at    document.Time
}

// prove notes that the sender has read the reply that was given at a time.
func (k *knowledge) prove(at document.Time) {
	if at == 0 || slices.Contains(k.proven, at) {
		return
	}
	// The reply to a patch may have had no rows of this file.
	if patch := k.Memory.patchAt(at); patch != nil && patch.landed == at {
		k.proven = append(k.proven, at)
	}
	i := slices.IndexFunc(k.Memory.replies, func(r reply) bool { return r.at == at })
	if i < 0 {
		return
	}
	if k.provenRows == nil {
		k.provenRows = map[document.ID]document.Time{}
	}
	k.proven = append(k.proven, at)
	for _, id := range k.Memory.replies[i].rows {
		k.provenRows[id] = max(k.provenRows[id], at)
	}
	if len(k.Memory.replies[i].tickets) > 0 {
		k.lastRefusal = max(k.lastRefusal, at)
	}
}

func (k *knowledge) tickets() map[uint64][]issuedTicket {
	if k.ticketsByKey == nil {
		k.ticketsByKey = map[uint64][]issuedTicket{}
		for _, r := range k.Memory.replies {
			for _, t := range r.tickets {
				k.ticketsByKey[t.key] = append(k.ticketsByKey[t.key], issuedTicket{t.bytes, r.at})
			}
		}
	}
	return k.ticketsByKey
}

// redeem returns the time of the latest refusal that issued a ticket, or 0.
func (k *knowledge) redeem(t ticket) (at document.Time) {
	for _, issued := range k.tickets()[t.key] {
		if issued.bytes.from <= t.bytes.to && t.bytes.from <= issued.bytes.to {
			at = issued.at
		}
	}
	return at
}

// ownsPatch reports whether the sender knows of the session's patch that landed at a time.
func (k *knowledge) ownsPatch(landed document.Time) bool {
	return k.generous || !k.Shared || slices.Contains(k.proven, landed)
}

// vouchedAt returns when the sender last saw a line, or 0.
func (k *knowledge) vouchedAt(id document.ID) document.Time {
	record := k.Memory.line(id)
	if k.generous {
		return record.last
	}
	at := max(record.read, k.provenRows[id])
	if record.wrote > at && k.ownsPatch(record.wrote) {
		return record.wrote
	}
	return at
}

// caused reports whether a tombstone is the sender's own doing.
func (k *knowledge) caused(t document.Tombstone) bool {
	patch := k.Memory.patchAt(t.Died)
	return patch != nil && !t.Mixed && k.ownsPatch(patch.landed)
}

// unseen returns the places strictly between two lines that differ from what the sender knows: lines that were
// changed or added since it saw them, and (as empty spans) places where lines were removed. Lines that it never saw
// count from the given time. above may be -1 and below the document's length, for the edges of the file.
func (k *knowledge) unseen(above, below int, since document.Time) []span {
	var places []span
	for index, ref := range k.Doc.Refs(above+1, min(below, k.Doc.Len())) {
		if ref.ID > since && k.vouchedAt(ref.ID) == 0 {
			places = extend(places, index)
		}
	}
	for t := range k.Doc.Tombstones(above+1, below+1) {
		switch {
		case t.Kind == document.Changed && (t.Line == below || t.Mixed), !k.missed(t, since):
		case t.Kind == document.Changed:
			places = append(places, span{t.Line, t.Line + 1})
		default:
			places = append(places, span{t.Line, t.Line})
		}
	}
	return places
}

// missed reports whether the sender's picture of a tombstone's place dates from while the dead line was there.
func (k *knowledge) missed(t document.Tombstone, since document.Time) bool {
	if k.caused(t) || t.Kind != document.Disturbed && k.Memory.line(t.Born).settled > t.Died {
		return false
	}
	sides := []int{t.Line, t.Line - 1}
	if t.Kind == document.Changed {
		sides = sides[:1]
	}
	// The place was last seen for certain at the earlier of its sides' times, and may have been seen as late as the later.
	earlier, later := document.Time(math.MaxUint64), since
	for _, line := range sides {
		if line < 0 || line >= k.Doc.Len() {
			later = math.MaxUint64
			continue
		}
		id := k.Doc.Line(line).ID()
		earlier, later = min(earlier, max(k.vouchedAt(id), since)), max(later, k.Memory.line(id).last)
	}
	if t.Kind == document.Disturbed {
		return t.Born < later && earlier < t.Died
	}
	return (k.Memory.wasShown(t.Born) || t.Born < earlier) && earlier < t.Died
}

// firstShown returns when any of some lines was first shown, or the given time if that is earlier.
func (k *knowledge) firstShown(s span, latest document.Time) document.Time {
	for _, ref := range k.Doc.Refs(s.from, s.to) {
		if first := k.Memory.line(ref.ID).first; first != 0 {
			latest = min(latest, first)
		}
	}
	return latest
}

// isNew reports whether a line has appeared since the session first met the file, and the sender has not seen it.
func (k *knowledge) isNew(line int) bool {
	if line < 0 || line >= k.Doc.Len() || k.Memory.firstShown == 0 {
		return false
	}
	id := k.Doc.Line(line).ID()
	return id > k.Memory.firstShown && k.vouchedAt(id) == 0
}

// missedDeath reports whether the session saw a tombstone's line, and the sender has not learned that it is gone.
func (k *knowledge) missedDeath(t document.Tombstone) bool {
	if t.Mixed && t.Kind == document.Changed {
		return max(k.Memory.firstShown, k.vouchedAt(k.Doc.Line(t.Line).ID())) < t.Died
	}
	// Of a mixed tombstone it is no longer known which lines it stands for.
	return (t.Mixed || t.Kind != document.Disturbed && k.Memory.wasShown(t.Born)) && k.missed(t, k.Memory.firstShown)
}

// hasRead reports whether the session has read a line, or has written it out of nothing but what it had read.
func (m *Memory) hasRead(id document.ID) bool {
	record := m.line(id)
	return record.read != 0 || record.wrote != 0 && record.flags&derivedUnread == 0
}

// unread returns the lines that the session has never read, other than those that are someone's change to what it has.
func (m *Memory) unread(doc *document.Document) []span {
	// If an unread line has gone, a new line may be a new text of that one.
	lostUnread := m.firstRead == 0
	for t := range doc.Tombstones(0, doc.Len()+1) {
		existed := t.Kind != document.Disturbed && !t.Mixed && t.Born < m.firstRead && m.firstRead < t.Died
		lostUnread = lostUnread || existed && !m.hasRead(t.Born) && m.lastRead < t.Died
	}
	var places []span
	for index, ref := range doc.Refs(0, doc.Len()) {
		if !m.hasRead(ref.ID) && (lostUnread || ref.ID < m.firstRead || m.line(ref.ID).flags&derivedUnread != 0) {
			places = extend(places, index)
		}
	}
	return places
}

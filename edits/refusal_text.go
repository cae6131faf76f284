package edits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hashline-ls/anchors"
)

const (
	// faultsInFull is how many faults a refusal explains. It names the rest by number.
	faultsInFull = 50
	// listedReads is the most reads that a refusal lists for one file. The last one covers all that is left.
	listedReads = 10
	// closingBytes is the room that a refusal keeps for listing reads, and for its last sentences.
	closingBytes = 1500
)

// refuseAll writes the refusal for the faults of a patch, within one page, and tells the memories what it shows.
func refuseAll(planners []*planner) *Refusal {
	var all []*fault
	var details strings.Builder
	room, readsNeeded, skipped := newPage(), false, 0
	room.spend(closingBytes)
	for _, p := range planners {
		if !p.faulty() {
			continue
		}
		slices.SortStableFunc(p.faults, func(a, b *fault) int { return cmp.Compare(a.Op, b.Op) })
		text := describe(p.faults, max(1, faultsInFull-len(all)))
		all = append(all, p.faults...)
		if len(planners) > 1 {
			text = "In " + p.Path + ":\n" + text
		}
		if !room.spend(len(text)) && details.Len() > 0 {
			skipped++
			continue
		}
		details.WriteString(text)
		blocks, reads := p.chooseRows(room)
		details.Write(p.appendBlocks(nil, blocks, leftOutMark))
		for _, s := range reads {
			line := fmt.Sprintf("Too long to show here: read with offset %d and limit %d.\n", s.from+1, s.len())
			room.spend(len(line))
			details.WriteString(line)
		}
		readsNeeded = readsNeeded || len(reads) > 0
		p.rememberReply(blocks, p.ticketsFor(blocks))
	}
	if skipped > 0 {
		fmt.Fprintf(&details, "There is no room for the faults in %s more. Send fewer files at a time.\n", plural(skipped, "file"))
	}
	return refuseFor(all, details.String(), readsNeeded)
}

// chooseRows returns the rows that the faults call for, as far as there is room, and the reads that would show the rest.
func (p *planner) chooseRows(room *page) (blocks []anchors.Block, reads []span) {
	for _, s := range merge(p.rows) {
		switch {
		case room.take(p.Reader, s, false) > 0:
			blocks = append(blocks, p.block(s))
		case len(reads) == listedReads:
			reads[listedReads-1].to = s.to
		default:
			reads = append(reads, s)
		}
	}
	return blocks, reads
}

// ticketsFor returns a refusal's tickets. One of its rows may have the name by which a sound op meant another line,
// and the retry must not be misread because of that.
func (p *planner) ticketsFor(blocks []anchors.Block) []ticket {
	shown := make([]span, len(blocks))
	for i, block := range blocks {
		shown[i] = span{block.From, block.From + len(block.Tags)}
	}
	for _, sound := range p.sound {
		row := sound.name.Number - 1
		if row == sound.line || !covers(shown, row) || !p.holds(sound.name, row) {
			continue
		}
		if op := &p.Ops[sound.op]; slices.Contains(p.issued, ticket{key: sameOpKey(op)}) {
			p.expect(contestedKey(op))
		} else {
			p.expect(soundOpKey(op))
		}
	}
	return p.issued
}

// describe explains the first faults, and names the others' ops.
func describe(faults []*fault, inFull int) string {
	var text strings.Builder
	for _, f := range faults[:min(len(faults), inFull)] {
		fmt.Fprintf(&text, "%s: %s\n", f.label, f.Message)
	}
	if len(faults) <= inFull {
		return text.String()
	}
	text.WriteString("Also at fault: ops")
	rest := faults[inFull:]
	for listed := 0; len(rest) > 0 && listed < faultsInFull; listed++ {
		run := 1
		for run < len(rest) && rest[run].Op-rest[run-1].Op <= 1 {
			run++
		}
		fmt.Fprintf(&text, " %d", rest[0].Op)
		if rest[run-1].Op > rest[0].Op {
			fmt.Fprintf(&text, "-%d", rest[run-1].Op)
		}
		rest = rest[run:]
	}
	if len(rest) > 0 {
		text.WriteString(" and more")
	}
	return text.String() + ".\n"
}

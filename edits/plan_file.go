package edits

import (
	"strings"

	"hashline-ls/document"
)

// This file has the ops that concern a whole file.

func (p *planner) write(op *Op) {
	all := span{0, p.Doc.Len()}
	texts := op.Lines
	p.finalNewline = p.finalNewline || all.len() == 0
	if op.Content != nil {
		p.finalNewline = strings.HasSuffix(*op.Content, "\n") || len(p.Ops) > p.ownOps
		if content := strings.TrimPrefix(*op.Content, "\ufeff"); content != "" {
			texts = splitLines(content)
		}
	}
	lines := p.newLines(texts)
	if op.Content != nil && all.len() == 0 {
		// With no lines to take endings from, the content's own stay.
		lines = document.Split(*op.Content, p.Doc.Dialect())
	}
	if !p.checkAllRead(Write) {
		return
	}
	c := p.claimTyped(all, lines, 0)
	if p.Missing {
		return
	}
	// A write has no anchors to tell its age. It is at least as new as the session's last patch.
	var age document.Time
	if count := len(p.Memory.patches); count > 0 {
		age = p.Memory.patches[count-1].landed
	}
	places := p.known.unseen(-1, all.to, 0)
	if !p.leavesAlone(c, places) {
		p.refuseWrite("write would replace text that has changed since it was read.", places)
	} else if places := p.bringsBack(c, span{-1, all.to + 1}, age); len(places) > 0 {
		p.refuseWrite("write would bring back text that someone has changed or removed.", places)
	}
	if all.len() > 0 {
		p.notes = append(p.notes, "It had "+plural(all.len(), "line")+", and now has "+plural(len(lines), "line")+".")
	}
}

func (p *planner) refuseWrite(message string, places []span) {
	p.fault(StaleAnchor, "", "%s", message).step = "Check the rows above, and keep what should stay of them. Then send the write again."
	p.expect(writeKey())
	for _, place := range places {
		p.show(place)
	}
}

// checkAllRead refuses an op that would destroy lines which the session has not read. It shows no rows,
// since no refusal stands in for that read.
func (p *planner) checkAllRead(kind Kind) bool {
	unread := p.Memory.unread(p.Doc)
	if len(unread) == 0 {
		return true
	}
	count := 0
	for _, s := range unread {
		count += s.len()
	}
	p.fault(UnseenAnchor, "", "%s needs all of the file read, and this session has not read %d of its %s, the first being line %d.",
		kind, count, plural(p.Doc.Len(), "line"), unread[0].from+1).step = "Read those lines, then send the patch again."
	return false
}

func (p *planner) deleteFile() {
	p.deletes = true
	if !p.checkAllRead(DeleteFile) {
		return
	}
	// Only a read will do, so the patch's evidence does not count.
	known := knowledge{Reader: p.Reader}
	if p.Doc.Len() > 0 && len(known.unseen(-1, p.Doc.Len(), 0)) > 0 {
		p.fault(StaleAnchor, "", "delete_file needs the file read as it is now, and it has changed since it was read.").
			step = "Read the file, then send the patch again."
	}
}

func (p *planner) renameFile(op *Op) {
	if p.renamesTo != "" {
		p.fault(InvalidPatch, "", "a file can be renamed only once in a patch.")
	}
	p.renamesTo = op.ToPath
}

// checkStillWanted refuses once to create a file that the session has seen exist, since someone has moved or deleted it.
func (p *planner) checkStillWanted() {
	if !p.Missing || !p.Memory.exists {
		return
	}
	same, corrected := newHasher("create").ops(p.Ops...).sum(), newHasher("create").texts("corrected").sum()
	if max(p.known.redeem(ticket{key: same}), p.known.redeem(ticket{key: corrected})) > p.Memory.lastSeen() {
		return
	}
	p.expect(same)
	if p.faulty() {
		p.expect(corrected) // the retry has to differ
	}
	p.fault(FileNotFound, "", "%s is gone: it has been moved or deleted since this session saw it.", p.Path)
}

package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
)

// This file holds the outcome of a transaction, and is the one place that puts it into words.

// place is where a step has gone.
type place uint8

const (
	onDisk               place = iota
	onDiskBehindEditor         // an editor that cannot reload shows the old text
	onDiskUnderOldName         // the editor has not followed a rename
	inEditor                   // and there was nothing to save
	inEditorSaved              // and then saved
	inEditorSavedAlready       // and there is no unsaved work
	inEditorAndFile            // and in the saved file, without the person's unsaved work
	inEditorOnly               // by policy
	inEditorNotSaved           // although a save was tried
	inEditorWithoutFile
	untouched // the patch has only looked at the file
	offered   // to the caller, who may apply it
	dryRun
)

// placement is a place, with the reason for it where one is needed.
type placement struct {
	where  place
	reason string
}

// action is what a step has done to its file.
type action uint8

const (
	unchanged action = iota
	patched
	created
	deleted
	renamed
)

// fileOutcome is what has become of one file.
type fileOutcome struct {
	placement
	action        action
	name, newName string
	source        api.Source
	change        *edits.Change
	// incidental says that the sender did not ask for a change to this very file.
	incidental bool
}

// outcome is what has become of a transaction.
type outcome struct{ files []fileOutcome }

func (o *outcome) add(r *request, s *step, p placement) {
	f := s.handle.snapshot()
	file := fileOutcome{placement: p, name: r.label(f.target), source: f.source, change: s.change, incidental: f.optional}
	switch {
	case s.delete:
		file.action = deleted
	case s.renameTo != nil:
		file.action, file.newName = renamed, r.label(s.renameTo.target)
	case s.idle():
	case f.missing:
		file.action = created
	default:
		file.action = patched
	}
	o.files = append(o.files, file)
}

// sentence says what has become of the file.
func (f *fileOutcome) sentence() string {
	subject := [...]string{"Changed nothing in ", "Patched ", "Created ", "Deleted ", "Renamed "}[f.action] + f.name
	if f.where >= offered {
		subject = [...]string{"Changed nothing in ", "Planned a patch to ", "Planned to create ", "Planned to delete ", "Planned to rename "}[f.action] + f.name
	}
	if f.action == renamed {
		subject += " to " + f.newName
	}
	source := " on disk"
	if f.source == api.Editor {
		source = " in the editor"
	}
	const howToSave = ` The disk has the old text; if you need it there, as for tests, send "save": true.`
	switch {
	case f.action == unchanged && f.where == inEditorSaved:
		return "Saved " + f.name + "."
	case f.action == unchanged && f.where == inEditorNotSaved:
		return "The editor did not save " + f.name + ": " + f.reason + "."
	case f.action == unchanged && f.where >= untouched:
		return subject + source + "."
	}
	return subject + [...]string{
		onDisk:               " on disk.",
		onDiskBehindEditor:   " on disk. An editor still shows the old text; tell the user to reload it.",
		onDiskUnderOldName:   " on disk. The editor still has it under the old name (" + f.reason + "); tell the user.",
		inEditor:             " in the editor, where it has unsaved work.",
		inEditorSaved:        " in the editor, and saved it.",
		inEditorSavedAlready: " in the editor, where it is saved.",
		inEditorAndFile:      " in the editor and on disk. The user's own unsaved work is only in the editor.",
		inEditorOnly:         " in the editor, and left it unsaved, " + f.reason + "." + howToSave,
		inEditorNotSaved:     " in the editor, which did not save it: " + f.reason + ". The disk does not have this text; tell the user.",
		inEditorWithoutFile:  " in the editor; it has no file to be saved in.",
		offered:              source + ". The rows below hold once it is applied.",
		dryRun:               source + ", but this was a dry run.",
	}[f.where]
}

// result renders the outcome. Past a page, it only counts the files of which there is nothing special to say.
func (o *outcome) result() *api.ApplyResult {
	result := &api.ApplyResult{}
	var text []byte
	left, leftReplaced := 0, 0
	for _, f := range o.files {
		if f.incidental && f.action == unchanged && len(o.files) > 1 {
			continue
		}
		result.Warnings, result.Source = append(result.Warnings, f.change.Warnings...), combine(result.Source, f.source)
		plain := slices.Contains([]place{onDisk, inEditorSaved, inEditorAndFile, offered, dryRun}, f.where) && len(f.change.Warnings) == 0
		if len(text) > edits.PageBytes && plain || len(text) > edits.PageBytes+1000 {
			left, leftReplaced = left+1, leftReplaced+f.change.Replaced
			continue
		}
		text = append(text, f.sentence()+"\n"...)
		if f.action != deleted {
			text = f.change.AppendReport(text)
		}
	}
	if leftReplaced > 0 {
		text = fmt.Appendf(text, "And %s, with %s.\n", count(left, "more file"), count(leftReplaced, "replacement"))
	} else if left > 0 {
		text = fmt.Appendf(text, "And %s.\n", count(left, "more file"))
	}
	result.Text = string(text)
	return result
}

// caveats tells a person of the files whose change has not reached the disk or the editor.
func (o *outcome) caveats() string {
	var text string
	for _, f := range o.files {
		switch f.where {
		case inEditorNotSaved:
			text += f.name + " is not saved: " + f.reason + ". "
		case inEditorOnly:
			text += f.name + " has changed only in the editor. Save it to change the file on disk. "
		case onDiskBehindEditor, onDiskUnderOldName:
			text += "Open " + cmp.Or(f.newName, f.name) + " again in your editor. "
		}
	}
	return text
}

// unsaved returns the refusal for a save that was asked for and has failed, or nil.
func (o *outcome) unsaved(text string) error {
	if !slices.ContainsFunc(o.files, func(f fileOutcome) bool { return f.where == inEditorNotSaved }) {
		return nil
	}
	lead := "the file is not saved."
	if slices.ContainsFunc(o.files, func(f fileOutcome) bool { return f.action != unchanged }) {
		lead = "the patch has landed, so do not send it again, but it is not saved."
	}
	return &edits.Refusal{Code: api.NotSaved, Text: fmt.Sprintf("%s: %s\n%s", api.NotSaved, lead, strings.TrimSuffix(text, "\n"))}
}

func unconfirmed(what string, written []string) *edits.Refusal {
	text := fmt.Sprintf("%s: the outcome is unknown. %s.", api.Unconfirmed, what)
	if written != nil {
		text += fmt.Sprintf(" These files have their part of the patch, on disk: %.4000s.", strings.Join(written, ", "))
	}
	return &edits.Refusal{Code: api.Unconfirmed, Text: text + " Read the file to see whether the patch has landed before you send it again."}
}

func partlyApplied(stuck []string, reason string) *edits.Refusal {
	return &edits.Refusal{Code: api.PartlyApplied, Text: fmt.Sprintf("%s: the patch failed midway, and these files could not be restored, so they have their part of it: %.4000s. "+
		"The others are unchanged. %s Read the files before you go on.", api.PartlyApplied, strings.Join(stuck, ", "), reason)}
}

func combine(a, b api.Source) api.Source {
	if a == "" || a == b {
		return b
	}
	return api.Both
}

package workspace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/feedback"
)

// maxFiles is the most files that one patch may touch. Each holds a lock, and so a file descriptor.
const maxFiles = 2000

// patch is a request to change files, whatever form it came in.
type patch struct {
	parts        []part // in the order in which their files are locked
	why          purpose
	save, dryRun bool
	// reason is the sender's line for the person.
	reason string
	// notes are for the reply.
	notes []string
}

// role is why a file is in a patch.
type role uint8

const (
	named       role = iota // the patch names it, or a glob matches it
	destination             // lines are moved or copied to it
	newName                 // a file is renamed to it
)

// part is the ops of a patch for one file.
type part struct {
	target
	role role
	ops  []edits.Op
}

func (p *patch) targets() []target {
	targets := make([]target, len(p.parts))
	for i, part := range p.parts {
		targets[i] = part.target
	}
	return targets
}

func (p *patch) has(kinds ...edits.Kind) bool {
	return slices.ContainsFunc(p.parts, func(part part) bool { return hasOp(part.ops, kinds...) })
}

func hasOp(ops []edits.Op, kinds ...edits.Kind) bool {
	return slices.ContainsFunc(ops, func(op edits.Op) bool { return slices.Contains(kinds, op.Kind) })
}

// onlyCopiesOut reports whether ops leave their own file alone.
func onlyCopiesOut(ops []edits.Op) bool {
	return !slices.ContainsFunc(ops, func(op edits.Op) bool { return op.Kind != edits.Copy || op.ToPath == "" })
}

// parse turns any form of a patch into its parts, and checks that the caller may make it.
func (r *request) parse(params *api.ApplyParams) (*patch, error) {
	p := &patch{why: reading, dryRun: bool(params.DryRun), reason: feedback.OneLine(params.Why)}
	if params.Push && !params.DryRun {
		p.why, p.save = writing, bool(params.Save)
	}
	files, err := normalize(params)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := r.parseJSON(p, file, bool(params.Save && params.Push)); err != nil {
			return nil, err
		}
	}
	if params.Patch != "" {
		if err := r.parseText(p, params); err != nil {
			return nil, err
		}
	}
	return p, r.checkAllowed(p)
}

// normalize checks that a request has its ops in one form, and returns those that are JSON.
func normalize(params *api.ApplyParams) ([]api.FileEdits, error) {
	files := slices.Clone(params.Files)
	forms := min(len(files), 1) + min(len(params.Patch), 1)
	if !isEmpty(params.Edits) {
		files, forms = append(files, params.FileEdits), forms+1
	}
	if params.TextPair != (api.TextPair{}) {
		op, _ := json.Marshal(params.TextPair)
		files, forms = append(files, api.FileEdits{Target: params.Target, Glob: params.Glob, Edits: op}), forms+1
	}
	switch {
	case forms > 1, forms == 0 && bool(!params.Save || !params.Push):
		return nil, edits.Refuse(edits.InvalidPatch, `Give at least one op, in exactly one of the fields "edits", "patch" and "files".`)
	case forms == 0:
		files = append(files, params.FileEdits) // There is nothing to do but save.
	}
	return files, nil
}

// isEmpty reports whether a JSON value holds no op.
func isEmpty(list []byte) bool {
	const longestEmpty = 64
	return len(list) <= longestEmpty && slices.Contains([]string{"", "null", "[]", `"[]"`}, strings.Join(strings.Fields(string(list)), ""))
}

func (r *request) parseJSON(p *patch, file api.FileEdits, saves bool) error {
	if isEmpty(file.Edits) && saves && file.Glob == "" {
		return r.addNamed(p, file.Target, nil)
	}
	ops, err := edits.ParseJSON(file.Edits)
	switch {
	case err != nil:
		return err
	case file.Glob == "":
		return r.addNamed(p, file.Target, ops)
	case file.Target != api.Target{}:
		return edits.Refuse(edits.InvalidPatch, `Give "glob" in place of "path", not with it. A glob may start with a folder, as in src/**/*.go.`)
	}
	return r.addGlob(p, file.Glob, ops)
}

func (r *request) parseText(p *patch, params *api.ApplyParams) error {
	sections, err := edits.ParsePatch(params.Patch, r.settings.Scheme.Notation())
	if err != nil {
		return err
	}
	own, _ := r.resolve(params.Target)
	for _, section := range sections {
		name := api.Target{Path: section.Path}
		// A header for the request's own document keeps that one's version.
		if t, _ := r.resolve(name); section.Path == "" || t.key != "" && t.key == own.key {
			name = params.Target
		}
		if err := r.addNamed(p, name, section.Ops); err != nil {
			return err
		}
	}
	return nil
}

// addNamed adds a file's ops, and the other files that they name.
func (r *request) addNamed(p *patch, name api.Target, ops []edits.Op) error {
	if name == (api.Target{}) {
		return edits.Refuse(edits.InvalidPatch, `The patch names no file. Give "path" or "textDocument", or start it with "@@ PATH".`)
	}
	t, err := r.resolve(name)
	if err != nil {
		return err
	}
	t.moves = hasOp(ops, edits.RenameFile, edits.DeleteFile)
	t.opaque = len(ops) == 1 && ops[0].Kind == edits.RenameFile
	if t.moves && t.link {
		return edits.Refuse(edits.InvalidPatch, "%.200q is a symbolic link to %s. Rename or delete the link with the shell, or name that file.",
			cmp.Or(name.Path, name.FilePath), r.label(t))
	}
	for i := range ops {
		op := &ops[i]
		if op.ToPath == "" {
			continue
		}
		other, err := r.resolve(api.Target{Path: op.ToPath})
		switch {
		case err != nil:
		case op.Kind == edits.RenameFile:
			op.ToPath, err = other.key, p.add(part{target: other, role: newName})
		case other.key == t.key:
			op.ToPath = ""
		default:
			op.ToPath, err = r.label(other), p.add(part{target: other, role: destination})
		}
		if err != nil {
			return err
		}
	}
	return p.add(part{target: t, ops: ops})
}

func (p *patch) add(next part) error {
	at, found := slices.BinarySearchFunc(p.parts, next.key, func(part part, key string) int { return strings.Compare(part.key, key) })
	if !found {
		p.parts = slices.Insert(p.parts, at, next)
	} else {
		part := &p.parts[at]
		if part.role == newName || next.role == newName {
			return edits.Refuse(edits.InvalidPatch, "A file's new name is used twice in the patch, or is its old one. "+
				"Send the ops for a file that is renamed under its old name.")
		}
		part.ops, part.role, part.pin = append(part.ops, next.ops...), max(part.role, next.role), cmp.Or(part.pin, next.pin)
		part.inGit, part.moves = part.inGit || next.inGit, part.moves || next.moves
		part.optional, part.opaque = part.optional && next.optional, false
	}
	if len(p.parts) > maxFiles || len(p.parts[at].ops) > edits.MaxOps {
		return edits.Refuse(edits.TooLarge, "A patch may touch %d files, with %d ops in each. Split it.", maxFiles, edits.MaxOps)
	}
	return nil
}

func (r *request) checkAllowed(p *patch) error {
	for _, part := range p.parts {
		if len(part.ops) > 0 && part.role == named && onlyCopiesOut(part.ops) {
			continue
		}
		if err := r.mayWrite(part.target, p.dryRun); err != nil {
			return err
		}
	}
	switch {
	case !r.settings.ReplaceText && p.has(edits.ReplaceText):
		return edits.Refuse(api.Disabled, "The op replace_text is turned off by the option replaceText. Replace the lines by anchor.")
	case p.why != writing && !p.dryRun && p.has(edits.RenameFile, edits.DeleteFile):
		return edits.Refuse(edits.InvalidPatch, `The server itself renames and deletes files. Send "push": true.`)
	}
	return nil
}

package workspace

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/disk"
	"hashline-ls/internal/peers"
)

// nobody is the zero peer: a file that no other editor holds is dealt with here.
var nobody peers.Peer

// listOthers finds the other editors that the request may go to. An editor's own requests, which are mostly for its own
// buffers, look only when they meet a file that is not open.
func (r *request) listOthers() {
	r.others = nil
	if r.editor == nil && r.settings.Attach {
		r.others = r.findOthers()
	}
}

func (r *request) findOthers() []peers.Peer {
	self := r.self.Peer()
	return slices.DeleteFunc(r.directory.List(), func(p peers.Peer) bool { return p == self || slices.Contains(r.ignored, p) })
}

// editors returns the other editors that the request may go to.
func (r *request) editors() []peers.Peer {
	if r.editor != nil && !r.forwarded && r.others == nil {
		r.others = append([]peers.Peer{}, r.findOthers()...)
	}
	return r.others
}

// holders returns the other editors that have a file open, unless this one has.
func (r *request) holders(t target) (holders []peers.Peer) {
	if t.path == "" || r.buffers.ByKey(t.key) != nil {
		return nil
	}
	for _, p := range r.editors() {
		if p.Holds(t.path) {
			holders = append(holders, p)
		}
	}
	return holders
}

// openPaths returns the files that any editor has open, in order.
func (r *request) openPaths() []string {
	var paths []string
	for _, b := range r.buffers.All() {
		if b.Path != "" {
			paths = append(paths, b.Path)
		}
	}
	for _, p := range r.editors() {
		paths = append(paths, p.OpenPaths()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// holder chooses the other editor that has a file's true text, if any: the one with unsaved work, or else one that can take a push.
func (r *request) holder(t target, why purpose) (peers.Peer, error) {
	holders := r.holders(t)
	if len(holders) == 1 {
		return holders[0], nil
	}
	var best peers.Peer
	var leading api.StatusResult
	for _, p := range holders {
		status, err := forward[api.StatusResult](r, p, []target{t}, api.MethodStatus, api.StatusParams{Target: api.Target{Path: t.path}})
		switch {
		case err != nil:
			return nobody, err
		case status.Dirty && leading.Dirty && why == writing:
			return nobody, edits.Refuse(api.TwoEditors, "Two editors have unsaved work in %s. Ask the user to save or close it in one of them.", r.label(t))
		case best == nobody, !leading.Dirty && (status.Dirty || status.SafeApply && !leading.SafeApply):
			best, leading = p, *status
		}
	}
	return best, nil
}

// commonHolder returns the other editor that is to take a request about several files, if any.
func (r *request) commonHolder(targets []target, why purpose) (peers.Peer, error) {
	var common peers.Peer
	openHere := false
	for _, t := range targets {
		p, err := r.holder(t, why)
		if err != nil {
			return nobody, err
		}
		openHere = openHere || r.buffers.ByKey(t.key) != nil
		if p != nobody && common != nobody && p != common || openHere && (p != nobody || common != nobody) {
			return nobody, edits.Refuse(api.TwoEditors, "The files are open in different editors, which cannot change them together. Send a patch for each file.")
		}
		if p != nobody {
			common = p
		}
	}
	return common, nil
}

// sent is the parameters of any request.
type sent[Params any] interface {
	*Params
	From() *api.Sender
}

// route has the editor that holds some files answer a request about them. If no other editor does, it calls here.
func route[Result, Params any, P sent[Params]](
	r *request, targets []target, why purpose, method string, params Params, here func() (*Result, error),
) (*Result, error) {
	return retry(r, func() (*Result, error) {
		p, err := r.commonHolder(targets, why)
		if err != nil {
			return nil, err
		}
		if p == nobody {
			return here()
		}
		return forward[Result, Params, P](r, p, targets, method, params)
	})
}

// forward sends a request about some files to another editor's server. It is for an attempt under retry.
func forward[Result, Params any, P sent[Params]](r *request, to peers.Peer, targets []target, method string, params Params) (*Result, error) {
	r.yield()
	*P(&params).From() = r.sender()
	changes := method == api.MethodApply || method == api.MethodRevert || method == api.MethodKeep
	// The other server may have to wait for the file's lease, and for its editor.
	wait := peers.Wait{Handshake: r.patience * 2 / 5, Answer: 12 * r.patience}
	result, err := peers.Forward[Result](r.ctx, r.directory, to, wait, method, &params)
	refusal, refused := errors.AsType[*edits.Refusal](err)
	other, mismatched := errors.AsType[*peers.VersionError](err)
	switch {
	case errors.Is(err, peers.ErrGone), refused && refusal.Code == api.Gone:
		return nil, &again{pause: 10 * time.Millisecond}
	case err == nil, refused:
		return result, err
	case mismatched:
		return nil, edits.Refuse(api.OtherVersion, "The editor that has the file open runs hashline-ls %s, and this is %s, which cannot work with it. "+
			"Ask the user to update the older one and restart it.", other.Version, r.version)
	case errors.Is(err, peers.ErrSilent):
		return nil, r.passOver(to, targets)
	case errors.Is(err, peers.ErrNoAnswer) && changes:
		return nil, unconfirmed("The editor's server has not answered", nil)
	case r.ctx.Err() != nil:
		return nil, r.ctx.Err()
	case errors.Is(err, peers.ErrNoAnswer):
		return nil, &again{pause: 10 * time.Millisecond, otherwise: refuseUnreachable(err)}
	}
	return nil, refuseUnreachable(err)
}

// passOver deals with a server that is suspended. Where its editor has no unsaved work, the disk is as good.
func (r *request) passOver(silent peers.Peer, targets []target) error {
	keepsRecords := silent.Info().Roots != nil
	if keepsRecords && !slices.ContainsFunc(targets, func(t target) bool { return r.directory.HasUnsaved(t.path) }) {
		r.ignored = append(r.ignored, silent)
		return errAgain
	}
	return &again{otherwise: edits.Refuse(api.Busy, "The editor that has unsaved work in the file is not answering; it may be suspended. "+
		"Ask the user to bring it back, then send the request again.")}
}

func refuseUnreachable(err error) *edits.Refusal {
	if forbidden(err) {
		return refuseSandbox("connect to the editor that has the file open", err)
	}
	return edits.Refuse(api.Busy, "The editor that has the file open has failed to answer (%v). Send the request again.", err)
}

func forbidden(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

func refuseSandbox(action string, err error) *edits.Refusal {
	return edits.Refuse(api.NotAllowed, "This process is not allowed to %s (%v), as in a sandbox. Trying again will not help. "+
		"Use the hashline MCP tools, which run outside it.", action, disk.Cause(err))
}

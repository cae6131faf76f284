package peers

import (
	"context"
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"hashline-ls/internal/api"
	"hashline-ls/internal/rpc"
	"hashline-ls/internal/state"
	"hashline-ls/internal/watch"
)

// join lists a server that speaks a protocol and answers every request with its hello. With protocol 0 it never answers.
func join(t *testing.T, protocol int, info Info) (*Directory, *Self) {
	folder, err := os.MkdirTemp("", "hl") // The path of t.TempDir may be too long for a socket.
	if err != nil {
		t.Fatal(err)
	}
	d, watcher := NewDirectory(state.At(folder)), new(watch.Watcher)
	self := d.NewSelf(watcher, func(socket net.Conn) {
		if protocol == 0 {
			t.Cleanup(func() { socket.Close() })
			return
		}
		jsonrpc2.NewConn(rpc.NewStream(socket)).Go(t.Context(), func(context.Context, *jsonrpc2.Request) (any, error) {
			return api.HelloResult{Protocol: protocol, Version: "9.9"}, nil
		})
	})
	t.Cleanup(func() {
		self.Leave(Detached)
		watcher.Close()
		os.RemoveAll(folder)
	})
	if err := errors.Join(self.Describe(info), self.Join()); err != nil {
		t.Fatal(err)
	}
	return d, self
}

func TestTheHandshakeComesFirst(t *testing.T) {
	send := func(d *Directory, to Peer, wait time.Duration) error {
		_, err := Forward[api.HelloResult](t.Context(), d, to, Wait{wait, wait}, api.MethodRead, struct{}{})
		return err
	}
	d, self := join(t, api.Protocol, Info{})
	peer := self.Peer()
	if err := send(d, peer, time.Minute); err != nil {
		t.Error(err)
	}
	self.Leave(ShutDown)
	if err := send(NewDirectory(d.folder), peer, time.Minute); !errors.Is(err, ErrGone) || len(d.List()) > 0 {
		t.Errorf("after it has left: %v", err)
	}
	d, self = join(t, api.Protocol+1, Info{})
	if other, ok := errors.AsType[*VersionError](send(d, self.Peer(), time.Minute)); !ok || other.Version != "9.9" {
		t.Error("another protocol was taken")
	}
	d, self = join(t, 0, Info{})
	if err := send(d, self.Peer(), 200*time.Millisecond); !errors.Is(err, ErrSilent) {
		t.Errorf("a silent server gave %v", err)
	}
}

func TestARecordStaysWhileItsWorkCanComeBack(t *testing.T) {
	for name, c := range map[string]struct {
		info           Info
		why            Departure
		stays, running bool
	}{
		"the server restarts": {Info{PID: os.Getpid()}, ShutDown, true, true},
		"the window reloads":  {Info{Restores: true}, ShutDown, true, false},
		"the window is lost":  {Info{PID: os.Getpid(), Restores: true}, WindowLost, true, false},
		"the editor has quit": {Info{}, ShutDown, false, false},
		"attach is off":       {Info{PID: os.Getpid()}, Detached, false, false},
	} {
		d, self := join(t, api.Protocol, c.info)
		if err := self.NoteUnsaved("/f", &Unsaved{Text: 7, Base: func() []byte { return []byte("hashes") }}); err != nil {
			t.Fatal(err)
		}
		self.Leave(c.why)
		if orphan := d.Orphan("/f"); (orphan != nil) != c.stays || c.stays && orphan.EditorRunning != c.running {
			t.Errorf("%s: %+v", name, orphan)
		}
		next := d.NewSelf(nil, nil)
		if record := next.Inherit("/f", 7); (record != nil) != c.stays || c.stays && string(record.Base()) != "hashes" || next.Inherit("/f", 8) != nil {
			t.Errorf("%s: another editor inherited %+v", name, record)
		}
	}
}

package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hashline-ls/document"
	"hashline-ls/internal/review"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func numbered(lines int) *document.Document {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "line %d\n", i)
	}
	return document.New(text.String(), document.Disk)
}

func replaceLine(doc *document.Document, line int, text string) review.Edit {
	hunks := []document.Hunk{{From: line, To: line + 1, Lines: []document.Line{document.NewLine(text, document.NoEnding)}}}
	origin := review.Origin{Kind: review.Patch, Author: "agent", Session: "s", Why: "why", Patch: "p", Time: noon}
	return review.Edit{Origin: origin, Before: doc, After: doc.Splice(hunks, true), Hunks: hunks}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record replaces a line of a closed file.
func record(t testing.TB, j *Journal, path string, doc *document.Document, line int, text string) *document.Document {
	t.Helper()
	edit := replaceLine(doc, line, text)
	must(t, j.Record(path, edit))
	return edit.After
}

func load(t testing.TB, j *Journal, path string) *Entry {
	t.Helper()
	e, err := j.Load(path)
	must(t, err)
	return e
}

func added(e *Entry, doc *document.Document) string {
	var lines []string
	for _, c := range e.Pending("f", doc) {
		lines = append(lines, c.Added...)
	}
	return strings.Join(lines, " ")
}

func TestHunksAreFoundAfterAnOutsideWrite(t *testing.T) {
	j := Open(t.TempDir())
	doc := record(t, j, "/f", record(t, j, "/f", numbered(9), 1, "one"), 7, "caf\xe9")
	doc = record(t, j, "/f", document.New("top\n"+doc.String(), document.Disk), 5, "four")
	if got := load(t, j, "/f").Original(doc); got != "top\n"+numbered(9).String() {
		t.Error(got)
	}
}

func TestASaveKeepsWhatAnotherProcessWrote(t *testing.T) {
	folder := t.TempDir()
	doc := record(t, Open(folder), "/f", numbered(9), 0, "kept")
	editor := load(t, Open(folder), "/f")
	editor.Keep(editor.IDs(doc, nil))
	doc = record(t, Open(folder), "/f", doc, 2, "theirs")
	edit := replaceLine(doc, 4, "mine")
	editor.Record(edit)
	must(t, editor.Save())
	for _, e := range []*Entry{editor, load(t, Open(folder), "/f")} {
		if got := added(e, edit.After); got != "theirs mine" {
			t.Error(got)
		}
	}
	if changed, err := editor.Refresh(); changed || err != nil {
		t.Errorf("its own write counts as another's: %v", err)
	}
}

func TestManyKeepAtOnce(t *testing.T) {
	folder, doc := t.TempDir(), numbered(20)
	for i := range 9 {
		doc = record(t, Open(folder), "/f", doc, 2*i, fmt.Sprint("new", i))
	}
	var keepers sync.WaitGroup
	for _, id := range load(t, Open(folder), "/f").IDs(doc, nil)[1:] {
		e := load(t, Open(folder), "/f")
		keepers.Go(func() {
			e.Keep([]string{id})
			if err := e.Save(); err != nil {
				t.Error(err)
			}
		})
	}
	keepers.Wait()
	if got := added(load(t, Open(folder), "/f"), doc); got != "new0" {
		t.Error(got)
	}
}

func TestAnEntryIsRewrittenNowAndThen(t *testing.T) {
	j, doc := Open(t.TempDir()), numbered(9)
	for i := range mostAppended + 9 {
		doc = record(t, j, "/f", doc, i%9, fmt.Sprint("new", i))
	}
	e := load(t, j, "/f")
	if len(e.IDs(doc, nil)) != mostAppended+9 || e.stamp.last.appended > 9 || e.Original(doc) != numbered(9).String() {
		t.Errorf("%d hunks, %d of them appended", len(e.IDs(doc, nil)), e.stamp.last.appended)
	}
}

func TestATornWriteCostsOnlyItself(t *testing.T) {
	j := Open(t.TempDir())
	doc := record(t, j, "/f", numbered(9), 1, "first")
	intact, _ := os.ReadFile(j.entryFile("/f"))
	doc = record(t, j, "/f", doc, 3, "second")
	whole, _ := os.ReadFile(j.entryFile("/f"))
	for cut := range whole {
		must(t, os.WriteFile(j.entryFile("/f"), whole[:cut], 0o600))
		want := "third"
		if cut >= len(intact) {
			want = "first third"
		}
		after := record(t, j, "/f", doc, 5, "third")
		if got := added(load(t, j, "/f"), after); got != want {
			t.Fatalf("cut at %d of %d: %q", cut, len(whole), got)
		}

		flipped := slices.Clone(whole)
		flipped[cut] ^= 0x40
		must(t, os.WriteFile(j.entryFile("/f"), flipped, 0o600))
		if got := added(load(t, j, "/f"), doc); got != strings.TrimSpace(strings.TrimSuffix(want, "third")) {
			t.Fatalf("damage at %d of %d: %q", cut, len(whole), got)
		}
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	j := Open(t.TempDir())
	doc := record(t, j, "/f", numbered(9), 1, "first")
	newer := fmt.Appendf(nil, "%s%d\n\"/f\"\nanything", signature, Format+1)
	must(t, os.WriteFile(j.entryFile("/f"), newer, 0o600))
	must(t, os.Chtimes(j.entryFile("/f"), time.Time{}, time.Now().Add(-1000*day)))
	e, loadError := j.Load("/f")
	e.Record(replaceLine(doc, 2, "x"))
	j.Prune()
	for _, err := range []error{loadError, e.Save(), j.Record("/f", replaceLine(doc, 2, "x")), j.Move("/f", "/g")} {
		if _, ok := errors.AsType[*NewerFormatError](err); !ok {
			t.Errorf("got %v", err)
		}
	}
	if now, _ := os.ReadFile(j.entryFile("/f")); !bytes.Equal(now, newer) {
		t.Errorf("the entry is now %q", now)
	}
}

func TestListingAndMoving(t *testing.T) {
	j := Open(t.TempDir())
	root := filepath.FromSlash("/project")
	a, b := filepath.Join(root, "a"), filepath.Join(root, "b\n\"")
	doc := record(t, j, a, record(t, j, a, numbered(9), 1, "one"), 3, "three")
	record(t, j, root+"2", numbered(9), 1, "elsewhere")
	deletion := review.Edit{Whole: review.Whole{File: review.Deleted, Bytes: []byte("line 0\n")}, Before: numbered(1)}
	must(t, j.Record(b, deletion))

	must(t, j.Move(a, b))
	doc = record(t, j, b, doc, 5, "five")
	if files, err := Open(j.folder).Files([]string{root}); !slices.Equal(files, []string{b}) || err != nil {
		t.Errorf("got %q, %v", files, err)
	}
	e := load(t, j, b)
	must(t, e.Move(a))
	if got := added(load(t, j, a), doc); got != "one three five" {
		t.Error(got)
	}
	if changes := load(t, j, b).Pending("b", nil); len(changes) != 1 || changes[0].File != review.Deleted {
		t.Errorf("the deleted file has %v", changes)
	}

	e.Keep(e.IDs(doc, nil))
	must(t, e.Save())
	if files, _ := j.Files([]string{root}); !slices.Equal(files, []string{b}) {
		t.Errorf("got %q", files)
	}
	if path, _ := j.PathOf(j.entryFile(a)); path != a {
		t.Errorf("the removed entry was about %q", path)
	}
}

func TestOldEntriesArePruned(t *testing.T) {
	j := Open(t.TempDir())
	for age, path := range []string{"/new", "/middle", "/old"} {
		record(t, j, path, numbered(2), 1, "x")
		must(t, os.Chtimes(j.entryFile(path), time.Time{}, time.Now().Add(-time.Duration(age)*50*day)))
	}
	j.Prune()
	byAge, _ := j.Files(nil)
	j.prune(bound{hunksFolder, hunksBound.age, 1, hunksBound.bytes})
	byCount, _ := j.Files(nil)
	if got := fmt.Sprint(byAge, byCount); got != "[/middle /new] [/new]" {
		t.Error(got)
	}
}

func TestNewsIsTakenOnce(t *testing.T) {
	folder := t.TempDir()
	var taken atomic.Int32
	var agents sync.WaitGroup
	for range 8 {
		agents.Go(func() {
			if err := Open(folder).Post("s", "reverted"); err != nil {
				t.Error(err)
			}
			taken.Add(int32(len(Open(folder).TakeNews("s")) + len(Open(folder).TakeNews("other"))))
		})
	}
	agents.Wait()
	if taken.Load() != 8 {
		t.Errorf("%d messages were taken", taken.Load())
	}
}

func TestLastPatch(t *testing.T) {
	j := Open(t.TempDir())
	must(t, j.SetLastPatch("s", Patch{ID: "first", Paths: []string{"/a", "/b", "/c"}}))
	must(t, j.SetLastPatch("s", Patch{ID: "second", Paths: []string{"/a"}}))
	if patch, ok := j.LastPatch("s"); !ok || fmt.Sprint(patch) != "{second [/a]}" {
		t.Errorf("got %v", patch)
	}
	if patch, ok := j.LastPatch("other"); ok {
		t.Errorf("got %v", patch)
	}
}

func TestASnapshotIsTakenOnceAndSoon(t *testing.T) {
	j := Open(t.TempDir())
	must(t, j.PutSnapshot("/f", Snapshot{Text: "before", Origin: review.Origin{Author: "host"}}))
	must(t, j.PutSnapshot("/late", Snapshot{Text: "before"}))
	must(t, os.Chtimes(j.file(snapshotsFolder, "/late"), time.Time{}, time.Now().Add(-2*snapshotLife)))
	if snapshot, ok := j.TakeSnapshot("/f"); !ok || snapshot.Text != "before" || snapshot.Origin.Author != "host" {
		t.Errorf("got %v", snapshot)
	}
	for _, path := range []string{"/f", "/late"} {
		if _, ok := j.TakeSnapshot(path); ok {
			t.Errorf("%s has a snapshot", path)
		}
	}
}

func TestTheJournalIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the profile's access list protects it")
	}
	j := Open(filepath.Join(t.TempDir(), "journal"))
	record(t, j, "/f", numbered(2), 1, "x")
	must(t, errors.Join(j.Post("s", "x"), j.SetLastPatch("s", Patch{}), j.PutSnapshot("/f", Snapshot{})))
	must(t, filepath.Walk(j.folder, func(name string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		return err
	}))
}

package journal

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hashline-ls/document"
	"hashline-ls/internal/review"
)

var writeSample = flag.Bool("sample", false, "write the sample of a new format")

func sampleFolder(format int) string {
	return filepath.Join("..", "..", "testdata", "journal", fmt.Sprint("format-", format))
}

// sampleText is what the sample's edited file holds, with a line more than when it was last stored.
const sampleText = "top\nline 0\nsecond\nline 2\nthird // typed\nline 4\nline 5\ncaf\xe9\nline 7\nline 8\n"

// Users have journals in every format that was ever released. A sample is never changed, and its test never removed.
func TestEverySampleOpens(t *testing.T) {
	if *writeSample {
		makeSample(t)
	}
	for format := 1; format <= Format; format++ {
		j := Open(t.TempDir())
		must(t, os.CopyFS(j.folder, os.DirFS(sampleFolder(format))))
		doc := document.New(sampleText, document.Disk)
		edited, deleted := load(t, j, "/sample/edited"), load(t, j, "/sample/deleted")
		var got strings.Builder
		for _, c := range append(edited.Pending("edited", doc), deleted.Pending("deleted", nil)...) {
			fmt.Fprintln(&got, c.Kind, c.Author, c.Session, c.Why, c.Patch, c.Time.Equal(noon), c.File, c.From, c.To, c.Removed, c.Added)
		}
		plan, err := deleted.PlanRevert("deleted", nil, deleted.IDs(nil, nil))
		must(t, err)
		patch, _ := j.LastPatch("s")
		fmt.Fprintf(&got, "%s%q %v %v %v", edited.Original(doc), plan.Restore.Bytes, plan.Restore.Mode, j.TakeNews("s"), patch)
		want := "patch agent s why p true  2 2 [line 1] [first]\n" +
			"patch agent s why p true  2 3 [first] [second]\n" +
			"patch agent s why p true  4 5 [line 3] [third]\n" +
			"patch agent s why p true  7 8 [line 6] [caf\xe9]\n" +
			"merge     true deleted 0 0 [line 0] []\n" +
			"top\nline 0\nline 1\nline 2\nline 3 // typed\nline 4\nline 5\nline 6\nline 7\nline 8\n" +
			`"line 0\n" -rwxr-xr-x [A change was reverted.] {p [/sample/edited]}`
		if got.String() != want {
			t.Errorf("format %d gives\n%s", format, &got)
		}
	}
}

func makeSample(t *testing.T) {
	j := Open(t.TempDir())
	doc := record(t, j, "/sample/edited", numbered(9), 1, "first")
	doc = record(t, j, "/sample/edited", doc, 3, "third")
	doc = document.New(strings.Replace(doc.String(), "third", "third // typed", 1), document.Disk)
	doc = record(t, j, "/sample/edited", doc, 1, "second")
	record(t, j, "/sample/edited", doc, 6, "caf\xe9")
	must(t, j.Record("/sample/deleted", review.Edit{
		Origin: review.Origin{Kind: review.Merge, Time: noon},
		Whole:  review.Whole{File: review.Deleted, Bytes: []byte("line 0\n"), Mode: 0o755},
		Before: numbered(1),
	}))
	must(t, j.Post("s", "A change was reverted."))
	must(t, j.SetLastPatch("s", Patch{ID: "p", Paths: []string{"/sample/edited"}}))
	must(t, os.RemoveAll(filepath.Join(j.folder, locksFolder)))
	// This fails if the sample exists.
	must(t, os.CopyFS(sampleFolder(Format), os.DirFS(j.folder)))
}

package disk

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A tree maps paths, with slashes, to contents. An empty folder's path ends in a slash.
type tree map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (tr tree) write(t testing.TB) string {
	t.Helper()
	dir, err := RealPath(t.TempDir())
	must(t, err)
	for name, text := range tr {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func treeAt(t testing.TB, dir string) tree {
	t.Helper()
	tr := tree{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		delete(tr, filepath.ToSlash(filepath.Dir(path))+"/")
		if entry.IsDir() {
			tr[path+"/"] = ""
			return nil
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		tr[path] = string(content)
		return err
	}))
	return tr
}

func expect(t testing.TB, dir string, want tree) {
	t.Helper()
	if got := treeAt(t, dir); !maps.Equal(got, want) {
		t.Errorf("got %.40q, want %.40q", got, want)
	}
}

// stepsIn turns steps with relative paths into ones that start from the files in dir as they are.
func stepsIn(dir string, steps ...Step) []Step {
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		step.Path = filepath.Join(dir, step.Path)
		step.Was, _ = Read(step.Path)
		if step.RenameTo != "" {
			step.RenameTo = filepath.Join(dir, step.RenameTo)
		}
	}
	return steps
}

// A change with every kind of step, and with names that are freed and then taken.
var (
	before    = tree{"written": "secret 1", "deleted": "secret 2", "moved": "secret 3", "both": "secret 4", "binary": "\x00", "a \"b\n": "5"}
	after     = tree{"written": "secret one", "new/deep/made": "secret new", "deleted": "secret 3", "new/both": "secret four", "other/binary": "\x00", "a \"b\n": ""}
	everyKind = []Step{
		{Path: "written", Content: "secret one"},
		{Path: "new/deep/made", Content: "secret new"},
		{Path: "deleted", Delete: true},
		{Path: "moved", Content: "secret 3", RenameTo: "deleted"},
		{Path: "both", Content: "secret four", RenameTo: "new/both"},
		{Path: "binary", Content: "\x00", RenameTo: "other/binary"},
		{Path: "a \"b\n"},
	}
)

// die leaves a transaction as the end of its process would.
func (t *Transaction) die() { t.log.file.Close() }

func TestEveryEnding(t *testing.T) {
	for name, tt := range map[string]struct {
		end  func(*Transaction)
		want tree
	}{
		"finish":               {func(tx *Transaction) { tx.Finish(); tx.RollBack() }, after},
		"roll back":            {func(tx *Transaction) { tx.RollBack(); tx.Finish() }, before},
		"decide and roll back": {func(tx *Transaction) { tx.Decide(); tx.RollBack() }, before},
		"die":                  {(*Transaction).die, before},
		"decide and die":       {func(tx *Transaction) { tx.Decide(); tx.die() }, after},
	} {
		for _, links := range []bool{true, false} {
			t.Run(name, func(t *testing.T) {
				if !links {
					link = func(string, string) error { return errors.ErrUnsupported }
					defer func() { link = os.Link }()
				}
				dir, logs := before.write(t), filepath.Join(t.TempDir(), "logs")
				tx, err := Begin(logs, stepsIn(dir, everyKind...))
				must(t, err)
				for _, record := range treeAt(t, logs) {
					if strings.Contains(record, "secret") {
						t.Errorf("the log holds text: %q", record)
					}
				}
				Recover(logs) // must leave a live transaction alone
				tt.end(tx)
				if stuck := Recover(logs); stuck != nil {
					t.Errorf("stuck: %q", stuck)
				}
				expect(t, dir, tt.want)
				expect(t, logs, tree{"recovery.lock": ""})
			})
		}
	}
}

func TestTextsMatchTheDisk(t *testing.T) {
	dir := before.write(t)
	tx, err := Begin(t.TempDir(), stepsIn(dir, everyKind...))
	must(t, err)
	tx.Finish()
	for i, name := range []string{"written", "new/deep/made", "none", "deleted", "new/both", "other/binary"} {
		if is, _ := Read(filepath.Join(dir, name)); is.Content != tx.Texts()[i].Content || is.Stamp != tx.Texts()[i].Stamp {
			t.Errorf("%s: got %+v, want %+v", name, tx.Texts()[i], is)
		}
	}
}

// The other program's text has the same length and time as the old one, as within one tick of the clock.
func TestAChangeMeanwhileFailsTheWhole(t *testing.T) {
	for name, want := range map[string]StepError{
		"written": {Step: 0, Err: ErrChanged}, "new/deep/made": {Step: 1, Err: ErrChanged}, "deleted": {Step: 2, Err: ErrChanged},
		"moved": {Step: 3, Err: ErrChanged}, "both": {Step: 4, Err: ErrChanged}, "new/both": {Step: 4, Err: ErrExists}, "other/binary": {Step: 5, Err: ErrExists},
	} {
		dir := before.write(t)
		steps, path := stepsIn(dir, everyKind...), filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte("theirs!!"), 0o644))
		if step := &steps[want.Step]; step.Path == path && !step.Was.Missing() {
			step.Was.Stamp, step.Was.Settled = StampOf(path), false
		}
		theirs := treeAt(t, dir)
		_, err := Begin(t.TempDir(), steps)
		if got, ok := errors.AsType[*StepError](err); !ok || got.Step != want.Step || !errors.Is(err, want.Err) || got.Stuck != nil {
			t.Errorf("%s: got %#v", name, err)
		}
		expect(t, dir, theirs)
	}
}

func TestAWriteJustBeforeTheRenameIsKept(t *testing.T) {
	link = func(from, to string) error {
		return errors.Join(os.WriteFile(from, []byte("theirs"), 0o644), os.Link(from, to))
	}
	defer func() { link = os.Link }()
	dir := tree{"f": "old"}.write(t)
	if _, err := Begin(t.TempDir(), stepsIn(dir, Step{Path: "f", Content: "new"})); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	expect(t, dir, tree{"f": "theirs"})
}

func TestUndoingKeepsWhatWasWrittenSince(t *testing.T) {
	for _, crash := range []bool{false, true} {
		dir, logs := tree{"a": "1", "b": "2", "c": "3", "d": "4", "e": "5"}.write(t), t.TempDir()
		tx, err := Begin(logs, stepsIn(dir, Step{Path: "a", Content: "A"}, Step{Path: "b", Content: "B"}, Step{Path: "c", Delete: true},
			Step{Path: "d", Content: "4", RenameTo: "D"}, Step{Path: "e", Content: "E"}, Step{Path: "new/f", Content: "F"}))
		must(t, err)
		theirs := tree{"b": "x", "c": "y", "D": "longer", "new/f": "z"}
		for name, text := range theirs {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		must(t, os.Remove(filepath.Join(dir, "e")))
		undo := tx.RollBack
		if crash {
			tx.die()
			undo = func() []string { return Recover(logs) }
		}
		if stuck := undo(); len(stuck) != 5 || stuck[0] != filepath.Join(dir, "b") {
			t.Errorf("stuck: %q", stuck)
		}
		theirs["a"] = "1"
		expect(t, dir, theirs)
	}
}

func TestReadOnlyFilesStay(t *testing.T) {
	dir := tree{"f": "old"}.write(t)
	must(t, os.Chmod(filepath.Join(dir, "f"), 0o444))
	for _, step := range []Step{{Path: "f", Content: "new"}, {Path: "f", Delete: true}, {Path: "f", Content: "new", RenameTo: "a/g"}} {
		if _, err := Begin(t.TempDir(), stepsIn(dir, step)); !errors.Is(err, ErrReadOnly) {
			t.Errorf("%+v: got %v", step, err)
		}
		expect(t, dir, tree{"f": "old"})
	}
}

func TestOtherNamesKeepTheirText(t *testing.T) {
	dir := tree{"a": "old"}.write(t)
	for _, name := range []string{"b", "c", "d"} {
		must(t, os.Link(filepath.Join(dir, "a"), filepath.Join(dir, name)))
	}
	tx, err := Begin(t.TempDir(), stepsIn(dir, Step{Path: "a", Content: "A"}, Step{Path: "b", Content: "B"}))
	must(t, err)
	tx.Finish()

	path := filepath.Join(dir, "c")
	modified := StampOf(path).Modified()
	for _, want := range []bool{true, false} {
		if did, err := Unshare(t.TempDir(), path); did != want || err != nil || !StampOf(path).Modified().Equal(modified) {
			t.Errorf("Unshare: got %v, %v and the time %v; want %v and %v", did, err, StampOf(path).Modified(), want, modified)
		}
	}
	must(t, overwrite(path, "C"))
	expect(t, dir, tree{"a": "A", "b": "B", "c": "C", "d": "old"})
}

func TestLongNames(t *testing.T) {
	name := strings.Repeat("😀", 63)
	dir := tree{name: "old"}.write(t)
	tx, err := Begin(t.TempDir(), stepsIn(dir, Step{Path: name, Content: "new"}))
	must(t, err)
	tx.Finish()
	expect(t, dir, tree{name: "new"})
}

func BenchmarkOneFile(b *testing.B) {
	content := strings.Repeat("a line of the usual length, or so\n", 1000)
	dir, logs := tree{"f": content}.write(b), b.TempDir()
	steps := stepsIn(dir, Step{Path: "f", Content: content})
	for b.Loop() {
		Recover(logs)
		tx, err := Begin(logs, steps)
		must(b, err)
		tx.Finish()
		steps[0].Was = tx.Texts()[0]
	}
}

func TestALogFileIsUsedAgain(t *testing.T) {
	dir, logs := tree{}.write(t), t.TempDir()
	first, err := Begin(logs, stepsIn(dir, Step{Path: "a", Content: "1"}, Step{Path: "b", Content: "2"}, Step{Path: "c", Content: "3"}))
	must(t, err)
	first.Finish()
	second, err := Begin(logs, stepsIn(dir, Step{Path: "d", Content: "4"}))
	must(t, err)
	second.die()
	Recover(logs)
	expect(t, dir, tree{"a": "1", "b": "2", "c": "3"})
	expect(t, logs, tree{"recovery.lock": ""})
}

func TestAWriteJustAfterOursChangesTheStamp(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "f")
	for range 50 {
		if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
			t.Fatal(err)
		}
		was, _ := Read(path)
		transaction, err := Begin(filepath.Join(folder, "logs"), []Step{{Path: path, Was: was, Content: "new"}})
		if err != nil {
			t.Fatal(err)
		}
		transaction.Finish()
		if err := os.WriteFile(path, []byte("two"), 0o644); err != nil {
			t.Fatal(err)
		}
		if text := transaction.Texts()[0]; text.Settled && StampOf(path) == text.Stamp {
			t.Fatal("the write would be missed")
		}
	}
}

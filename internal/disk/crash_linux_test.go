package disk

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const nobody = 65534

// TestMain lets the test binary play a process that is killed or limited. Its arguments are a role and two folders.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || !strings.HasPrefix(os.Args[1], "role=") {
		os.Exit(m.Run())
	}
	if err := play(strings.TrimPrefix(os.Args[1], "role="), os.Args[2], os.Args[3]); err != nil {
		fmt.Print(err)
		os.Exit(1)
	}
}

func play(role, dir, logs string) error {
	steps := everyKind
	role, other := strings.CutPrefix(role, "other user ")
	if other {
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(nobody), syscall.Setuid(nobody)); err != nil {
			return err
		}
	}
	switch role {
	case "recover":
		fmt.Print("!")
		Recover(logs)
		return nil
	case "many":
		steps = nil
		for i := range 2000 {
			steps = append(steps, Step{Path: strconv.Itoa(i), Content: "new"})
		}
		_ = unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 40, Max: 40})
	default:
		if size, err := strconv.ParseUint(role, 10, 64); err == nil {
			_ = unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: size})
			steps = append(steps, Step{Path: "large", Content: strings.Repeat("x", 1<<20)})
		}
	}
	steps = stepsIn(dir, steps...)
	fmt.Print("!")
	for {
		tx, err := Begin(logs, steps)
		if err != nil {
			return err
		}
		if role != "repeat" {
			tx.Finish()
			return nil
		}
		if rand.IntN(2) == 0 {
			tx.Decide()
		}
		if stuck := tx.RollBack(); stuck != nil {
			return fmt.Errorf("stuck: %q", stuck)
		}
		steps = stepsIn(dir, everyKind...)
	}
}

func child(t *testing.T, role, dir, logs string) *exec.Cmd {
	return exec.CommandContext(t.Context(), os.Args[0], "role="+role, dir, logs)
}

// killWithin kills a child at a random moment after it has said that it is starting.
func killWithin(t *testing.T, command *exec.Cmd, limit time.Duration) {
	t.Helper()
	output, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	_, err = output.Read(make([]byte, 1))
	must(t, err)
	time.Sleep(rand.N(limit))
	_ = command.Process.Kill()
	_ = command.Wait()
	if command.ProcessState.ExitCode() > 0 {
		t.Fatal("the child failed before it was killed")
	}
}

// shareWithEveryone lets another user write to the files, which that user cannot own.
func shareWithEveryone(t *testing.T, dir, logs string) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can play another user")
	}
	for _, folder := range []string{dir, logs, filepath.Dir(dir)} {
		must(t, os.Chmod(folder, 0o777))
	}
	for folder := dir; folder != "/"; folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err != nil || info.Mode()&0o001 == 0 {
			t.Skipf("another user cannot enter %s", folder)
		}
	}
	for name := range treeAt(t, dir) {
		must(t, os.Chmod(filepath.Join(dir, name), 0o666))
	}
}

func TestKilledAtAnyMoment(t *testing.T) {
	for _, role := range []string{"once", "repeat", "other user once", "other user repeat"} {
		t.Run(role, func(t *testing.T) {
			for range 40 {
				dir, logs := before.write(t), t.TempDir()
				if strings.HasPrefix(role, "other") {
					shareWithEveryone(t, dir, logs)
				}
				killWithin(t, child(t, role, dir, logs), 8*time.Millisecond)
				killWithin(t, child(t, "recover", dir, logs), time.Millisecond)
				// Neither of two recoverers may return before the files are right.
				var recoverers sync.WaitGroup
				for range 2 {
					recoverers.Go(func() {
						stuck := Recover(logs)
						if got := treeAt(t, dir); stuck != nil || !maps.Equal(got, before) && !maps.Equal(got, after) {
							t.Errorf("got %q, with %q stuck", got, stuck)
						}
					})
				}
				recoverers.Wait()
				if left, _ := filepath.Glob(filepath.Join(logs, "*"+logSuffix)); left != nil {
					t.Errorf("logs are left: %q", left)
				}
			}
		})
	}
}

func TestNoRoom(t *testing.T) {
	for size, want := range map[string]string{"0": "log cannot be written", "100": "log cannot be written", "65536": "file too large"} {
		dir, logs := before.write(t), t.TempDir()
		if output, _ := child(t, size, dir, logs).Output(); !strings.Contains(string(output), want) {
			t.Errorf("with files of at most %s bytes: got %q", size, output)
		}
		expect(t, dir, before)
		expect(t, logs, tree{})
	}
}

func TestManyFilesWithFewDescriptors(t *testing.T) {
	old, want := tree{}, tree{}
	for i := range 2000 {
		old[strconv.Itoa(i)], want[strconv.Itoa(i)] = "old", "new"
	}
	dir := old.write(t)
	if output, err := child(t, "many", dir, t.TempDir()).Output(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	expect(t, dir, want)
}

func TestAnotherUsersFile(t *testing.T) {
	for _, linked := range []bool{false, true} {
		dir, logs, outside := before.write(t), t.TempDir(), t.TempDir()
		shareWithEveryone(t, dir, logs)
		path := filepath.Join(dir, "written")
		if linked {
			must(t, os.Link(path, filepath.Join(outside, "twin")))
		}
		if output, err := child(t, "other user once", dir, logs).Output(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		expect(t, dir, after)
		var stat unix.Stat_t
		must(t, unix.Stat(path, &stat))
		if linked {
			expect(t, outside, tree{"twin": before["written"]})
		} else if stat.Uid != 0 {
			t.Errorf("the file now belongs to user %d", stat.Uid)
		}
	}
}

func TestUndoingAWriteInPlace(t *testing.T) {
	for found, want := range map[string]string{"NEe old": "the old", "NEW TEXT IS": "the old", "the TEXT IS LONGER": "the old", "theirs!": "theirs!", "": ""} {
		dir := tree{"f": found, "old": "the old", "new": "NEW TEXT IS LONGER"}.write(t)
		err := undoOverwrite(filepath.Join(dir, "f"), filepath.Join(dir, "old"), filepath.Join(dir, "new"))
		if got := treeAt(t, dir)["f"]; got != want || errors.Is(err, ErrChanged) != (found == want) {
			t.Errorf("%q: got %q, %v", found, got, err)
		}
	}
}

func TestAttributesAreKept(t *testing.T) {
	dir := tree{"a": "1", "b": "2"}.write(t)
	owner, attribute := os.Geteuid(), true
	if owner == 0 {
		owner = nobody
	}
	for _, name := range []string{"a", "b"} {
		must(t, os.Chown(filepath.Join(dir, name), owner, -1))
		must(t, os.Chmod(filepath.Join(dir, name), 0o750))
		attribute = unix.Setxattr(filepath.Join(dir, name), "user.note", []byte("x"), 0) == nil
	}
	tx, err := Begin(t.TempDir(), stepsIn(dir, Step{Path: "a", Content: "A"}, Step{Path: "b", Content: "B", RenameTo: "c"}))
	must(t, err)
	tx.Finish()
	for _, name := range []string{"a", "c"} {
		var stat unix.Stat_t
		must(t, unix.Stat(filepath.Join(dir, name), &stat))
		_, err := unix.Getxattr(filepath.Join(dir, name), "user.note", nil)
		if stat.Mode&0o777 != 0o750 || int(stat.Uid) != owner || attribute && err != nil {
			t.Errorf("%s has mode %o and owner %d; its attribute: %v", name, stat.Mode, stat.Uid, err)
		}
	}
}

func TestBeingWritten(t *testing.T) {
	path := filepath.Join(tree{"f": ""}.write(t), "f")
	for flag, want := range map[int]bool{os.O_RDONLY: false, os.O_WRONLY: true} {
		file, err := os.OpenFile(path, flag, 0)
		must(t, err)
		if BeingWritten(path) != want {
			t.Errorf("while open with flag %d: got %v", flag, !want)
		}
		must(t, file.Close())
		if BeingWritten(path) {
			t.Error("a closed file is said to be being written")
		}
	}
}

func TestAHalfWrittenFileIsNotReplaced(t *testing.T) {
	for _, step := range []Step{{Path: "f", Content: "new"}, {Path: "f", Delete: true}} {
		dir := tree{"f": "first half"}.write(t)
		writer, err := os.OpenFile(filepath.Join(dir, "f"), os.O_WRONLY|os.O_APPEND, 0)
		must(t, err)
		if _, err := Begin(t.TempDir(), stepsIn(dir, step)); !errors.Is(err, ErrInUse) {
			t.Errorf("%+v: got %v", step, err)
		}
		_, err = writer.WriteString(", second half")
		must(t, errors.Join(err, writer.Close()))
		expect(t, dir, tree{"f": "first half, second half"})
	}
}

func TestExactCreation(t *testing.T) {
	dir, want := tree{}.write(t), tree{"binary": "\x00\xff", "wide": "\xff\xfea\x00"}
	for name, raw := range want {
		steps := stepsIn(dir, Step{Path: name, Exact: &Exact{Bytes: []byte(raw), Mode: 0o555}})
		tx, err := Begin(t.TempDir(), steps)
		must(t, err)
		tx.Finish()
		info, err := os.Stat(steps[0].Path)
		must(t, err)
		if is, _ := Read(steps[0].Path); info.Mode() != 0o555 || is.Content != tx.Texts()[0].Content {
			t.Errorf("%s has mode %v and the text %q, not %q", name, info.Mode(), is.Content, tx.Texts()[0].Content)
		}
		if _, err := Begin(t.TempDir(), steps); !errors.Is(err, ErrChanged) {
			t.Errorf("%s, a second time: got %v", name, err)
		}
	}
	expect(t, dir, want)
}

package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Why a step could not be made.
var (
	ErrChanged  = errors.New("another program changed it meanwhile")
	ErrReadOnly = errors.New("it is read-only")
	ErrInUse    = errors.New("another program has it open for writing, and what that program writes next would be lost")
	ErrExists   = errors.New("another file already has the new name")
)

// parallelDrafts is how many drafts are written at once. A file system commits concurrent syncs together.
const parallelDrafts = 16

// A Step is one file's part of a transaction: a write, a creation (if Was is missing), a deletion or a rename.
type Step struct {
	Path string // a real path
	Was  Text   // the file as it was read; the step fails with ErrChanged if it is no longer so
	// Content is the file's whole new text. For a rename that keeps the text, it must be Was.Content.
	Content  string
	Delete   bool
	RenameTo string // a real path where no file is; its folders are made
	// Exact, if set, stands in for Content in a creation. It brings back a deleted file of any kind.
	Exact *Exact
}

// Exact is a file's bytes, neither decoded nor checked, and its permissions.
type Exact struct {
	Bytes []byte
	Mode  fs.FileMode // 0 stands for the permissions of any new file
}

// A StepError says why a transaction did not begin.
type StepError struct {
	Step  int      // the index of the step that failed, or -1 if the log could not be written
	Err   error    // the cause
	Stuck []string // the paths that could not be restored; all others are as they were
}

func (e *StepError) Error() string { return e.Err.Error() }
func (e *StepError) Unwrap() error { return e.Err }

// A Transaction is a set of changes that have been made on disk and can still be taken back.
// Its owner must end it with Finish or RollBack. If the process dies first, [Recover] ends it.
type Transaction struct {
	log     *intentLog // nil once the transaction has ended
	actions []*action
	made    int      // how many of the actions have been started
	folders []string // the folders that it makes, parents first
	texts   []Text
}

// Begin makes all of the steps, in order, or none. Its error is a [*StepError].
//
// It first writes its intentions to a log in logFolder, then writes every new text to a draft beside its file, and only
// then renames the drafts into place. Old files stay under a backup name, so that undoing needs no free space.
func Begin(logFolder string, steps []Step) (*Transaction, error) {
	t := &Transaction{texts: make([]Text, len(steps))}
	if len(steps) == 0 {
		return t, nil
	}
	for index, step := range steps {
		actions, err := plan(index, step)
		if err != nil {
			return nil, &StepError{Step: index, Err: err}
		}
		t.actions = append(t.actions, actions...)
	}
	if err := t.run(logFolder); err != nil {
		return nil, err
	}
	for index, step := range steps {
		path := step.Path
		if step.RenameTo != "" {
			path = step.RenameTo
		}
		if step.Exact != nil {
			raw := Text{Content: string(step.Exact.Bytes), Stamp: StampOf(path)}
			t.texts[index], _ = raw.decoded(codec{}) // as from Read, a binary file keeps its bytes
		} else if !step.Delete {
			t.texts[index] = Text{Content: step.Content, Stamp: StampOf(path), encoding: step.Was.encoding}
		}
	}
	for _, a := range t.actions {
		if text := &t.texts[a.step]; !a.marked.IsZero() {
			text.Settled = text.Stamp.Modified().Equal(a.marked)
		}
	}
	return t, nil
}

func (t *Transaction) run(logFolder string) error {
	t.folders = missingFolders(t.actions)
	if err := t.createLog(logFolder); err != nil {
		return logError(err)
	}
	failure := t.prepare()
	if failure == nil {
		failure = t.commit()
	}
	if failure == nil {
		return nil
	}
	failure.Stuck = t.RollBack()
	return failure
}

func logError(err error) *StepError {
	return &StepError{Step: -1, Err: fmt.Errorf("the transaction log cannot be written: %w", err)}
}

// missingFolders lists the folders that the actions need and that do not exist, parents first.
func missingFolders(actions []*action) []string {
	var missing []string
	seen := map[string]bool{}
	for _, a := range actions {
		for folder := a.folderNeeded(); folder != "" && !seen[folder]; folder = filepath.Dir(folder) {
			seen[folder] = true
			if exists(folder) {
				break
			}
			missing = append(missing, folder)
		}
	}
	slices.Sort(missing)
	return missing
}

// prepare does all the work that needs time or space, without changing any file.
func (t *Transaction) prepare() *StepError {
	errs := make([]error, len(t.actions))
	if len(t.actions) == 1 {
		errs[0] = t.actions[0].prepare()
	} else {
		var group errgroup.Group
		group.SetLimit(parallelDrafts)
		for i, a := range t.actions {
			group.Go(func() error {
				errs[i] = a.prepare()
				return nil
			})
		}
		_ = group.Wait() // the errors are in errs, so that the earliest step's is reported
	}
	for i, err := range errs {
		if err != nil {
			return &StepError{Step: t.actions[i].step, Err: err}
		}
	}
	return nil
}

func (t *Transaction) commit() *StepError {
	if err := t.log.mark(undoAfterCrash); err != nil {
		return logError(err)
	}
	for _, a := range t.actions {
		started, err := a.commit()
		if started {
			t.made++
		}
		if err != nil {
			return &StepError{Step: a.step, Err: err}
		}
	}
	return nil
}

// Texts returns each step's file as it now is, under its new name if it has one. A deleted file's Text is missing.
func (t *Transaction) Texts() []Text { return t.texts }

// Decide makes the changes outlive a crash. RollBack can still take them back.
func (t *Transaction) Decide() {
	if t.log != nil {
		_ = t.log.mark(keepAfterCrash) // if this fails, a crash still leaves the files all old or all new
	}
}

// Finish keeps the changes, and removes the backups and the log. It does nothing if the transaction has ended.
func (t *Transaction) Finish() {
	if t.log == nil {
		return
	}
	t.Decide()
	for _, a := range t.actions {
		a.removeBackup()
	}
	if len(t.folders) == 0 {
		t.log.retire()
	} else {
		t.log.remove() // read again, it would remove those folders if they had become empty
	}
	t.log = nil
}

// RollBack takes the changes back, and returns the paths for which it could not, as when another program has written
// to them since. It does nothing if the transaction has ended.
func (t *Transaction) RollBack() (stuck []string) {
	if t.log == nil {
		return nil
	}
	if t.made > 0 {
		_ = t.log.mark(undoAfterCrash) // undoing goes ahead even if it cannot be logged
	}
	for _, a := range slices.Backward(t.actions[:t.made]) {
		if err := a.undo(); err != nil {
			stuck = append(stuck, a.path)
			// After a fault of the system, the backup may be the only copy of the old text.
			a.keepBackup = !errors.Is(err, ErrChanged)
		}
	}
	slices.Reverse(stuck)
	t.Decide()
	for _, a := range t.actions {
		a.removeBackup()
		os.Remove(a.draft())
		if !a.keepBackup {
			os.Remove(a.copy())
		}
	}
	for _, folder := range slices.Backward(t.folders) {
		removeEmptyFolder(folder)
	}
	t.log.remove()
	t.log = nil
	return stuck
}

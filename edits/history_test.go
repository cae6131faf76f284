package edits

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"hashline-ls/document"
	"hashline-ls/internal/plaintext"
)

// TestReplayHistory sends each of this repository's commits as one patch, with an op for each of git's hunks.
// One session lasts through them all, and reads a file before it patches it.
func TestReplayHistory(t *testing.T) {
	log, err := exec.Command("git", "log", "--reverse", "--first-parent", "--diff-merges=first-parent", "--no-renames", "--no-color",
		"--no-ext-diff", "--no-textconv", "--full-index", "--src-prefix=a/", "--dst-prefix=b/", "--unified=0", "--inter-hunk-context=0",
		"--max-count=300", "--format=%x00%h", "--", ":/").Output()
	if err != nil || !strings.Contains(string(log), "\n@@ ") {
		t.Skip("there is no git history to replay")
	}
	blob, readers, patched := blobs(t), map[string]Reader{}, 0
	for _, commit := range strings.Split("\n"+string(log), "\n\x00")[1:] {
		var files []File
		var want []string
		for _, diff := range strings.Split(commit, "\ndiff --git a/")[1:] {
			path, _, _ := strings.Cut(diff, " b/")
			_, index, _ := strings.Cut(diff, "\nindex ")
			if !strings.Contains(diff, "\n@@ ") || strings.Contains(diff, " 160000\n") {
				continue // it is binary, empty or a submodule, or only its mode has changed
			}
			oldID, rest, _ := strings.Cut(index, "..")
			was, is := blob(oldID), blob(rest[:len(oldID)])
			r, met := readers[path]
			missing := strings.Contains(diff, "\nnew file mode")
			if !met || missing {
				r = newReader(document.New(was, document.Disk))
			} else if r.Doc.String() != was {
				r.Doc = r.Doc.Follow(was, document.Disk)
			}
			r.Now = r.Doc.Look()
			if !missing {
				r.Read(0, r.Doc.Len())
			}
			files, want = append(files, File{Reader: r, Path: path, Missing: missing, Ops: opsOf(r, diff, is)}), append(want, is)
		}
		changes, _ := land(t, files)
		for i, change := range changes {
			got := change.After.String()
			if change.Deletes {
				got = ""
			}
			if got != want[i] || !change.Deletes && utf8.ValidString(got) && applied(change) != got {
				t.Fatalf("%.7s: %s differs", commit, files[i].Path)
			}
			readers[files[i].Path] = files[i].Reader
			patched++
		}
	}
	t.Logf("%d files were patched", patched)
}

// blobs returns a function that reads git's objects.
func blobs(t *testing.T) func(id string) string {
	cmd := exec.CommandContext(t.Context(), "git", "cat-file", "--batch")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	answers := bufio.NewReader(out)
	return func(id string) string {
		if strings.Trim(id, "0") == "" {
			return ""
		}
		var size int
		_, _ = fmt.Fprintln(in, id)
		_, err := fmt.Fscanf(answers, id+" blob %d\n", &size)
		content := make([]byte, size+1)
		if _, readErr := io.ReadFull(answers, content); err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		return string(content[:size])
	}
}

func opsOf(r Reader, diff, after string) (ops []Op) {
	switch {
	case strings.Contains(diff, "\ndeleted file mode"):
		return []Op{{Kind: DeleteFile}}
	case r.Doc.Len() == 0, r.Doc.FinalNewline() != strings.HasSuffix(after, "\n"):
		return []Op{{Kind: Write, Content: &after, Literal: true}}
	}
	lines := splitLines(after)
	for _, hunk := range strings.Split(diff, "\n@@ -")[1:] {
		was, is, _ := strings.Cut(hunk, " +")
		old, fresh := span{to: 1}, span{to: 1} // a start and a count, as git writes them
		_, _ = fmt.Sscanf(was, "%d,%d", &old.from, &old.to)
		_, _ = fmt.Sscanf(is, "%d,%d", &fresh.from, &fresh.to)
		op := Op{Kind: InsertAfter, Anchor: BOF, Literal: true}
		if fresh.to > 0 {
			op.Lines = lines[fresh.from-1:][:fresh.to]
		}
		if old.from > 0 {
			op.Anchor = r.name(old.from - 1)
		}
		if old.to > 0 {
			op.Kind, op.End = Replace, r.name(old.from+old.to-2)
		}
		ops = append(ops, op)
	}
	return ops
}

// applied returns the text that an editor gets from a change's text edits.
func applied(c *Change) string {
	text := c.Before.String()
	for _, edit := range slices.Backward(c.TextEdits(document.UTF16)) {
		from, to := plaintext.Offset(text, edit.Start.Line, edit.Start.Column), plaintext.Offset(text, edit.End.Line, edit.End.Column)
		text = text[:from] + edit.Text + text[to:]
	}
	return text
}

// Package git tells what the last commit holds, so that committed hunks can count as kept.
package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hashline-ls/internal/disk"
)

// HeadLog returns the file that git writes whenever HEAD moves in the work tree that holds a folder.
func HeadLog(folder string) string {
	root := disk.ProjectRoot(folder)
	gitDir := filepath.Join(root, ".git")
	// In a linked work tree or a submodule, .git is a file that names the real folder.
	if link, err := os.ReadFile(gitDir); err == nil {
		gitDir = filepath.Clean(disk.Absolute(root, strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))))
	}
	return filepath.Join(gitDir, "logs", "HEAD")
}

// Move is one change of HEAD, such as a commit or a checkout.
type Move struct {
	from, to string
	At       time.Time
}

// logTail is how much of the end of HEAD's log is read. It holds about a hundred moves.
const logTail = 16 << 10

// Moves returns the latest moves of HEAD in the work tree that holds a file, the last one first. It starts no process.
func Moves(path string) []Move {
	log, err := os.Open(HeadLog(filepath.Dir(path)))
	if err != nil {
		return nil
	}
	defer log.Close()
	info, err := log.Stat()
	if err != nil {
		return nil
	}
	tail, _ := io.ReadAll(io.NewSectionReader(log, max(0, info.Size()-logTail), logTail))
	var moves []Move
	lines := strings.Split(strings.TrimSpace(string(tail)), "\n")
	for i, line := range slices.Backward(lines) {
		// A line is "FROM TO NAME <EMAIL> SECONDS ZONE", a tab and a message. A stash or a reset may log one that goes nowhere.
		head, _, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		if len(fields) < 5 || fields[0] == fields[1] || len(fields[0]) != len(fields[1]) {
			continue
		}
		seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 64)
		move := Move{from: fields[0], to: fields[1], At: time.Unix(seconds, 0)}
		if i == len(lines)-1 {
			move.At = info.ModTime() // This is finer than a second, and holds for a commit with another date too.
		}
		moves = append(moves, move)
	}
	return moves
}

// Reader reads committed files, with one git process for each work tree. The zero value is ready. It must be closed.
type Reader struct{ batches map[string]*batch }

type batch struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

// LastChange returns a file's committed text, which is nil if there is no such file, and the time of the last of some moves
// that changed it. The time is zero if none did.
func (r *Reader) LastChange(ctx context.Context, path string, moves []Move) (*string, time.Time, error) {
	root := disk.ProjectRoot(filepath.Dir(path))
	name, err := filepath.Rel(root, path)
	if err != nil || strings.Contains(name, "\n") {
		return nil, time.Time{}, fmt.Errorf("git cannot be asked about %q", path)
	}
	b, err := r.batch(ctx, root)
	if err != nil {
		return nil, time.Time{}, err
	}
	text, err := b.read("HEAD", name)
	for i := 0; err == nil && i < len(moves); i++ {
		var before *string
		before, err = b.read(moves[i].from, name)
		if err == nil && ((before == nil) != (text == nil) || before != nil && *before != *text) {
			return text, moves[i].At, nil
		}
	}
	return text, time.Time{}, err
}

func (b *batch) read(commit, name string) (*string, error) {
	if _, err := fmt.Fprintf(b.in, "%s:%s\n", commit, filepath.ToSlash(name)); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return nil, err
	}
	var size int64
	if _, err := fmt.Sscan(header, &size); err != nil {
		return nil, err
	}
	var text strings.Builder
	if _, err := io.CopyN(&text, b.out, size+1); err != nil {
		return nil, err
	}
	return new(text.String()[:size]), nil
}

func (r *Reader) batch(ctx context.Context, root string) (*batch, error) {
	if b := r.batches[root]; b != nil {
		return b, nil
	}
	b := &batch{process: exec.CommandContext(ctx, "git", "-C", root, "cat-file", "--batch=%(objectsize)")}
	out, err := b.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	b.out = bufio.NewReader(out)
	b.in, err = b.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := b.process.Start(); err != nil {
		return nil, err
	}
	if r.batches == nil {
		r.batches = map[string]*batch{}
	}
	r.batches[root] = b
	return b, nil
}

// Close ends the processes.
func (r *Reader) Close() {
	for _, b := range r.batches {
		b.in.Close()
		_ = b.process.Wait() // All that was asked for has been read.
	}
}

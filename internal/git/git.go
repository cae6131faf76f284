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

// LastMove returns when HEAD last moved in the work tree that holds a file, or the zero time. It starts no process.
func LastMove(path string) time.Time {
	info, err := os.Stat(HeadLog(filepath.Dir(path)))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Reader reads committed files, with one git process for each work tree. The zero value is ready. It must be closed.
type Reader struct{ batches map[string]*batch }

type batch struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

// Committed returns a file's text in HEAD, or nil if HEAD has no such file.
func (r *Reader) Committed(ctx context.Context, path string) (*string, error) {
	root := disk.ProjectRoot(filepath.Dir(path))
	name, err := filepath.Rel(root, path)
	if err != nil || strings.Contains(name, "\n") {
		return nil, fmt.Errorf("git cannot be asked about %q", path)
	}
	b, err := r.batch(ctx, root)
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(b.in, "HEAD:%s\n", filepath.ToSlash(name)); err != nil {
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

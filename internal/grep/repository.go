package grep

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"hashline-ls/internal/disk"
)

// A repository is what git itself says of a working tree. Without git, it has the default settings and tracks nothing.
type repository struct {
	ignoreCase   bool
	excludesFile string   // the user's global ignore file
	tracked      []string // sorted, with slashes, relative to the top folder
	stamps       []disk.Stamp
}

const (
	// gitTimeout keeps a stuck git from holding up a search.
	gitTimeout = 10 * time.Second
	// repositoryLifetime is how long git's answers are kept, unless the index or a usual configuration file changes.
	repositoryLifetime = time.Minute
)

// repositories holds recent answers by top folder, because starting git takes longer than a small search.
var repositories sync.Map

// openRepository returns the repository whose top folder is dir, and the texts of its ignore files, weakest first.
func openRepository(ctx context.Context, dir string) (repo *repository, excludes []string) {
	gitDir, commonDir := gitFolders(dir)
	home, _ := os.UserHomeDir()
	userDir := filepath.Join(home, ".config", "git")
	if base := os.Getenv("XDG_CONFIG_HOME"); base != "" {
		userDir = filepath.Join(base, "git")
	}
	stamps := []disk.Stamp{
		disk.StampOf(filepath.Join(gitDir, "index")), disk.StampOf(filepath.Join(commonDir, "config")),
		disk.StampOf(filepath.Join(home, ".gitconfig")), disk.StampOf(filepath.Join(userDir, "config")),
	}
	known, _ := repositories.Load(dir)
	repo, ok := known.(*repository)
	if !ok || !slices.Equal(repo.stamps, stamps) {
		repo = &repository{excludesFile: filepath.Join(userDir, "ignore"), stamps: stamps}
		repo.askGit(ctx, dir)
		if ctx.Err() == nil {
			repositories.Store(dir, repo)
			time.AfterFunc(repositoryLifetime, func() { repositories.Delete(dir) })
		}
	}
	for _, path := range []string{repo.excludesFile, filepath.Join(commonDir, "info", "exclude")} {
		path, _ = filepath.EvalSymlinks(path) // git follows a symlink here, unlike at a .gitignore
		excludes = append(excludes, readText(path))
	}
	return repo, excludes
}

func (repo *repository) askGit(ctx context.Context, dir string) {
	var listing sync.WaitGroup
	defer listing.Wait()
	listing.Go(func() { repo.tracked = runGit(ctx, dir, "ls-files", "-z") })
	for _, setting := range runGit(ctx, dir, "config", "-z", "--type=path", "--get-regexp", `^core\.(excludesfile|ignorecase)$`) {
		name, value, _ := strings.Cut(setting, "\n")
		if name == "core.excludesfile" {
			repo.excludesFile = resolve(dir, value)
		} else {
			repo.ignoreCase = slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		}
	}
}

// runGit returns the NUL-terminated records that a git command prints, or none if it fails.
func runGit(ctx context.Context, dir string, args ...string) []string {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	// A repository's own configuration can name a program as core.fsmonitor, and a search must run none.
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	command.Dir, command.WaitDelay = dir, time.Second
	// Inside a git hook, these variables would point at another repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1")
	output, err := command.Output()
	if err != nil || len(output) == 0 {
		return nil
	}
	return strings.Split(string(output[:len(output)-1]), "\x00")
}

// tracks reports whether git tracks a path, or anything below it. The names lead there from the top folder.
func (repo *repository) tracks(names []string) bool {
	path := strings.Join(names, "/")
	if _, found := slices.BinarySearch(repo.tracked, path); found {
		return true
	}
	next, _ := slices.BinarySearch(repo.tracked, path+"/")
	return next < len(repo.tracked) && strings.HasPrefix(repo.tracked[next], path+"/")
}

func hasGit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, gitName))
	return err == nil
}

// gitFolders returns the folder with a working tree's index, and the one with its configuration.
// In a submodule or a linked worktree, .git is a file that points elsewhere.
func gitFolders(dir string) (gitDir, commonDir string) {
	gitDir = filepath.Join(dir, gitName)
	target, linked := strings.CutPrefix(readText(gitDir), "gitdir:")
	if !linked {
		return gitDir, gitDir
	}
	gitDir = resolve(dir, target)
	return gitDir, resolve(gitDir, readText(filepath.Join(gitDir, "commondir")))
}

func resolve(dir, path string) string {
	path = strings.TrimSpace(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

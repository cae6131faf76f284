package hosts

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"

	"hashline-ls/internal/disk"
	"hashline-ls/internal/workspace"
)

// geminiLimits hides the files that .geminiignore hides from Gemini's own tools.
func geminiLimits(caller *workspace.Caller) {
	caller.Author = Gemini.Title
	for _, root := range caller.Roots {
		caller.DenyRead = append(caller.DenyRead, ignoreFileGlobs(root, ".geminiignore")...)
	}
	protect(caller, ".gemini", ".geminiignore")
}

// ignoreFileGlobs returns what an ignore file in a folder lists. An exception, which starts with "!", stays listed,
// and so leaves its file to the host's own tools.
func ignoreFileGlobs(folder, name string) []string {
	var globs []string
	data, _ := os.ReadFile(filepath.Join(folder, name))
	for line := range strings.Lines(strings.TrimPrefix(string(data), byteOrderMark)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != '!' {
			globs = append(globs, ignoreGlob(folder, line))
		}
	}
	return globs
}

// hideGitIgnored hides the files that git ignores, as Gemini's own tools do unless its settings say otherwise.
func hideGitIgnored(caller *workspace.Caller) {
	if !geminiRespectsGitIgnore(caller.Dir) {
		return
	}
	for _, root := range caller.Roots {
		if _, err := os.Lstat(filepath.Join(disk.ProjectRoot(root), ".git")); err == nil {
			caller.DenyRead = append(caller.DenyRead, gitIgnoredGlobs(root)...)
		}
	}
}

func geminiRespectsGitIgnore(project string) bool {
	system := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), map[string]string{
		"darwin":  "/Library/Application Support/GeminiCli/settings.json",
		"windows": `C:\ProgramData\gemini-cli\settings.json`,
	}[runtime.GOOS], "/etc/gemini-cli/settings.json")
	respects := true
	// A later file overrides an earlier one.
	for _, file := range []string{filepath.Join(Gemini.Folder(), "settings.json"), filepath.Join(project, ".gemini", "settings.json"), system} {
		data, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		var settings struct {
			Context struct {
				Filtering struct {
					Respects *bool `json:"respectGitIgnore"`
				} `json:"fileFiltering"`
			} `json:"context"`
		}
		if json.Unmarshal(data, &settings) != nil {
			respects = true // A file that we do not understand may say so.
		} else if given := settings.Context.Filtering.Respects; given != nil {
			respects = *given
		}
	}
	return respects
}

// gitIgnoredGlobs returns globs for what the ignore rules match in a folder, tracked or not, and in the repositories inside it.
func gitIgnoredGlobs(folder string) []string {
	ignored, err := listWithGit(folder, "--cached", "--ignored", "--directory")
	if err != nil {
		return ignoreFileGlobs(folder, ".gitignore")
	}
	// There is one glob for each parent, since a search tries every glob on every file.
	names := map[string][]string{}
	for _, entry := range ignored {
		parent, name := path.Split(strings.TrimSuffix(entry, "/"))
		if name == "." {
			return []string{literalGlob(folder) + "/**"}
		}
		names[parent] = append(names[parent], strings.ReplaceAll(literalGlob(name), ",", `\,`))
	}
	var globs []string
	for parent, children := range names {
		globs = append(globs, literalGlob(filepath.Join(folder, parent))+"/{"+strings.Join(children, ",")+"}/**")
	}
	// A submodule has this mode, and any other nested repository is listed with a slash.
	entries, _ := listWithGit(folder, "--stage")
	for _, entry := range entries {
		if strings.HasPrefix(entry, "160000 ") {
			_, entry, _ = strings.Cut(entry+"/", "\t")
		}
		if !strings.HasSuffix(entry, "/") {
			continue
		}
		if nested := filepath.Join(folder, entry); nested != folder && disk.ProjectRoot(nested) == nested {
			globs = append(globs, gitIgnoredGlobs(nested)...)
		}
	}
	return globs
}

// listWithGit returns the entries of git ls-files. A repository's settings could name a file system monitor to run.
func listWithGit(folder string, flags ...string) ([]string, error) {
	command := exec.Command("git", append([]string{"-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--exclude-standard"}, flags...)...)
	command.Dir = folder
	output, err := command.Output()
	return strings.FieldsFunc(string(output), func(letter rune) bool { return letter == 0 }), err
}

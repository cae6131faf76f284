package review

import (
	"fmt"
	"strings"
)

// Notices returns, for each session whose hunks are among the reverted ones, what its next reply should say.
func Notices(path string, reverted []Change, reason string) map[string]string {
	const mostHunks = 5
	bySession := map[string][]Change{}
	for _, c := range reverted {
		if c.Session != "" {
			bySession[c.Session] = append(bySession[c.Session], c)
		}
	}
	notices := map[string]string{}
	for session, changes := range bySession {
		var text strings.Builder
		what := "a change"
		if len(changes) > 1 {
			what = fmt.Sprintf("%d changes", len(changes))
		}
		fmt.Fprintf(&text, "The person reverted %s of yours in %s.", what, path)
		if reason != "" {
			fmt.Fprintf(&text, " Their reason: %s", clip(reason, 1000))
		}
		for _, c := range changes[:min(len(changes), mostHunks)] {
			text.WriteString("\n  " + c.undoing())
		}
		if len(changes) > mostHunks {
			fmt.Fprintf(&text, "\n  and %d more", len(changes)-mostHunks)
		}
		notices[session] = text.String()
	}
	return notices
}

// undoing says in one line what a revert of the change has done.
func (c *Change) undoing() string {
	switch c.File {
	case Created:
		return "your lines in the file that you created are gone"
	case Deleted:
		return "the file that you deleted is back"
	case Renamed:
		return "the file has its old name again"
	}
	var parts []string
	if len(c.Added) > 0 {
		parts = append(parts, "took out "+quote(c.Added))
	}
	if len(c.Removed) > 0 {
		parts = append(parts, "put back "+quote(c.Removed))
	}
	if c.Typed {
		parts = append(parts, "kept what the person had typed there")
	}
	return fmt.Sprintf("near line %d: %s", c.From+1, strings.Join(parts, ", "))
}

// quote names some lines by the first that is not blank.
func quote(lines []string) string {
	first := ""
	for _, line := range lines {
		if first == "" {
			first = strings.TrimSpace(line)
		}
	}
	if len(lines) == 1 {
		return fmt.Sprintf("%q", clip(first, 80))
	}
	return fmt.Sprintf("%d lines from %q", len(lines), clip(first, 80))
}

func clip(text string, characters int) string {
	for i := range text {
		if characters == 0 {
			return text[:i] + "…"
		}
		characters--
	}
	return text
}

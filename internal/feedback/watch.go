package feedback

import (
	"slices"

	"hashline-ls/document"
)

// File is what the editor says of one file at one moment.
type File struct {
	Key      string
	Problems []Problem
	// Reported is the text to which the problems' lines refer, and Present the text now.
	// Both are nil for a closed file that has not been read.
	Reported, Present *document.Document
	Open              bool
	// Checked says that a server has looked at the file, so that it has no other problems than these.
	Checked bool
}

// Current returns the problems at their present lines. It leaves out those whose line has changed since the report.
func (f File) Current() []Found {
	var found []Found
	for _, problem := range f.Problems {
		if line, intact := Carry(f.Reported, f.Present, problem.Line); intact {
			problem.Line = line
			found = append(found, Found{f.Key, problem})
		}
	}
	return found
}

// Carry returns where a line of one text is in another, and whether it is there unchanged.
// Without two texts of one history it takes the line to have stayed.
func Carry(from, to *document.Document, line int) (int, bool) {
	if from == nil || to == nil || from.Len() == 0 || !from.SharesHistory(to) {
		return line, true
	}
	// A server may put a problem past the last line.
	line = min(max(line, 0), from.Len()-1)
	for _, ref := range from.Refs(line, line+1) {
		place := to.Find(ref)
		return place.Line, place.Fate == document.Intact
	}
	return line, false
}

// Watch tells which problems are new since a session began a run of patches. It is not safe for concurrent use.
type Watch struct {
	files map[string]*history
	// cold is set if a patched file had not been checked before. Its server may then have been starting,
	// and the first problems that it reports anywhere may be old ones. Only those on the patches' own lines count.
	cold bool
}

// rememberedPatches bounds the texts that are kept of one file.
const rememberedPatches = 20

// history is what a watch knows of one file.
type history struct {
	// baseline is the file before the first patch.
	baseline File
	// unknown is set if the file may have had problems that are not in the baseline.
	unknown bool
	// patches holds the text before and after each of the session's patches.
	patches [][2]*document.Document
	// told holds the new problems that the session has heard of, and that were still there at the last look.
	told File
}

// NewWatch starts a watch from the problems of all files, and the texts of the open ones.
func NewWatch(files []File) *Watch {
	w := &Watch{files: map[string]*history{}}
	for _, file := range files {
		w.files[file.Key] = &history{baseline: file}
	}
	return w
}

// Renew takes all that the editor says before another patch, as the new baseline. While the earlier patches have
// problems of their own it keeps the old one, since a syntax error can hide old problems that will come back.
func (w *Watch) Renew(files []File) {
	broken := !w.cold && slices.ContainsFunc(files, func(file File) bool {
		h := w.historyOf(file)
		return len(file.Problems) > 0 && len(w.caused(h, file, h.follow(file.Present))) > 0
	})
	renewed := map[string]*history{}
	for _, file := range files {
		h := w.historyOf(file)
		if !broken || h.lacksBaseline(file) {
			h.restart(file)
		}
		renewed[file.Key] = h
	}
	if !broken {
		w.files, w.cold = renewed, false
	}
}

// restart makes a file's present state its baseline.
func (h *history) restart(file File) {
	if present := h.follow(file.Present); present != file.Present {
		file.Reported, file.Present = present, present
	}
	h.baseline, h.unknown = file, false
}

// WillPatch takes a file as it is just before a patch, with its text.
// warm says that a server is known to be at work on files of its kind, even if it has not checked this one.
func (w *Watch) WillPatch(file File, warm bool) {
	h := w.historyOf(file)
	before := h.follow(file.Present)
	if h.baseline.Present == nil {
		h.baseline.Reported, h.baseline.Present = before, before
	}
	if !file.Checked && !h.baseline.Checked {
		h.unknown, w.cold = true, w.cold || !warm
	}
	h.patches = append(h.patches[max(0, len(h.patches)-rememberedPatches):], [2]*document.Document{before})
}

// Knows reports whether the problems that a patched file had before are known, so that all new ones can be told.
func (w *Watch) Knows(key string) bool {
	return !w.cold && w.files[key] != nil && !w.files[key].unknown
}

// Patched takes a file's text just after the patch that WillPatch announced.
func (w *Watch) Patched(key string, text *document.Document) {
	if h := w.files[key]; h != nil && len(h.patches) > 0 {
		after := h.follow(text)
		h.patches[len(h.patches)-1][1] = after
	}
}

// Shown notes that a closed file has been shown to the servers for another purpose. Some then report its old problems.
func (w *Watch) Shown(key string) {
	if w.files[key] == nil {
		w.files[key] = &history{unknown: true}
	}
}

// follow returns a text with the line identities of the file's earlier texts.
func (h *history) follow(text *document.Document) *document.Document {
	latest := h.baseline.Present
	for _, patch := range h.patches {
		for _, doc := range patch {
			if doc != nil {
				latest = doc
			}
		}
	}
	if text == nil || latest == nil || text.SharesHistory(latest) {
		return text
	}
	return latest.Follow(text.String(), text.Dialect())
}

// News returns the problems that are new and that it has not returned before. files is all that the editor says now.
func (w *Watch) News(files []File) []Found {
	var news []Found
	seen := map[string]bool{}
	for _, file := range files {
		seen[file.Key] = true
		h := w.historyOf(file)
		present := h.follow(file.Present)
		caused := w.caused(h, file, present)
		news = append(news, without(caused, present, h.told)...)
		h.told = File{Reported: present}
		for _, problem := range caused {
			h.told.Problems = append(h.told.Problems, problem.Problem)
		}
	}
	for key, h := range w.files {
		if !seen[key] {
			h.told = File{}
		}
	}
	return news
}

func (w *Watch) historyOf(file File) *history {
	if w.files[file.Key] == nil {
		// A file that has been opened since the baseline brings its old problems with it.
		w.files[file.Key] = &history{unknown: file.Open}
	}
	return w.files[file.Key]
}

// lacksBaseline reports whether problems that a file has now may have been there, unreported, all along.
func (h *history) lacksBaseline(file File) bool {
	return h.unknown || file.Open && file.Checked && !h.baseline.Checked
}

// caused returns the problems of a file that are laid to the session's patches. present is from h.follow.
func (w *Watch) caused(h *history, file File, present *document.Document) []Found {
	unsure := w.cold || h.lacksBaseline(file)
	return slices.DeleteFunc(without(file.Current(), present, h.baseline), func(problem Found) bool {
		return !h.wrote(present, problem.Line) && (unsure || file.Open && h.nearTyping(present, problem.Line))
	})
}

// without returns the problems that an earlier state of the file did not have. Each old problem accounts for one at most.
func without(problems []Found, present *document.Document, earlier File) []Found {
	type oldProblem struct {
		wasAt, isAt int
		intact      bool
	}
	old := map[string][]oldProblem{}
	for _, problem := range earlier.Problems {
		line, intact := Carry(earlier.Reported, present, problem.Line)
		old[problem.gist()] = append(old[problem.gist()], oldProblem{problem.Line, line, intact})
	}
	sameLine := func(problem Found, o oldProblem) bool { return o.intact && o.isAt == problem.Line }
	// A problem may have gone along with its line's text when that was retyped, and a slow server may still give the old numbers.
	plausible := func(problem Found, o oldProblem) bool {
		_, intact := Carry(present, earlier.Reported, problem.Line)
		return intact == o.intact || o.wasAt == problem.Line
	}
	problems = slices.Clone(problems)
	for _, accounts := range []func(Found, oldProblem) bool{sameLine, plausible} {
		problems = slices.DeleteFunc(problems, func(problem Found) bool {
			gist := problem.gist()
			i := slices.IndexFunc(old[gist], func(o oldProblem) bool { return accounts(problem, o) })
			if i >= 0 {
				old[gist] = slices.Delete(old[gist], i, i+1)
			}
			return i >= 0
		})
	}
	return problems
}

// wrote reports whether one of the session's patches wrote a line.
func (h *history) wrote(present *document.Document, line int) bool {
	return present != nil && slices.ContainsFunc(h.patches, func(patch [2]*document.Document) bool {
		_, before := Carry(present, patch[0], line)
		_, after := Carry(present, patch[1], line)
		return patch[1] != nil && after && !before
	})
}

// nearTyping reports whether someone else has changed a line, or one next to it, since the baseline was reported.
// A parser often notices a half-typed line only on the next one.
func (h *history) nearTyping(present *document.Document, line int) bool {
	for near := max(line-1, 0); near <= line+1 && near < present.Len(); near++ {
		if _, old := Carry(present, h.baseline.Reported, near); !old && !h.wrote(present, near) {
			return true
		}
	}
	return false
}

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"hashline-ls/anchors"
	"hashline-ls/document"
	"hashline-ls/edits"
)

var (
	patchesFlag = flag.Int("patches", 12_000, "how many patches the simulation sends")
	seedFlag    = flag.Uint64("seed", 1, "the simulation's first seed")
)

const patchesInWorld = 100

// commonLines makes a text full of twins.
var commonLines = []string{"}", "}", "\t}", "", "", "return err", "x", "x", "if err != nil {", "名前 😀"}

// TestSimulation sets a typist, a formatter, reloads and three agents on one document, and has the model judge each patch.
// The agents send calls in batches too. In half of the worlds, two of them share a session.
func TestSimulation(t *testing.T) {
	total := map[string]int{}
	for i := range uint64(*patchesFlag / patchesInWorld) {
		t.Run(fmt.Sprint(*seedFlag+i), func(t *testing.T) { newWorld(t, *seedFlag+i, total).run() })
	}
	t.Log(total)
	if total["landed"] < total["sent"]/3 {
		t.Error("too few patches landed to show anything")
	}
}

type world struct {
	*testing.T
	model
	rng      *rand.Rand
	server   simulated
	agents   []*agent
	notation *anchors.Notation
	tally    map[string]int
	history  []modelEdit // for undo
	resentAt int         // when the server last got a whole text
	serial   int
	trail    []string // what has happened, for a failure's message
}

func newWorld(t *testing.T, seed uint64, tally map[string]int) *world {
	w := &world{T: t, rng: rand.New(rand.NewPCG(seed, 7)), tally: tally}
	name := anchors.Names[seed%6]
	scheme, err := anchors.New(anchors.Options{Scheme: name})
	must(t, err)
	w.notation, w.ending = scheme.Notation(), []string{"\n", "\r\n"}[w.rng.IntN(2)]
	var text string
	for range 10 + w.rng.IntN(80) {
		text += w.someLine() + "\n"
	}
	text = w.replace(0, 0, text).text
	sessions := []string{"ann", "bob", "cy"}
	if seed/6%2 == 0 {
		p := newProject(t)
		p.patience = 2 * time.Second
		w.server = &overLSP{p.editor(options(object{"scheme": name, "attach": false})).open("untitled:world", text), w}
	} else {
		w.server = &inLibrary{w, scheme, document.New(text, document.LSP), map[string]*edits.Memory{}}
		sessions = []string{"ann", sharedSession, sharedSession}
	}
	for i, name := range []string{"ann", "bob", "cy"} {
		w.agents = append(w.agents, &agent{name: name, session: sessions[i], names: map[string]sight{}})
	}
	return w
}

func (w *world) note(format string, args ...any) {
	w.trail = append(w.trail, fmt.Sprintf(format, args...))
}

func (w *world) fail(format string, args ...any) {
	w.Errorf("%s\nafter:\n%s", fmt.Sprintf(format, args...), strings.Join(w.trail[max(0, len(w.trail)-40):], "\n"))
}

func (w *world) uniqueLine() string {
	w.serial++
	return fmt.Sprintf("<%d>", w.serial)
}

func (w *world) someLine() string {
	if w.rng.IntN(3) == 0 {
		return w.uniqueLine()
	}
	return commonLines[w.rng.IntN(len(commonLines))]
}

func (w *world) run() {
	for goal := w.tally["sent"] + patchesInWorld; w.tally["sent"] < goal && !w.Failed(); {
		a := w.agents[w.rng.IntN(len(w.agents))]
		switch roll := w.rng.IntN(100); {
		case roll < 45:
			w.typeSomething()
		case roll < 47:
			w.format(roll == 45)
		case roll < 62:
			w.read(a)
		default:
			w.act(a)
		}
		if !w.Failed() && w.server.content() != textOf(w.cells) {
			w.fail("the editor has %q, and the model %q", w.server.content(), textOf(w.cells))
		}
	}
}

func (w *world) send(edit modelEdit) {
	text := w.server.content()
	w.note("type %q|%q -> %q|%q on line %d", text[max(0, edit.from-12):edit.from], text[edit.from:edit.to], edit.text,
		text[edit.to:min(len(text), edit.to+12)], strings.Count(text[:edit.from], "\n")+1)
	w.server.typeAt(edit.from, edit.to, edit.text)
	w.tally["keystrokes"]++
}

func (w *world) typeOver(from, to int, text string) {
	w.history = append(w.history, w.replace(from, to, text))
	w.send(w.history[len(w.history)-1])
}

func (w *world) typeSomething() {
	lines := w.lines()
	i := w.rng.IntN(len(lines))
	line, last := lines[i], lines[min(i+w.rng.IntN(4), len(lines)-1)]
	within := line.start + w.rng.IntN(line.end-line.start+1)
	block := strings.ReplaceAll(textOf(w.cells[line.start:last.end+1]), w.ending, "\n")
	switch roll := w.rng.IntN(10); {
	case roll < 2 && len(w.history) > 0:
		w.send(w.undo(w.history[len(w.history)-1]))
		w.history = w.history[:len(w.history)-1]
	case roll < 4:
		w.typeOver(within, within, []string{"x", "}", "\t", "é", "\n", "\n"}[w.rng.IntN(6)])
	case roll < 5:
		reach := []int{3, 3, 25}[w.rng.IntN(3)]
		w.typeOver(within, min(within+1+w.rng.IntN(reach), lines[len(lines)-1].end), []string{"", "", "", "\n", "}"}[w.rng.IntN(5)])
	case roll < 6:
		w.typeOver(line.end, line.end, "\n"+w.someLine())
	case roll < 7 || len(lines) < 10:
		w.typeOver(line.start, line.start, block)
	default:
		if w.typeOver(line.start, last.end+1, ""); roll == 9 { // cut, and paste elsewhere
			lines = w.lines()
			to := lines[w.rng.IntN(len(lines))].start
			w.typeOver(to, to, block)
		}
	}
}

// format changes some lines, and sends only the whole result. It makes no twins, since two texts could not tell them.
func (w *world) format(reload bool) {
	for range w.rng.IntN(5) {
		lines := w.lines()
		line := lines[w.rng.IntN(len(lines))]
		switch roll := w.rng.IntN(3); {
		case roll == 0 && len(lines) > 10:
			w.replace(line.start, line.end+1, "")
		case roll == 1:
			w.replace(line.end, line.end, w.uniqueLine())
		default:
			w.replace(line.start, line.start, w.uniqueLine()+"\n")
		}
	}
	w.now++
	w.history, w.resentAt = nil, w.now
	w.note("resend %q", textOf(w.cells))
	w.tally["whole texts"]++
	w.server.replaceAll(textOf(w.cells), reload)
}

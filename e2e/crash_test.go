package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var crashesFlag = flag.Int("crash-worlds", 4, "how many worlds the simulation with crashes runs")

// TestSimulationWithCrashes sends patches through real processes: the command line, the cache, the disk and an editor's
// server, any of which is killed at random, while a person types and saves and another program writes.
//
// The model is simple and knows nothing of the server. Every line has a number for life, and every change adds a new word
// to one line. So each word must end up on its own line exactly once, and a patch's two words must come together.
func TestSimulationWithCrashes(t *testing.T) {
	total := map[string]int{}
	for i := range uint64(*crashesFlag) {
		t.Run(fmt.Sprint(*seedFlag+i), func(t *testing.T) {
			w := &crashWorld{project: newProject(t), rng: rand.New(rand.NewPCG(*seedFlag+i, 11)), tally: total, words: map[string]int{}}
			w.run()
		})
	}
	t.Log(total)
	if *crashesFlag > 0 && (total["landed"] < total["sent"]/4 || total["kills"] == 0) {
		t.Error("too little happened to show anything")
	}
}

const crashLines, crashSteps = 12, 80

type crashWorld struct {
	*project
	rng    *rand.Rand
	tally  map[string]int
	editor *editor
	server *exec.Cmd
	buffer *buffer // nil while the file is closed
	rows   map[string]string
	serial int
	// words must be on their lines. The pairs in doubt must both be there or both be absent.
	words   map[string]int
	inDoubt [][2]string
	refused []string
}

func (w *crashWorld) run() {
	var text string
	for line := range crashLines {
		text += fmt.Sprintf("%d:\n}\n", line)
	}
	w.write("open.txt", text)
	w.write("shut.txt", text)
	w.editor, w.server = w.process()
	for step := 0; step < crashSteps && !w.t.Failed(); step++ {
		switch roll := w.rng.IntN(100); {
		case roll < 25:
			w.typeWord()
		case roll < 35:
			w.writeWord()
		case roll < 45:
			w.toggle(roll < 40)
		case roll < 60 || w.rows == nil:
			w.rows = map[string]string{"open.txt": w.cli("read", "open.txt"), "shut.txt": w.cli("read", "shut.txt")}
		default:
			w.patch()
		}
	}
	w.judge()
}

func (w *crashWorld) word(kind string) string {
	w.serial++
	return fmt.Sprintf("<%s%d>", kind, w.serial)
}

func lineEnd(text string, line int) int {
	return regexp.MustCompile(fmt.Sprintf(`(?m)^%d:.*$`, line)).FindStringIndex(text)[1]
}

// The other program has every third line to itself, so that nothing conflicts.
func (w *crashWorld) sharedLine() int { return 3*w.rng.IntN(crashLines/3) + 1 + w.rng.IntN(2) }

func (w *crashWorld) typeWord() {
	if b := w.buffer; b != nil {
		line, word := w.sharedLine(), w.word("typed")
		b.do(func() {
			at := lineEnd(b.text, line)
			b.splice(at, at, word+strings.Repeat("\n}", w.rng.IntN(2)))
		})
		b.settle()
		w.words[word] = line
	}
}

func (w *crashWorld) writeWord() {
	w.cli("read", "shut.txt", "--session=probe") // A patch that was cut short is put right before the files move on.
	name := []string{"open.txt", "shut.txt"}[w.rng.IntN(2)]
	line, word, text := 3*w.rng.IntN(crashLines/3), w.word("written"), readFile(w.t, w.root+"/"+name)
	at := lineEnd(text, line)
	must(w.t, os.Rename(w.write("draft", text[:at]+word+text[at:]), w.root+"/"+name))
	w.words[word] = line
}

// toggle opens the file, or saves it and maybe closes it.
func (w *crashWorld) toggle(closes bool) {
	switch {
	case w.buffer == nil:
		w.buffer = w.editor.openFile(w.root + "/open.txt")
	case w.buffer.save() && closes:
		w.buffer.close()
		w.buffer.settle()
		w.buffer = nil
	}
}

func (w *crashWorld) patch() {
	line, pair := w.sharedLine(), [2]string{w.word("patched"), w.word("patched")}
	var files []object
	for i, name := range []string{"open.txt", "shut.txt"} {
		row := regexp.MustCompile(fmt.Sprintf(`(?m)^(\d+[a-z]{2})\|(%d:.*)$`, line)).FindStringSubmatch(w.rows[name])
		files = append(files, object{"path": name, "edits": replace(row[1], row[2]+pair[i])})
	}
	request, _ := json.Marshal(object{"files": files})
	agent, output := w.command("apply"), new(strings.Builder)
	agent.Stdin, agent.Stdout, agent.Stderr = strings.NewReader(string(request)), output, output
	must(w.t, agent.Start())
	victim := w.rng.IntN(6)
	if victim < 2 {
		time.Sleep(time.Duration(w.rng.IntN(12_000)) * time.Microsecond)
		w.tally["kills"]++
	}
	switch victim {
	case 0:
		_ = agent.Process.Kill()
	case 1:
		w.restart()
	}
	err := agent.Wait()
	w.tally["sent"]++
	switch {
	case err == nil:
		w.tally["landed"]++
		w.words[pair[0]], w.words[pair[1]] = line, line
	case strings.Contains(output.String(), "nothing was changed"):
		w.refused = append(w.refused, pair[:]...)
	default:
		w.inDoubt = append(w.inDoubt, pair)
		w.cli("read", "open.txt", "--session=probe") // This waits for a request that has outlived its agent.
	}
}

func (w *crashWorld) restart() {
	must(w.t, w.server.Process.Kill())
	<-w.editor.conn.Done()
	_ = w.server.Wait()
	w.editor, w.server = w.process()
	if w.buffer != nil {
		w.buffer = w.editor.restore(w.buffer)
	}
}

func (w *crashWorld) judge() {
	w.cli("read", "open.txt")
	texts := []string{readFile(w.t, w.root+"/open.txt"), readFile(w.t, w.root+"/shut.txt")}
	if w.buffer != nil && w.buffer.save() {
		texts[0] = w.buffer.content()
	} else if w.buffer != nil {
		w.tally["questions"]++ // The editor will ask, so both versions count.
		texts = append(texts, w.buffer.content())
	}
	has := func(word string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, word) })
	}
	for word, line := range w.words {
		inPlace := regexp.MustCompile(fmt.Sprintf(`(?m)^%d:.*%s`, line, word))
		misplaced := func(text string) bool { return strings.Count(text, word) != len(inPlace.FindAllString(text, 1)) }
		if !has(word) || slices.ContainsFunc(texts, misplaced) {
			w.t.Errorf("%s is not on line %d, once, in %q", word, line, texts)
		}
	}
	for _, pair := range w.inDoubt {
		if has(pair[0]) != has(pair[1]) {
			w.t.Errorf("half of the patch %v is in %q", pair, texts)
		}
	}
	if i := slices.IndexFunc(w.refused, has); i >= 0 {
		w.t.Errorf("%s was refused, and is in %q", w.refused[i], texts)
	}
	left, _ := os.ReadDir(w.root)
	same(w.t, len(left), 2)
}

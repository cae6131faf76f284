package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/uri"

	"hashline-ls/anchors"
	"hashline-ls/document"
	"hashline-ls/edits"
	"hashline-ls/internal/api"
	"hashline-ls/internal/config"
	"hashline-ls/internal/plaintext"
	"hashline-ls/internal/state"
	"hashline-ls/internal/workspace"
)

// TestCases runs each script in testdata/cases, whose README has the commands, under every scheme and in every mode.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/cases/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		for _, file := range archive.Files {
			t.Run(filepath.Base(path)+"/"+file.Name, func(t *testing.T) {
				t.Parallel()
				for _, scheme := range anchors.Names {
					for _, mode := range []string{"offer", "push", "disk", "library"} {
						t.Run(scheme+"/"+mode, func(t *testing.T) { runCase(t, string(file.Data), scheme, mode) })
					}
				}
			})
		}
	}
}

type stage struct {
	*project
	options       config.Options
	mode, session string
	path          string
	buffer        *buffer  // nil on disk
	library       *library // nil in the other modes
	dialect       document.Dialect
	name          string
	seen          map[int]string
	last          result
	unexpected    bool // the last patch was refused, and the script has not said so
}

func runCase(t *testing.T, script, scheme, mode string) {
	s := &stage{project: newProject(t), mode: mode, session: "agent", name: "f.txt", dialect: document.Disk}
	if mode == "library" {
		s.library = &library{s, map[string]*document.Document{}, map[[2]string]*edits.Memory{}}
	}
	s.options.Scheme = scheme
	for line := range strings.Lines(script) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if verb == "only" && !slices.ContainsFunc(strings.Fields(rest), func(word string) bool {
			return word == scheme || word == mode || word == "editor" && s.inEditor() || word == "disk" && !s.inEditor()
		}) {
			return
		}
		if verb == "" || verb == "#" || verb == "only" {
			continue
		}
		if t.Log(strings.TrimSpace(line)); s.unexpected && verb != "refused" {
			break
		}
		s.step(verb, s.expand(rest))
	}
	if s.unexpected {
		t.Fatal(s.last.Text)
	}
}

func (s *stage) inEditor() bool { return s.mode == "offer" || s.mode == "push" }

func (s *stage) step(verb, rest string) {
	t := s.t
	switch verb {
	case "open":
		s.path = s.write(s.name, s.literal(rest))
		if s.inEditor() {
			s.buffer = s.editor(options(object{"scheme": s.options.Scheme})).openFile(s.path)
		}
	case "name":
		s.name = rest
	case "vim":
		s.dialect = document.Vim
	case "remove":
		must(t, os.Remove(s.path))
	case "other", "holds":
		name, text, _ := strings.Cut(rest, " ")
		if verb == "other" {
			s.write(name, s.literal(text))
		} else {
			same(t, readFile(t, filepath.Join(s.root, name)), s.literal(text))
		}
	case "grep":
		s.show("grep", object{"pattern": rest})
	case "outline":
		s.show("read", object{"outline": true})
	case "block":
		s.show("read", object{"anchor": rest})
	case "column":
		var line, column int
		_, _ = fmt.Sscan(rest, &line, &column)
		s.show("read", object{"offset": line, "column": column})
	case "omits":
		if strings.Contains(s.last.Text, rest) {
			t.Fatalf("%q is in:\n%s", rest, s.last.Text)
		}
	case "session":
		s.session = rest
	case "read":
		offset, limit := 1, 0
		_, _ = fmt.Sscan(rest, &offset, &limit)
		s.show("read", object{"offset": offset, "limit": limit})
	case "type":
		var from, to position
		span, text, _ := strings.Cut(rest, " ")
		_, err := fmt.Sscanf(span, "%d:%d-%d:%d", &from.Line, &from.Character, &to.Line, &to.Character)
		must(t, err)
		before := s.text()
		start, end := plaintext.Offset(before, from.Line-1, from.Character), plaintext.Offset(before, to.Line-1, to.Character)
		if s.buffer == nil {
			s.write(s.name, before[:start]+s.literal(text)+before[end:])
		} else {
			s.buffer.typeAt(start, end, s.literal(text))
		}
	case "resend", "reopen":
		if s.buffer != nil && verb == "resend" {
			s.buffer.resend(s.literal(rest))
		} else if s.write(s.name, s.literal(rest)); s.buffer != nil {
			s.buffer.close()
			s.buffer = s.buffer.openFile(s.path)
		}
	case "edits":
		s.patch(object{"edits": json.RawMessage(rest)})
	case "patch":
		s.patch(object{"patch": s.literal(rest)})
	case "refused":
		same(t, s.last.Code, rest)
		contains(t, s.last.Text, rest+": nothing was changed")
		s.unexpected = false
	case "text":
		same(t, s.text(), s.literal(rest))
	case "says":
		contains(t, s.last.Text, rest)
	case "suggests":
		same(t, strings.Join(s.last.Candidates, " "), rest)
	case "warned":
		var codes []string
		for _, warning := range s.last.Warnings {
			codes = append(codes, warning.Code)
		}
		same(t, strings.Join(codes, " "), rest)
	default:
		t.Fatalf("unknown command %q", verb)
	}
}

func (s *stage) show(request string, params object) {
	s.last = lands(s.t, s.request(request, params))
	if s.seen == nil {
		s.seen = s.rows(s.last.Text)
	}
}

// literal reads a quoted string, or words that each stand for a line.
func (s *stage) literal(text string) string {
	if !strings.HasPrefix(text, `"`) {
		return strings.Join(strings.Fields(text), "\n") + "\n"
	}
	value, err := strconv.Unquote(text)
	must(s.t, err)
	return value
}

func (s *stage) text() string {
	if s.buffer == nil {
		content, _ := os.ReadFile(s.path) // a missing file reads as empty
		return string(content)
	}
	return s.buffer.content()
}

func (s *stage) scheme() anchors.Scheme {
	scheme, err := anchors.New(s.options.Options)
	must(s.t, err)
	return scheme
}

func (s *stage) rows(text string) map[int]string {
	rows, notation := map[int]string{}, s.scheme().Notation()
	for line := range strings.Lines(text) {
		if anchor, isRow := notation.RowAnchor(line); isRow {
			rows[anchor.Number] = notation.Format(anchor)
		}
	}
	return rows
}

var placeholder = regexp.MustCompile(`\$(reply|now|tag|long|)(\d+)|\$\|`)

func (s *stage) expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		parts, notation := placeholder.FindStringSubmatch(match), s.scheme().Notation()
		number, _ := strconv.Atoi(parts[2])
		var value string
		switch {
		case match == "$|":
			value = notation.Separator()
		case parts[1] == "long":
			value = strings.Repeat("x", number)
		case parts[1] == "now":
			value = notation.Format(anchors.Of(s.scheme(), document.New(s.text(), document.Disk), number-1))
		case parts[1] == "reply":
			value = s.rows(s.last.Text)[number]
		case parts[1] == "tag":
			value = strings.TrimLeft(s.seen[number], "0123456789:#")
		default:
			value = s.seen[number]
		}
		if value == "" {
			s.t.Fatalf("%s was not shown in:\n%s", match, s.last.Text)
		}
		return value
	})
}

func (s *stage) patch(params object) {
	before := s.text()
	params["push"] = s.mode != "offer"
	s.last = s.request("apply", params)
	s.unexpected = s.last.Code != ""
	if s.unexpected {
		same(s.t, s.text(), before)
	} else if s.mode == "offer" {
		same(s.t, s.buffer.applyEdit(&s.last.workspaceEdit), true)
	}
}

func (s *stage) request(name string, params object) result {
	if s.library != nil {
		return s.library.request(name, params)
	}
	params["session"], params["textDocument"] = s.session, object{"uri": uri.File(s.path)}
	if s.buffer != nil {
		return s.buffer.ask(name, params)
	}
	// Each request gets a workspace of its own, as each command does.
	settings, err := s.options.Check()
	must(s.t, err)
	w := workspace.New(workspace.Config{Roots: []string{s.root}, Settings: settings, State: state.At(s.state)})
	if name == "read" {
		return direct(s.t, w.Read, params)
	}
	return direct(s.t, w.Apply, params)
}

func direct[Params, Result any](t testing.TB, request func(context.Context, workspace.Caller, *Params) (*Result, error), given object) (r result) {
	data, err := json.Marshal(given)
	must(t, err)
	var answer any
	params := new(Params)
	err = api.Decode(data, params)
	if err == nil {
		answer, err = request(t.Context(), workspace.Caller{Agent: true}, params)
	}
	if refusal, refused := errors.AsType[*edits.Refusal](err); refused {
		answer, err, r.Text = refusal, nil, refusal.Text
	}
	must(t, err)
	data, err = json.Marshal(answer)
	must(t, errors.Join(err, json.Unmarshal(data, &r)))
	return r
}

func loadVectors[Case any](t *testing.T, name string) []Case {
	var file struct{ Cases []Case }
	data, err := os.ReadFile("../testdata/vectors/" + name)
	must(t, errors.Join(err, json.Unmarshal(data, &file)))
	if len(file.Cases) == 0 {
		t.Fatal("no vectors")
	}
	return file.Cases
}

func TestEditVectors(t *testing.T) {
	for _, c := range loadVectors[struct {
		Name, Scheme, Text, Patch, Expect string
		Edits                             json.RawMessage
		Read                              bool
		Error                             []string
	}](t, "edits.json") {
		t.Run(c.Name, func(t *testing.T) {
			p := newProject(t)
			b := p.editor(options(object{"scheme": c.Scheme})).openFile(p.write("f.txt", c.Text))
			if c.Read {
				b.anchors()
			}
			r := b.request("apply", object{"textDocument": object{"uri": b.uri, "version": b.version}, "edits": c.Edits, "patch": c.Patch})
			if !slices.Contains(c.Error, r.Code) {
				b.applyEdit(new(lands(t, r).workspaceEdit))
				same(t, c.Error == nil || c.Expect != "", true)
				same(t, b.content(), c.Expect)
			}
		})
	}
}

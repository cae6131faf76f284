package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

// includes reports whether a JSON value has all that an example shows of it.
func includes(value, example any) bool {
	switch example := example.(type) {
	case object:
		fields, _ := value.(object)
		for name, field := range example {
			if !includes(fields[name], field) {
				return false
			}
		}
		return true
	case []any:
		items, _ := value.([]any)
		for i := range example {
			if len(items) != len(example) || !includes(items[i], example[i]) {
				return false
			}
		}
		return true
	}
	return value == example
}

func TestTheProtocolPagesExamples(t *testing.T) {
	page, e := readFile(t, "../docs/protocol.md"), newProject(t).editor(nil)
	e.open("untitled:list", regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(page)[1])
	var answer any
	checked := 0
	for _, message := range regexp.MustCompile(`(?m)^// (\S+)\n(\{.*(?:\n  .*)*)`).FindAllStringSubmatch(page, -1) {
		var body any
		must(t, json.Unmarshal([]byte(message[2]), &body))
		switch kind := message[1]; kind {
		case "textDocument/didChange":
			e.notify(kind, body)
		case "result", "error":
			if checked++; !includes(answer, body) {
				t.Errorf("the page says %s, and the server %v", message[2], answer)
			}
		default:
			answer = nil
			if failure := e.call(kind, body, &answer); failure != nil {
				answer = describeError(t, failure)
			}
		}
	}
	same(t, checked, 3)
}

func describeError(t *testing.T, failure *jsonrpc2.Error) object {
	var data any
	must(t, json.Unmarshal(failure.Data, &data))
	return object{"code": float64(failure.Code), "data": data}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	var page, source string
	for _, name := range []string{"protocol", "ops", "feedback"} {
		page += readFile(t, "../docs/"+name+".md")
	}
	for _, name := range []string{"edits/refusal", "edits/warnings", "internal/api/api", "internal/api/language"} {
		source += readFile(t, "../"+name+".go")
	}
	code := regexp.MustCompile(`\b[EW]_[A-Z_]+`)
	contains(t, page, code.FindAllString(source, -1)...)
	contains(t, source, code.FindAllString(page, -1)...)
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(pages, "../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^)#]+)`).FindAllStringSubmatch(readFile(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil && !strings.Contains(link[1], "://") {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

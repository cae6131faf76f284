package mcpserver

import (
	"fmt"
	"strings"

	"hashline-ls/anchors"
	"hashline-ls/document"
	"hashline-ls/internal/config"
)

// The tools' names.
const (
	readName   = "hashline_read"
	editName   = "hashline_edit"
	grepName   = "hashline_grep"
	filesName  = "hashline_files"
	lookupName = "hashline_lookup"
)

const instructions = "The user may have files open with unsaved work, and may be typing in them, so the disk can be out of date. " +
	"Read, search and edit with the hashline tools: they see the editor's text, and never overwrite the user's changes."

// sample is the file in the descriptions' example.
const sample = "func area(r float64) float64 {\n\treturn 3 * r * r\n}\n"

const rangeEnd = `The range's last line, or "block" for the end of the function, statement or section that starts on anchor. ` +
	"To take its comment or decorators along, anchor on their first line. Without end, one line."

// Tool describes a tool to a client.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	InputSchema map[string]any `json:"inputSchema"`
	Annotations map[string]any `json:"annotations"`
	Meta        map[string]any `json:"_meta"`
}

// Tools returns the tools that the settings allow, as tools/list gives them.
func Tools(settings *config.Settings) []Tool {
	tools := []Tool{readTool(settings), editTool(settings), filesTool(), lookupTool()}
	if settings.Grep {
		tools = append(tools, grepTool())
	}
	for i := range tools {
		// Without this, Claude Code shows a model only the tool's name until it searches for the tool.
		tools[i].Meta = fields{"anthropic/alwaysLoad": true}
	}
	return tools
}

// schema is a JSON Schema. These have no unions or references, which some hosts refuse.
type schema map[string]any

func field(kind, description string) schema { return schema{"type": kind, "description": description} }

func choice(values ...string) schema { return schema{"type": "string", "enum": values} }

func list(items schema) schema { return schema{"type": "array", "items": items} }

func object(properties schema, required ...string) schema {
	result := schema{"type": "object", "properties": properties}
	if len(required) > 0 {
		result["required"] = required
	}
	return result
}

// arguments is the schema of a tool's input, which always takes a session.
func arguments(properties schema, required ...string) schema {
	properties["session"] = field("string", "Only for one of several agents: its own name, the same in every call.")
	return object(properties, required...)
}

func filePath() schema { return field("string", "Absolute, or relative to the project.") }

func readOnly(title string) fields {
	return fields{"title": title, "readOnlyHint": true, "openWorldHint": false}
}

// example returns the sample's rows, and the anchor of its second line.
func example(scheme anchors.Scheme) (rows, anchor string) {
	doc, notation := document.New(sample, document.Disk), scheme.Notation()
	return string(notation.AppendRows(nil, doc, 0, scheme.Tags(doc, 0, doc.Len()))), notation.Format(anchors.Of(scheme, doc, 1))
}

func readTool(settings *config.Settings) Tool {
	rows, anchor := example(settings.Scheme)
	return Tool{
		Name: readName,
		Description: fmt.Sprintf("Read a text file as the user's editor has it, unsaved work included. Each row is an anchor, %q and the line:\n%s"+
			"Pass anchors such as %s to hashline_edit. They stay good while other lines are added, changed or removed.",
			settings.Scheme.Notation().Separator(), rows, anchor),
		InputSchema: arguments(schema{
			"path":    filePath(),
			"offset":  field("integer", "The first line, counted from 1."),
			"limit":   field("integer", "How many lines. The default is a page."),
			"outline": field("boolean", "Only the first line and length of each function, class or section."),
			"anchor":  field("string", "Only the block that starts on this line, with its comment."),
			"column":  field("integer", "With offset: the rest of a clipped line, from this column."),
		}, "path"),
		Annotations: readOnly("Read with anchors"),
	}
}

func editTool(settings *config.Settings) Tool {
	_, anchor := example(settings.Scheme)
	description := []string{
		"Edit files by the anchors that a read, a search or an earlier edit showed. For example:",
		fmt.Sprintf(`{"files":[{"path":"area.go","edits":[{"op":"replace","anchor":%q,"lines":["\treturn math.Pi * r * r"]}]}]}`, anchor),
		"Send a whole change in one call. Every op addresses the text as you saw it; all land or none. Copy anchors exactly. " +
			"Never retype unchanged lines: move, copy or indent them. The reply shows fresh anchors. So does a refusal: retry from its rows.",
		"Ops and their fields (? is optional):",
		"replace: anchor, end?, lines. delete: anchor, end?",
		"insert_before, insert_after: anchor (or BOF, EOF), lines",
		"move, copy: anchor, end?, to, toPath?",
		"indent: anchor, end?, by",
		"write: lines. Creates a file, or replaces one that you have read whole.",
		"rename_file: toPath. delete_file: read the file first.",
		"rename_symbol (alone): anchor, oldText, newText. Renames a name on that line everywhere, by the editor's language server.",
	}
	kinds := []string{"replace", "delete", "insert_before", "insert_after", "move", "copy", "indent", "write", "rename_file", "delete_file", "rename_symbol"}
	op := schema{
		"anchor":  field("string", "The line, or the first of a range."),
		"end":     field("string", rangeEnd),
		"lines":   schema{"type": "array", "items": schema{"type": "string"}, "description": "Only the new lines, with their indentation, without anchors."},
		"to":      field("string", "The line to put them after, or BOF or EOF."),
		"toPath":  field("string", "The other file, which is created if it is missing; or the new name."),
		"by":      field("integer", "Levels; negative goes back."),
		"oldText": schema{"type": "string"},
		"newText": schema{"type": "string"},
		"literal": field("boolean", "Only when a refusal suggests it."),
	}
	file := schema{"path": filePath()}
	if settings.ReplaceText {
		description = append(description, "replace_text: oldText, newText, all?, word?, anchor?, end?. Needs no read. Without all, it must match once.")
		kinds = append(kinds, "replace_text")
		op["all"] = field("boolean", "Every match.")
		op["word"] = field("boolean", "Whole words only.")
		file["glob"] = field("string", "In place of path: send replace_text ops to every file that matches, such as *.go.")
	}
	op["op"] = choice(kinds...)
	file["edits"] = list(object(op, "op"))
	return Tool{
		Name:        editName,
		Description: strings.Join(description, "\n"),
		InputSchema: arguments(schema{
			"files": list(object(file, "edits")),
			"why":   field("string", "One line for the user, who reviews the change."),
			"undo":  field("boolean", "Alone: take back your last edit."),
			"save":  field("boolean", "Also save the user's unsaved work in these files. With no edits, only save."),
		}),
		Annotations: fields{"title": "Edit by anchors", "readOnlyHint": false, "destructiveHint": true, "openWorldHint": false},
	}
}

func grepTool() Tool {
	return Tool{
		Name: grepName,
		Description: "Search the project, unsaved work included, honouring .gitignore. The anchors of the matches work in hashline_edit without a read. " +
			"For example:\n" + `{"pattern":"func area\\(","glob":"*.go","context":2}`,
		InputSchema: arguments(schema{
			"pattern":    field("string", "A regular expression (RE2: no lookaround), matched against one line at a time."),
			"literal":    field("boolean", "Take the pattern as plain text."),
			"ignoreCase": schema{"type": "boolean"},
			"path":       field("string", "A file or folder to search in."),
			"glob":       field("string", "Only files that match, such as *.go or src/**/*.{ts,tsx}."),
			"context":    field("integer", "Lines to show on either side of a match."),
			"before":     field("integer", "Lines to show before it."),
			"after":      field("integer", "Lines to show after it."),
			"filesOnly":  field("boolean", "Only name the files that match."),
			"limit":      field("integer", "The most matches. The default is 100."),
		}, "pattern"),
		Annotations: readOnly("Search with anchors"),
	}
}

func filesTool() Tool {
	return Tool{
		Name: filesName,
		Description: "List the project's files, honouring .gitignore. Marks those that are open, unsaved, in conflict or active in the user's editor, " +
			"and says where the user's cursor or selection is.",
		InputSchema: arguments(schema{
			"path": field("string", "A folder to list."),
			"glob": field("string", "Only files that match, such as *.go."),
		}),
		Annotations: readOnly("List files"),
	}
}

func lookupTool() Tool {
	return Tool{
		Name:        lookupName,
		Description: "Ask the language servers in the user's editor for a name's definition or references, or for errors and warnings. Gives rows with anchors.",
		InputSchema: arguments(schema{
			"what":   choice("definition", "references", "problems"),
			"path":   field("string", "The file. For problems, leave it out to get all."),
			"anchor": field("string", "A line that has the name."),
			"name":   field("string", "The name."),
		}, "what"),
		Annotations: readOnly("Ask the language servers"),
	}
}

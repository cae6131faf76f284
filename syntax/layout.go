package syntax

import "strings"

// layout checks the indentation of Python and YAML, where it has meaning.
type layout struct {
	parser parserKind
	// partial is set if the text starts inside a file, and so perhaps indented.
	partial bool
	// levels holds the indentation of each open block.
	levels []int
	// header is the line that ends the last statement, if that needs an indented block. Otherwise it is nil.
	header    *Fault
	continued bool
}

// add takes the next line, and returns its fault, if any.
func (l *layout) add(number int, current *line) *Fault {
	if l.parser != pythonParser && l.parser != yamlParser || current.code == "" {
		return nil
	}
	if current.startDepth == 0 && !current.inText() && !l.continued {
		if fault := l.startStatement(number, current); fault != nil {
			return fault
		}
	}
	l.continued, l.header = current.continued, nil
	if l.parser == pythonParser && current.endDepth == 0 && current.last == ":" {
		l.header = &Fault{Line: number, Message: "no indented block follows"}
	}
	return nil
}

func (l *layout) startStatement(number int, current *line) *Fault {
	if len(l.levels) == 0 {
		l.levels = []int{0}
		if l.partial {
			l.levels[0] = current.indent
		}
	}
	switch innermost := l.levels[len(l.levels)-1]; {
	case current.indent <= innermost && l.header != nil:
		return l.header
	case current.indent > innermost && l.header == nil && l.parser == pythonParser:
		return &Fault{Line: number, Message: "this line is indented, but no block starts above it"}
	case current.indent > innermost:
		l.levels = append(l.levels, current.indent)
	}
	for len(l.levels) > 1 && current.indent < l.levels[len(l.levels)-1] {
		l.levels = l.levels[:len(l.levels)-1]
	}
	if current.indent != l.levels[len(l.levels)-1] {
		return &Fault{Line: number, Message: "this line's indentation matches no block around it"}
	}
	// What follows the dash of a YAML item starts a block of its own.
	for code := current.code; l.parser == yamlParser && len(code) > 2 && isOneOf(code[0], "-?:") && code[1] == ' '; {
		code = strings.TrimLeft(code[1:], " ")
		if code != "" && (isListItem(code) || yamlKeyLength(code) > 0) {
			l.levels = append(l.levels, current.indent+len(current.code)-len(code))
		}
	}
	return nil
}

// finish returns the fault of a text that ends here, if it has one.
func (l *layout) finish() *Fault { return l.header }

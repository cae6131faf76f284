package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hashline-ls/document"
)

var (
	errNoLine      = errors.New("there is no such line")
	errBlank       = errors.New("it is blank")
	errComment     = errors.New("it is a comment, and a block starts at the code below it")
	errInText      = errors.New("it is inside a string or a comment")
	errCloses      = errors.New("it ends a block and starts none")
	errLabel       = errors.New("it is a label")
	errNotClosed   = errors.New("what it opens is never closed")
	errConditional = errors.New("it starts and ends under different `#if` directives")
)

// BlockEnd returns the last line of the block that starts on a line: a declaration, a statement with its else branches,
// a JSON or YAML value, a Markdown section. A statement of one line is a block too.
// If the end is in doubt, the error gives the reason, as a clause about the line.
func (l *Language) BlockEnd(doc *document.Document, line int) (int, error) {
	if line < 0 || line >= doc.Len() {
		return 0, errNoLine
	}
	return l.readerAt(doc, line).blockEnd(line)
}

func (r *reader) blockEnd(start int) (int, error) {
	switch first := r.line(start); {
	case first.blank:
		return 0, errBlank
	case first.inText():
		return 0, errInText
	case first.directive:
		return r.directiveEnd(start)
	case first.code == "":
		return 0, errComment
	case r.statements == atHeading:
		return r.markdownEnd(start)
	case first.lowDepth < first.startDepth && first.endDepth == first.lowDepth:
		return 0, errCloses
	case r.isLabel(first):
		return 0, errLabel
	}
	return r.statementEnd(start)
}

// statement is a block whose end is being looked for.
type statement struct {
	first *line
	// head is its first line that is no decorator.
	head *line
	// depth is that of the code around it.
	depth int
}

func (r *reader) statementEnd(start int) (int, error) {
	first := r.line(start)
	s := statement{first: first, head: first, depth: first.lowDepth}
	for last := start; ; {
		var err error
		last, err = r.closingLine(s, start, last)
		if err != nil {
			return 0, err
		}
		next := r.nextCode(last + 1)
		goesOn := false
		if next < r.doc.Len() {
			goesOn, err = r.goesOn(s, last, next)
		}
		if err != nil {
			return 0, err
		}
		if !goesOn {
			return last, r.checkEnd(start, last)
		}
		if r.isDecorator(s.head, r.line(last)) {
			s.head = r.line(next)
		}
		last = next
	}
}

// closingLine returns the first line, from the given one on, that leaves nothing of the statement open.
func (r *reader) closingLine(s statement, start, from int) (int, error) {
	for number := from; number < r.doc.Len(); number++ {
		switch l := r.line(number); {
		case l.fault != nil:
			return 0, fmt.Errorf("on line %d, %s", l.fault.Line+1, l.fault.Message)
		case l.lowDepth < s.depth:
			return 0, fmt.Errorf("its last line, %d, also closes the block around it", number+1)
		case number > start && l.separates && r.mayBeInList(s) && l.lowDepth == s.depth && l.endDepth > s.depth:
			return 0, fmt.Errorf("its last line, %d, also starts the next block", number+1)
		case l.endDepth <= s.depth && !l.continued && !l.directive:
			return number, nil
		}
	}
	return 0, errNotClosed
}

// mayBeInList reports whether brackets may be open around a statement, even above where scanning began.
func (r *reader) mayBeInList(s statement) bool {
	return s.depth > 0 || r.isData() || s.first.indent > 0 && r.parser != pythonParser || isOneOf(s.first.code[0], "([{}])")
}

// checkEnd looks for signs that the brackets do not mean what they seem to.
func (r *reader) checkEnd(start, end int) error {
	first, last := r.line(start), r.line(end)
	if last.closesFirst && last.indent < first.indent {
		return fmt.Errorf("it is closed on line %d, which is indented less, so a closer may be missing", end+1)
	}
	if !r.preprocessor {
		return nil
	}
	for number := start; number <= end; number++ {
		if l := r.line(number); l.conditionals < first.conditionals || l.directive && l.conditionals == first.conditionals && r.isElseDirective(number) {
			return errConditional
		}
	}
	if last.conditionals != first.conditionals {
		return errConditional
	}
	return nil
}

// goesOn reports whether a statement that has nothing open at the end of one line continues on the next line of code.
func (r *reader) goesOn(s statement, lastNumber, nextNumber int) (bool, error) {
	last, next := r.line(lastNumber), r.line(nextNumber)
	deeper, level := next.indent > s.first.indent, next.indent == s.first.indent
	switch {
	case next.closesFirst || s.first.within != inCode:
		return false, nil
	case r.isDecorator(s.head, last):
		return true, nil
	case r.isClause(s.head):
		return deeper, nil
	case r.parser == yamlParser:
		// A list may stand in the same column as its key.
		isList := s.first.last == ":" && !isListItem(s.first.code) && isListItem(next.code)
		return deeper || level && isList, nil
	case r.parser == noParser:
		closes := last.indent > s.first.indent && r.continuesBlock(next.code) || last.code == "{" && next.code[0] == '}'
		return deeper || level && (closes || next.code == "{" || startsWithAny(next.code, r.continuations...)), nil
	case r.statements == atLineEnd:
		return endsInOperator(last) || last.last == "," && deeper, nil
	case (deeper || level) && r.resumes(s, last, next):
		return true, nil
	case r.statements == atDedent:
		return deeper || r.parser != pythonParser && endsInOperator(last), nil
	case last.last == ";" || last.last == "}":
		if deeper && !r.isClause(next) {
			return false, fmt.Errorf("it seems to end on line %d, but the next line is indented as if it went on", lastNumber+1)
		}
		return false, nil
	case deeper || last.last == ",":
		// A declaration cannot end in a comma, so that one stands between type parameters.
		return deeper || r.statements == maybeSemicolon && isDeclaration(s.head.code), nil
	case r.statements == maybeSemicolon:
		return endsInOperator(last) || last.last == "&", nil
	case r.isData():
		return last.last == ":", nil
	case r.preprocessor && (last.last == ")" || nextNumber > lastNumber+1) && isWordByte(next.code[0]) && !startsWithAny(next.code, "const", "noexcept", "where", "requires"):
		return false, fmt.Errorf("line %d has no semicolon, and may be a macro that stands alone", lastNumber+1)
	}
	return true, nil
}

// resumes reports whether the next line starts with a token that ties it to the statement.
func (r *reader) resumes(s statement, last, next *line) bool {
	complete := last.last == ";" || last.last == "," || last.last == "}"
	switch {
	case next.code[0] == '{':
		// A body may follow its header, and the indented lines of bounds or initializers that belong to that.
		inHeader := last.indent > s.first.indent && !last.closesFirst && !startsWithAny(s.head.code, "if", "else", "for", "while", "{")
		isFunction := r.statements != atDedent || r.Name == "shell" && last.last == ")"
		return isFunction && (!complete || inHeader && !r.isData())
	case startsWithAny(next.code, "while"):
		return startsWithAny(s.head.code, "do") && r.statements != atDedent && !strings.Contains(last.code, "while")
	case last.last == "}" && startsWithAny(s.head.code, "typedef"):
		return true
	case !startsWithAny(next.code, r.continuations...) || strings.HasPrefix(next.code, "...") || strings.HasPrefix(next.code, "::"):
		return false
	case isWordByte(next.code[0]):
		// In an object, a key or a method may have a keyword's name.
		_, after := indentation(next.code[len(leadingWord(next.code)):])
		isMember := r.statements == maybeSemicolon && (isOneOf(byteAt(after, 0), ":?<") || !startsWithAny(s.head.code, "if", "else", "try", "catch", "}") && byteAt(after, 0) == '(')
		return !isMember
	}
	// One link of a chain of calls does not take the links after it.
	isLink := next.indent == s.first.indent && next.code[0] == s.first.code[0]
	return !isLink && last.last != ";" && (last.last != "," || next.code[0] == '>') && !strings.HasPrefix(next.code, "++")
}

func endsInOperator(l *line) bool {
	switch l.last {
	case "=>", "<<", "and", "or", "extends":
		return true
	case "+", "-":
		return !strings.HasSuffix(l.code, l.last+l.last)
	case "&":
		return strings.HasSuffix(l.code, "&&")
	case ".":
		return !isDigit(byteAt(l.code, len(l.code)-2)) && !strings.HasSuffix(l.code, "...")
	}
	return len(l.last) == 1 && isOneOf(l.last[0], "=|*/%<?:")
}

// isDeclaration tells a declaration in TypeScript from a key with the name of its keyword.
func isDeclaration(code string) bool {
	word := leadingWord(code)
	return slices.Contains(scriptDeclare, word) && byteAt(code, len(word)) == ' ' && isLetter(byteAt(code, len(word)+1))
}

func isListItem(code string) bool { return code == "-" || strings.HasPrefix(code, "- ") }

// isDecorator reports whether the lines from first to last are decorators and nothing else.
func (r *reader) isDecorator(first, last *line) bool {
	if r.decorator == "" || !strings.HasPrefix(first.code, r.decorator) {
		return false
	}
	if r.decorator != "@" {
		return last.last == "]"
	}
	if r.parser == pythonParser {
		return true
	}
	return last.last == ")" || first == last && isWordByte(last.last[0]) && first.code[strings.LastIndexByte(first.code, ' ')+1] == '@'
}

// isClause reports whether a line heads the statements that are indented under it, as a case of a switch does.
func (r *reader) isClause(l *line) bool {
	return r.statements != atDedent && l.endDepth == l.startDepth && strings.Contains(l.code, ":") &&
		(startsWithAny(l.code, "case", "default") && l.last != "," || l.last == ":" && startsWithAny(l.code, "public", "protected", "private"))
}

// isLabel reports whether a line is only the target of a goto, whose indentation means nothing.
func (r *reader) isLabel(l *line) bool {
	return (r.statements == atLineEnd || r.statements == atSemicolon) && l.code == leadingWord(l.code)+":" && !r.isClause(l)
}

func (r *reader) directiveName(number int) string {
	return leadingWord(strings.TrimLeft(r.doc.Line(number).Text, "# \t"))
}

func (r *reader) isElseDirective(number int) bool {
	name := r.directiveName(number)
	return name == "else" || strings.HasPrefix(name, "elif")
}

// directiveEnd returns the last line of a macro, or the #endif of an #if.
func (r *reader) directiveEnd(start int) (int, error) {
	if r.isElseDirective(start) || r.directiveName(start) == "endif" {
		return 0, errCloses
	}
	open := r.line(start).conditionals
	if strings.HasPrefix(r.directiveName(start), "if") {
		open--
	}
	for number := start; number < r.doc.Len(); number++ {
		if l := r.line(number); l.conditionals <= open && !l.continued && (number+1 == r.doc.Len() || !r.line(number+1).inText()) {
			return number, nil
		}
	}
	return 0, errNotClosed
}

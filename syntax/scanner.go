package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// deepestNesting bounds the scanner's stack, and with it the work that one token can cause.
const deepestNesting = 500

// line is what the scanner found on one line. A depth counts everything that is open: brackets, keyword pairs,
// strings and comments.
type line struct {
	code   string // from the first token to the last, without the comments around them
	last   string // the last token; a string counts as its closing quote
	indent int
	// The depth at the line's start, its lowest, and the depth at its end.
	startDepth, lowDepth, endDepth int
	// conditionals is how many #if directives are open after the line.
	conditionals int
	fault        *Fault

	within      frameKind // what the line starts in
	blank       bool
	directive   bool // it is part of a preprocessor directive
	closesFirst bool // its first token closes something
	separates   bool // at its lowest depth a closer is followed by a comma, as in "}, {"
	continued   bool // it ends in a backslash
}

// inText reports whether the line starts inside a string or a comment.
func (l *line) inText() bool { return l.within >= inString }

type frameKind uint8

const (
	inCode    frameKind = iota
	inTag               // among the attributes of a JSX tag
	inElement           // among the children of a JSX element
	inString
	inHeredoc
	inComment
)

// frame is something that has been opened and is not yet closed.
type frame struct {
	kind           frameKind
	opener, closer string
	quote          *quote
	line, indent   int
	// closedOn is the line of its closer. It is set only in suspects.
	closedOn int
}

// scanner follows the structure of a text, one line at a time. After a fault it carries on as best it can.
type scanner struct {
	language *Language
	stack    []frame
	// heredocs have been announced on this line, and begin on the next.
	heredocs []frame
	// conditionals holds the open #if directives.
	conditionals []conditional
	// suspects are the frames that were closed by a line indented less than their first: their own closer may be missing.
	suspects []frame
	// oddities are frames that seem unclosed although the text is legal. One counts as a fault only when it is new.
	oddities []frame

	number int
	text   string
	at     int // the offset in text of what is to be scanned next
	line   line
	// codeFrom and codeTo are the offsets of line.code.
	codeFrom, codeTo int

	// previous is the last token, on this line or an earlier one.
	previous string
	// afterOperand is set if that token ends a value, so that a slash after it divides.
	afterOperand bool
	// midCommand is set in shell once a command has its first word.
	midCommand bool
	// inLoopHeader is set while a Ruby loop may yet have its optional "do".
	inLoopHeader bool
	// scalar is the YAML text that deeper lines continue.
	scalar yamlScalar
	// finished is set once the rest of the file is data.
	finished bool
}

// scan takes the next line.
func (s *scanner) scan(number int, text string) line {
	inDirective := s.line.directive && (s.line.continued || s.top().kind == inComment)
	indent, rest := indentation(text)
	depth := len(s.stack)
	s.number, s.text, s.at, s.codeFrom, s.codeTo = number, text, len(text)-len(rest), -1, 0
	s.line = line{indent: indent, blank: rest == "", startDepth: depth, lowDepth: depth, within: s.top().kind}
	switch {
	case s.finished:
	case s.language.scanLine != nil:
		s.language.scanLine(s)
	case s.line.within == inHeredoc:
		s.scanHeredocLine()
	case inDirective:
		s.scanDirectiveText()
	case s.language.preprocessor && s.line.within == inCode && byteAt(rest, 0) == '#':
		s.scanDirective()
	default:
		s.scanTokens()
	}
	if s.codeFrom >= 0 {
		s.line.code = text[s.codeFrom:s.codeTo]
	}
	s.line.endDepth, s.line.conditionals = len(s.stack), len(s.conditionals)
	return s.line
}

func (s *scanner) scanTokens() {
	for s.at < len(s.text) {
		switch top := s.top(); {
		case top.quote != nil:
			s.scanQuoted(top.quote)
		case isSpace(s.text[s.at]):
			s.at++
		case s.language.token != nil && s.language.token(s):
		default:
			s.scanToken()
		}
	}
	if top := s.top(); top.quote != nil && !top.quote.multiline && !s.line.continued {
		s.fail(s.number, "a string is not closed on its line")
		s.pop()
	}
	for _, heredoc := range slices.Backward(s.heredocs) {
		s.push(heredoc)
	}
	s.heredocs = s.heredocs[:0]
	s.inLoopHeader = s.inLoopHeader && !s.afterOperand
	s.midCommand = s.midCommand && (s.line.continued || s.top().kind == inString)
}

// scanToken scans a token by the rules that all languages share.
func (s *scanner) scanToken() {
	rest := s.rest()
	if word := leadingWord(rest); word != "" {
		if s.language.keyword != nil {
			s.language.keyword(s, word)
		} else {
			s.take(len(word), true)
		}
		return
	}
	if rest[0] == s.language.lineComment[0] && strings.HasPrefix(rest, s.language.lineComment) {
		s.at = len(s.text)
		return
	}
	for i := range s.language.quotes {
		if q := &s.language.quotes[i]; rest[0] == q.open[0] && strings.HasPrefix(rest, q.open) {
			s.openQuote(q, len(q.open))
			return
		}
	}
	switch rest[0] {
	case '(', '[', '{':
		s.open(rest[:1], closerOf(rest[:1]))
	case ')', ']', '}':
		s.close(rest[:1])
	case ',':
		if len(s.stack) == s.line.lowDepth && s.line.lowDepth < s.line.startDepth && isOneOf(byteAt(s.text, s.at-1), ")]}") {
			s.line.separates = true
		}
		s.take(1, false)
	case '\\':
		s.line.continued = len(rest) == 1
		s.take(1, false)
	default:
		s.take(1, false)
	}
}

func (s *scanner) rest() string { return s.text[s.at:] }

// take moves past a token of the given length.
func (s *scanner) take(length int, operand bool) {
	if s.codeFrom < 0 {
		s.codeFrom = s.at
	}
	s.previous, s.afterOperand = s.text[s.at:s.at+length], operand
	s.at += length
	s.line.last, s.codeTo = s.previous, s.at
}

// outside stands for the top of an empty stack. It is never written to.
var outside frame

func (s *scanner) top() *frame {
	if len(s.stack) == 0 {
		return &outside
	}
	return &s.stack[len(s.stack)-1]
}

func (s *scanner) push(f frame) {
	if len(s.stack) == deepestNesting {
		s.fail(s.number, "the nesting is too deep to follow")
		return
	}
	f.line, f.indent = s.number, s.line.indent
	s.stack = append(s.stack, f)
}

func (s *scanner) pop() {
	s.stack = s.stack[:max(len(s.stack)-1, 0)]
	s.line.lowDepth = min(s.line.lowDepth, len(s.stack))
}

// open takes a bracket or a keyword that needs a closer.
func (s *scanner) open(opener, closer string) {
	s.push(frame{opener: opener, closer: closer})
	s.take(len(opener), false)
}

// close takes a closing bracket or keyword.
func (s *scanner) close(closer string) {
	s.closeFrame(closer)
	s.take(len(closer), true)
}

// closeFrame ends the innermost frame that has the given closer.
func (s *scanner) closeFrame(closer string) {
	top := s.top()
	if s.codeFrom < 0 {
		s.line.closesFirst = true
		if s.line.indent < top.indent {
			s.suspect(*top)
		}
	}
	if top.closer == closer {
		s.pop()
		return
	}
	for depth, f := range slices.Backward(s.stack) {
		if f.closer == closer {
			s.failUnclosed(*top)
			s.stack = s.stack[:depth+1]
			s.pop()
			return
		}
	}
	if s.line.fault == nil {
		s.fail(s.number, fmt.Sprintf("%#q closes nothing", closer))
	}
}

func (s *scanner) suspect(f frame) {
	f.closedOn = s.number
	s.suspects = append(s.suspects, f)
}

func (s *scanner) fail(line int, message string) {
	if s.line.fault == nil {
		s.line.fault = &Fault{Line: line, Message: message}
	}
}

func (s *scanner) failUnclosed(f frame) {
	if s.line.fault == nil {
		s.line.fault = f.unclosed()
	}
}

func (f frame) unclosed() *Fault {
	return &Fault{Line: f.line, Message: fmt.Sprintf("%#q is not closed", f.opener), unclosed: true}
}

// finish returns the fault of a text that ends here, if it has one.
func (s *scanner) finish() *Fault {
	if len(s.stack) > 0 {
		return s.top().unclosed()
	}
	if count := len(s.conditionals); count > 0 {
		return &Fault{Line: s.conditionals[count-1].line, Message: "`#if` has no `#endif`"}
	}
	return nil
}

// openQuote takes the opener of a string or a block comment, which has the given length.
func (s *scanner) openQuote(q *quote, length int) {
	f := frame{kind: inString, opener: s.rest()[:length], closer: q.close, quote: q}
	if q.comment {
		f.kind = inComment
		s.at += length
	} else {
		s.take(length, false)
	}
	s.push(f)
}

// scanQuoted moves on inside a string or a comment, until the stack changes or the line ends.
func (s *scanner) scanQuoted(q *quote) {
	from, depth := s.at, len(s.stack)
	for s.at < len(s.text) && len(s.stack) == depth {
		c, rest := s.text[s.at], s.rest()
		switch {
		case c == '\\' && q.escapes:
			s.line.continued = len(rest) == 1 || rest[1:] == "z"
			s.at += min(2, len(rest))
		case c == q.close[0] && strings.HasPrefix(rest, q.close):
			s.at += len(q.close)
			if q.doubles && strings.HasPrefix(s.rest(), q.close) {
				s.at += len(q.close)
			} else {
				s.pop()
			}
		case q.nests && strings.HasPrefix(rest, q.open):
			s.at += len(q.open)
			s.push(*s.top())
		case q.code != "" && c == q.code[0] && s.openInterpolation(q):
		default:
			s.at++
		}
	}
	if !q.comment {
		end := s.at
		s.at = from
		s.take(end-from, len(s.stack) < depth)
		s.previous, s.line.last = `"`, `"`
	}
}

// openInterpolation takes the start of code inside a string, if there is one here.
func (s *scanner) openInterpolation(q *quote) bool {
	if q.code == "$" {
		return s.openExpansion()
	}
	if !strings.HasPrefix(s.rest(), q.code) {
		return false
	}
	s.push(frame{opener: q.code, closer: "}"})
	s.at += len(q.code)
	return true
}

// announceHeredoc takes a token such as <<END, given the length of what comes before the name.
func (s *scanner) announceHeredoc(prefix int) bool {
	rest := s.rest()[prefix:]
	name := leadingWord(rest)
	length := len(name)
	if isOneOf(byteAt(rest, 0), "'\"`") {
		name, _, _ = strings.Cut(rest[1:], rest[:1])
		length = min(len(name)+2, len(rest))
	}
	if name == "" {
		return false
	}
	s.take(prefix+length, true)
	s.heredocs = append(s.heredocs, frame{kind: inHeredoc, opener: s.previous, closer: name})
	return true
}

func (s *scanner) scanHeredocLine() {
	if strings.TrimSpace(s.text) == s.top().closer {
		s.pop()
	}
	s.takeLine()
}

// takeLine takes the rest of the line as one token, which is a value.
func (s *scanner) takeLine() {
	if rest := strings.TrimRight(s.rest(), " \t\r"); rest != "" {
		s.take(len(rest), true)
		s.line.last = `"`
	}
}

func scanPlainLine(s *scanner) { s.takeLine() }

package syntax

import "strings"

// scanMarkdownLine follows code fences, front matter and comments, inside which nothing is a heading.
func scanMarkdownLine(s *scanner) {
	rest := strings.TrimRight(s.rest(), " \t\r")
	switch top := s.top(); {
	case top.kind == inComment:
		if strings.Contains(rest, top.closer) {
			s.pop()
		}
	case top.kind == inString:
		if strings.HasPrefix(rest, top.closer) && s.line.indent < top.indent+4 {
			if leadingRun(rest, top.closer[0]) == len(rest) {
				s.pop()
			} else {
				// Another fence seems to open here, so this one may have lost its end.
				s.oddities = append(s.oddities, *top)
			}
		}
	case s.number == 0 && rest == "---":
		s.push(frame{kind: inString, opener: rest, closer: rest})
	case strings.HasPrefix(rest, "<!--") && !strings.Contains(rest, "-->"):
		s.push(frame{kind: inComment, opener: "<!--", closer: "-->"})
	default:
		text := rest[listMarkerLength(rest):]
		length := max(leadingRun(text, '`'), leadingRun(text, '~'))
		if length >= 3 && !strings.Contains(text[length:], "`") {
			s.push(frame{kind: inString, opener: text[:length], closer: text[:length]})
			s.top().indent += len(rest) - len(text)
		}
	}
	s.takeLine()
}

// listMarkerLength returns the length of the bullet or number with which a text starts, with its space, or 0.
func listMarkerLength(text string) int {
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	markers := "-*+"
	if digits > 0 {
		markers = ".)"
	}
	if isOneOf(byteAt(text, digits), markers) && byteAt(text, digits+1) == ' ' {
		return digits + 2
	}
	return 0
}

// headingRank returns 1 to 6 for a line that is a heading, and otherwise 0.
func (r *reader) headingRank(number int) int {
	l := r.line(number)
	if l.inText() || l.blank || l.indent > 3 || l.endDepth > 0 {
		return 0
	}
	if rank := leadingRun(l.code, '#'); rank > 0 && rank <= 6 && isOneOf(byteAt(l.code, rank), " \t\x00") {
		return rank
	}
	if number+1 == r.doc.Len() || listMarkerLength(l.code) > 0 || number > r.first && !r.line(number-1).blank {
		return 0
	}
	switch underline := r.line(number + 1).code; {
	case len(underline) < 2:
	case leadingRun(underline, '=') == len(underline):
		return 1
	case leadingRun(underline, '-') == len(underline):
		return 2
	}
	return 0
}

// markdownEnd returns the last line of a section, a fenced block, a list item or a paragraph.
func (r *reader) markdownEnd(start int) (int, error) {
	first, rank := r.line(start), r.headingRank(start)
	isItem := listMarkerLength(first.code) > 0
	last := start
	for number := start + 1; number < r.doc.Len(); number++ {
		l := r.line(number)
		if l.blank {
			continue
		}
		ends := false
		switch next := r.headingRank(number); {
		case l.inText():
		case rank > 0:
			ends = next > 0 && next <= rank
		case isItem && l.indent > first.indent:
		default:
			fenced := first.endDepth > 0 || l.endDepth > 0
			ends = fenced || next > 0 || number > last+1 || listMarkerLength(l.code) > 0
		}
		if ends {
			break
		}
		last = number
	}
	if r.line(last).endDepth > 0 {
		return 0, errNotClosed
	}
	return last, nil
}

package document

import "strings"

// nesting is what a line's start says about the block that it is in. It is kept with the line's hash,
// so that blocks can be compared when the old text is gone. It needs no knowledge of the language.
type nesting uint8

const (
	// heading is the depth of a section's title, and any other line is one deeper than its indentation.
	heading nesting = 0
	// transparent is the depth of blank lines and comments, which may stand anywhere.
	transparent nesting = 0x7f
	// continues marks a line such as "}" or "end", which belongs to the line above it at its own depth.
	continues nesting = 0x80
)

func (n nesting) depth() nesting { return n &^ continues }

func nestingOf(text string) nesting {
	indent := 0
	for indent < len(text) && (text[indent] == '\t' || text[indent] == ' ') {
		indent++
	}
	if indent == len(text) {
		return transparent
	}
	depth := nesting(min(indent+1, int(transparent)-1))
	switch rest := text[indent:]; rest[0] {
	case '#':
		if strings.HasPrefix(text, "## ") || strings.HasPrefix(text, "### ") {
			return heading
		}
		return transparent
	case '/', '*':
		return transparent
	case '[':
		if indent == 0 && strings.HasSuffix(text, "]") {
			return heading
		}
	case '{', '}', ')', ']':
		return depth | continues
	case 'e':
		if rest == "end" {
			return depth | continues
		}
	}
	return depth
}

// blocks is the structure of some lines. A block is a header and the lines below it that are nested deeper.
type blocks struct {
	header []int32 // for each line, the header of the innermost block that it is in, or -1
	end    []int32 // for each line, where the block ends that it is the header of
}

func blocksOf(lines []Line) blocks {
	b := blocks{header: make([]int32, len(lines)), end: make([]int32, len(lines))}
	var open []int32
	for i := range lines {
		n := lines[i].nesting()
		for len(open) > 0 && n != transparent {
			innermost := open[len(open)-1]
			depth := lines[innermost].nesting().depth()
			if depth < n.depth() || depth == n.depth() && n&continues != 0 {
				break
			}
			b.end[innermost] = int32(i)
			open = open[:len(open)-1]
		}
		b.header[i] = -1
		if len(open) > 0 {
			b.header[i] = open[len(open)-1]
		}
		if n < transparent {
			open = append(open, int32(i))
		}
	}
	for _, header := range open {
		b.end[header] = int32(len(lines))
	}
	return b
}

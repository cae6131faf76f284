package review

// reader takes rows from the top of a weave, by the numbers of the text's lines.
type reader struct {
	rows []*row
	line int // the number of the first line that is left
}

// upTo takes the rows above a line, but not the absent rows just above it. It divides a run where it has to.
func (r *reader) upTo(line int) []*row {
	count := 0
	for r.line < line && r.line+r.rows[count].size() <= line {
		r.line += r.rows[count].size()
		count++
	}
	taken := r.rows[:count:count]
	r.rows = r.rows[count:]
	if r.line < line {
		part := line - r.line
		taken = append(taken, &row{run: part})
		r.rows[0] = &row{run: r.rows[0].run - part}
		r.line = line
	}
	return taken
}

// absent takes the rows that come next and are not in the text.
func (r *reader) absent() []*row {
	count := 0
	for count < len(r.rows) && r.rows[count].size() == 0 {
		count++
	}
	taken := r.rows[:count:count]
	r.rows = r.rows[count:]
	return taken
}

// through takes the rows above a line, with the absent rows just above it.
func (r *reader) through(line int) []*row {
	return append(r.upTo(line), r.absent()...)
}

// builder collects rows, and joins runs that follow each other.
type builder struct{ rows []*row }

func (b *builder) add(rows ...*row) {
	for _, r := range rows {
		if last := len(b.rows) - 1; r.run > 0 && last >= 0 && b.rows[last].run > 0 {
			b.rows[last].run += r.run
		} else {
			b.rows = append(b.rows, r)
		}
	}
}

func (b *builder) addRun(lines int) {
	if lines > 0 {
		b.add(&row{run: lines})
	}
}

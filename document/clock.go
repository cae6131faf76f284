package document

import "sync/atomic"

// Time orders the events in the life of a document and of all that derive from it.
type Time uint64

// ID identifies a line with one exact text. It is the time at which that line appeared.
type ID = Time

// clock is shared by a document and all that derive from it, so no two lines ever get one ID.
type clock struct {
	now    atomic.Uint64
	looked atomic.Uint64 // the latest Look
}

// take reserves count moments and returns the first.
func (c *clock) take(count int) Time {
	return Time(c.now.Add(uint64(count))) - Time(count) + 1
}

// lookedSince reports whether someone may have seen what has existed since the given time.
func (c *clock) lookedSince(t Time) bool { return Time(c.looked.Load()) > t }

// Look returns the present time and notes that someone may keep the IDs of the present lines.
// Only lines that have been looked at leave a tombstone, so typing that nobody reads costs no memory.
func (d *Document) Look() Time {
	now := d.clock.take(1)
	d.clock.looked.Store(uint64(now))
	return now
}

// identify gives a new ID to each line that has none.
func (c *clock) identify(lines []Line) {
	count := 0
	for i := range lines {
		if lines[i].ID() == 0 {
			count++
		}
	}
	next := c.take(count)
	for i := range lines {
		if lines[i].ID() == 0 {
			lines[i].setID(next)
			next++
		}
	}
}

// SharesHistory reports whether two documents derive from the same one, so that their IDs and times can be compared.
func (d *Document) SharesHistory(other *Document) bool { return d.clock == other.clock }

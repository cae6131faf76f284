package disk

import (
	"time"
)

// Stamp tells one state of a file from another without reading it. The zero value stands for a missing file.
type Stamp struct {
	size          int64
	modified      int64 // when the content was last written, in nanoseconds
	changed       int64 // when anything last changed, including the mode and the names
	device, inode uint64
}

// StampOf returns a file's present stamp.
func StampOf(path string) Stamp {
	stamp, _ := statPath(path)
	return stamp
}

// Size returns the file's size in bytes.
func (s Stamp) Size() int64 { return s.size }

// Modified returns when the file's content was last written.
func (s Stamp) Modified() time.Time { return time.Unix(0, s.modified) }

// SameFile reports whether two stamps are of one file with one content, perhaps under different names.
// The size and the modification time must agree too, because a deleted file's inode is soon used again.
func (s Stamp) SameFile(other Stamp) bool {
	return s != Stamp{} && s.device == other.device && s.inode == other.inode && s.size == other.size && s.modified == other.modified
}

// settledAt reports whether any write after the given moment is sure to change the stamp.
// File systems count time in steps, so two writes in quick succession can get the same time.
func (s Stamp) settledAt(moment time.Time) bool {
	step := 20 * time.Millisecond
	if s.modified%int64(time.Second) == 0 {
		step = 2 * time.Second // FAT keeps no fractions of a second
	}
	return moment.Sub(time.Unix(0, s.changed)) > step
}

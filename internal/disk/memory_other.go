//go:build !linux

package disk

import "math"

// heapResourceLimit reports no limit, since only Linux enforces one that a process can look up simply.
func heapResourceLimit() uint64 { return math.MaxUint64 }

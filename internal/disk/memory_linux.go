package disk

import (
	"fmt"
	"math"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// heapArena is the step in which the Go runtime reserves addresses for the heap.
const heapArena = 64 << 20

// heapResourceLimit returns what `ulimit -v` and `ulimit -d` leave for the heap. Both also count the addresses that the
// runtime has reserved for other things, which for -v is over a gigabyte.
func heapResourceLimit() uint64 {
	var addresses, data, ignored uint64
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(statm), &addresses, &ignored, &ignored, &ignored, &ignored, &data)
	}
	room := uint64(math.MaxUint64)
	for resource, pages := range map[int]uint64{unix.RLIMIT_AS: addresses, unix.RLIMIT_DATA: data} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
			continue
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		used := pages * uint64(os.Getpagesize())
		if resource == unix.RLIMIT_AS {
			used += heapArena
		}
		total := limit.Cur + stats.HeapSys
		room = min(room, total-min(total, used))
	}
	return room
}

package disk

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileThatWouldNotFitInMemoryIsRefused(t *testing.T) {
	defer func(actual func() int64) { memoryLimit = actual }(memoryLimit)
	memoryLimit = func() int64 { return 8 << 20 }
	dir := tree{"fits": strings.Repeat("x", 1<<20), "bytes": strings.Repeat("x", 4<<20), "lines": strings.Repeat("\n", 1<<20)}.write(t)
	for name, refused := range map[string]bool{"fits": false, "bytes": true, "lines": true} {
		_, err := Read(filepath.Join(dir, name))
		if errors.Is(err, ErrNoMemory) != refused || errors.Is(err, ErrTooLarge) != refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

package grep

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// A needle is a literal that a matching line must hold. It is found by looking
// for its two rarest bytes, and comparing the rest only where both are in place.
type needle struct {
	text         []byte // folded letters are lower case
	mask         []byte // caseBit at each folded letter, else 0
	rare, second int    // offsets of the rarest byte and the runner-up
}

const caseBit = 'a' - 'A'

func newNeedle(l literal) needle {
	n := needle{text: []byte(l.text), mask: make([]byte, len(l.text))}
	for i, c := range n.text {
		if l.fold && isLetter(c) {
			n.text[i] |= caseBit
			n.mask[i] = caseBit
		}
	}
	rarest := func(except int) int {
		at, least := 0, 2.0
		for i, c := range n.text {
			if p := frequency(c, l.fold); i != except && p < least {
				at, least = i, p
			}
		}
		return at
	}
	n.rare = rarest(-1)
	n.second = rarest(n.rare)
	return n
}

// index returns the offset of the first occurrence at or after from, or len(text).
func (n *needle) index(text []byte, from int) int {
	last := len(text) - len(n.text)
	i := from
	// IndexByte is the fastest way across text, but only while it seldom stops.
	const freeStops, bytesPerStop = 4, 128
	for stops := 0; n.mask[n.rare] == 0 && i <= last && stops < freeStops+(i-from)/bytesPerStop; stops++ {
		skip := bytes.IndexByte(text[i+n.rare:last+n.rare+1], n.text[n.rare])
		if skip < 0 {
			return len(text)
		}
		i += skip
		if n.begins(text[i:]) {
			return i
		}
		i++
	}
	for ; i <= last; i++ {
		i += n.skip(text[i+n.rare:last+n.rare+1], text[i+n.second:last+n.second+1])
		if n.begins(text[i:]) {
			return i
		}
	}
	return len(text)
}

// skip returns an offset below len(a), before which the needle cannot start.
// The slices a and b are the text, shifted by the offsets of the two rarest
// bytes. It tests eight places at once, as 64-bit words.
func (n *needle) skip(a, b []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	wantA, maskA := ones*uint64(n.text[n.rare]), ones*uint64(n.mask[n.rare])
	wantB, maskB := ones*uint64(n.text[n.second]), ones*uint64(n.mask[n.second])
	word := binary.LittleEndian.Uint64
	b = b[:len(a)]
	i := 0
	for ; i < len(a)-16; i += 16 {
		x, y := (*[16]byte)(a[i:i+16]), (*[16]byte)(b[i:i+16])
		// A zero byte marks a place where both agree.
		lo := ((word(x[:8]) | maskA) ^ wantA) | ((word(y[:8]) | maskB) ^ wantB)
		hi := ((word(x[8:]) | maskA) ^ wantA) | ((word(y[8:]) | maskB) ^ wantB)
		lo, hi = (lo-ones)&^lo, (hi-ones)&^hi
		if (lo|hi)&highs == 0 {
			continue
		}
		if lo&highs != 0 {
			return i + bits.TrailingZeros64(lo&highs)/8
		}
		return i + 8 + bits.TrailingZeros64(hi&highs)/8
	}
	for i < len(a)-1 && a[i]|byte(maskA) != byte(wantA) {
		i++
	}
	return i
}

func (n *needle) begins(text []byte) bool {
	for i, c := range n.text {
		if text[i]|n.mask[i] != c {
			return false
		}
	}
	return true
}

func isLetter(c byte) bool { return 'a' <= c|caseBit && c|caseBit <= 'z' }

// frequency guesses the share that c has of source code and prose.
func frequency(c byte, fold bool) float64 {
	if fold && isLetter(c) {
		return frequency(c|caseBit, false) + frequency(c&^caseBit, false)
	}
	const byFrequency = " etr\tnaiso,0lcdu.fp)(m\"/hg_x1=b:v2y-ATSERIC{}kwON3L4PDM6F8*'5;[]U<>B79VG\\H&+W!X#z`qKjY|%$QZJ?@~^"
	if rank := strings.IndexByte(byFrequency, c); rank >= 0 {
		return 0.3 / float64(rank+3) / (1 + float64(rank*rank)/1500)
	}
	if c >= 0xc0 {
		return 0.002 // a whole script shares a few leading bytes
	}
	return 0.0005
}

package document

import "sort"

// landmarks returns, of the lines that occur once on each side, the pairs that are in every longest run in order.
func (a *aligner) landmarks(before, after []item) [][2]int {
	where := make([]int32, len(a.counts))
	for x, it := range before {
		where[it.kind] = int32(x)
	}
	pairs := make([][2]int, 0, min(len(before), len(after)))
	for y, it := range after {
		if a.counts[it.kind] == [2]int32{1, 1} {
			pairs = append(pairs, [2]int{int(where[it.kind]), y})
		}
	}
	last := len(pairs) - 1
	upTo, longest := runLengths(len(pairs), func(i int) int { return pairs[i][0] })
	onFrom, _ := runLengths(len(pairs), func(i int) int { return -pairs[last-i][0] })
	// A pair is in every longest run if no other can stand at its place in one.
	contenders, chosen := make([]int, longest), make([][2]int, longest)
	for i, pair := range pairs {
		if upTo[i]+onFrom[last-i]-1 == longest {
			contenders[upTo[i]-1]++
			chosen[upTo[i]-1] = pair
		}
	}
	landmarks := chosen[:0]
	for place, pair := range chosen {
		if contenders[place] == 1 {
			landmarks = append(landmarks, pair)
		}
	}
	return landmarks
}

// runLengths returns the length of the longest increasing run that ends at each value, and the longest of all.
func runLengths(count int, value func(int) int) (lengths []int, longest int) {
	lengths = make([]int, count)
	ends := make([]int, 0, count)
	for i := range lengths {
		v, place := value(i), len(ends)
		if place > 0 && v < ends[place-1] {
			place = sort.SearchInts(ends, v)
			ends[place] = v
		} else {
			ends = append(ends, v)
		}
		lengths[i] = place + 1
	}
	return lengths, len(ends)
}

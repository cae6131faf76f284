package edits

import "iter"

const bucketSize = 8

// table maps numbers to values. Rows are shown in runs, and runs of line numbers and of IDs are consecutive,
// so neighbouring keys share one map entry. A key that was never stored has the zero value.
type table[Value any] struct {
	buckets map[uint64]*[bucketSize]Value
	// The bucket that was last written to, and its key.
	recent    *[bucketSize]Value
	recentKey uint64
}

func (t *table[Value]) get(key uint64) (value Value) {
	if bucket := t.buckets[key/bucketSize]; bucket != nil {
		return bucket[key%bucketSize]
	}
	return value
}

// slot returns the place of a key's value, to write to.
func (t *table[Value]) slot(key uint64) *Value {
	if t.recent == nil || t.recentKey != key/bucketSize {
		t.recentKey = key / bucketSize
		t.recent = t.buckets[t.recentKey]
		if t.recent == nil {
			if t.buckets == nil {
				t.buckets = map[uint64]*[bucketSize]Value{}
			}
			t.recent = new([bucketSize]Value)
			t.buckets[t.recentKey] = t.recent
		}
	}
	return &t.recent[key%bucketSize]
}

// all yields every slot, in no order, zero ones included.
func (t *table[Value]) all() iter.Seq2[uint64, *Value] {
	return func(yield func(uint64, *Value) bool) {
		for key, bucket := range t.buckets {
			for i := range bucket {
				if !yield(key*bucketSize+uint64(i), &bucket[i]) {
					return
				}
			}
		}
	}
}

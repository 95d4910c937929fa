package domain

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// AccountPrefix starts the keys of personal data. They are stored apart, no event writes them, and no replay
// touches them, so erasure is a delete.
const AccountPrefix = "account/"

// Table is one kind of decision state, such as products by id. Values are shared: copy a slice before changing it.
type Table[K, V any] struct {
	// Key gives the stored key of a row.
	Key func(K) string
}

func byID[K ~int64, V any](kind string) Table[K, V] {
	return Table[K, V]{func(id K) string { return keyOf(kind, id) }}
}

func byText[V any](kind string) Table[string, V] {
	return Table[string, V]{func(text string) string { return kind + "/" + text }}
}

func keyOf[K ~int64](kind string, id K) string {
	var digits [20]byte
	return kind + "/" + string(strconv.AppendInt(digits[:0], int64(id), 10))
}

// Get returns a row. One that was not prefetched costs a query of its own.
func (t Table[K, V]) Get(s *State, id K) (V, bool) {
	key := t.Key(id)
	held, known := s.entries[key]
	if !known {
		s.fetch([]string{key})
		held = s.entries[key]
	}
	return t.open(s, key, held)
}

// Need returns a row that is in memory, and otherwise asks Prefetch for it and reports it absent for now.
func (t Table[K, V]) Need(s *State, id K) (V, bool) {
	key := t.Key(id)
	held, known := s.entries[key]
	if !known {
		s.needed = append(s.needed, key)
		s.entries[key] = entry{}
	}
	return t.open(s, key, held)
}

func (Table[K, V]) open(s *State, key string, held entry) (V, bool) {
	if held.stored == nil {
		value, present := held.value.(V)
		return value, present
	}
	var value V
	if err := json.Unmarshal(held.stored, &value); err != nil {
		s.err = fmt.Errorf("decode state %s: %w", key, err)
	}
	s.entries[key] = entry{value: value}
	return value, true
}

// Put sets a row.
func (t Table[K, V]) Put(s *State, id K, value V) { s.set(t.Key(id), value) }

// Update changes a row, starting from the zero value if there is none.
func (t Table[K, V]) Update(s *State, id K, change func(*V)) {
	value, _ := t.Get(s, id)
	change(&value)
	t.Put(s, id, value)
}

// Delete removes a row.
func (t Table[K, V]) Delete(s *State, id K) { s.set(t.Key(id), nil) }

// Counter gives out the ids of one kind of thing.
type Counter[ID ~int64] string

var lastIDs = byText[int64]("last-id")

// Need prefetches the counter.
func (c Counter[ID]) Need(s *State) { lastIDs.Need(s, string(c)) }

// Next is the id after the last one used.
func (c Counter[ID]) Next(s *State) ID {
	last, _ := lastIDs.Get(s, string(c))
	return ID(last + 1)
}

func (c Counter[ID]) use(s *State, id ID) {
	if id >= c.Next(s) {
		lastIDs.Put(s, string(c), int64(id))
	}
}

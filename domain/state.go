package domain

import (
	"encoding/json"
	"fmt"
)

// Loader fetches stored state by key. A key with no value is left out.
type Loader func(keys []string) (map[string][]byte, error)

// State is the part of the decision state that is in memory, with the changes not yet stored.
// It is read and written through a Table, by one goroutine.
type State struct {
	load    Loader
	err     error
	entries map[string]entry
	needed  []string
	journal []change
	size    int
}

// An entry holds stored JSON until a Table first asks for it, since only the table knows its type.
type entry struct {
	stored []byte
	value  any
}

type change struct {
	key      string
	before   entry
	wasKnown bool
}

// entryOverhead is roughly what a map slot, its key and its boxed value take beyond their JSON.
const entryOverhead = 200

// NewState starts with nothing in memory. A nil loader stands for an empty shop.
func NewState(load Loader) *State { return &State{load: load, entries: map[string]entry{}} }

// Err is the first failure to load or decode. After one, no decision on this state may be kept.
func (s *State) Err() error { return s.err }

// Size estimates the bytes held.
func (s *State) Size() int { return s.size + len(s.entries)*entryOverhead }

// Prefetch calls need, loads all that it asked for in one query, and repeats until it asks for nothing new.
func (s *State) Prefetch(need func()) {
	for need(); len(s.needed) > 0 && s.err == nil; need() {
		s.fetch(s.needed)
		s.needed = s.needed[:0]
	}
}

func (s *State) fetch(keys []string) {
	var found map[string][]byte
	if s.load != nil && s.err == nil {
		found, s.err = s.load(keys)
	}
	for _, key := range keys {
		s.entries[key] = entry{stored: found[key]}
		s.size += len(found[key])
	}
}

func (s *State) set(key string, value any) {
	before, wasKnown := s.entries[key]
	s.journal = append(s.journal, change{key, before, wasKnown})
	s.entries[key] = entry{value: value}
}

// Savepoint marks the changes made so far.
func (s *State) Savepoint() int { return len(s.journal) }

// RollBack takes back every change since the savepoint.
func (s *State) RollBack(savepoint int) {
	for i := len(s.journal) - 1; i >= savepoint; i-- {
		if undo := s.journal[i]; undo.wasKnown {
			s.entries[undo.key] = undo.before
		} else {
			delete(s.entries, undo.key)
		}
	}
	s.journal = s.journal[:savepoint]
}

// TakeChanges returns the latest JSON of each key changed since the last call, or nil for one that was deleted.
func (s *State) TakeChanges() (map[string][]byte, error) {
	changes := map[string][]byte{}
	for _, changed := range s.journal {
		if _, done := changes[changed.key]; done {
			continue
		}
		changes[changed.key] = nil
		if value := s.entries[changed.key].value; value != nil {
			encoded, err := json.Marshal(value)
			if err != nil {
				return nil, fmt.Errorf("encode state %s: %w", changed.key, err)
			}
			changes[changed.key] = encoded
			if changed.before.value == nil {
				s.size += len(encoded)
			}
		}
	}
	clear(s.journal)
	s.journal = s.journal[:0]
	return changes, s.err
}

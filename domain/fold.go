package domain

import (
	"encoding/json"
	"fmt"
)

// Fold replays a long log into decision state within a bound on memory. A key that keeps changing stays in memory and
// is stored once, at the end. One that has been left alone for a whole period is handed out to be stored, and forgotten.
type Fold struct {
	state *State
	load  Loader
	// spilled is set once anything has been forgotten. Until then, what is not in memory does not exist.
	spilled bool
	missed  []string

	// young holds the keys used in this period, and old those last used in the one before.
	young, old  map[string]use
	youngBytes  int
	periodBytes int
}

type use struct {
	bytes   int
	changed bool
}

// Fact is an event with its time and the length of its JSON.
type Fact struct {
	Event      Event
	OccurredAt Instant
	Size       int
}

// NewFold starts from an empty shop, and holds about twice periodBytes. load must give back what Spill and Changes have
// handed out.
func NewFold(load Loader, periodBytes int) *Fold {
	f := &Fold{load: load, young: map[string]use{}, periodBytes: periodBytes}
	f.state = NewState(func(keys []string) (map[string][]byte, error) {
		f.missed = append(f.missed, keys...)
		return nil, nil
	})
	return f
}

// Apply folds the next facts. Evolve does not say beforehand what it reads, so this runs them as if all that is not in
// memory were absent, loads in bulk what they asked for, and runs them again if any of it exists.
func (f *Fold) Apply(count int, fact func(int) Fact) error {
	s, ends := f.state, make([]int, count)
	for again := true; again; {
		s.RollBack(0)
		for i := range count {
			next := fact(i)
			next.Event.Evolve(s, next.OccurredAt)
			ends[i] = s.Savepoint()
		}
		var err error
		if again, err = f.loadMissed(); err != nil {
			return err
		}
	}
	start := 0
	for i, end := range ends {
		for _, change := range s.journal[start:end] {
			// A value is about as large as its share of the largest event that changed it.
			f.note(change.key, use{fact(i).Size / (end - start), true})
		}
		start = end
	}
	clear(s.journal)
	s.journal = s.journal[:0]
	return s.err
}

func (f *Fold) loadMissed() (exists bool, err error) {
	var found map[string][]byte
	if f.spilled && len(f.missed) > 0 {
		if found, err = f.load(f.missed); err != nil {
			return false, err
		}
	}
	if len(found) > 0 {
		f.state.RollBack(0)
	}
	for _, key := range f.missed {
		if f.note(key, use{bytes: len(found[key])}); found[key] != nil {
			f.state.entries[key] = entry{stored: found[key]}
		}
	}
	f.missed = f.missed[:0]
	return len(found) > 0, nil
}

func (f *Fold) note(key string, now use) {
	before, young := f.young[key]
	if young {
		f.youngBytes -= before.bytes + entryOverhead
	} else {
		before = f.old[key]
		delete(f.old, key)
	}
	now = use{max(now.bytes, before.bytes), now.changed || before.changed}
	f.young[key] = now
	f.youngBytes += now.bytes + entryOverhead
}

// Spill ends the period if it is full. It forgets the keys that the period did not use, and returns those of them that
// changed, as TakeChanges does.
func (f *Fold) Spill() (map[string][]byte, error) {
	if f.youngBytes < f.periodBytes {
		return nil, nil
	}
	changes := make(map[string][]byte, len(f.old))
	err := f.encode(f.old, changes)
	for key := range f.old {
		delete(f.state.entries, key)
		f.spilled = true
	}
	f.old, f.young, f.youngBytes = f.young, make(map[string]use, len(f.young)), 0
	return changes, err
}

// Changes returns all that has changed and has not been handed out, and forgets nothing.
func (f *Fold) Changes() (map[string][]byte, error) {
	changes := map[string][]byte{}
	if err := f.encode(f.old, changes); err != nil {
		return nil, err
	}
	return changes, f.encode(f.young, changes)
}

func (f *Fold) encode(uses map[string]use, into map[string][]byte) (err error) {
	for key, used := range uses {
		if !used.changed {
			continue
		}
		uses[key], into[key] = use{bytes: used.bytes}, nil
		if value := f.state.entries[key].value; value != nil {
			if into[key], err = json.Marshal(value); err != nil {
				return fmt.Errorf("encode state %s: %w", key, err)
			}
		}
	}
	return nil
}

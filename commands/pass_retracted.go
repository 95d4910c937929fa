package commands

import (
	"context"

	"shopstream/domain"
)

// PassRetracted gives each activity whose key belongs to a retracted fact the key under which it can count again.
func PassRetracted(ctx context.Context, w *Writer, activities []Activity) error {
	pending := make([]*Activity, len(activities))
	for i := range activities {
		pending[i] = &activities[i]
	}
	for len(pending) > 0 {
		keys := make(findKeys, len(pending))
		for i, a := range pending {
			keys[i] = a.Key
		}
		facts, err := Run(ctx, w, "", keys)
		if err != nil || len(facts.Answer) == 0 {
			return err
		}
		keys = keys[:0]
		for _, position := range facts.Answer {
			keys = append(keys, retractionKey(position))
		}
		retractions, err := Run(ctx, w, "", keys)
		if err != nil {
			return err
		}
		moved := pending[:0]
		for _, a := range pending {
			if position, recorded := facts.Answer[a.Key]; recorded && retractions.Answer[retractionKey(position)] != 0 {
				a.Key, moved = replacementKey(position), append(moved, a)
			}
		}
		pending = moved
	}
	return nil
}

// findKeys answers with the position of each key that the log has.
type findKeys []string

func (c findKeys) Queue() (Lane, int)  { return Bulk, max(1, len(c)) }
func (c findKeys) EventKeys() []string { return c }
func (findKeys) Need(*domain.State)    {}

func (c findKeys) Decide(d *Decision) (map[string]domain.Position, error) {
	found := map[string]domain.Position{}
	for _, key := range c {
		if receipt, seen := d.Seen(key); seen {
			found[key] = receipt.Position
		}
	}
	return found, nil
}

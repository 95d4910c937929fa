package commands

import (
	"context"
	"fmt"

	"shopstream/domain"
)

// A key cannot be taken out of the log. So the retraction of the fact at a position has a key made from that
// position, and the fact that replaces it has another: each happens once, and the chain can be followed.
func retractionKey(of domain.Position) string  { return fmt.Sprintf("retract/%012x", int64(of)) }
func replacementKey(of domain.Position) string { return fmt.Sprintf("replace/%012x", int64(of)) }

// Retraction is one fact to take back.
type Retraction struct {
	domain.ActivityRetracted
	OccurredAt domain.Instant
}

// RetractActivity takes facts back, and answers with how many had not been taken back before.
type RetractActivity []Retraction

func (c RetractActivity) Queue() (Lane, int) { return Bulk, max(1, len(c)) }

func (c RetractActivity) EventKeys() []string {
	keys := make([]string, len(c))
	for i := range c {
		keys[i] = retractionKey(c[i].Position)
	}
	return keys
}

func (RetractActivity) Need(s *domain.State) { domain.AnyRetracted.Need(s, struct{}{}) }

func (c RetractActivity) Decide(d *Decision) (retracted int, _ error) {
	for i, key := range c.EventKeys() {
		if _, done := d.Seen(key); !done {
			d.RecordFact(c[i].ActivityRetracted, c[i].OccurredAt, key, 0)
			if opposite, has := c[i].Opposite(); has {
				d.RecordFact(opposite, c[i].OccurredAt, "", 0)
			}
			retracted++
		}
	}
	return retracted, nil
}

// UndoImport marks an import as undone, once its facts up to Through have been retracted.
type UndoImport struct {
	ImportID string
	Through  domain.Position
}

func (c UndoImport) Need(s *domain.State) { domain.Imports.Need(s, c.ImportID) }

func (c UndoImport) Decide(d *Decision) (struct{}, error) {
	switch now, _ := domain.Imports.Get(d.State, c.ImportID); {
	case now.Open || now.Through != c.Through:
		return struct{}{}, domain.Conflict.Refuse("import-running", "import %s recorded more rows meanwhile: stop it, and undo it again", c.ImportID)
	case !now.Undone:
		d.Record(domain.ImportUndone{ImportID: c.ImportID})
	}
	return struct{}{}, nil
}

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

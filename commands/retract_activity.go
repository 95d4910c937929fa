package commands

import (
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

package eventstore

import (
	"context"
	"fmt"
	"iter"

	"shopstream/domain"
)

// replayRun is how many events a replay reads at a time.
const replayRun = 1 << 13

// Between yields the events after one position and up to another, in runs. It ends with the first error.
func (s *Store) Between(ctx context.Context, after, upTo domain.Position) iter.Seq2[[]Record, error] {
	return func(yield func([]Record, error) bool) {
		for after < upTo {
			records, err := s.Read(ctx, after, int(min(upTo-after, replayRun)))
			if err == nil && len(records) == 0 {
				err = fmt.Errorf("the log ends at event %d, before event %d", after, upTo)
			}
			if !yield(records, err) || err != nil {
				return
			}
			after += domain.Position(len(records))
		}
	}
}

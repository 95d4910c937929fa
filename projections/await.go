package projections

import (
	"context"
	"slices"
	"time"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/internal/wait"
)

const (
	// Patience is how long a read waits for its model before it is refused.
	Patience = 2 * time.Second
	// waiterPollEvery is how often waiters look for progress made by another process.
	waiterPollEvery = 10 * time.Millisecond
)

// ErrBehind matches the refusal of a read that ran out of patience.
var ErrBehind = behind(&Model{})

func behind(model *Model) domain.Refusal {
	return domain.Unavailable.Refuse("projection-behind", "the %s read model has not caught up with the log; try again shortly", model.Name)
}

func newerVersion(model *Model, live Checkpoint) domain.Refusal {
	return domain.Unavailable.Refuse("projection-newer",
		"the %s read model is version %d and this build has version %d: upgrade shopstream, or run shopstream rebuild --downgrade %[1]s",
		model.Name, live.Version, model.Version)
}

// Reached is how far a model is known to show the log.
func (s *Store) Reached(model *Model) domain.Position {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tracking(model).reached
}

// Await waits until a model shows all events up to a position, and refuses after Patience.
func (s *Store) Await(ctx context.Context, model *Model, position domain.Position) error {
	t, deadline := s.tracking(model), time.Now().Add(Patience)
	for {
		progressed := s.progressed.Next()
		if shown, err := s.shows(ctx, t, position); shown || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return behind(t.Model)
		}
		wait.Nudge(t.hurry)
		select {
		case <-progressed:
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(waiterPollEvery):
			if err := s.poll(ctx); err != nil && !sqldb.IsMissingTable(err) {
				return err
			}
		}
	}
}

func (t *tracked) shows(position domain.Position) bool {
	return t.live.Version == t.Version && t.reached >= max(position, t.floor)
}

// shows looks past the checkpoint, which is stored lazily while the model wants nothing.
func (s *Store) shows(ctx context.Context, t *tracked, position domain.Position) (bool, error) {
	for {
		s.mu.Lock()
		live, reached, pending, shown := t.live, t.reached, t.pending, t.shows(position)
		position = max(position, t.floor)
		s.mu.Unlock()
		switch {
		case shown:
			return true, nil
		case live.Version > t.Version:
			return false, newerVersion(t.Model, live)
		case live.Version < t.Version:
			return false, nil
		case pending > reached && pending <= position, position-reached > 4*eventstore.MaxSegment:
			return false, nil
		}
		records, err := s.tail.Read(ctx, reached, int(position-reached))
		if len(records) == 0 {
			return false, err
		}
		unwanted := slices.IndexFunc(records, func(r eventstore.Record) bool { return t.Wants(r.Event) })
		s.mu.Lock()
		if t.live.Generation == live.Generation {
			if unwanted < 0 {
				unwanted = len(records)
			} else {
				t.pending = records[unwanted].Position
			}
			t.reached = max(t.reached, reached+domain.Position(unwanted))
		}
		s.mu.Unlock()
	}
}

func (s *Store) poll(ctx context.Context) error {
	if !s.polling.TryLock() {
		return nil
	}
	defer s.polling.Unlock()
	s.mu.Lock()
	recent := time.Since(s.refreshed) < waiterPollEvery
	s.mu.Unlock()
	if recent {
		return nil
	}
	return s.refresh(ctx)
}

package eventstore

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Mark names one event for good. A position alone does not: after a restore, it can be given to another event.
type Mark struct {
	Position   domain.Position `db:"position"`
	RecordedAt domain.Instant  `db:"recorded_at"`
}

// Head is the last event's mark, and zero for an empty log.
func (s *Store) Head(ctx context.Context) (head Mark, err error) {
	err = s.db.Get(ctx, &head, "SELECT position, recorded_at FROM head WHERE id = 1")
	return head, err
}

// Holds reports whether the marked event is in this log. Every log holds the zero mark.
func (s *Store) Holds(ctx context.Context, mark Mark) (bool, error) {
	recordedAt, err := s.RecordedAt(ctx, mark.Position)
	if errors.Is(err, sql.ErrNoRows) {
		return mark.Position == 0, nil
	}
	return err == nil && recordedAt == mark.RecordedAt, err
}

// HoldsAmong is Holds for many marks at once. Its answer is true for each one that is in the log.
func (s *Store) HoldsAmong(ctx context.Context, marks []Mark) (map[Mark]bool, error) {
	positions := make([]domain.Position, len(marks))
	for i, mark := range marks {
		positions[i] = mark.Position
	}
	slices.Sort(positions)
	found, err := sqldb.SelectIn[Mark](ctx, s.db.Querier, "SELECT position, recorded_at FROM events WHERE position IN (?)", slices.Compact(positions))
	held := make(map[Mark]bool, len(found))
	for _, mark := range found {
		held[mark] = true
	}
	return held, err
}

// RecordedAt is when the event at a position was recorded. If there is none, the error is sql.ErrNoRows.
func (s *Store) RecordedAt(ctx context.Context, position domain.Position) (at domain.Instant, err error) {
	err = s.db.Get(ctx, &at, "SELECT recorded_at FROM events WHERE position = ?", position)
	return at, err
}

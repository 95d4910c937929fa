package eventstore

import (
	"context"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Held is Holds for many marks at once. Its answer is true for each one that is in the log.
func (s *Store) Held(ctx context.Context, marks []Mark) (map[Mark]bool, error) {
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

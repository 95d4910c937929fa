package inbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// answerFromTables finds every request's page in one query, and reads each payload once in a second.
func answerFromTables(ctx context.Context, models *projections.Store, requests []*replay) error {
	pages := make([]string, len(requests))
	for i, request := range requests {
		pages[i] = fmt.Sprintf(`SELECT %d AS request, position FROM (SELECT position FROM {inbox}
			WHERE user_id = %d AND position > %d AND position <= %d ORDER BY position LIMIT %d) AS page`,
			i, request.user, request.after.Position, request.upTo, pageSize)
	}
	return models.Snapshot(ctx, Model, furthest(requests), func(q sqldb.Querier, at projections.Checkpoint) error {
		var rows []struct {
			Request  int             `db:"request"`
			Position domain.Position `db:"position"`
		}
		if err := q.Select(ctx, &rows, strings.Join(pages, " UNION ALL ")+" ORDER BY position"); err != nil {
			return err
		}
		byPosition := map[domain.Position]Entry{}
		for _, row := range rows {
			byPosition[row.Position] = Entry{}
		}
		found, err := sqldb.SelectIn[Entry](ctx, q,
			"SELECT position, recorded_at, name, payload FROM {inbox_entries} WHERE position IN (?)", slices.Sorted(maps.Keys(byPosition)))
		if err != nil {
			return err
		}
		for _, entry := range found {
			byPosition[entry.Position] = entry
		}
		for _, row := range rows {
			requests[row.Request].entries = append(requests[row.Request].entries, byPosition[row.Position])
		}
		for _, request := range requests {
			// Expiry can overtake a replay that began in time.
			if request.after.RecordedAt < keptSince(at.RecordedAt) {
				request.lost = lostToAge
			}
		}
		return nil
	})
}

package metrics

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// compareRuns goes by each bucket's sum, since its rows depend on how the log was cut into batches.
func compareRuns(ctx context.Context, stored, replayed sqldb.Querier, found *projections.Findings) error {
	var buckets []Bucket
	for _, q := range []sqldb.Querier{stored, replayed} {
		var held []Bucket
		if err := q.Select(ctx, &held, "SELECT DISTINCT bucket FROM {metrics_runs}"); err != nil {
			return err
		}
		buckets = append(buckets, held...)
	}
	slices.Sort(buckets)
	for _, bucket := range slices.Compact(buckets) {
		want, err := Sum(ctx, replayed, bucket)
		if err != nil {
			return err
		}
		label := fmt.Sprint("bucket ", bucket)
		switch have, err := Sum(ctx, stored, bucket); {
		case errors.Is(err, errDamaged):
			found.Note(func() projections.Difference {
				return projections.Difference{Place: runs.Name, Row: label, Stored: "unreadable tallies", Replayed: fmt.Sprint(len(want), " products")}
			})
		case err != nil:
			return err
		case slices.Equal(have, want):
			found.Rows += int64(len(have))
		default:
			projections.CompareMaps(found, runs.Name, label+" product", have.byProduct(), want.byProduct(), func(t domain.Tally) string {
				return fmt.Sprintf("views=%d likes=%d units=%d revenue=%d", t.Views, t.Likes, t.Units, t.Revenue)
			})
		}
	}
	return nil
}

func (r Run) byProduct() map[domain.ProductID]domain.Tally {
	tallies := make(map[domain.ProductID]domain.Tally, len(r))
	for _, entry := range r {
		tallies[entry.Product] = entry.Tally
	}
	return tallies
}

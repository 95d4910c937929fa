package snapshots

import (
	"context"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/metrics"
	"shopstream/projections/ranking"
)

// Compute fills in the weights, zone, position and rows of a snapshot, from metrics that show a position.
// It reads one snapshot of the database and locks nothing, so writes go on.
func Compute(ctx context.Context, models *projections.Store, snapshot *domain.SnapshotPublished, atLeast domain.Position) error {
	return models.Snapshot(ctx, metrics.Model, atLeast, func(q sqldb.Querier, at projections.Checkpoint) error {
		rules, err := metrics.ReadRules(ctx, q, at)
		if err != nil {
			return err
		}
		// If the checkpoint is short of atLeast, nothing in between concerns the metrics.
		snapshot.Weights, snapshot.TimeZone, snapshot.Through = rules.Weights.Period, at.Basis, max(at.Position, atLeast)
		first, last := snapshot.Window()
		sums, err := metrics.SumDays(ctx, q, first, last)
		visible := func(product domain.ProductID) bool { return !rules.Hidden[product] }
		snapshot.Rows = []domain.SnapshotRow{}
		for _, place := range ranking.Leaders(sums, snapshot.Weights, domain.SnapshotSize, visible) {
			snapshot.Rows = append(snapshot.Rows, domain.SnapshotRow{
				ProductID: place.Product, Score: place.Score,
				Views: place.Tally.Views, Likes: place.Tally.Likes, Units: place.Tally.Units, Revenue: place.Tally.Revenue,
			})
		}
		return err
	})
}

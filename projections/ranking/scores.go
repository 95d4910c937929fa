package ranking

import (
	"context"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections/metrics"
)

// standing is what a period holds for one product.
type standing struct {
	// tally is the period's own; score includes what was carried over.
	tally domain.Tally
	score domain.Score
}

// Leaders ranks a run by its period scores, and returns the best products among those that count.
func Leaders(run metrics.Run, weights domain.Blend, size int, counts func(domain.ProductID) bool) []Place {
	leaders := newLeaders(size)
	for _, entry := range run {
		if counts(entry.Product) {
			leaders.offer(entry.Product, weights.PeriodScore(entry.Tally))
		}
	}
	return leaders.places(0, run.Of)
}

// readStandings scores a period from the metrics, hidden products too. Both kinds of board are filled from it.
func readStandings(ctx context.Context, q sqldb.Querier, period Period, weights domain.Weights) (map[domain.ProductID]standing, error) {
	own, err := metrics.Sum(ctx, q, period.buckets()...)
	if err != nil {
		return nil, err
	}
	standings := make(map[domain.ProductID]standing, len(own))
	for _, entry := range own {
		standings[entry.Product] = standing{entry.Tally, weights.Live.Score(entry.Tally, domain.WholeWeight)}
	}
	if !period.daily || weights.CarryOver == 0 {
		return standings, nil
	}
	carried, err := metrics.Sum(ctx, q, metrics.DayBucket(period.first.Day()-1))
	for _, entry := range carried {
		s := standings[entry.Product]
		s.score = s.score.Plus(weights.Live.Score(entry.Tally, weights.CarryOver))
		standings[entry.Product] = s
	}
	return standings, err
}

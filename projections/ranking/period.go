package ranking

import (
	"shopstream/domain"
	"shopstream/projections/metrics"
)

// Period is the span of the shop's wall clock that a board covers.
type Period struct {
	first, last domain.Hour
	// daily boards also get the carry-over.
	daily bool
}

// Day is a daily board's period.
func Day(day domain.Day) Period { return Period{day.Hour(0), day.Hour(23), true} }

// Hours is the period from one hour to another, both included.
func Hours(first, last domain.Hour) Period { return Period{first: first, last: last} }

// share is how much of an hour's score counts on the board.
func (p Period) share(hour domain.Hour, weights domain.Weights) domain.Weight {
	switch {
	case p.first <= hour && hour <= p.last:
		return domain.WholeWeight
	case p.daily && hour.Day() == p.first.Day()-1:
		return weights.CarryOver
	}
	return 0
}

func (p Period) buckets() (buckets []metrics.Bucket) {
	if p.daily {
		return []metrics.Bucket{metrics.DayBucket(p.first.Day())}
	}
	for hour := p.first; hour <= p.last; hour++ {
		buckets = append(buckets, metrics.HourBucket(hour))
	}
	return buckets
}

package ranking

import (
	"time"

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

// MaxRecentHours is the longest rolling board.
const MaxRecentHours = 48

// Recent is this hour and those before it, count in all. They are hours that passed, whatever the clocks did.
func Recent(calendar domain.Calendar, now domain.Instant, count int) Period {
	last := calendar.Hour(now)
	return Hours(min(last, calendar.Hour(now.Add(-time.Duration(count-1)*time.Hour))), last)
}

// Last is the period's last hour.
func (p Period) Last() domain.Hour { return p.last }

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
	for hour := p.first; hour <= p.last; {
		if hour.OfDay() == 0 && hour+23 <= p.last {
			buckets, hour = append(buckets, metrics.DayBucket(hour.Day())), hour+24
		} else {
			buckets, hour = append(buckets, metrics.HourBucket(hour)), hour+1
		}
	}
	return buckets
}

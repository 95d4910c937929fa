package snapshotter

import (
	"cmp"
	"context"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/metrics"
	"shopstream/projections/snapshots"
)

// survey is all that it takes to tell which runs one period is owed.
type survey struct {
	period   domain.SnapshotPeriod
	head     domain.Position
	now      domain.Instant
	calendar domain.Calendar
	today    domain.Day
	weights  domain.Blend
	touches  metrics.Touches
	// standing is by date, latest first. Tomorrow's snapshot is left out: today's events are not late for it.
	standing []snapshots.Run
}

func (s *Snapshotter) survey(ctx context.Context) (surveys []*survey, err error) {
	shared := survey{now: s.now()}
	if shared.head, err = s.Shop.LatestHead(ctx); err != nil {
		return nil, err
	}
	err = s.Models.Snapshot(ctx, metrics.Model, shared.head, func(q sqldb.Querier, at projections.Checkpoint) (err error) {
		if shared.calendar, err = domain.CalendarOf(at.Basis); err != nil {
			return err
		}
		weights, err := metrics.ReadWeights(ctx, q)
		if shared.today, shared.weights = shared.calendar.Day(shared.now), weights.Period; err == nil {
			shared.touches, err = metrics.ReadTouches(ctx, q, 0, shared.today-1)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, period := range domain.SnapshotPeriods {
		found := shared
		found.period = period
		err := s.Models.Read(ctx, snapshots.Model, shared.head, func(q sqldb.Querier) (err error) {
			found.standing, err = snapshots.Standing(ctx, q, period, shared.today)
			return err
		})
		if err != nil {
			return nil, err
		}
		surveys = append(surveys, &found)
	}
	return surveys, nil
}

// upTo is the run that stands for the latest date up to a limit, or the zero Run.
func (s *survey) upTo(limit domain.Day) snapshots.Run {
	at, _ := slices.BinarySearchFunc(s.standing, limit, func(run snapshots.Run, date domain.Day) int { return cmp.Compare(date, run.Date) })
	if at == len(s.standing) {
		return snapshots.Run{}
	}
	return s.standing[at]
}

func (s *survey) job(date domain.Day, trigger domain.Trigger) job {
	j := job{id: domain.SnapshotID{Period: s.period, Date: date}, trigger: trigger}
	if run := s.upTo(date); run.Date == date {
		j.replaces = run.RunID
	}
	_, j.touched = s.touches.Range(j.id.Window())
	return j
}

// unpublished finds the dates from one on that are due, have activity and have no snapshot, latest first.
func (s *survey) unpublished(from domain.Day) (jobs []job) {
	for date := s.today; date >= from; date-- {
		if j := s.job(date, domain.Scheduled); j.replaces == 0 && j.touched > 0 && j.id.Due(s.calendar) <= s.now {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// late finds, for each of some days, the latest snapshot that covers it, if that day has had events since.
func (s *survey) late(first, last domain.Day) (jobs []job) {
	for day, position := range s.touches {
		if run := s.upTo(day + s.period.Days()); first <= day && day <= last && run.Date > day && run.Through < position {
			jobs = append(jobs, s.job(run.Date, domain.DataFix))
		}
	}
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(b.id.Date, a.id.Date) })
	return slices.Compact(jobs)
}

// closing is the job for one date, if it has activity that no snapshot of that date has counted.
func (s *survey) closing(date domain.Day) []job {
	if j := s.job(date, domain.DataFix); j.touched > 0 && (j.replaces == 0 || s.upTo(date).Through < j.touched) {
		return []job{j}
	}
	return nil
}

// reweighed is the job for the latest snapshot, if it has other weights. One that weights made empty still counts as
// the latest, or weights of zero would empty every date in turn.
func (s *survey) reweighed() []job {
	at := slices.IndexFunc(s.standing, func(run snapshots.Run) bool { return run.Rows > 0 || run.Trigger == domain.WeightChange })
	if at < 0 || s.standing[at].Weights == s.weights {
		return nil
	}
	return []job{s.job(s.standing[at].Date, domain.WeightChange)}
}

// distinct keeps the first job for each snapshot.
func distinct(lists ...[]job) []job {
	seen := map[domain.SnapshotID]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(j job) bool {
		repeated := seen[j.id]
		seen[j.id] = true
		return repeated
	})
}

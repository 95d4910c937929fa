package snapshots

import (
	"context"

	"github.com/jmoiron/sqlx"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Run is a line of the history.
type Run struct {
	domain.SnapshotRun
	Rows  int
	RanAt domain.Instant
	// Error is empty unless the run failed.
	Error string
	// Through is set for a run whose rows stand. An event after it that falls in the snapshot's window is late.
	Through domain.Position
}

const (
	runColumns = `r.id, r.period, r.snapshot_date, r.trigger_type, r.view_weight, r.like_weight, r.order_weight,
		r.row_count, r.duration_ms, r.ran_at, r.error`
	selectStanding = "SELECT " + runColumns + ", d.through FROM {snapshot_dates} d JOIN {snapshot_runs} r ON r.id = d.run_id WHERE d.period = ? "
)

func selectRuns(ctx context.Context, q sqldb.Querier, query string, args ...any) (found []Run, err error) {
	err = q.Each(ctx, func(rows *sqlx.Rows) error {
		var (
			r    Run
			date string
		)
		err := rows.Scan(&r.RunID, &r.Period, &date, &r.Trigger, &r.Weights.View, &r.Weights.Like, &r.Weights.Order,
			&r.Rows, &r.DurationMs, &r.RanAt, &r.Error, &r.Through)
		if err == nil {
			r.Date, err = domain.ParseDay("snapshot_date", date)
		}
		found = append(found, r)
		return err
	}, query, args...)
	return found, err
}

// HistoryQuery picks runs. An empty period and a nil date pick all.
type HistoryQuery struct {
	Period        domain.SnapshotPeriod
	Date          *domain.Day
	Offset, Limit int
}

// History lists runs, failed ones too, newest first.
func History(ctx context.Context, q sqldb.Querier, query HistoryQuery) (page []Run, total int, err error) {
	var date string
	if query.Date != nil {
		date = query.Date.String()
	}
	const picked = " FROM {snapshot_runs} r WHERE ? IN ('', r.period) AND ? IN ('', r.snapshot_date)"
	if err := q.Get(ctx, &total, "SELECT COUNT(*)"+picked, query.Period, date); err != nil {
		return nil, 0, err
	}
	page, err = selectRuns(ctx, q, "SELECT "+runColumns+", 0"+picked+" ORDER BY r.id DESC LIMIT ? OFFSET ?", query.Period, date, query.Limit, query.Offset)
	return page, total, err
}

// Standing lists the run that stands for each date up to a limit, latest date first.
func Standing(ctx context.Context, q sqldb.Querier, period domain.SnapshotPeriod, upTo domain.Day) ([]Run, error) {
	return selectRuns(ctx, q, selectStanding+"AND d.snapshot_date <= ? ORDER BY d.snapshot_date DESC", period, upTo.String())
}

// find gives the run that stands for a date or, without one, for the latest that is not empty. If there is none, it
// gives the zero Run.
func find(ctx context.Context, q sqldb.Querier, period domain.SnapshotPeriod, date *domain.Day) (Run, error) {
	query, args := "AND d.snapshot_date = (SELECT MAX(snapshot_date) FROM "+ranks[period].Ref()+")", []any{period}
	if date != nil {
		query, args = "AND d.snapshot_date = ?", append(args, date.String())
	}
	found, err := selectRuns(ctx, q, selectStanding+query, args...)
	if len(found) == 0 {
		return Run{}, err
	}
	return found[0], err
}

// Package snapshots computes the weekly and monthly rankings, and is the read model of those that were published.
//
// A date's rows are replaced in one transaction, so a reader sees all of one run or all of another. Nothing is pruned.
package snapshots

import (
	"context"
	"maps"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Model holds the published rows and the history of runs.
var Model = &projections.Model{
	Name:    "snapshots",
	Version: 1,
	Tables:  []sqldb.Table{ranks[domain.Weekly], ranks[domain.Monthly], runs, published},
	Wants:   wants,
	Apply:   apply,
}

var ranks = map[domain.SnapshotPeriod]sqldb.Table{
	domain.Weekly:  ranksTable("mv_product_rank_weekly"),
	domain.Monthly: ranksTable("mv_product_rank_monthly"),
}

// ranksTable is also meant for the shop's own SQL, so its dates are yyyy-MM-dd and its scores are in points.
func ranksTable(name string) sqldb.Table {
	return sqldb.Table{
		Name: name,
		Columns: []sqldb.Column{
			dateColumn, sqldb.Int("rank_no"), sqldb.Int("product_id"), sqldb.Real("score"),
			sqldb.Int("views"), sqldb.Int("likes"), sqldb.Int("units"), sqldb.Int("revenue"),
		},
		Key: []string{"snapshot_date", "rank_no"},
	}
}

var (
	periodColumn = sqldb.Code("period", 16)
	dateColumn   = sqldb.Code("snapshot_date", 10)

	runs = sqldb.Table{
		Name: "snapshot_runs",
		Columns: []sqldb.Column{
			sqldb.Int("id"), periodColumn, dateColumn, sqldb.Code("trigger_type", 16),
			sqldb.Int("view_weight"), sqldb.Int("like_weight"), sqldb.Int("order_weight"),
			sqldb.Int("row_count"), sqldb.Int("duration_ms"), sqldb.Int("ran_at"), sqldb.Text("error"),
		},
		Key: []string{"id"},
	}

	// published leads to the run whose rows stand.
	published = sqldb.Table{
		Name:    "snapshot_dates",
		Columns: []sqldb.Column{periodColumn, dateColumn, sqldb.Int("run_id"), sqldb.Code("time_zone", 255), sqldb.Int("through")},
		Key:     []string{"period", "snapshot_date"},
	}
)

func wants(event domain.Event) bool {
	switch event.(type) {
	case domain.SnapshotPublished, domain.SnapshotFailed, domain.SettingsChanged:
		return true
	}
	return false
}

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	var history sqldb.Rows
	pending := map[domain.SnapshotID]domain.SnapshotPublished{}
	for _, record := range batch.Records {
		addRun := func(run domain.SnapshotRun, rows int, failure string) {
			history.Add(run.RunID, run.Period, run.Date.String(), run.Trigger, run.Weights.View, run.Weights.Like, run.Weights.Order,
				rows, run.DurationMs, record.OccurredAt, failure)
		}
		switch event := record.Event.(type) {
		case domain.SnapshotPublished:
			addRun(event.SnapshotRun, len(event.Rows), "")
			pending[event.SnapshotID] = event
		case domain.SnapshotFailed:
			addRun(event.SnapshotRun, 0, event.Error)
		case domain.SettingsChanged:
			if err := replace(ctx, tx, pending); err != nil {
				return err
			}
			// A new zone moves events between days. That does not make them late: what was published stands.
			err := tx.Exec(ctx, "UPDATE {snapshot_dates} SET time_zone = ?, through = ? WHERE time_zone <> ?", event.TimeZone, record.Position, event.TimeZone)
			if err != nil {
				return err
			}
		}
	}
	if err := replace(ctx, tx, pending); err != nil {
		return err
	}
	return runs.Insert(ctx, tx, history)
}

// replace writes the pending snapshots, and leaves none pending.
func replace(ctx context.Context, tx sqldb.Tx, pending map[domain.SnapshotID]domain.SnapshotPublished) error {
	defer clear(pending)
	var dates sqldb.Rows
	for _, period := range domain.SnapshotPeriods {
		var (
			replaced []string
			rows     sqldb.Rows
		)
		for _, snapshot := range slices.SortedFunc(maps.Values(pending), byDate) {
			if snapshot.Period != period {
				continue
			}
			date := snapshot.Date.String()
			replaced = append(replaced, date)
			dates.Add(period, date, snapshot.RunID, snapshot.TimeZone, snapshot.Through)
			for i, row := range snapshot.Rows {
				rows.Add(date, i+1, row.ProductID, row.Score.Points(), row.Views, row.Likes, row.Units, row.Revenue)
			}
		}
		if err := sqldb.ExecIn(ctx, tx, "DELETE FROM "+ranks[period].Ref()+" WHERE snapshot_date IN (?)", replaced); err != nil {
			return err
		}
		if err := ranks[period].Insert(ctx, tx, rows); err != nil {
			return err
		}
	}
	return published.Upsert(ctx, tx, dates)
}

func byDate(a, b domain.SnapshotPublished) int { return int(a.Date - b.Date) }

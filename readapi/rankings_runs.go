package readapi

import (
	"net/http"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/snapshots"
)

// SnapshotRun is one run of a weekly or monthly snapshot.
type SnapshotRun struct {
	ID         domain.SnapshotRunID  `json:"id"`
	Period     domain.SnapshotPeriod `json:"period" enum:"weekly,monthly"`
	Date       string                `json:"date" format:"date"`
	Trigger    domain.Trigger        `json:"trigger" enum:"SCHEDULED,WEIGHT_CHANGE,DATA_FIX,MANUAL_RERUN"`
	Status     string                `json:"status" enum:"COMPLETED,FAILED"`
	Weights    domain.Factors        `json:"weights" doc:"Zero if the run failed before it had read them."`
	RowCount   int                   `json:"rowCount"`
	DurationMs int64                 `json:"durationMs"`
	RanAt      string                `json:"ranAt" format:"date-time"`
	Error      string                `json:"error,omitempty"`
}

// SnapshotRunOf gives a run as it is sent.
func SnapshotRunOf(run snapshots.Run, calendar domain.Calendar) SnapshotRun {
	status := "COMPLETED"
	if run.Error != "" {
		status = "FAILED"
	}
	return SnapshotRun{
		ID: run.RunID, Period: run.Period, Date: run.Date.String(), Trigger: run.Trigger, Status: status,
		Weights: run.Weights.Factors(), RowCount: run.Rows, DurationMs: run.DurationMs, RanAt: calendar.Stamp(run.RanAt), Error: run.Error,
	}
}

func (r Rankings) runsRoute(api *web.API) {
	type input struct {
		web.Paging
		Period domain.SnapshotPeriod `query:"period" enum:"weekly,monthly"`
		Date   string                `query:"date" doc:"yyyyMMdd or yyyy-MM-dd."`
	}
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/ranking-snapshots", Callers: web.Admin,
		Tag: "Rankings", Summary: "List the runs of snapshots", Doc: "Newest first, failed runs too.",
	}, func(call *web.Call, in *input) (page web.Page[SnapshotRun], err error) {
		query := snapshots.HistoryQuery{Period: in.Period, Offset: in.Offset(), Limit: in.Size}
		if query.Date, err = OptionalDay(in.Date); err != nil {
			return page, err
		}
		err = r.Models.Snapshot(call, snapshots.Model, call.AtLeast, func(q sqldb.Querier, _ projections.Checkpoint) error {
			runs, total, err := snapshots.History(call, q, query)
			page = web.PageOf(in.Paging, make([]SnapshotRun, len(runs)), total)
			for i, run := range runs {
				page.Content[i] = SnapshotRunOf(run, call.Calendar())
			}
			return err
		})
		return page, err
	})
}

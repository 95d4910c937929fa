package snapshotter

import (
	"net/http"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
	"shopstream/projections/snapshots"
	"shopstream/readapi"
)

// NewSnapshot is the body of POST /ranking-snapshots.
type NewSnapshot struct {
	Period  domain.SnapshotPeriod `json:"period" enum:"weekly,monthly"`
	Date    string                `json:"date,omitempty" doc:"yyyyMMdd or yyyy-MM-dd, up to tomorrow. By default today."`
	Trigger domain.Trigger        `json:"trigger,omitempty" enum:"SCHEDULED,WEIGHT_CHANGE,DATA_FIX,MANUAL_RERUN" doc:"By default MANUAL_RERUN."`
}

// Routes adds the route by which an admin runs a snapshot.
func (s *Snapshotter) Routes(api *web.API) {
	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api-admin/v1/ranking-snapshots", Callers: web.Admin, Timeout: time.Minute,
		Tag: "Rankings", Summary: "Run a snapshot",
		Example: `{"period":"weekly"}`,
		Doc:     "Ranks the 7 or 30 days before the date, and replaces all of that date's rows. A run that fails is in the history too.",
	}, func(call *web.Call, in *struct{ Body NewSnapshot }) (readapi.SnapshotRun, error) {
		date, err := readapi.OptionalDay(in.Body.Date)
		if err != nil {
			return readapi.SnapshotRun{}, err
		}
		result, err := s.Run(call, call.IdempotencyKey, commands.SnapshotRequest{Period: in.Body.Period, Date: date, Trigger: in.Body.Trigger})
		call.Wrote(result.Position)
		api.ShowFrom(result.Position)
		return s.Describe(result.Answer), err
	})
}

// Describe gives a run as the history will show it.
func (s *Snapshotter) Describe(run commands.RecordedSnapshot) readapi.SnapshotRun {
	return readapi.SnapshotRunOf(snapshots.Run{SnapshotRun: run.SnapshotRun, Rows: run.Rows, RanAt: run.RanAt}, s.Shop.Calendar())
}

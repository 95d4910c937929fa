package app

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"shopstream/domain"
	"shopstream/internal/web"
	"shopstream/projections"
)

// RebuildRequest says what to rebuild.
type RebuildRequest struct {
	Names []string `json:"names,omitempty" maxItems:"100" doc:"Projections as status lists them, or state for the decision state. By default all but the Kafka relay."`
}

var errReplayRunning = domain.Conflict.Refuse("rebuild-running", "a rebuild or a verify is running; wait for it to end")

func (a *App) replayRoutes(api *web.API) {
	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api-admin/v1/rebuild", Callers: web.Admin, Status: http.StatusAccepted,
		Refusals: []int{http.StatusConflict}, Timeout: 30 * time.Second, Tag: "Operations", Summary: "Start a rebuild",
		Example: `{"names":["catalog"]}`,
		Doc:     "Replays the log into new copies of the projections and swaps them in. Reads and writes go on. It runs in the process that answers.",
	}, func(call *web.Call, in *struct{ Body *RebuildRequest }) (projections.Progress, error) {
		var names []string
		if in.Body != nil {
			names = in.Body.Names
		}
		return a.startRebuild(call, names)
	})

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/rebuild", Callers: web.Admin, Refusals: []int{http.StatusNotFound},
		Tag: "Operations", Summary: "Show the progress of a rebuild",
		Doc: "The rebuild or verify that is running or ran last, whichever process or command started it.",
	}, func(call *web.Call, _ *struct{}) (projections.Progress, error) {
		progress, err := a.Models.LatestReplay(call)
		if progress == nil {
			return projections.Progress{}, cmp.Or(err, error(domain.NotFound.Refuse("no-rebuild", "nothing has been rebuilt or verified yet")))
		}
		return *progress, err
	})
}

// startRebuild returns once the rebuild shows to every process. It goes on until it ends or the App is closed.
func (a *App) startRebuild(ctx context.Context, names []string) (projections.Progress, error) {
	if running, err := a.Models.Replaying(ctx); err != nil || running {
		return projections.Progress{}, cmp.Or(err, error(errReplayRunning))
	}
	begun, ended := make(chan projections.Progress, 1), make(chan error, 1)
	a.spawn(func(ctx context.Context) error {
		reported := false
		err := a.Rebuild(ctx, Replay{Names: names, Report: func(progress projections.Progress) {
			if !reported {
				reported = true
				begun <- progress
			}
		}})
		if !reported {
			ended <- err
		} else if err != nil && ctx.Err() == nil {
			a.Log.Error("the rebuild failed", "error", err)
		}
		return nil
	})
	select {
	case progress := <-begun:
		return progress, nil
	case err := <-ended:
		return projections.Progress{}, err
	case <-ctx.Done():
		return projections.Progress{}, ctx.Err()
	}
}

package app

import (
	"context"

	"shopstream/domain"
	"shopstream/internal/snapshotter"
	"shopstream/internal/wait"
	"shopstream/projections/snapshots"
)

func (a *App) wireSnapshots() {
	a.model(snapshots.Model)
	a.Snapshotter = &snapshotter.Snapshotter{Shop: a, Events: a.Events, Models: a.Models, Writer: a.Writer, Log: a.Log}
	a.route(a.Snapshotter.Routes)
	a.during(RoleSchedule, func(ctx context.Context) error {
		for backoff := (wait.Backoff{}); ctx.Err() == nil; backoff.Sleep(ctx) {
			// An outage shows in every read and write; here it only delays.
			_ = a.LogDB.WithLease(ctx, "schedule", func(ctx context.Context) error {
				a.Snapshotter.Schedule(ctx)
				return nil
			})
		}
		return nil
	})
}

// SnapshotImport ends an import, or its undoing, that touched the days from first to last. The snapshots that its
// events came too late for are run again as DATA_FIX, and the day after the last, or else today, gets its own.
// It returns once the import and the snapshots can be read.
func (a *App) SnapshotImport(ctx context.Context, first, last domain.Day) error {
	if _, err := a.CatchUp(ctx); err != nil {
		return err
	}
	if err := a.Snapshotter.AfterImport(ctx, first, last); err != nil {
		return err
	}
	_, err := a.CatchUp(ctx)
	return err
}

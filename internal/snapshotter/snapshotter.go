// Package snapshotter runs the weekly and monthly snapshots: on request, on schedule, after new weights and after late
// events. It reads the metrics and sends a command, so it belongs to neither side.
//
// What is owed follows from the log alone, so no run is lost to a crash or to downtime. A run that nobody asked for
// names the one that it replaces, so any number of processes publish it once.
package snapshotter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/snapshots"
)

// Snapshotter runs one shop's snapshots.
type Snapshotter struct {
	Shop   web.Shop
	Events *eventstore.Store
	Models *projections.Store
	Writer *commands.Writer
	Log    *slog.Logger
}

// Run computes a snapshot from all that is in the log, and publishes it even if it is empty. The key may be empty.
func (s *Snapshotter) Run(ctx context.Context, key string, request commands.SnapshotRequest) (result commands.Result[commands.RecordedSnapshot], err error) {
	id := domain.SnapshotID{Period: request.Period, Date: s.Today()}
	if request.Date != nil {
		id.Date = *request.Date
	}
	if err := cmp.Or(request.Check(), s.CheckDate("date", id.Date)); err != nil {
		return result, err
	}
	head, err := s.Shop.LatestHead(ctx)
	if err != nil {
		return result, err
	}
	command := s.compute(ctx, id, cmp.Or(request.Trigger, domain.ManualRerun), head)
	command.SnapshotRequest = request
	return s.record(ctx, key, command)
}

// Today is the shop's date.
func (s *Snapshotter) Today() domain.Day { return s.Shop.Calendar().Day(s.now()) }

// CheckDate refuses a date after tomorrow, which would stay the latest while better ones were published.
func (s *Snapshotter) CheckDate(field string, date domain.Day) error {
	if tomorrow := s.Today() + 1; date > tomorrow {
		return domain.BadField(field, "must not be after tomorrow, %s: a snapshot covers the days before its date", tomorrow)
	}
	return nil
}

func (s *Snapshotter) now() domain.Instant { return domain.InstantOf(s.Shop.Now()) }

func (s *Snapshotter) compute(ctx context.Context, id domain.SnapshotID, trigger domain.Trigger, head domain.Position) commands.RecordSnapshot {
	started := time.Now()
	command := commands.RecordSnapshot{SnapshotRequest: commands.SnapshotRequest{Period: id.Period, Date: &id.Date, Trigger: trigger}}
	command.Computed.SnapshotRun = domain.SnapshotRun{SnapshotID: id, Trigger: trigger}
	command.Failure = patiently(func() error { return snapshots.Compute(ctx, s.Models, &command.Computed, head) })
	command.Computed.DurationMs = time.Since(started).Milliseconds()
	return command
}

const (
	lagPatience     = 30 * time.Second
	failurePatience = 2 * time.Second
)

// patiently waits longer for a read model than a reader would, so that a burst of writes does not fail a run.
func patiently(read func() error) error {
	for deadline := time.Now().Add(lagPatience); ; {
		if err := read(); !errors.Is(err, projections.ErrBehind) || time.Now().After(deadline) {
			return err
		}
	}
}

// record publishes a run, or puts its failure in the history and returns that.
func (s *Snapshotter) record(ctx context.Context, key string, command commands.RecordSnapshot) (commands.Result[commands.RecordedSnapshot], error) {
	if command.Failure == nil {
		return commands.Run(ctx, s.Writer, key, command)
	}
	failure := fmt.Errorf("run the snapshot %s: %w", command.Computed.SnapshotID, command.Failure)
	if !errors.Is(ctx.Err(), context.Canceled) {
		// Running out of time is a failure too. It is stored without the key, so that a retry runs again.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), failurePatience)
		defer cancel()
		if _, err := commands.Run(ctx, s.Writer, "", command); err != nil && !errors.Is(err, commands.ErrSnapshotSuperseded) {
			s.Log.Warn("a failed snapshot is missing from the history", "failure", failure, "error", err)
		}
	}
	return commands.Result[commands.RecordedSnapshot]{}, failure
}

// job is a run that nobody asked for.
type job struct {
	id       domain.SnapshotID
	trigger  domain.Trigger
	replaces domain.SnapshotRunID
	// touched is the last event that counts in the snapshot.
	touched domain.Position
}

// do reports whether the job is no longer owed. It still is if it came out empty with nothing to replace, since such
// a run is not published.
func (s *Snapshotter) do(ctx context.Context, j job, head domain.Position) (settled bool, err error) {
	command := s.compute(ctx, j.id, j.trigger, head)
	if command.Failure == nil && len(command.Computed.Rows) == 0 && j.replaces == 0 {
		return false, nil
	}
	command.Replaces = &j.replaces
	result, err := s.record(ctx, "", command)
	if errors.Is(err, commands.ErrSnapshotSuperseded) {
		return true, nil
	}
	if err == nil {
		s.Log.Debug("published a snapshot", "snapshot", j.id, "trigger", j.trigger, "rows", result.Answer.Rows)
	}
	return err == nil, err
}

// doAll runs, at once, the jobs that plan finds for each period.
func (s *Snapshotter) doAll(ctx context.Context, plan func(*survey) []job) error {
	var surveys []*survey
	err := patiently(func() (err error) {
		surveys, err = s.survey(ctx)
		return err
	})
	for _, found := range surveys {
		for _, j := range plan(found) {
			if _, err := s.do(ctx, j, found.head); err != nil {
				return err
			}
		}
	}
	return err
}

// Reweigh runs the latest snapshots again if they were made with other weights.
func (s *Snapshotter) Reweigh(ctx context.Context) error { return s.doAll(ctx, (*survey).reweighed) }

// AfterImport runs the snapshots that events on these days came too late for, and those of the day after the last.
func (s *Snapshotter) AfterImport(ctx context.Context, first, last domain.Day) error {
	return s.doAll(ctx, func(found *survey) []job {
		return distinct(found.closing(min(last+1, found.today)), found.late(first, last))
	})
}

package commands

import (
	"fmt"
	"slices"

	"shopstream/domain"
)

// SnapshotRequest asks for a run, as it was sent.
type SnapshotRequest struct {
	Period domain.SnapshotPeriod
	// Date is nil for today.
	Date *domain.Day
	// Trigger is empty for MANUAL_RERUN.
	Trigger domain.Trigger
}

var triggers = []domain.Trigger{"", domain.Scheduled, domain.WeightChange, domain.DataFix, domain.ManualRerun}

// Check refuses a period or a trigger that does not exist.
func (r SnapshotRequest) Check() error {
	switch {
	case !slices.Contains(domain.SnapshotPeriods, r.Period):
		return domain.BadField("period", "must be weekly or monthly, not %.32q", r.Period)
	case !slices.Contains(triggers, r.Trigger):
		return domain.BadField("trigger", "must be SCHEDULED, WEIGHT_CHANGE, DATA_FIX or MANUAL_RERUN, not %.32q", r.Trigger)
	}
	return nil
}

// RecordSnapshot publishes a snapshot that has been computed, or notes that it could not be.
type RecordSnapshot struct {
	// SnapshotRequest is all that an idempotency key compares.
	SnapshotRequest
	Computed domain.SnapshotPublished `json:"-"`
	Failure  error                    `json:"-"`
	// Replaces, if set, is the run that must still stand for the date, or zero for none. Of several schedulers that
	// saw the same need, only the first then publishes.
	Replaces *domain.SnapshotRunID `json:"-"`
}

// RecordedSnapshot is the answer to RecordSnapshot.
type RecordedSnapshot struct {
	domain.SnapshotRun
	Rows  int            `json:"rows"`
	RanAt domain.Instant `json:"ranAt"`
}

// ErrSnapshotSuperseded refuses a run whose Replaces no longer stands.
var ErrSnapshotSuperseded = domain.Conflict.Refuse("snapshot-superseded", "another run has published this snapshot meanwhile")

func (c RecordSnapshot) Need(s *domain.State) {
	domain.Snapshots.Need(s, c.Computed.SnapshotID)
	domain.SnapshotRunIDs.Need(s)
}

func (c RecordSnapshot) Decide(d *Decision) (RecordedSnapshot, error) {
	snapshot := c.Computed
	if standing, _ := domain.Snapshots.Get(d.State, snapshot.SnapshotID); c.Replaces != nil && *c.Replaces != standing {
		return RecordedSnapshot{}, ErrSnapshotSuperseded
	}
	if snapshot.RunID = domain.SnapshotRunIDs.Next(d.State); c.Failure != nil {
		// Going through runes replaces any byte that is not UTF-8.
		d.Record(domain.SnapshotFailed{SnapshotRun: snapshot.SnapshotRun, Error: string([]rune(fmt.Sprintf("%.1000s", c.Failure)))})
	} else {
		d.Record(snapshot)
	}
	return RecordedSnapshot{snapshot.SnapshotRun, len(snapshot.Rows), d.Now}, nil
}

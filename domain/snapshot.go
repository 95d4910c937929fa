package domain

import "time"

// SnapshotSize is how many products a snapshot ranks.
const SnapshotSize = 100

// SnapshotPeriod is how far back a snapshot looks.
type SnapshotPeriod string

const (
	Weekly  SnapshotPeriod = "weekly"
	Monthly SnapshotPeriod = "monthly"
)

// SnapshotPeriods lists them all.
var SnapshotPeriods = []SnapshotPeriod{Weekly, Monthly}

// Days is how many whole days the period covers.
func (p SnapshotPeriod) Days() Day {
	if p == Monthly {
		return 30
	}
	return 7
}

// Trigger is why a snapshot was run.
type Trigger string

const (
	Scheduled    Trigger = "SCHEDULED"
	WeightChange Trigger = "WEIGHT_CHANGE"
	DataFix      Trigger = "DATA_FIX"
	ManualRerun  Trigger = "MANUAL_RERUN"
)

// SnapshotID names a snapshot, however often it is run.
type SnapshotID struct {
	Period SnapshotPeriod `json:"period"`
	Date   Day            `json:"date"`
}

func (id SnapshotID) String() string { return string(id.Period) + " " + id.Date.String() }

// Window is the days that the snapshot covers, which end the day before its date.
func (id SnapshotID) Window() (first, last Day) { return id.Date - id.Period.Days(), id.Date - 1 }

// Due is 01:00 on the snapshot's date, or 01:30 for a monthly one. If the clocks skip that hour, it is in the next.
func (id SnapshotID) Due(calendar Calendar) Instant {
	due := calendar.Start(id.Date.Hour(1))
	if id.Period == Monthly {
		return due.Add(30 * time.Minute)
	}
	return due
}

// SnapshotRunID is given out by SnapshotRunIDs.
type SnapshotRunID int64

// SnapshotRun is one attempt at a snapshot.
type SnapshotRun struct {
	RunID SnapshotRunID `json:"runId"`
	SnapshotID
	Trigger    Trigger `json:"trigger"`
	Weights    Blend   `json:"weights"`
	DurationMs int64   `json:"durationMs"`
}

// Subject is the same for all runs of one snapshot.
func (r SnapshotRun) Subject() string { return Snapshots.Key(r.SnapshotID) }

// SnapshotRow is a product's place in a snapshot.
type SnapshotRow struct {
	ProductID ProductID `json:"productId"`
	Score     Score     `json:"score"`
	Views     int64     `json:"views,omitempty"`
	Likes     int64     `json:"likes,omitempty"`
	Units     int64     `json:"units,omitempty"`
	Revenue   Money     `json:"revenue,omitempty"`
}

var (
	// Snapshots leads to the run whose rows stand.
	Snapshots = Table[SnapshotID, SnapshotRunID]{func(id SnapshotID) string {
		return "snapshot/" + string(id.Period) + "/" + id.Date.String()
	}}
	SnapshotRunIDs = Counter[SnapshotRunID]("snapshot-run")
)

func init() {
	register[SnapshotPublished]()
	register[SnapshotFailed]()
}

// SnapshotPublished replaces all of a date's rows. It holds them, so a replay gives what was published and not what
// today's rules would.
type SnapshotPublished struct {
	SnapshotRun
	TimeZone string `json:"timeZone"`
	// Through is the last event that was counted.
	Through Position `json:"through"`
	// Rows are in the order of their ranks.
	Rows []SnapshotRow `json:"rows"`
}

func (SnapshotPublished) Type() string { return "SnapshotPublished" }
func (e SnapshotPublished) Evolve(s *State, _ Instant) {
	SnapshotRunIDs.use(s, e.RunID)
	Snapshots.Put(s, e.SnapshotID, e.RunID)
}

// SnapshotFailed leaves the date's rows as they were.
type SnapshotFailed struct {
	SnapshotRun
	Error string `json:"error"`
}

func (SnapshotFailed) Type() string                 { return "SnapshotFailed" }
func (e SnapshotFailed) Evolve(s *State, _ Instant) { SnapshotRunIDs.use(s, e.RunID) }

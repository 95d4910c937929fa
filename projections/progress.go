package projections

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"sync"
	"time"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/internal/wait"
)

// replayLease is held for the whole of a rebuild or a verify, so a shop runs one at a time.
const replayLease = "replay"

// Kind is what a replay is for.
type Kind string

const (
	Rebuilding Kind = "rebuild"
	Verifying  Kind = "verify"
)

// Phase is whether a replay is going on, or how it ended.
type Phase string

const (
	Running     Phase = "running"
	Done        Phase = "done"
	Failed      Phase = "failed"
	Interrupted Phase = "interrupted"
)

// Progress is how far a rebuild or a verify has come.
type Progress struct {
	Kind            Kind            `json:"kind" enum:"rebuild,verify"`
	Names           []string        `json:"names" doc:"The projections in it. The decision state is called state."`
	Phase           Phase           `json:"phase" enum:"running,done,failed,interrupted"`
	Position        domain.Position `json:"position" doc:"The slowest of them has replayed the log up to here."`
	Head            domain.Position `json:"head"`
	EventsPerSecond int64           `json:"eventsPerSecond"`
	SecondsLeft     *int64          `json:"secondsLeft,omitempty" doc:"While it runs, once there is a rate to go by."`
	StartedAt       time.Time       `json:"startedAt"`
	Seconds         float64         `json:"seconds" doc:"How long it has taken."`
	Error           string          `json:"error,omitempty"`
}

// replays holds the progress of the latest replay, so that any process can show it.
var replays = sqldb.Table{
	Name:    "replays",
	Columns: []sqldb.Column{sqldb.Int("id"), sqldb.Text("progress")},
	Key:     []string{"id"},
}

// Replaying reports whether any process is rebuilding or verifying.
func (s *Store) Replaying(ctx context.Context) (bool, error) { return s.db.Leased(ctx, replayLease) }

// LatestReplay is the rebuild or verify that is running or ran last, or nil if there has been none.
func (s *Store) LatestReplay(ctx context.Context) (*Progress, error) {
	// One that starts or ends while the row is read holds the lease on one side of that.
	before, err := s.Replaying(ctx)
	if err != nil {
		return nil, err
	}
	var (
		stored   []byte
		progress Progress
	)
	if err := s.db.Get(ctx, &stored, "SELECT progress FROM replays"); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(stored, &progress); err != nil || before || progress.Phase != Running {
		return &progress, err
	}
	after, err := s.Replaying(ctx)
	if !after {
		progress.Phase, progress.SecondsLeft = Interrupted, nil
	}
	return &progress, err
}

const reportEvery = 500 * time.Millisecond

// reporting stores and reports progress while work runs, and then how it ended.
func (r *replay) reporting(ctx context.Context, kind Kind, work func() error) error {
	progress := Progress{Kind: kind, Names: r.job.names(), Phase: Running, StartedAt: time.Now()}
	from := r.slowest()
	report := func(ctx context.Context) {
		progress.measure(from, r.slowest(), r.tail.Known().Position)
		r.publish(ctx, progress)
	}
	report(ctx)
	working, stop := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for wait.Sleep(working, reportEvery) {
			report(ctx)
		}
	})
	err := work()
	stop()
	reporter.Wait()
	switch {
	case err == nil:
		progress.Phase = Done
	case ctx.Err() != nil:
		progress.Phase = Interrupted
	default:
		progress.Phase, progress.Error = Failed, err.Error()
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), Patience)
	defer cancel()
	report(last)
	return err
}

func (r *replay) slowest() domain.Position {
	slowest := r.tail.Known().Position
	for _, l := range r.lanes {
		slowest = min(slowest, domain.Position(l.reached.Load()))
	}
	return slowest
}

func (p *Progress) measure(from, reached, head domain.Position) {
	if p.Phase == Done {
		reached = head
	}
	elapsed := max(time.Since(p.StartedAt), time.Millisecond)
	rate := float64(reached-from) / elapsed.Seconds()
	p.Position, p.Head, p.Seconds, p.EventsPerSecond, p.SecondsLeft = reached, head, float64(elapsed.Milliseconds())/1000, int64(rate), nil
	if p.Phase == Running && rate > 0 {
		p.SecondsLeft = new(int64(math.Ceil(float64(head-reached) / rate)))
	}
}

func (r *replay) publish(ctx context.Context, progress Progress) {
	encoded, err := json.Marshal(progress)
	if err == nil {
		err = r.db.Write(ctx, func(tx sqldb.Tx) error {
			return tx.Upsert(ctx, replays.Name, replays.ColumnNames(), replays.Key, sqldb.Rows{1, string(encoded)})
		})
	}
	if err != nil {
		r.log.Debug("could not store the progress of a replay", "error", err)
	}
	if r.job.Report != nil {
		r.job.Report(progress)
	}
}

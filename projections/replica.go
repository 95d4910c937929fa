package projections

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shopstream/eventstore"
	"shopstream/internal/sqldb"
)

const (
	// replicaTrust is how long one look at the replica serves all reads, and so how late its loss can be noticed.
	replicaTrust    = 10 * time.Millisecond
	replicaPatience = 250 * time.Millisecond
	// replicaRest is how long a replica that did not answer is left alone.
	replicaRest = time.Second
)

// replica is a copy of the read models that may lag, or be down.
type replica struct {
	db   *sqldb.DB
	seen atomic.Pointer[replicaView]
	// looking is held by the one reader that looks for all. The others use the primary meanwhile.
	looking sync.Mutex
	// held is the last of the replica's marks that was found in the log.
	held eventstore.Mark
}

// replicaView has no checkpoints if the replica cannot be used.
type replicaView struct {
	live  []Checkpoint
	until time.Time
}

// UseReplica lets reads go to a replica of the database while it is as fresh as they need. It may be nil.
func (s *Store) UseReplica(db *sqldb.DB) { s.replica.db = db }

// source is the database that answers a read whose model has been waited for.
//
// A read may name any model's tables, and is promised all that Live has shown. So the replica must have every model's
// live generation, up to the last event that is known to have changed it.
func (s *Store) source() *sqldb.DB {
	if s.replica.db == nil {
		return s.db
	}
	copied := s.replicaCheckpoints()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.models {
		if !slices.ContainsFunc(copied, func(c Checkpoint) bool {
			return c.Name == t.Name && c.Generation == t.live.Generation && c.Position >= t.live.Changed
		}) {
			return s.db
		}
	}
	return s.replica.db
}

func (s *Store) replicaCheckpoints() []Checkpoint {
	if seen := s.replica.seen.Load(); seen != nil && time.Now().Before(seen.until) {
		return seen.live
	}
	if !s.replica.looking.TryLock() {
		return nil
	}
	defer s.replica.looking.Unlock()
	live, trust := s.lookAtReplica(), replicaTrust
	if live == nil {
		trust = replicaRest
	}
	s.replica.seen.Store(&replicaView{live, time.Now().Add(trust)})
	return live
}

func (s *Store) lookAtReplica() (live []Checkpoint) {
	ctx, cancel := context.WithTimeout(context.Background(), replicaPatience)
	defer cancel()
	if s.replica.db.Select(ctx, &live, selectCheckpoints+"WHERE live = 1 ORDER BY position DESC") != nil || len(live) == 0 {
		return nil
	}
	// Positions mean nothing if it copies another shop, or this one as it was before a restore.
	if furthest := live[0].Mark; furthest != s.replica.held {
		if held, _ := s.tail.Holds(ctx, furthest); !held {
			return nil
		}
		s.replica.held = furthest
	}
	return live
}

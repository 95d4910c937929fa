package ranking

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/metrics"
)

const (
	// maxHeldProducts bounds all boards in memory together, at about 100 bytes a product.
	maxHeldProducts = 3_000_000
	// boardOverhead makes empty boards count too.
	boardOverhead = 1000
	keepUnread    = 10 * time.Minute
	// maxFollowed is how far behind a board may be before filling it again is cheaper than following the log.
	maxFollowed = 3 * eventstore.MaxSegment
)

// memoryBoards holds the boards that have been read lately. A board catches up when it is read, so one that nobody
// reads costs nothing.
type memoryBoards struct {
	models *projections.Store
	tail   *eventstore.Tail
	slots  *otter.Cache[Period, *slot]
}

type slot struct {
	mu      sync.Mutex
	board   *board
	weighed atomic.Uint32
}

func newMemoryBoards(models *projections.Store, tail *eventstore.Tail) *memoryBoards {
	return &memoryBoards{models, tail, otter.Must(&otter.Options[Period, *slot]{
		MaximumWeight:    maxHeldProducts,
		Weigher:          func(_ Period, s *slot) uint32 { return min(s.weighed.Load()+boardOverhead, maxHeldProducts/2) },
		ExpiryCalculator: otter.ExpiryAccessing[Period, *slot](keepUnread),
	})}
}

// with passes a board that shows a position, and the head too unless the metrics are far behind it.
func (m *memoryBoards) with(ctx context.Context, period Period, atLeast domain.Position, read func(*board)) error {
	s, held := m.slots.GetIfPresent(period)
	if !held {
		s, _ = m.slots.SetIfAbsent(period, &slot{})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := m.catchUp(ctx, s, period, atLeast); err != nil {
		return err
	}
	if size := uint32(len(s.board.standings) + len(s.board.rules.Hidden)); size > s.weighed.Load()+boardOverhead {
		s.weighed.Store(size)
		m.slots.Set(period, s)
	}
	read(s.board)
	return nil
}

func (m *memoryBoards) catchUp(ctx context.Context, s *slot, period Period, atLeast domain.Position) error {
	head, live := m.tail.Known().Position, m.models.Live(metrics.Model)
	if b := s.board; b != nil && b.generation == live.Generation {
		// The metrics can be past the head that this process knows, which is no reason to fill again.
		if err := m.follow(ctx, b, head); err != nil || b.position >= max(atLeast, min(live.Position, head)) {
			return err
		}
	}
	filled, err := m.fill(ctx, period, atLeast)
	if err != nil {
		return err
	}
	s.board = filled
	return m.follow(ctx, filled, head)
}

// follow brings a board to the head, unless it is too far behind or meets an event that outdates its rules.
func (m *memoryBoards) follow(ctx context.Context, b *board, head domain.Position) error {
	for b.position < head && head-b.position <= maxFollowed {
		records, err := m.tail.Read(ctx, b.position, int(head-b.position))
		if err != nil || !b.follow(records) {
			return err
		}
	}
	return nil
}

func (m *memoryBoards) fill(ctx context.Context, period Period, atLeast domain.Position) (*board, error) {
	b := &board{period: period}
	err := m.models.Snapshot(ctx, metrics.Model, atLeast, func(q sqldb.Querier, at projections.Checkpoint) (err error) {
		// If the checkpoint is short of atLeast, nothing in between concerns a board.
		b.generation, b.position = at.Generation, max(at.Position, atLeast)
		if b.rules, err = metrics.ReadRules(ctx, q, at); err == nil {
			b.standings, err = readStandings(ctx, q, period, b.rules.Weights)
		}
		return err
	})
	return b, err
}

package ranking

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/metrics"
)

// Forget has the boards refilled.
func (r *RedisBoards) Forget(ctx context.Context) error {
	return r.client.Del(ctx, checkpointKey).Err()
}

// verifyAtOnce bounds how long one read keeps Redis busy.
const verifyAtOnce = 5000

type redisCheckpoint struct {
	Refill     string `redis:"refill"`
	Generation int64  `redis:"generation"`
	Position   int64  `redis:"position"`
	RecordedAt int64  `redis:"recordedAt"`
}

// Verify compares every board that the checkpoint lists with the metrics.
func (r *RedisBoards) Verify(ctx context.Context, found *projections.Findings) error {
	var at redisCheckpoint
	listed := r.client.HGetAll(ctx, checkpointKey)
	if err := listed.Scan(&at); err != nil {
		return err
	}
	live := r.models.Live(metrics.Model)
	if at.Generation != live.Generation {
		return projections.ErrMoved
	}
	found.Position = domain.Position(at.Position)
	if err := r.models.RequireFilled(ctx, eventstore.Mark{Position: found.Position, RecordedAt: domain.Instant(at.RecordedAt)}); err != nil {
		return err
	}
	calendar, err := domain.CalendarOf(live.Basis)
	for _, b := range boardsAround(calendar, domain.InstantOf(r.now())) {
		if _, held := listed.Val()[b.key]; held && err == nil {
			err = r.verifyBoard(ctx, b, at.Refill, found)
		}
	}
	return err
}

func (r *RedisBoards) verifyBoard(ctx context.Context, b heldBoard, refill string, found *projections.Findings) error {
	want := expectedBoard{period: b.period, moved: map[domain.ProductID]bool{}}
	err := r.models.Snapshot(ctx, metrics.Model, 0, func(q sqldb.Querier, at projections.Checkpoint) (err error) {
		want.position = at.Position
		if want.rules, err = metrics.ReadRules(ctx, q, at); err == nil {
			want.standings, err = readStandings(ctx, q, b.period, want.rules.Weights)
		}
		return err
	})
	if err != nil {
		return err
	}
	members, err := r.membersOf(ctx, b.key)
	if err != nil {
		return err
	}
	for product := range want.standings {
		members[member(product)] = true
	}
	for chunk := range slices.Chunk(slices.Sorted(maps.Keys(members)), verifyAtOnce) {
		scores, at, err := r.scoresOf(ctx, b.key, chunk)
		if err != nil {
			return err
		} else if at.Refill != refill {
			return projections.ErrMoved
		}
		if err := want.moveTo(ctx, r.models, domain.Position(at.Position)); err != nil {
			return err
		}
		want.compare(b.key, chunk, scores, found)
	}
	return nil
}

func (r *RedisBoards) membersOf(ctx context.Context, key string) (map[string]bool, error) {
	members, scan := map[string]bool{}, r.client.ZScan(ctx, key, 0, "", verifyAtOnce).Iterator()
	isMember := false // Members and scores take turns.
	for value := range scan.Vals(ctx) {
		if isMember = !isMember; isMember {
			members[value] = true
		}
	}
	return members, scan.Err()
}

// scoresOf gives zero for a member that is absent, which is also what that means to a reader.
func (r *RedisBoards) scoresOf(ctx context.Context, key string, members []string) (scores []float64, at redisCheckpoint, err error) {
	pipe := r.client.TxPipeline()
	checkpoint, read := pipe.HMGet(ctx, checkpointKey, "refill", "position"), pipe.ZMScore(ctx, key, members...)
	if _, err = pipe.Exec(ctx); err == nil {
		err = checkpoint.Scan(&at)
	}
	return read.Val(), at, err
}

// expectedBoard is what the metrics give for a board, and can be moved to the position at which Redis was read.
type expectedBoard struct {
	period    Period
	rules     metrics.Rules
	position  domain.Position
	standings map[domain.ProductID]standing
	// moved are the products that were hidden or shown on the way, which Redis may have either way.
	moved map[domain.ProductID]bool
}

func (e *expectedBoard) moveTo(ctx context.Context, models *projections.Store, position domain.Position) error {
	records, err := models.EventsBetween(ctx, e.position, position)
	for _, record := range records {
		if metrics.Outdates(record.Event) {
			return projections.ErrMoved
		}
		if listing, says := metrics.Visibility(record.Event); says {
			e.moved[listing.ProductID] = true
		}
	}
	for hour, run := range metrics.ByHour(e.rules.Calendar, records) {
		share := e.period.share(hour, e.rules.Weights)
		for _, entry := range run {
			if position < e.position {
				entry.Tally = entry.Negated()
			}
			s := e.standings[entry.Product]
			s.score = s.score.Plus(e.rules.Weights.Live.Score(entry.Tally, share))
			e.standings[entry.Product] = s
		}
	}
	e.position = position
	return err
}

func (e *expectedBoard) compare(key string, members []string, scores []float64, found *projections.Findings) {
	stored, replayed := map[string]float64{}, map[string]float64{}
	for i, name := range members {
		id, _ := strconv.ParseInt(name, 10, 64)
		product, label := domain.ProductID(id), strconv.Quote(name)
		if e.moved[product] {
			continue
		}
		if member(product) == name {
			if label = fmt.Sprint(product); !e.rules.Hidden[product] && e.standings[product].score != 0 {
				replayed[label] = float64(e.standings[product].score)
			}
		}
		if scores[i] != 0 {
			stored[label] = -scores[i]
		}
	}
	projections.CompareMaps(found, key, "product", stored, replayed, func(millionths float64) string {
		return "score=" + strconv.FormatFloat(millionths/1e6, 'f', -1, 64)
	})
}

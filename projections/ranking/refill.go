package ranking

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/redisdb"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/metrics"
)

const (
	// refillEvery makes room for the periods to come. Boards are held that far past the furthest event allowed.
	refillEvery = 24 * time.Hour
	// expiryMargin retires a board before Redis does, so that its expiry is not taken for damage.
	expiryMargin = time.Minute
	// exactScore is the largest that a ZSET is trusted to add to exactly. apply.lua has the same bound.
	exactScore = 1 << 52
)

// heldBoards is what one refill put in Redis.
type heldBoards struct {
	refill       string
	generation   int64
	since, until domain.Instant
	rules        metrics.Rules
	boards       []heldBoard
}

type heldBoard struct {
	period  Period
	key     string
	expires domain.Instant
}

// lifeLeft is in milliseconds, and zero once the board is retired. Being relative, it needs no agreement of clocks.
func (b heldBoard) lifeLeft(now domain.Instant) int64 {
	if now.Add(expiryMargin) >= b.expires {
		return 0
	}
	return int64(b.expires - now)
}

func boardsAround(calendar domain.Calendar, now domain.Instant) (boards []heldBoard) {
	hold := func(period Period) {
		if b := (heldBoard{period, period.key(), calendar.Start(period.first).Add(boardLifetime)}); b.lifeLeft(now) > 0 {
			boards = append(boards, b)
		}
	}
	for hour := calendar.Hour(now.Add(-boardLifetime)); hour <= calendar.Hour(now.Add(domain.MaxActivityLead+refillEvery)); hour++ {
		if hold(Hours(hour, hour)); hour.OfDay() == 0 {
			hold(Day(hour.Day()))
		}
	}
	return boards
}

var (
	//go:embed swap.lua
	swapLua    string
	swapScript = redis.NewScript(swapLua)
)

// Resume refills: it reads the metrics and their checkpoint in one snapshot, and swaps the boards in. That one
// mechanism serves start-up, new weights, an unhidden product and lost data, at a cost that follows the number of
// active products and not the length of the log.
func (r *RedisBoards) Resume(ctx context.Context) (mark eventstore.Mark, err error) {
	if err := redisdb.Claim(ctx, r.client, r.shopID); err != nil {
		return mark, fmt.Errorf("reach Redis: %w", err)
	}
	now := domain.InstantOf(r.now())
	held := heldBoards{refill: rand.Text(), since: now.Add(-expiryMargin), until: now.Add(refillEvery)}
	var (
		keys   = []string{checkpointKey}
		boards []any
	)
	err = r.models.Snapshot(ctx, metrics.Model, r.tail.Known().Position, func(q sqldb.Querier, at projections.Checkpoint) (err error) {
		if held.rules, err = metrics.ReadRules(ctx, q, at); err != nil {
			return err
		}
		mark, held.generation, held.boards = at.Mark, at.Generation, boardsAround(held.rules.Calendar, now)
		keys, boards = keys[:1], nil
		for _, b := range held.boards {
			staged := b.key + ":refill:" + held.refill
			size, err := r.stage(ctx, q, staged, b.period, held.rules)
			if err != nil {
				return err
			}
			keys, boards = append(keys, b.key, staged), append(boards, size, b.lifeLeft(now))
		}
		return nil
	})
	if err != nil {
		return mark, err
	}
	checkpoint := []any{r.shopID, held.refill, held.generation, int64(mark.Position), int64(mark.RecordedAt)}
	swapped, err := swapScript.Run(ctx, r.client, keys, append(checkpoint, boards...)...).Bool()
	if err == nil && !swapped {
		err = errors.New("boards were lost from Redis while they were being filled")
	}
	r.held = held
	return mark, err
}

// stage writes a board under a key of its own, and returns its size, or -1 if a ZSET cannot hold its scores.
func (r *RedisBoards) stage(ctx context.Context, q sqldb.Querier, key string, period Period, rules metrics.Rules) (int, error) {
	standings, err := readStandings(ctx, q, period, rules.Weights)
	if err != nil {
		return 0, err
	}
	members := make([]redis.Z, 0, len(standings))
	for product, s := range standings {
		if s.score > exactScore || s.score < -exactScore {
			return -1, nil
		}
		if s.score != 0 && !rules.Hidden[product] {
			members = append(members, redis.Z{Score: float64(-s.score), Member: member(product)})
		}
	}
	for chunk := range slices.Chunk(members, 10_000) {
		// If this process dies, what it staged expires.
		_, err := r.client.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
			pipe.ZAdd(ctx, key, chunk...)
			pipe.Expire(ctx, key, 5*time.Minute)
			return nil
		})
		if err != nil {
			return 0, fmt.Errorf("fill boards in Redis: %w", err)
		}
	}
	return len(members), nil
}

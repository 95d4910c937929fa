package ranking

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/projections/metrics"
)

// read runs commands on a board together with the checks that it is whole, this shop's, and fresh.
// Whatever is wrong, the answer is only that memory should serve instead.
func (r *RedisBoards) read(ctx context.Context, period Period, atLeast domain.Position, commands func(redis.Pipeliner, string)) (domain.Position, bool) {
	key := period.key()
	if key == "" {
		return 0, false
	}
	// Taken before the read, so that nothing counts against the boards that happened after it.
	head := r.tail.Known().Position
	pipe := r.reader.TxPipeline()
	checkpoint, size := pipe.HMGet(ctx, checkpointKey, "shop", "generation", "position", "recordedAt", key), pipe.ZCard(ctx, key)
	commands(pipe, key)
	// A member that is missing also shows as an error, so the commands' own results are what counts.
	if _, _ = pipe.Exec(ctx); checkpoint.Err() != nil || size.Err() != nil || len(checkpoint.Val()) == 0 || checkpoint.Val()[0] != r.shopID {
		return 0, false
	}
	var numbers [4]int64
	for i, value := range checkpoint.Val()[1:] {
		text, _ := value.(string)
		number, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return 0, false
		}
		numbers[i] = number
	}
	generation, recordedSize := numbers[0], numbers[3]
	mark := eventstore.Mark{Position: domain.Position(numbers[1]), RecordedAt: domain.Instant(numbers[2])}
	if size.Val() != recordedSize || generation != r.models.Live(metrics.Model).Generation ||
		mark.Position < atLeast || !r.fresh(ctx, mark.Position, head) {
		return 0, false
	}
	held, _ := r.tail.Holds(ctx, mark)
	return mark.Position, held
}

// maxLag is how long an event may have been in the log without being on the boards.
const maxLag = 300 * time.Millisecond

func (r *RedisBoards) fresh(ctx context.Context, reached, head domain.Position) bool {
	if reached >= head {
		return true
	}
	next, _ := r.tail.Read(ctx, reached, 1)
	// The age compares two machines' clocks. If they disagree by more than that either way, memory serves.
	return len(next) > 0 && r.now().Sub(time.UnixMilli(int64(next[0].RecordedAt))).Abs() < maxLag
}

func (r *RedisBoards) page(ctx context.Context, query Query) (Page, bool) {
	var (
		total *redis.IntCmd
		rows  *redis.ZSliceCmd
	)
	position, ok := r.read(ctx, query.Period, query.AtLeast, func(pipe redis.Pipeliner, key string) {
		total = pipe.ZCount(ctx, key, "-inf", "(0")
		rows = pipe.ZRangeWithScores(ctx, key, int64(query.Offset), int64(query.Offset+query.Limit-1))
	})
	if !ok || total.Err() != nil || rows.Err() != nil {
		return Page{}, false
	}
	page := Page{Total: int(total.Val()), Position: position}
	for i, row := range rows.Val() {
		product, err := strconv.ParseInt(row.Member.(string), 10, 64)
		if err != nil {
			return Page{}, false
		}
		if row.Score < 0 {
			page.Places = append(page.Places, Place{Rank: query.Offset + i + 1, Product: domain.ProductID(product), Score: domain.Score(-row.Score)})
		}
	}
	return page, true
}

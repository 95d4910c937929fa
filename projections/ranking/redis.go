package ranking

import (
	"context"
	_ "embed"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/redisdb"
	"shopstream/projections"
	"shopstream/projections/metrics"
)

// checkpointKey is a hash: the shop, the refill that made the boards, the metrics generation that it read, the mark
// reached, and for each board that is held its key and its size. A board that is not listed there is not used.
const checkpointKey = "ranking:checkpoint"

// boardLifetime runs from the start of a board's period.
const boardLifetime = 48 * time.Hour

// RedisBoards keeps the recent days and hours as ZSETs. A member is a product id padded to 16 digits and its score is
// negated, so that ZRANGE gives the best first and breaks ties by the lower id.
type RedisBoards struct {
	client *redis.Client
	reader *redis.Client
	models *projections.Store
	tail   *eventstore.Tail
	shopID string
	now    func() time.Time

	// held is the projector's alone; readers go by the checkpoint.
	held heldBoards
}

// NewRedisBoards returns both the projection and its reader.
func NewRedisBoards(client *redis.Client, models *projections.Store, tail *eventstore.Tail, shopID string, now func() time.Time) *RedisBoards {
	return &RedisBoards{client: client, reader: client, models: models, tail: tail, shopID: shopID, now: now}
}

// ReadFrom sends reads to a replica. Each checks the checkpoint beside its board, so one that lags is passed over.
func (r *RedisBoards) ReadFrom(replica *redis.Client) { r.reader = replica }

// key is empty for a period that Redis never holds.
func (p Period) key() string {
	switch {
	case p.daily:
		return "ranking:all:" + strconv.FormatInt(p.first.Day().Number(), 10)
	case p.first == p.last:
		return "ranking:hour:" + strconv.FormatInt(p.first.Number(), 10)
	}
	return ""
}

func member(product domain.ProductID) string {
	digits := [16]byte{}
	for i := range digits {
		digits[len(digits)-1-i] = '0' + byte(product%10)
		product /= 10
	}
	return string(digits[:])
}

func (r *RedisBoards) Name() string { return "boards" }

// Wants all events, since readers judge the boards by how far the checkpoint has come.
func (r *RedisBoards) Wants(domain.Event) bool { return true }

func (r *RedisBoards) Stored(ctx context.Context) (domain.Position, error) {
	return redisdb.Position(ctx, r.client, checkpointKey)
}

var (
	//go:embed apply.lua
	applyLua    string
	applyScript = redis.NewScript(applyLua)
)

// Apply asks for a refill, by ErrMoved, for whatever cannot be done by adding to scores.
func (r *RedisBoards) Apply(ctx context.Context, segment eventstore.Segment) error {
	held, now := &r.held, domain.InstantOf(r.now())
	if now >= held.until || now < held.since || r.models.Live(metrics.Model).Generation != held.generation {
		return projections.ErrMoved
	}
	var hidden []any
	for _, record := range segment.Records {
		listing, says := metrics.Visibility(record.Event)
		wasHidden := says && held.rules.Hidden[listing.ProductID]
		if metrics.Outdates(record.Event) || wasHidden && !listing.Hidden {
			return projections.ErrMoved
		}
		if listing.Hidden && !wasHidden {
			held.rules.Hidden[listing.ProductID] = true
			hidden = append(hidden, member(listing.ProductID))
		}
	}

	hours, to := metrics.ByHour(held.rules.Calendar, segment.Records), segment.To()
	keys := []string{checkpointKey}
	args := append([]any{held.refill, int64(segment.From.Position), int64(to.Position), int64(to.RecordedAt), len(hidden)}, hidden...)
	for _, b := range held.boards {
		keys = append(keys, b.key)
		args = append(args, b.lifeLeft(now), 0)
		countAt := len(args) - 1
		args = held.appendGains(args, b.period, hours)
		args[countAt] = (len(args) - countAt - 1) / 2
	}
	applied, err := applyScript.Run(ctx, r.client, keys, args...).Bool()
	if err != nil {
		return fmt.Errorf("write boards to Redis: %w", err)
	}
	if !applied {
		return projections.ErrMoved
	}
	return nil
}

// appendGains adds a negated score and a member for each visible product that the hours move on a board.
func (h *heldBoards) appendGains(args []any, period Period, hours map[domain.Hour]metrics.Run) []any {
	shares := map[domain.Weight][]metrics.Run{}
	for hour := period.first - 24; hour <= period.last && len(hours) > 0; hour++ {
		if share := period.share(hour, h.rules.Weights); share != 0 && hours[hour] != nil {
			shares[share] = append(shares[share], hours[hour])
		}
	}
	for share, runs := range shares {
		for _, entry := range metrics.Merge(runs...) {
			if gain := h.rules.Weights.Live.Score(entry.Tally, share); gain != 0 && !h.rules.Hidden[entry.Product] {
				args = append(args, int64(-gain), member(entry.Product))
			}
		}
	}
	return args
}

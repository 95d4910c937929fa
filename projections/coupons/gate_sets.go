package coupons

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/redis/go-redis/v9"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/redisdb"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

const (
	// checkpointKey is a hash: the shop, the refill that made the sets, the mark reached, and each set's key and size.
	// Its position is 0 during a refill.
	checkpointKey = "coupon:checkpoint"
	holdersPrefix = "coupon:holders:"
	// refillChunk is how many holders one script adds, which bounds how long Redis does nothing else.
	refillChunk = 5000
)

func holdersKey(coupon domain.CouponID) string {
	return holdersPrefix + strconv.FormatInt(int64(coupon), 10)
}

// HolderSets is the projection that the Gate reads: a Redis set of holders for each limited coupon, until it expires.
type HolderSets struct {
	client *redis.Client
	models *projections.Store
	tail   *eventstore.Tail
	shopID string
	now    func() time.Time

	refill     string
	generation int64
	// kept has the expiry of each coupon that has a set, or will with its first holder.
	kept map[domain.CouponID]domain.Instant
}

// NewHolderSets writes nothing until it is projected.
func NewHolderSets(client *redis.Client, models *projections.Store, tail *eventstore.Tail, shopID string, now func() time.Time) *HolderSets {
	return &HolderSets{client: client, models: models, tail: tail, shopID: shopID, now: now}
}

func (h *HolderSets) Name() string { return "coupon-gate" }

// Wants all events, so that whoever waits for Redis to catch up need not wait for a heartbeat.
func (h *HolderSets) Wants(domain.Event) bool { return true }

func (h *HolderSets) Stored(ctx context.Context) (domain.Position, error) {
	return redisdb.Position(ctx, h.client, checkpointKey)
}

// newHolders has the users to add to each set. A set with none is to be dropped.
type newHolders map[domain.CouponID][]any

// Apply asks for a refill, by ErrMoved, when a coupon that may have holders comes to need a set.
func (h *HolderSets) Apply(ctx context.Context, segment eventstore.Segment) error {
	if h.models.Live(Model).Generation != h.generation {
		return projections.ErrMoved
	}
	added, now := newHolders{}, domain.InstantOf(h.now())
	for _, record := range segment.Records {
		switch e := record.Event.(type) {
		case domain.CouponCreated:
			if e.TotalQuantity > 0 {
				h.kept[e.CouponID] = e.ExpiredAt
			}
		case domain.CouponChanged:
			switch wanted := e.TotalQuantity > 0 && !e.Expired(now); {
			case !wanted:
				h.drop(e.CouponID, added)
			case h.kept[e.CouponID] == 0:
				return projections.ErrMoved
			default:
				h.kept[e.CouponID] = e.ExpiredAt
			}
		case domain.CouponDeleted:
			h.drop(e.CouponID, added)
		case domain.CouponIssued:
			if h.kept[e.CouponID] != 0 {
				added[e.CouponID] = append(added[e.CouponID], int64(e.UserID))
			}
		}
	}
	for coupon, expiredAt := range h.kept {
		if now >= expiredAt {
			h.drop(coupon, added)
		}
	}
	return h.write(ctx, segment.From.Position, segment.To(), added)
}

func (h *HolderSets) drop(coupon domain.CouponID, added newHolders) {
	delete(h.kept, coupon)
	added[coupon] = nil
}

var (
	//go:embed gate_apply.lua
	applyLua    string
	applyScript = redis.NewScript(applyLua)
)

func (h *HolderSets) write(ctx context.Context, from domain.Position, to eventstore.Mark, added newHolders) error {
	keys, args := []string{checkpointKey}, []any{h.refill, int64(from), int64(to.Position), int64(to.RecordedAt)}
	for coupon, users := range added {
		keys, args = append(keys, holdersKey(coupon)), append(append(args, len(users)), users...)
	}
	switch applied, err := applyScript.Run(ctx, h.client, keys, args...).Bool(); {
	case err != nil:
		return fmt.Errorf("write coupon holders to Redis: %w", err)
	case !applied:
		return projections.ErrMoved
	}
	return nil
}

// Resume refills the sets from one snapshot of the read model. Until it is done, the writer answers every request.
func (h *HolderSets) Resume(ctx context.Context) (mark eventstore.Mark, err error) {
	if err := redisdb.Claim(ctx, h.client, h.shopID); err != nil {
		return mark, fmt.Errorf("reach Redis: %w", err)
	}
	err = h.models.Snapshot(ctx, Model, h.tail.Known().Position, func(q sqldb.Querier, at projections.Checkpoint) error {
		mark, h.generation = at.Mark, at.Generation
		now := domain.InstantOf(h.now())
		if err := h.empty(ctx, q, now); err != nil {
			return err
		}
		return h.fill(ctx, q, now, mark)
	})
	return mark, err
}

const keptCoupons = "total_quantity > 0 AND expired_at > ?"

// empty drops every set, and starts a refill that no earlier one can write to.
func (h *HolderSets) empty(ctx context.Context, q sqldb.Querier, now domain.Instant) error {
	var open []Offer
	if err := q.Select(ctx, &open, "SELECT id, expired_at FROM {coupons} WHERE "+keptCoupons, now); err != nil {
		return err
	}
	h.refill, h.kept = rand.Text(), make(map[domain.CouponID]domain.Instant, len(open))
	stale := []string{checkpointKey}
	for _, offer := range open {
		h.kept[offer.ID], stale = offer.ExpiredAt, append(stale, holdersKey(offer.ID))
	}
	// A checkpoint that cannot be read lists nothing, and is replaced all the same.
	for _, field := range h.client.HKeys(ctx, checkpointKey).Val() {
		if strings.HasPrefix(field, holdersPrefix) {
			stale = append(stale, field)
		}
	}
	_, err := h.client.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.Unlink(ctx, stale...)
		pipe.HSet(ctx, checkpointKey, "shop", h.shopID, "refill", h.refill, "position", 0)
		return nil
	})
	return err
}

func (h *HolderSets) fill(ctx context.Context, q sqldb.Querier, now domain.Instant, mark eventstore.Mark) error {
	added, count := newHolders{}, 0
	err := q.Each(ctx, func(rows *sqlx.Rows) error {
		var claim domain.CouponClaim
		if err := rows.Scan(&claim.CouponID, &claim.UserID); err != nil {
			return err
		}
		added[claim.CouponID] = append(added[claim.CouponID], int64(claim.UserID))
		if count++; count%refillChunk != 0 {
			return nil
		}
		defer clear(added)
		return h.write(ctx, 0, eventstore.Mark{}, added)
	}, "SELECT coupon_id, user_id FROM {user_coupons} WHERE coupon_id IN (SELECT id FROM {coupons} WHERE "+keptCoupons+")", now)
	if err != nil {
		return err
	}
	return h.write(ctx, 0, mark, added)
}

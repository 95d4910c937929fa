package coupons

import (
	"context"
	_ "embed"

	"github.com/redis/go-redis/v9"

	"shopstream/domain"
	"shopstream/eventstore"
)

var (
	//go:embed gate_check.lua
	checkLua    string
	checkScript = redis.NewScript(checkLua)
)

// check gives each claim's denial, or none where the writer must decide, with one script and one read of the database.
//
// It needs no trust in how fresh Redis is. Holders are only ever added, so a set from any moment of this log holds
// nobody wrongly, and one that is as large as the coupon's count now holds everybody. What can go back, the quantity,
// is not taken from Redis at all.
func (g *Gate) check(ctx context.Context, claims []domain.CouponClaim) ([]domain.CouponDenial, error) {
	keys, args := []string{checkpointKey}, append(make([]any, 0, 1+2*len(claims)), g.shopID)
	indexes := map[domain.CouponID]int{}
	for _, claim := range claims {
		if indexes[claim.CouponID] == 0 {
			keys = append(keys, holdersKey(claim.CouponID))
			indexes[claim.CouponID] = len(keys)
		}
		args = append(args, indexes[claim.CouponID], int64(claim.UserID))
	}
	found, err := checkScript.Run(ctx, g.client, keys, args...).Int64Slice()
	if err != nil || len(found) == 0 {
		return nil, err
	}
	// After a restore, the sets may be those of a log that is gone.
	mark := eventstore.Mark{Position: domain.Position(found[0]), RecordedAt: domain.Instant(found[1])}
	if ours, err := g.tail.Holds(ctx, mark); !ours {
		return nil, err
	}

	state := g.tail.Store().State(ctx)
	state.Prefetch(func() {
		for coupon := range indexes {
			domain.Coupons.Need(state, coupon)
		}
	})
	denials := make([]domain.CouponDenial, len(claims))
	for i, size := range found[2:] {
		coupon, err := domain.FindCoupon(state, claims[i].CouponID)
		if holdsIt := size < 0; err == nil && (holdsIt || size == coupon.Issued) {
			denials[i] = coupon.TimelessDenial(holdsIt)
		}
	}
	return denials, state.Err()
}

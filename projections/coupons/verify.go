package coupons

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Forget has the sets refilled. Their list stays in the checkpoint, so that the refill drops them all.
func (h *HolderSets) Forget(ctx context.Context) error {
	return h.client.HDel(ctx, checkpointKey, "refill", "position").Err()
}

// Verify compares the set of each coupon that should have one with the read model.
func (h *HolderSets) Verify(ctx context.Context, found *projections.Findings) error {
	first, err := h.settled(ctx)
	if err != nil {
		return err
	}
	found.Position = domain.Position(first.Position)
	var open []Offer
	err = h.models.Read(ctx, Model, 0, func(q sqldb.Querier) error {
		return q.Select(ctx, &open, "SELECT id, expired_at FROM {coupons} WHERE "+keptCoupons+" ORDER BY id", domain.InstantOf(h.now()))
	})
	for _, offer := range open {
		if err == nil {
			err = h.verifySet(ctx, offer.ID, found)
		}
	}
	return err
}

type setsCheckpoint struct {
	Refill     string `redis:"refill"`
	Position   int64  `redis:"position"`
	RecordedAt int64  `redis:"recordedAt"`
}

// settled reads the checkpoint, unless the sets are being refilled or are due to be.
func (h *HolderSets) settled(ctx context.Context) (at setsCheckpoint, err error) {
	if err := h.client.HMGet(ctx, checkpointKey, "refill", "position", "recordedAt").Scan(&at); err != nil {
		return at, err
	}
	return at, h.models.RequireFilled(ctx, eventstore.Mark{Position: domain.Position(at.Position), RecordedAt: domain.Instant(at.RecordedAt)})
}

// verifySet reads a set piece by piece, and leaves out those who got the coupon meanwhile.
func (h *HolderSets) verifySet(ctx context.Context, coupon domain.CouponID, found *projections.Findings) error {
	before, err := h.settled(ctx)
	if err != nil {
		return err
	}
	stored, scan := map[string]bool{}, h.client.SScan(ctx, holdersKey(coupon), 0, "", refillChunk).Iterator()
	for holder := range scan.Vals(ctx) {
		stored[holder] = true
	}
	after, err := h.settled(ctx)
	if err := cmp.Or(scan.Err(), err); err != nil {
		return err
	} else if after.Refill != before.Refill {
		return projections.ErrMoved
	}
	var (
		holders  []string
		kept     bool
		position domain.Position
	)
	err = h.models.Snapshot(ctx, Model, 0, func(q sqldb.Querier, at projections.Checkpoint) error {
		holders, position = nil, at.Position
		if err := q.Get(ctx, &kept, "SELECT COUNT(*) FROM {coupons} WHERE id = ? AND "+keptCoupons, coupon, domain.InstantOf(h.now())); err != nil {
			return err
		}
		return q.Select(ctx, &holders, "SELECT user_id FROM {user_coupons} WHERE coupon_id = ?", coupon)
	})
	if err != nil || !kept {
		return err
	}
	replayed := make(map[string]bool, len(holders))
	for _, user := range holders {
		replayed[user] = true
	}
	meanwhile, err := h.models.EventsBetween(ctx, domain.Position(before.Position), domain.Position(after.Position), position)
	if err != nil {
		return err
	}
	for _, record := range meanwhile {
		if couponOf(record.Event) != coupon {
			continue
		}
		switch event := record.Event.(type) {
		case domain.CouponIssued:
			user := strconv.FormatInt(int64(event.UserID), 10)
			delete(stored, user)
			delete(replayed, user)
		case domain.CouponChanged, domain.CouponDeleted:
			return projections.ErrMoved
		}
	}
	projections.CompareMaps(found, holdersKey(coupon), "user", stored, replayed, func(bool) string { return fmt.Sprint("coupon ", coupon) })
	return nil
}

package coupons

import (
	"context"
	"maps"
	"slices"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// fold is a batch's effect on the tables.
type fold struct {
	// offers has every offer that the batch names. One whose ID is zero does not exist, or no longer.
	offers             map[domain.CouponID]*Offer
	holdings, requests sqldb.Rows
	// redemptions has each coupon's last row, or nil if it was released.
	redemptions map[domain.UserCouponID]sqldb.Rows
}

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	f := fold{offers: map[domain.CouponID]*Offer{}, redemptions: map[domain.UserCouponID]sqldb.Rows{}}
	for _, record := range batch.Records {
		if id := couponOf(record.Event); f.offers[id] == nil {
			f.offers[id] = &Offer{}
		}
	}
	stored, err := sqldb.SelectIn[Offer](ctx, tx.Querier, selectOffers+"WHERE id IN (?)", slices.Sorted(maps.Keys(f.offers)))
	if err != nil {
		return err
	}
	for _, offer := range stored {
		*f.offers[offer.ID] = offer
	}
	for _, record := range batch.Records {
		f.note(record, f.offers[couponOf(record.Event)])
	}
	return f.write(ctx, tx)
}

func (f *fold) note(record eventstore.Record, offer *Offer) {
	request := func(id string, claim domain.CouponClaim, won domain.UserCouponID, reason domain.CouponDenial) {
		if id != "" {
			f.requests.Add(id, int64(claim.UserID), int64(record.Position), int64(claim.CouponID), int64(won), string(reason),
				int64(record.OccurredAt), int64(record.RecordedAt))
		}
	}
	switch e := record.Event.(type) {
	case domain.CouponCreated:
		offer.set(e.CouponOffer)
	case domain.CouponChanged:
		offer.set(e.CouponOffer)
	case domain.CouponDeleted:
		offer.ID = 0
	case domain.CouponIssued:
		offer.Issued++
		f.holdings.Add(int64(e.UserID), int64(e.UserCouponID), int64(e.CouponID), offer.Issued, int64(record.RecordedAt),
			e.Name, string(e.Kind), e.Value, int64(e.MinOrderAmount), int64(e.ExpiredAt))
		request(e.RequestID, e.CouponClaim, e.UserCouponID, "")
	case domain.CouponRefused:
		offer.count(e)
		request(e.RequestID, e.CouponClaim, 0, e.Reason)
	case domain.CouponRedeemed:
		offer.Used++
		f.redemptions[e.UserCouponID] = sqldb.Rows{e.UserCouponID, record.OccurredAt, e.OrderID, e.OrderRef}
	case domain.CouponReleased:
		offer.Used--
		f.redemptions[e.UserCouponID] = nil
	}
}

func (o *Offer) set(to domain.CouponOffer) {
	o.ID, o.Terms, o.TotalQuantity, o.StartsAt, o.Paused = to.CouponID, Terms(to.CouponTerms), to.TotalQuantity, to.StartsAt, to.Paused
}

func (d *Denials) count(refused domain.CouponRefused) {
	switch refused.Reason {
	case domain.DeniedSoldOut:
		d.SoldOut++
	case domain.DeniedAlreadyIssued:
		d.AlreadyIssued++
	case domain.DeniedNotStarted:
		d.TooEarly++
	case domain.DeniedPaused:
		d.WhilePaused++
	case domain.DeniedExpired:
		d.TooLate++
	}
	if refused.AtGate {
		d.AtGate++
	}
}

func (f *fold) write(ctx context.Context, tx sqldb.Tx) error {
	offerRows := make(map[domain.CouponID]sqldb.Rows, len(f.offers))
	for id, o := range f.offers {
		if offerRows[id] = nil; o.ID != 0 {
			offerRows[id] = sqldb.Rows{
				o.ID, o.Name, o.Kind, o.Value, o.MinOrderAmount, o.ExpiredAt, o.TotalQuantity, o.StartsAt, o.Paused, o.Issued, o.Used,
				o.SoldOut, o.AlreadyIssued, o.TooEarly, o.WhilePaused, o.TooLate, o.AtGate,
			}
		}
	}
	if err := replace(ctx, tx, offers, offerRows); err != nil {
		return err
	}
	if err := replace(ctx, tx, redemptions, f.redemptions); err != nil {
		return err
	}
	if err := holdings.Insert(ctx, tx, f.holdings); err != nil {
		return err
	}
	return requests.Insert(ctx, tx, f.requests)
}

// replace writes the row of each id, and deletes those that are nil.
func replace[ID ~int64](ctx context.Context, tx sqldb.Tx, table sqldb.Table, byID map[ID]sqldb.Rows) error {
	var (
		rows sqldb.Rows
		gone []ID
	)
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if rows.Add(byID[id]...); byID[id] == nil {
			gone = append(gone, id)
		}
	}
	if err := sqldb.ExecIn(ctx, tx, "DELETE FROM "+table.Ref()+" WHERE "+table.Key[0]+" IN (?)", gone); err != nil {
		return err
	}
	return table.Upsert(ctx, tx, rows)
}

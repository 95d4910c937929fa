package coupons

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Terms are domain.CouponTerms as columns.
type Terms struct {
	Name           string              `db:"name"`
	Kind           domain.DiscountType `db:"type"`
	Value          int64               `db:"value"`
	MinOrderAmount domain.Money        `db:"min_order_amount"`
	ExpiredAt      domain.Instant      `db:"expired_at"`
}

// Denials counts the requests that got no coupon, by reason. AtGate is how many of them all the gate answered.
type Denials struct {
	SoldOut       int64 `db:"sold_out"`
	AlreadyIssued int64 `db:"already_issued"`
	TooEarly      int64 `db:"too_early"`
	WhilePaused   int64 `db:"while_paused"`
	TooLate       int64 `db:"too_late"`
	AtGate        int64 `db:"at_gate"`
}

// Offer is a coupon with its supply and its demand.
type Offer struct {
	ID domain.CouponID `db:"id"`
	Terms
	TotalQuantity int64          `db:"total_quantity"`
	StartsAt      domain.Instant `db:"starts_at"`
	Paused        bool           `db:"paused"`
	Issued        int64          `db:"issued"`
	Used          int64          `db:"used"`
	Denials
}

// Coupon is the offer as the rules know it.
func (o Offer) Coupon() domain.Coupon {
	return domain.Coupon{Issued: o.Issued, CouponOffer: domain.CouponOffer{
		CouponID: o.ID, CouponTerms: domain.CouponTerms(o.Terms), TotalQuantity: o.TotalQuantity, StartsAt: o.StartsAt, Paused: o.Paused,
	}}
}

var selectOffers = "SELECT " + strings.Join(offers.ColumnNames(), ", ") + " FROM {coupons} "

// FindOffer refuses a coupon that is unknown or deleted.
func FindOffer(ctx context.Context, q sqldb.Querier, id domain.CouponID) (offer Offer, err error) {
	if err = q.Get(ctx, &offer, selectOffers+"WHERE id = ?", id); errors.Is(err, sql.ErrNoRows) {
		err = domain.CouponNotFound(id)
	}
	return offer, err
}

// Offers is a page of coupons, newest first, and how many there are.
func Offers(ctx context.Context, q sqldb.Querier, offset, limit int) (page []Offer, total int, err error) {
	if err = q.Get(ctx, &total, "SELECT COUNT(*) FROM {coupons}"); err == nil {
		err = q.Select(ctx, &page, selectOffers+"ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset)
	}
	return page, total, err
}

package coupons

import (
	"context"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Holding is a coupon in a wallet.
type Holding struct {
	ID       domain.UserCouponID `db:"id"`
	UserID   domain.UserID       `db:"user_id"`
	CouponID domain.CouponID     `db:"coupon_id"`
	// Place is 1 for the first to get this coupon.
	Place    int64          `db:"place"`
	IssuedAt domain.Instant `db:"issued_at"`
	Terms
	Used     bool           `db:"used"`
	UsedAt   domain.Instant `db:"used_at"`
	OrderID  domain.OrderID `db:"order_id"`
	OrderRef string         `db:"order_ref"`
}

const (
	holdingColumns = `SELECT h.*, r.used_at IS NOT NULL AS used,
		COALESCE(r.used_at, 0) AS used_at, COALESCE(r.order_id, 0) AS order_id, COALESCE(r.order_ref, '') AS order_ref `
	fromHoldings = "FROM {user_coupons} h LEFT JOIN {coupon_redemptions} r ON r.user_coupon_id = h.id "
)

// Holders lists who has a coupon, by place, from the one after a place.
func Holders(ctx context.Context, q sqldb.Querier, coupon domain.CouponID, after, limit int) (page []Holding, err error) {
	err = q.Select(ctx, &page, holdingColumns+fromHoldings+"WHERE h.coupon_id = ? AND h.place > ? AND h.place <= ? ORDER BY h.place",
		coupon, after, after+limit)
	return page, err
}

// WalletQuery asks for a page of a user's coupons.
type WalletQuery struct {
	UserID domain.UserID
	// Status, unless it is empty, picks those that are AVAILABLE, USED or EXPIRED at Now.
	Status        string
	Now           domain.Instant
	Offset, Limit int
}

// Wallet is a page of a user's coupons, newest first, and how many there are.
func Wallet(ctx context.Context, q sqldb.Querier, query WalletQuery) (page []Holding, total int, err error) {
	from, args := fromHoldings+"WHERE h.user_id = ?", []any{query.UserID}
	if query.Status != "" {
		from += " AND CASE WHEN r.used_at IS NOT NULL THEN 'USED' WHEN h.expired_at <= ? THEN 'EXPIRED' ELSE 'AVAILABLE' END = ?"
		args = append(args, query.Now, query.Status)
	}
	if err = q.Get(ctx, &total, "SELECT COUNT(*) "+from, args...); err == nil {
		err = q.Select(ctx, &page, holdingColumns+from+" ORDER BY h.id DESC LIMIT ? OFFSET ?", append(args, query.Limit, query.Offset)...)
	}
	return page, total, err
}

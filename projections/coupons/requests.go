package coupons

import (
	"context"
	"database/sql"
	"errors"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Request is how a request for a coupon ended.
type Request struct {
	CouponID     domain.CouponID     `db:"coupon_id"`
	UserCouponID domain.UserCouponID `db:"user_coupon_id"`
	Reason       domain.CouponDenial `db:"reason"`
	RequestedAt  domain.Instant      `db:"requested_at"`
	ProcessedAt  domain.Instant      `db:"processed_at"`
}

// FindRequest looks up one of a user's requests. Of several with one id, a win counts, and otherwise the last.
func FindRequest(ctx context.Context, q sqldb.Querier, user domain.UserID, id string) (request Request, err error) {
	err = q.Get(ctx, &request, `SELECT coupon_id, user_coupon_id, reason, requested_at, processed_at FROM {coupon_requests}
		WHERE request_id = ? AND user_id = ? ORDER BY user_coupon_id DESC, position DESC LIMIT 1`, id, user)
	if errors.Is(err, sql.ErrNoRows) {
		err = domain.NotFound.Refuse("request-not-found", "you have no request with the id %q", id)
	}
	return request, err
}

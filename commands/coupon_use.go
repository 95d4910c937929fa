package commands

import (
	"cmp"

	"shopstream/domain"
)

// CouponUse is a user's coupon on an order of the shop's own checkout.
type CouponUse struct {
	UserID       domain.UserID
	UserCouponID domain.UserCouponID
	OrderRef     string
	Total        domain.Money
}

func (u CouponUse) check(needsRef bool) error {
	if needsRef && u.OrderRef == "" {
		return domain.BadField("orderRef", "is required")
	}
	return cmp.Or(
		domain.CheckCode("orderRef", u.OrderRef, domain.MaxOrderRefBytes),
		domain.CheckRange("orderTotalPrice", u.Total, 0, domain.MaxAmount),
	)
}

func (u CouponUse) Need(s *domain.State) { domain.UserCoupons.Need(s, u.UserCouponID) }

// price gives the discount. The order that has the coupon already gets the one that it had, even after the expiry.
func (u CouponUse) price(d *Decision) (domain.UserCoupon, domain.Money, error) {
	coupon, err := domain.FindUserCoupon(d.State, u.UserID, u.UserCouponID)
	switch spent := coupon.SpentOn; {
	case err != nil:
		return coupon, 0, err
	case u.OrderRef == "" || spent.OrderRef != u.OrderRef:
		discount, err := coupon.Quote(u.Total, d.Now)
		return coupon, discount, err
	case spent.Total != u.Total:
		return coupon, 0, domain.Conflict.Refuse("order-ref-reused",
			"this orderRef redeemed the coupon on a total of %d: release it first", spent.Total)
	default:
		return coupon, spent.Discount, nil
	}
}

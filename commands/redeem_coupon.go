package commands

import "shopstream/domain"

// RedeemCoupon spends a coupon on an order of the shop's own checkout, and answers with the discount.
// A repeat changes nothing.
type RedeemCoupon struct{ CouponUse }

func (c RedeemCoupon) Check() error { return c.check(true) }

func (c RedeemCoupon) Decide(d *Decision) (domain.Money, error) {
	coupon, discount, err := c.price(d)
	if err == nil && !coupon.Spent() {
		d.Record(coupon.Redeem(c.UserCouponID, domain.Redemption{OrderRef: c.OrderRef, Total: c.Total, Discount: discount}))
	}
	return discount, err
}

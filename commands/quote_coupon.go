package commands

import "shopstream/domain"

// QuoteCoupon answers as RedeemCoupon would, and records nothing.
type QuoteCoupon struct{ CouponUse }

func (c QuoteCoupon) Check() error { return c.check(false) }

func (c QuoteCoupon) Decide(d *Decision) (domain.Money, error) {
	_, discount, err := c.price(d)
	return discount, err
}

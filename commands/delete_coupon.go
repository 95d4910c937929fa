package commands

import "shopstream/domain"

// DeleteCoupon ends an offer. What it has issued stays good.
type DeleteCoupon struct{ CouponID domain.CouponID }

func (c DeleteCoupon) Need(s *domain.State) { domain.Coupons.Need(s, c.CouponID) }

func (c DeleteCoupon) Decide(d *Decision) (struct{}, error) {
	_, err := domain.FindCoupon(d.State, c.CouponID)
	if err == nil {
		d.Record(domain.CouponDeleted(c))
	}
	return struct{}{}, err
}

package commands

import "shopstream/domain"

// CreateCoupon opens an offer. It needs a name, a type, a value and an expiry.
type CreateCoupon struct{ CouponFields }

func (CreateCoupon) Need(s *domain.State) {
	domain.CouponIDs.Need(s)
	domain.Coupons.Need(s, domain.CouponIDs.Next(s))
}

func (c CreateCoupon) Decide(d *Decision) (domain.Coupon, error) {
	offer, err := c.over(domain.CouponOffer{CouponID: domain.CouponIDs.Next(d.State)})
	if err != nil {
		return domain.Coupon{}, err
	}
	d.Record(domain.CouponCreated{CouponOffer: offer})
	return domain.Coupon{CouponOffer: offer}, nil
}

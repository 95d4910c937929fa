package commands

import "shopstream/domain"

// ChangeCoupon changes the fields that it names. Coupons that are already issued keep their terms.
type ChangeCoupon struct {
	CouponID domain.CouponID
	CouponFields
}

func (c ChangeCoupon) Need(s *domain.State) { domain.Coupons.Need(s, c.CouponID) }

func (c ChangeCoupon) Decide(d *Decision) (domain.Coupon, error) {
	coupon, err := domain.FindCoupon(d.State, c.CouponID)
	if err != nil {
		return coupon, err
	}
	offer, err := c.over(coupon.CouponOffer)
	switch {
	case err != nil:
		return coupon, err
	case offer.TotalQuantity != 0 && offer.TotalQuantity < coupon.Issued:
		return coupon, domain.Conflict.Refuse("below-issued", "totalQuantity cannot go below the %d already issued", coupon.Issued)
	case offer != coupon.CouponOffer:
		d.Record(domain.CouponChanged{CouponOffer: offer})
	}
	coupon.CouponOffer = offer
	return coupon, nil
}

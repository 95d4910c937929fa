package commands

import "shopstream/domain"

// ReleaseCoupon gives back a coupon that RedeemCoupon spent, and answers with the discount that is left: none.
// A repeat changes nothing, and neither does the release of a coupon that is unspent.
type ReleaseCoupon struct{ CouponUse }

func (c ReleaseCoupon) Check() error { return c.check(true) }

func (c ReleaseCoupon) release() domain.CouponRelease {
	return domain.CouponRelease{UserCouponID: c.UserCouponID, OrderRef: c.OrderRef}
}

func (c ReleaseCoupon) Need(s *domain.State) {
	c.CouponUse.Need(s)
	domain.CouponReleases.Need(s, c.release())
}

func (c ReleaseCoupon) Decide(d *Decision) (domain.Money, error) {
	coupon, err := domain.FindUserCoupon(d.State, c.UserID, c.UserCouponID)
	switch repeat, _ := domain.CouponReleases.Get(d.State, c.release()); {
	case err != nil:
		return 0, err
	case coupon.SpentOn.OrderRef == c.OrderRef:
		d.Record(coupon.Release(c.UserCouponID))
	case coupon.Spent() && !repeat:
		return 0, domain.ErrCouponUsed
	}
	return 0, nil
}

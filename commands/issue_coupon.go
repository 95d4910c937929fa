package commands

import "shopstream/domain"

// IssueCoupon is a user's request for a coupon. A request that is denied is refused, and recorded all the same.
type IssueCoupon struct {
	domain.CouponClaim
	// Tracked says that the request can be looked up afterwards, under RequestID.
	Tracked   bool
	RequestID string `json:"-"`
}

// IssuedCoupon is a winner's answer.
type IssuedCoupon struct {
	domain.CouponIssued
	IssuedAt domain.Instant `json:"issuedAt"`
}

func (c IssueCoupon) Check() error {
	return domain.CheckCode("requestId", c.RequestID, domain.MaxRequestIDBytes)
}

func (c IssueCoupon) Need(s *domain.State) { needClaim(s, c.CouponClaim) }

func (c IssueCoupon) Decide(d *Decision) (IssuedCoupon, error) {
	coupon, err := domain.FindCoupon(d.State, c.CouponID)
	if err != nil {
		return IssuedCoupon{}, err
	}
	_, holdsIt := domain.Holdings.Get(d.State, c.CouponClaim)
	if denial := coupon.Denial(holdsIt, d.Now); denial != "" {
		d.Record(domain.CouponRefused{CouponClaim: c.CouponClaim, Reason: denial})
		d.Keep()
		return IssuedCoupon{}, denial.Refusal()
	}
	issued := coupon.IssueTo(d.State, c.UserID, c.RequestID)
	d.Record(issued)
	return IssuedCoupon{issued, d.Now}, nil
}

func needClaim(s *domain.State, claim domain.CouponClaim) {
	domain.Coupons.Need(s, claim.CouponID)
	domain.Holdings.Need(s, claim)
	domain.UserCouponIDs.Need(s)
}

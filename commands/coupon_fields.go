package commands

import "shopstream/domain"

// CouponFields are an offer's fields as they were sent: a nil one was left out.
type CouponFields struct {
	Name           *string
	Kind           *domain.DiscountType
	Value          *int64
	MinOrderAmount *domain.Money
	TotalQuantity  *int64
	// Unlimited takes the quantity away. A null does not, since many clients send one for a field that they leave alone.
	Unlimited bool
	StartsAt  *domain.Instant
	ExpiredAt *domain.Instant
	Paused    *bool
}

func (f CouponFields) Check() error {
	switch {
	case f.TotalQuantity == nil:
		return nil
	case f.Unlimited:
		return domain.BadField("unlimited", "cannot go with a totalQuantity")
	}
	return domain.CheckRange("totalQuantity", *f.TotalQuantity, 1, domain.MaxCouponQuantity)
}

// over lays the fields over an offer, and checks the result.
func (f CouponFields) over(offer domain.CouponOffer) (domain.CouponOffer, error) {
	setIfNamed(&offer.Name, f.Name)
	setIfNamed(&offer.Kind, f.Kind)
	setIfNamed(&offer.Value, f.Value)
	setIfNamed(&offer.MinOrderAmount, f.MinOrderAmount)
	setIfNamed(&offer.TotalQuantity, f.TotalQuantity)
	setIfNamed(&offer.StartsAt, f.StartsAt)
	setIfNamed(&offer.ExpiredAt, f.ExpiredAt)
	setIfNamed(&offer.Paused, f.Paused)
	if f.Unlimited {
		offer.TotalQuantity = 0
	}
	return offer, offer.Check()
}

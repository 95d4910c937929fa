package domain

import "cmp"

// CouponID is given out by CouponIDs.
type CouponID int64

// MaxCouponQuantity is the most that a limited coupon can have.
const MaxCouponQuantity = 100_000_000

// DiscountType says how a coupon's value is read.
type DiscountType string

const (
	// FixedDiscount takes its value off, or the whole total if that is less.
	FixedDiscount DiscountType = "FIXED"
	// RateDiscount takes its value in per cent off, rounded down.
	RateDiscount DiscountType = "RATE"
)

// CouponTerms are what a holder gets. They are copied at issue, so no later edit touches a coupon in a wallet.
type CouponTerms struct {
	Name           string       `json:"name,omitempty"`
	Kind           DiscountType `json:"type"`
	Value          int64        `json:"value"`
	MinOrderAmount Money        `json:"minOrderAmount,omitempty"`
	// ExpiredAt is the first instant at which the coupon can be neither had nor spent.
	ExpiredAt Instant `json:"expiredAt"`
}

// Expired reports whether the coupon's time is over.
func (t CouponTerms) Expired(now Instant) bool { return now >= t.ExpiredAt }

// Discount is what comes off a total of at most MaxAmount.
func (t CouponTerms) Discount(total Money) Money {
	if t.Kind == RateDiscount {
		return total * Money(t.Value) / 100
	}
	return min(Money(t.Value), total)
}

// CouponOffer is all that an admin says about a coupon.
type CouponOffer struct {
	CouponID CouponID `json:"couponId"`
	CouponTerms
	// TotalQuantity is zero for a coupon with no limit.
	TotalQuantity int64 `json:"totalQuantity,omitempty"`
	// StartsAt is the first instant at which the coupon can be had, or zero.
	StartsAt Instant `json:"startsAt,omitempty"`
	Paused   bool    `json:"paused,omitempty"`
}

// latestCouponTime keeps the year to four digits in any zone.
const latestCouponTime Instant = 253_402_128_000_000

// Check refuses an offer that makes no sense.
func (o CouponOffer) Check() error {
	const outOfTime = "must be from 1990 to 9999-12-30 (a number counts milliseconds)"
	maxValue := int64(MaxAmount)
	switch {
	case o.Kind == RateDiscount:
		maxValue = 100
	case o.Kind != FixedDiscount:
		return BadField("type", "must be FIXED or RATE, not %.32q", o.Kind)
	}
	switch {
	case o.ExpiredAt < earliestInstant || o.ExpiredAt > latestCouponTime:
		return BadField("expiredAt", outOfTime)
	case o.StartsAt != 0 && o.StartsAt < earliestInstant:
		return BadField("startsAt", outOfTime)
	case o.StartsAt >= o.ExpiredAt:
		return BadField("startsAt", "must be before expiredAt")
	}
	return cmp.Or(
		CheckName("name", o.Name), CheckRange("value", o.Value, 1, maxValue), CheckRange("minOrderAmount", o.MinOrderAmount, 0, MaxAmount),
	)
}

// Coupon is an offer, and how many have taken it up.
type Coupon struct {
	CouponOffer
	Issued  int64 `json:"issued,omitempty"`
	Deleted bool  `json:"deleted,omitempty"`
}

var (
	Coupons   = byID[CouponID, Coupon]("coupon")
	CouponIDs = Counter[CouponID]("coupon")
)

// FindCoupon refuses a coupon that is unknown or deleted.
func FindCoupon(s *State, id CouponID) (Coupon, error) {
	coupon, found := Coupons.Get(s, id)
	if !found || coupon.Deleted {
		return Coupon{}, CouponNotFound(id)
	}
	return coupon, nil
}

// CouponNotFound does not say whether the coupon ever existed.
func CouponNotFound(id CouponID) Refusal {
	return NotFound.Refuse("coupon-not-found", "no coupon has the id %d", id)
}

// SoldOut reports whether a limited coupon has none left.
func (c Coupon) SoldOut() bool { return c.TotalQuantity > 0 && c.Issued >= c.TotalQuantity }

func init() {
	register[CouponCreated]()
	register[CouponChanged]()
	register[CouponDeleted]()
}

// CouponCreated opens an offer.
type CouponCreated struct{ CouponOffer }

func (CouponCreated) Type() string      { return "CouponCreated" }
func (e CouponCreated) Subject() string { return Coupons.Key(e.CouponID) }
func (e CouponCreated) Evolve(s *State, at Instant) {
	CouponChanged(e).Evolve(s, at)
	CouponIDs.use(s, e.CouponID)
}

// CouponChanged holds the whole offer as it now is.
type CouponChanged struct{ CouponOffer }

func (CouponChanged) Type() string      { return "CouponChanged" }
func (e CouponChanged) Subject() string { return Coupons.Key(e.CouponID) }
func (e CouponChanged) Evolve(s *State, _ Instant) {
	Coupons.Update(s, e.CouponID, func(coupon *Coupon) { coupon.CouponOffer = e.CouponOffer })
	s.noteAmount(e.MinOrderAmount)
	if e.Kind == FixedDiscount {
		s.noteAmount(Money(e.Value))
	}
}

// CouponDeleted ends an offer. What it has issued stays good.
type CouponDeleted struct {
	CouponID CouponID `json:"couponId"`
}

func (CouponDeleted) Type() string      { return "CouponDeleted" }
func (e CouponDeleted) Subject() string { return Coupons.Key(e.CouponID) }
func (e CouponDeleted) Evolve(s *State, _ Instant) {
	Coupons.Update(s, e.CouponID, func(coupon *Coupon) { coupon.Deleted = true })
}

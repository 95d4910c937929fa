package domain

// MaxOrderRefBytes bounds the id that a shop's own checkout gives to an order.
const MaxOrderRefBytes = 128

// Redemption is the order that a coupon is spent on: one placed here, or one from the shop's own checkout.
type Redemption struct {
	OrderID  OrderID `json:"orderId,omitempty"`
	OrderRef string  `json:"orderRef,omitempty"`
	Total    Money   `json:"total"`
	Discount Money   `json:"discount"`
}

// UserCoupon is a coupon in a wallet.
type UserCoupon struct {
	CouponClaim
	CouponTerms
	// SpentOn is zero while the coupon is unspent.
	SpentOn Redemption `json:"spentOn,omitzero"`
}

// CouponRelease names an order of the shop's own checkout that gave a coupon back.
type CouponRelease struct {
	UserCouponID UserCouponID
	OrderRef     string
}

var (
	UserCoupons   = byID[UserCouponID, UserCoupon]("user-coupon")
	UserCouponIDs = Counter[UserCouponID]("user-coupon")
	// CouponReleases tells a repeated release from a mistaken one, once another order has the coupon.
	CouponReleases = Table[CouponRelease, bool]{func(r CouponRelease) string {
		return keyOf("coupon-release", r.UserCouponID) + "/" + r.OrderRef
	}}
)

// ErrCouponUsed refuses a coupon that another order has.
var ErrCouponUsed = Conflict.Refuse("coupon-used", "this coupon was used on another order")

// FindUserCoupon returns a coupon from this user's wallet.
func FindUserCoupon(s *State, user UserID, id UserCouponID) (UserCoupon, error) {
	switch coupon, found := UserCoupons.Get(s, id); {
	case !found:
		return UserCoupon{}, NotFound.Refuse("coupon-not-found", "no issued coupon has the id %d", id)
	case coupon.UserID != user:
		return UserCoupon{}, Forbidden.Refuse("coupon-not-yours", "coupon %d is another user's", id)
	default:
		return coupon, nil
	}
}

// Spent reports whether an order has the coupon.
func (c UserCoupon) Spent() bool { return c.SpentOn != Redemption{} }

// Quote is the discount that the coupon gives on a total now, or why it gives none.
func (c UserCoupon) Quote(total Money, now Instant) (Money, error) {
	switch {
	case c.Spent():
		return 0, ErrCouponUsed
	case c.Expired(now):
		return 0, Conflict.Refuse("coupon-expired", "this coupon has expired")
	case total < c.MinOrderAmount:
		return 0, Conflict.Refuse("under-minimum", "this coupon needs an order of at least %d, not %d", c.MinOrderAmount, total)
	}
	return c.Discount(total), nil
}

// Redeem is the event that spends the coupon, which has this id.
func (c UserCoupon) Redeem(id UserCouponID, on Redemption) CouponRedeemed {
	return CouponRedeemed{c.CouponClaim, id, on}
}

// Release is the event that takes its redemption back.
func (c UserCoupon) Release(id UserCouponID) CouponReleased {
	return CouponReleased(c.Redeem(id, c.SpentOn))
}

func init() {
	register[CouponRedeemed]()
	register[CouponReleased]()
}

// CouponRedeemed spends a coupon. For an order placed here, it is in the same commit as the order.
type CouponRedeemed struct {
	CouponClaim
	UserCouponID UserCouponID `json:"userCouponId"`
	Redemption
}

func (CouponRedeemed) Type() string      { return "CouponRedeemed" }
func (e CouponRedeemed) Subject() string { return Coupons.Key(e.CouponID) }
func (e CouponRedeemed) Evolve(s *State, _ Instant) {
	UserCoupons.Update(s, e.UserCouponID, func(coupon *UserCoupon) { coupon.SpentOn = e.Redemption })
	s.noteAmount(e.Total)
}

// CouponReleased takes a redemption back. The coupon keeps its expiry.
type CouponReleased CouponRedeemed

func (CouponReleased) Type() string      { return "CouponReleased" }
func (e CouponReleased) Subject() string { return Coupons.Key(e.CouponID) }
func (e CouponReleased) Evolve(s *State, _ Instant) {
	UserCoupons.Update(s, e.UserCouponID, func(coupon *UserCoupon) { coupon.SpentOn = Redemption{} })
	if e.OrderRef != "" {
		CouponReleases.Put(s, CouponRelease{e.UserCouponID, e.OrderRef}, true)
	}
}

package domain

// MaxRequestIDBytes bounds the id that another system gives to its request for a coupon.
const MaxRequestIDBytes = 128

// CouponClaim is one user's claim to one coupon.
type CouponClaim struct {
	CouponID CouponID `json:"couponId"`
	UserID   UserID   `json:"userId"`
}

// Holdings has a row for each claim that was met.
var Holdings = Table[CouponClaim, UserCouponID]{func(c CouponClaim) string { return keyOf(keyOf("holder", c.CouponID), c.UserID) }}

// CouponDenial is why a request got no coupon. It is also the reason of the refusal.
type CouponDenial string

const (
	DeniedAlreadyIssued CouponDenial = "already-issued"
	DeniedSoldOut       CouponDenial = "sold-out"
	DeniedExpired       CouponDenial = "expired"
	DeniedPaused        CouponDenial = "paused"
	DeniedNotStarted    CouponDenial = "not-started"
)

var denialMessages = map[CouponDenial]string{
	DeniedAlreadyIssued: "you already have this coupon",
	DeniedSoldOut:       "this coupon is sold out",
	DeniedExpired:       "this coupon has expired",
	DeniedPaused:        "this coupon is paused",
	DeniedNotStarted:    "this coupon cannot be had yet",
}

// Refusal is what the caller is told.
func (d CouponDenial) Refusal() Refusal { return Refusal{Conflict, string(d), denialMessages[d]} }

// Status is how a request ended that had this denial, or none.
func (d CouponDenial) Status() string {
	switch d {
	case "":
		return "ISSUED"
	case DeniedSoldOut:
		return "SOLD_OUT"
	case DeniedAlreadyIssued:
		return "ALREADY_ISSUED"
	default:
		return "FAILED"
	}
}

// Denial is empty if a user may have the coupon now. It is the one decision behind every way of asking.
func (c Coupon) Denial(holdsIt bool, now Instant) CouponDenial {
	switch denial := c.TimelessDenial(holdsIt); {
	case denial != "":
		return denial
	case c.Expired(now):
		return DeniedExpired
	case c.Paused:
		return DeniedPaused
	case now < c.StartsAt:
		return DeniedNotStarted
	}
	return ""
}

// TimelessDenial is the part of Denial that needs no clock. It comes first, so the gate and the writer agree.
func (c Coupon) TimelessDenial(holdsIt bool) CouponDenial {
	switch {
	case holdsIt:
		return DeniedAlreadyIssued
	case c.SoldOut():
		return DeniedSoldOut
	}
	return ""
}

// IssueTo is the event for a request that has no Denial.
func (c Coupon) IssueTo(s *State, user UserID, requestID string) CouponIssued {
	return CouponIssued{CouponClaim{c.CouponID, user}, UserCouponIDs.Next(s), requestID, c.CouponTerms}
}

func init() {
	register[CouponIssued]()
	register[CouponRefused]()
}

// CouponIssued is a request together with its outcome: a coupon in the user's wallet. It occurred when it was asked for.
type CouponIssued struct {
	CouponClaim
	UserCouponID UserCouponID `json:"userCouponId"`
	// RequestID is set if the request can be looked up.
	RequestID string `json:"requestId,omitempty"`
	CouponTerms
}

func (CouponIssued) Type() string      { return "CouponIssued" }
func (e CouponIssued) Subject() string { return Coupons.Key(e.CouponID) }
func (e CouponIssued) Evolve(s *State, _ Instant) {
	Coupons.Update(s, e.CouponID, func(coupon *Coupon) { coupon.Issued++ })
	Holdings.Put(s, e.CouponClaim, e.UserCouponID)
	// No decision reads the name, and there is a row for every winner.
	e.Name = ""
	UserCoupons.Put(s, e.UserCouponID, UserCoupon{CouponClaim: e.CouponClaim, CouponTerms: e.CouponTerms})
	UserCouponIDs.use(s, e.UserCouponID)
}

// CouponRefused is a request together with its outcome: no coupon. It occurred when it was asked for.
type CouponRefused struct {
	CouponClaim
	Reason CouponDenial `json:"reason"`
	// Unanswered marks a request that gets no reply, such as one from Kafka. Only that has a RequestID and a Name.
	Unanswered bool   `json:"unanswered,omitempty"`
	RequestID  string `json:"requestId,omitempty"`
	Name       string `json:"name,omitempty"`
	// AtGate marks a request that was answered first and appended afterwards.
	AtGate bool `json:"atGate,omitempty"`
}

func (CouponRefused) Type() string           { return "CouponRefused" }
func (e CouponRefused) Subject() string      { return Coupons.Key(e.CouponID) }
func (CouponRefused) Evolve(*State, Instant) {}

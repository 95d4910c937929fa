package reply

import "shopstream/domain"

// CouponTerms are what a holder gets.
type CouponTerms struct {
	Name           string              `json:"name" example:"Launch week"`
	Type           domain.DiscountType `json:"type" enum:"FIXED,RATE"`
	Value          int64               `json:"value" example:"10" doc:"FIXED: an amount in the minor unit. RATE: per cent."`
	MinOrderAmount domain.Money        `json:"minOrderAmount" doc:"The least order total, inclusive."`
	ExpiredAt      string              `json:"expiredAt" format:"date-time"`
}

func couponTermsOf(terms domain.CouponTerms, calendar domain.Calendar) CouponTerms {
	return CouponTerms{terms.Name, terms.Kind, terms.Value, terms.MinOrderAmount, calendar.Stamp(terms.ExpiredAt)}
}

// Coupon is an offer.
type Coupon struct {
	ID domain.CouponID `json:"id" example:"1"`
	CouponTerms
	Status        string `json:"status" enum:"OPEN,SOLD_OUT,EXPIRED,PAUSED,NOT_STARTED" doc:"What a new request would meet."`
	StartsAt      string `json:"startsAt,omitempty" format:"date-time"`
	Paused        bool   `json:"paused"`
	TotalQuantity int64  `json:"totalQuantity,omitempty" example:"1000" doc:"This and remaining are left out when there is no limit."`
	Remaining     *int64 `json:"remaining,omitempty"`
}

var couponStatuses = map[domain.CouponDenial]string{
	"": "OPEN", domain.DeniedSoldOut: "SOLD_OUT", domain.DeniedExpired: "EXPIRED",
	domain.DeniedPaused: "PAUSED", domain.DeniedNotStarted: "NOT_STARTED",
}

// CouponOf shows an offer as it stands at now.
func CouponOf(coupon domain.Coupon, now domain.Instant, calendar domain.Calendar) Coupon {
	shown := Coupon{
		ID: coupon.CouponID, CouponTerms: couponTermsOf(coupon.CouponTerms, calendar),
		Status: couponStatuses[coupon.Denial(false, now)], Paused: coupon.Paused, TotalQuantity: coupon.TotalQuantity,
	}
	if coupon.StartsAt != 0 {
		shown.StartsAt = calendar.Stamp(coupon.StartsAt)
	}
	if coupon.TotalQuantity != 0 {
		shown.Remaining = new(coupon.TotalQuantity - coupon.Issued)
	}
	return shown
}

// AdminCoupon is an offer as an admin sees it.
type AdminCoupon struct {
	Coupon
	IssuedCount int64 `json:"issuedCount"`
}

// AdminCouponOf is CouponOf for an admin.
func AdminCouponOf(coupon domain.Coupon, now domain.Instant, calendar domain.Calendar) AdminCoupon {
	return AdminCoupon{CouponOf(coupon, now, calendar), coupon.Issued}
}

// UserCoupon is a coupon in a wallet, with the terms that it had when it was issued.
type UserCoupon struct {
	ID       domain.UserCouponID `json:"id" example:"1" doc:"What an order names as its couponId."`
	CouponID domain.CouponID     `json:"couponId" example:"1"`
	CouponTerms
	Status   string         `json:"status" enum:"AVAILABLE,USED,EXPIRED"`
	IssuedAt string         `json:"issuedAt" format:"date-time"`
	UsedAt   string         `json:"usedAt,omitempty" format:"date-time"`
	OrderID  domain.OrderID `json:"orderId,omitempty"`
	OrderRef string         `json:"orderRef,omitempty" doc:"Set in place of orderId by the shop's own checkout."`
}

// UserCouponOf shows a coupon that is not used, as it stands at now.
func UserCouponOf(issued domain.CouponIssued, issuedAt, now domain.Instant, calendar domain.Calendar) UserCoupon {
	shown := UserCoupon{
		ID: issued.UserCouponID, CouponID: issued.CouponID, CouponTerms: couponTermsOf(issued.CouponTerms, calendar),
		Status: "AVAILABLE", IssuedAt: calendar.Stamp(issuedAt),
	}
	if issued.Expired(now) {
		shown.Status = "EXPIRED"
	}
	return shown
}

// CouponRequest is a request with its outcome, which is final.
type CouponRequest struct {
	RequestID    string              `json:"requestId"`
	Status       string              `json:"status" enum:"ISSUED,SOLD_OUT,ALREADY_ISSUED,FAILED"`
	CouponID     domain.CouponID     `json:"couponId"`
	UserCouponID domain.UserCouponID `json:"userCouponId,omitempty"`
	Reason       domain.CouponDenial `json:"reason,omitempty" enum:"sold-out,already-issued,not-started,paused,expired"`
	RequestedAt  string              `json:"requestedAt" format:"date-time"`
	ProcessedAt  string              `json:"processedAt" format:"date-time"`
}

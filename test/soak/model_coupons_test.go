//go:build linux

package soak

import (
	"cmp"
	"fmt"
	"net/http"
)

// A coupon starts and expires so far from now that no jump of the clock changes an answer.
const (
	longAgo  = "2001-01-01T00:00:00Z"
	farAhead = "2200-01-01T00:00:00Z"
	never    = "2300-01-01T00:00:00Z"
)

type terms struct {
	Name           string `json:"name"`
	Type           string `json:"type"`
	Value          int64  `json:"value"`
	MinOrderAmount int64  `json:"minOrderAmount"`
}

func (t terms) discount(total int64) int64 {
	if t.Type == "RATE" {
		return total * t.Value / 100
	}
	return min(total, t.Value)
}

type offer struct {
	createCoupon
	paused, deleted bool
	// issued has the ids in the wallet, in the order in which they were won.
	issued []int64
}

type heldCoupon struct {
	terms
	ID, CouponID, UserID, OrderID int64
	Status                        string
}

func (o *offer) live() bool { return o != nil && !o.deleted }

func (o *offer) remaining() int64 { return o.TotalQuantity - int64(len(o.issued)) }

type createCoupon struct {
	neverRefused
	terms
	TotalQuantity int64  `json:"totalQuantity"`
	StartsAt      string `json:"startsAt,omitempty"`
	ExpiredAt     string `json:"expiredAt"`
}

func (createCoupon) route() route { return route{asAdmin, http.MethodPost, "/api-admin/v1/coupons"} }

func (c createCoupon) apply(m *model, _ moment) effect {
	id := nextID(m.offers)
	m.offers[id] = &offer{createCoupon: c}
	return appends("CouponCreated").answering(answer{ID: id})
}

type changeCoupon struct {
	id            int64
	Value         *int64 `json:"value,omitempty"`
	TotalQuantity *int64 `json:"totalQuantity,omitempty"`
	Paused        *bool  `json:"paused,omitempty"`
}

func (c changeCoupon) route() route {
	return route{asAdmin, http.MethodPut, fmt.Sprint("/api-admin/v1/coupons/", c.id)}
}

func (c changeCoupon) refusal(m *model) string {
	o := m.offers[c.id]
	if !o.live() {
		return "coupon-not-found"
	}
	return refuseIf(c.TotalQuantity != nil && *c.TotalQuantity < int64(len(o.issued)), "below-issued")
}

func (c changeCoupon) apply(m *model, _ moment) effect {
	o := m.offers[c.id]
	before := *o
	setIfSent(&o.Value, c.Value)
	setIfSent(&o.TotalQuantity, c.TotalQuantity)
	setIfSent(&o.paused, c.Paused)
	return appendsIf(o.createCoupon != before.createCoupon || o.paused != before.paused, "CouponChanged").answering(answer{ID: c.id})
}

type deleteCoupon struct{ id int64 }

func (c deleteCoupon) route() route {
	return route{asAdmin, http.MethodDelete, fmt.Sprint("/api-admin/v1/coupons/", c.id)}
}

func (c deleteCoupon) refusal(m *model) string { return changeCoupon{id: c.id}.refusal(m) }

func (c deleteCoupon) apply(m *model, _ moment) effect {
	m.offers[c.id].deleted = true
	return appends("CouponDeleted")
}

type issueCoupon struct {
	user, coupon int64
	// tracked asks through issue-requests.
	tracked bool
}

func (c issueCoupon) route() route {
	if c.tracked {
		return route{caller(c.user), http.MethodPost, fmt.Sprintf("coupons/%d/issue-requests", c.coupon)}
	}
	return route{caller(c.user), http.MethodPost, fmt.Sprintf("coupons/%d/issue", c.coupon)}
}

func (c issueCoupon) refusal(m *model) string {
	o := m.offers[c.coupon]
	if !o.live() {
		return "coupon-not-found"
	}
	for _, id := range o.issued {
		if m.wallet[id].UserID == c.user {
			return "already-issued"
		}
	}
	return cmp.Or(
		refuseIf(o.remaining() == 0, "sold-out"), refuseIf(o.ExpiredAt == longAgo, "expired"),
		refuseIf(o.paused, "paused"), refuseIf(o.StartsAt == farAhead, "not-started"),
	)
}

func (c issueCoupon) apply(m *model, now moment) effect {
	id, o, u := nextID(m.wallet), m.offers[c.coupon], m.users[c.user]
	m.wallet[id] = &heldCoupon{terms: o.terms, ID: id, CouponID: c.coupon, UserID: c.user, Status: "AVAILABLE"}
	o.issued, u.coupons = append(o.issued, id), append(u.coupons, id)
	m.notify(c.user, entry{ID: now.position, Type: "COUPON_ISSUED", RefID: c.coupon})
	if c.tracked {
		return appends("CouponIssued").answering(answer{UserCouponID: id})
	}
	return appends("CouponIssued").answering(answer{ID: id})
}

// applyUnanswered is for a request from Kafka, whose denial is an event and a notification.
func (c issueCoupon) applyUnanswered(m *model, now moment) effect {
	if c.refusal(m) == "" {
		return c.apply(m, now)
	}
	m.notify(c.user, entry{ID: now.position, Type: "COUPON_REFUSED", RefID: c.coupon})
	return appends("CouponRefused")
}

func couponView(id int64) view {
	type shown struct {
		terms
		TotalQuantity, Remaining int64
		Paused                   bool
	}
	return viewOf(asPublic, fmt.Sprint("coupons/", id), func(m *model) *shown {
		if o := m.offers[id]; o.live() {
			return &shown{o.terms, o.TotalQuantity, o.remaining(), o.paused}
		}
		return nil
	})
}

func offersView() view {
	type row struct{ ID, IssuedCount, UsedCount int64 }
	show := func(m *model, id int64) row {
		shown := row{ID: id, IssuedCount: int64(len(m.offers[id].issued))}
		for _, held := range m.offers[id].issued {
			if m.wallet[held].OrderID != 0 {
				shown.UsedCount++
			}
		}
		return shown
	}
	return pageView(asAdmin, "/api-admin/v1/coupons?", 0, show, func(m *model) []int64 { return idsWhere(m.offers, (*offer).live) })
}

func holdersView(coupon int64) view {
	show := func(m *model, id int64) heldCoupon { return *m.wallet[id] }
	return pageView(asAdmin, fmt.Sprintf("/api-admin/v1/coupons/%d/issues?", coupon), 0, show, func(m *model) []int64 {
		return m.offers[coupon].issued
	})
}

func walletView(user int64) view {
	show := func(m *model, id int64) heldCoupon {
		held := *m.wallet[id]
		held.UserID = 0 // A wallet does not name its owner.
		return held
	}
	return pageView(caller(user), "users/me/coupons?", 0, show, func(m *model) []int64 { return reversed(m.users[user].coupons) })
}

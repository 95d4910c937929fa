// Package coupons is the read model of offers, wallets and requests, and the gate in Redis that is filled from it.
//
// Nothing here issues a coupon or sets one aside, so whatever is lost or stale here, the writer's count stays exact.
package coupons

import (
	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Model is the coupons. A deleted offer is gone; what it issued stays.
var Model = &projections.Model{
	Name:    "coupons",
	Version: 1,
	Tables:  []sqldb.Table{offers, holdings, redemptions, requests},
	Wants:   wants,
	Apply:   apply,
}

// A request that was denied over HTTP has had its answer, so it only adds to a count here.
var offers = sqldb.Table{
	Name: "coupons",
	Columns: []sqldb.Column{
		sqldb.Int("id"), sqldb.Text("name"), sqldb.Code("type", 8), sqldb.Int("value"), sqldb.Int("min_order_amount"), sqldb.Int("expired_at"),
		sqldb.Int("total_quantity"), sqldb.Int("starts_at"), sqldb.Int("paused"), sqldb.Int("issued"), sqldb.Int("used"),
		sqldb.Int("sold_out"), sqldb.Int("already_issued"), sqldb.Int("too_early"), sqldb.Int("while_paused"), sqldb.Int("too_late"),
		sqldb.Int("at_gate"),
	},
	Key: []string{"id"},
}

// A row never changes. Places run from 1 with no gaps, so a page of holders is a range, however deep it lies.
var holdings = sqldb.Table{
	Name: "user_coupons",
	Columns: []sqldb.Column{
		sqldb.Int("user_id"), sqldb.Int("id"), sqldb.Int("coupon_id"), sqldb.Int("place"), sqldb.Int("issued_at"),
		sqldb.Text("name"), sqldb.Code("type", 8), sqldb.Int("value"), sqldb.Int("min_order_amount"), sqldb.Int("expired_at"),
	},
	Key:     []string{"user_id", "id"},
	Indexes: []sqldb.Index{{Name: "place", Columns: "coupon_id, place"}},
}

var redemptions = sqldb.Table{
	Name: "coupon_redemptions",
	Columns: []sqldb.Column{
		sqldb.Int("user_coupon_id"), sqldb.Int("used_at"), sqldb.Int("order_id"), sqldb.Code("order_ref", domain.MaxOrderRefBytes),
	},
	Key: []string{"user_coupon_id"},
}

// Other systems choose their own request ids, and may use one twice.
var requests = sqldb.Table{
	Name: "coupon_requests",
	Columns: []sqldb.Column{
		sqldb.Code("request_id", domain.MaxRequestIDBytes), sqldb.Int("user_id"), sqldb.Int("position"), sqldb.Int("coupon_id"),
		sqldb.Int("user_coupon_id"), sqldb.Code("reason", 16), sqldb.Int("requested_at"), sqldb.Int("processed_at"),
	},
	Key: []string{"request_id", "user_id", "position"},
}

// couponOf is the offer that an event is about, or zero.
func couponOf(event domain.Event) domain.CouponID {
	switch event := event.(type) {
	case domain.CouponCreated:
		return event.CouponID
	case domain.CouponChanged:
		return event.CouponID
	case domain.CouponDeleted:
		return event.CouponID
	case domain.CouponIssued:
		return event.CouponID
	case domain.CouponRefused:
		return event.CouponID
	case domain.CouponRedeemed:
		return event.CouponID
	case domain.CouponReleased:
		return event.CouponID
	}
	return 0
}

func wants(event domain.Event) bool { return couponOf(event) != 0 }

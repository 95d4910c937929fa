package readapi

import (
	"context"
	"net/http"

	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/coupons"
)

// CouponReport is an offer with its demand beside its supply.
type CouponReport struct {
	reply.AdminCoupon
	UsedCount int64        `json:"usedCount"`
	Demand    CouponDemand `json:"demand"`
}

// CouponDemand counts requests by outcome. One user may have made many.
type CouponDemand struct {
	Requests      int64 `json:"requests" doc:"The sum of the next six."`
	Issued        int64 `json:"issued"`
	SoldOut       int64 `json:"soldOut"`
	AlreadyIssued int64 `json:"alreadyIssued"`
	NotStarted    int64 `json:"notStarted"`
	Paused        int64 `json:"paused"`
	Expired       int64 `json:"expired"`
	AtGate        int64 `json:"atGate" doc:"How many of the requests the Redis gate answered. They are counted a moment later."`
}

// Coupons reads offers, wallets and requests.
type Coupons struct {
	Models *projections.Store
	// CustomerIDs looks users up in the accounts, which no read model holds.
	CustomerIDs func(context.Context, []domain.UserID) (map[domain.UserID]string, error)
}

const couponAdminTag = "Coupons admin"

// Routes adds every route that reads coupons.
func (c Coupons) Routes(api *web.API) {
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/coupons/{id}", Callers: web.Anyone, Cached: true,
		Tag: "Coupons", Summary: "Get a coupon", Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *web.ByID[domain.CouponID]) (reply.Coupon, error) {
		report, err := c.report(call, in.ID)
		return report.Coupon, err
	})

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/coupons/{id}", Callers: web.Admin,
		Tag: couponAdminTag, Summary: "Get a coupon with its demand", Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *web.ByID[domain.CouponID]) (CouponReport, error) {
		return c.report(call, in.ID)
	})

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/coupons", Callers: web.Admin,
		Tag: couponAdminTag, Summary: "List coupons", Doc: "Newest first.",
	}, func(call *web.Call, in *TextSearch) (page web.Page[CouponReport], err error) {
		if err := in.checkText(); err != nil {
			return page, err
		}
		err = c.Models.Read(call, coupons.Model, call.AtLeast, func(q sqldb.Querier) error {
			offers, total, err := coupons.Search(call, q, in.Text, in.Offset(), in.Size)
			reports := make([]CouponReport, len(offers))
			for i, offer := range offers {
				reports[i] = couponReportOf(call, offer)
			}
			page = web.PageOf(in.Paging, reports, total)
			return err
		})
		return page, err
	})

	c.walletRoutes(api)
	c.holdersRoute(api)
}

func (c Coupons) report(call *web.Call, id domain.CouponID) (CouponReport, error) {
	var offer coupons.Offer
	err := c.Models.Read(call, coupons.Model, call.AtLeast, func(q sqldb.Querier) (err error) {
		offer, err = coupons.FindOffer(call, q, id)
		return err
	})
	return couponReportOf(call, offer), err
}

func couponReportOf(call *web.Call, o coupons.Offer) CouponReport {
	return CouponReport{reply.AdminCouponOf(o.Coupon(), call.Now(), call.Calendar()), o.Used, CouponDemand{
		Requests: o.Issued + o.SoldOut + o.AlreadyIssued + o.TooEarly + o.WhilePaused + o.TooLate,
		Issued:   o.Issued, SoldOut: o.SoldOut, AlreadyIssued: o.AlreadyIssued,
		NotStarted: o.TooEarly, Paused: o.WhilePaused, Expired: o.TooLate, AtGate: o.AtGate,
	}}
}

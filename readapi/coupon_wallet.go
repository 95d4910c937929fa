package readapi

import (
	"net/http"

	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections/coupons"
)

func (c Coupons) walletRoutes(api *web.API) {
	type wallet struct {
		web.Paging
		Status string `query:"status" enum:"AVAILABLE,USED,EXPIRED" doc:"By default all."`
	}
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/users/me/coupons", Callers: web.User,
		Tag: "Coupons", Summary: "List my coupons", Doc: "Newest first.",
	}, func(call *web.Call, in *wallet) (page web.Page[reply.UserCoupon], err error) {
		query := coupons.WalletQuery{UserID: call.Caller.UserID, Status: in.Status, Now: call.Now(), Offset: in.Offset(), Limit: in.Size}
		err = c.Models.Read(call, coupons.Model, call.AtLeast, func(q sqldb.Querier) error {
			holdings, total, err := coupons.Wallet(call, q, query)
			shown := make([]reply.UserCoupon, len(holdings))
			for i, holding := range holdings {
				shown[i] = userCouponOf(holding, query.Now, call.Calendar())
			}
			page = web.PageOf(in.Paging, shown, total)
			return err
		})
		return page, err
	})

	type request struct {
		RequestID string `path:"requestId" maxLength:"128" example:"01943f6e-7c00-7b3a-9d52-6f1e8a4c2b90"`
	}
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/coupons/issue-requests/{requestId}", Callers: web.User,
		Tag: "Coupons", Summary: "Get a coupon request", Refusals: []int{http.StatusNotFound},
		Doc: "For a request that was accepted over HTTP, or one that came from Kafka. Its status is final.",
	}, func(call *web.Call, in *request) (reply.CouponRequest, error) {
		var found coupons.Request
		err := c.Models.Read(call, coupons.Model, call.AtLeast, func(q sqldb.Querier) (err error) {
			found, err = coupons.FindRequest(call, q, call.Caller.UserID, in.RequestID)
			return err
		})
		return reply.CouponRequest{
			RequestID: in.RequestID, Status: found.Reason.Status(), CouponID: found.CouponID, UserCouponID: found.UserCouponID,
			Reason: found.Reason, RequestedAt: call.Calendar().Stamp(found.RequestedAt), ProcessedAt: call.Calendar().Stamp(found.ProcessedAt),
		}, err
	})
}

func userCouponOf(h coupons.Holding, now domain.Instant, calendar domain.Calendar) reply.UserCoupon {
	issued := domain.CouponIssued{
		CouponClaim: domain.CouponClaim{CouponID: h.CouponID}, UserCouponID: h.ID, CouponTerms: domain.CouponTerms(h.Terms),
	}
	shown := reply.UserCouponOf(issued, h.IssuedAt, now, calendar)
	if h.Used {
		shown.Status, shown.UsedAt, shown.OrderID, shown.OrderRef = "USED", calendar.Stamp(h.UsedAt), h.OrderID, h.OrderRef
	}
	return shown
}

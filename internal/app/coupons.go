package app

import (
	"context"

	"shopstream/commands/httpapi"
	"shopstream/domain"
	"shopstream/internal/web"
	"shopstream/projections/coupons"
	"shopstream/readapi"
)

func (a *App) wireCoupons() {
	a.model(coupons.Model)
	var gate httpapi.CouponGate
	if a.Redis != nil {
		a.project(redisGroup, coupons.NewHolderSets(a.Redis, a.Models, a.Tail, a.Shop().ID, a.Now))
		inRedis := coupons.NewGate(a.Redis, a.Tail, a.Shop().ID)
		a.during(RoleAPI, inRedis.Run)
		gate = inRedis
	}
	customerIDs := func(ctx context.Context, users []domain.UserID) (map[domain.UserID]string, error) {
		return domain.CustomerIDs(a.Events.State(ctx), users)
	}
	a.route(func(api *web.API) {
		httpapi.CouponAdmin(api, a.Writer)
		httpapi.CouponIssues(api, a.Writer, gate)
		httpapi.CouponCheckout(api, a.Writer)
		readapi.Coupons{Models: a.Models, CustomerIDs: customerIDs}.Routes(api)
	})
}

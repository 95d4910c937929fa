package app

import (
	"shopstream/commands/httpapi"
	"shopstream/internal/web"
	"shopstream/projections/orders"
	"shopstream/readapi"
)

func (a *App) wireOrders() {
	a.model(orders.Model)
	a.route(readapi.Orders{Models: a.Models}.Routes)
	a.route(func(api *web.API) { httpapi.Orders(api, a.Writer) })
}

package app

import (
	"shopstream/commands/httpapi"
	"shopstream/internal/web"
)

func (a *App) wireOrders() error {
	a.route(func(api *web.API) { httpapi.Orders(api, a.Writer) })
	return nil
}

package app

import (
	"shopstream/internal/console"
	"shopstream/internal/web"
)

func (a *App) wireConsole() {
	a.route(func(api *web.API) { console.Routes(api.Echo) })
}

package app

import (
	"shopstream/commands/httpapi"
	"shopstream/internal/web"
)

func (a *App) wireActivity() {
	a.route(func(api *web.API) {
		httpapi.Views(api, a.Writer)
		httpapi.Events(api, a.Writer)
	})
}

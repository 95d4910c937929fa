package app

import (
	"shopstream/commands/httpapi"
	"shopstream/internal/accounts"
	"shopstream/internal/web"
	"shopstream/readapi"
)

func (a *App) wireUsers() {
	users := accounts.New(a.Tail, a.Writer, func() string { return a.Secrets().Signing })
	a.during(RoleAPI, users.Follow)
	a.route(func(api *web.API) {
		api.AllowOrigins(a.Config.CORSOrigins)
		api.TrustProxies(a.Config.TrustedProxies)
		door := users.Door(api)
		httpapi.SignUp(api, a.Writer, door, a.Config.NoSignUp)
		httpapi.Account(api, door)
		httpapi.Tokens(api, door)
		readapi.ProfileRoutes(api, users)
	})
}

package app

import (
	"shopstream/internal/accounts"
	"shopstream/internal/web"
)

func (a *App) wireUsers() error {
	users := accounts.New(a.Tail, a.Writer, func() string { return a.Secrets().Signing })
	a.during(RoleAPI, users.Follow)
	a.route(func(api *web.API) { api.Users = users })
	return nil
}

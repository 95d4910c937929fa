package app

import (
	"context"
	"errors"
	"net"
	"slices"

	"shopstream/internal/web"
)

// NewAPI builds the routes of a process with these roles. Without the api role, it only reports on itself.
func (a *App) NewAPI(roles []Role) *web.API {
	api := web.New(a, a.Config.Version, a.Log)
	a.healthRoutes(api)
	a.observeRoutes(api)
	if slices.Contains(roles, RoleAPI) {
		for _, add := range a.routes {
			add(api)
		}
	}
	return api
}

// Serve takes on roles and answers HTTP until ctx ends. It returns eventstore.ErrRewound if the log is restored under
// it; the App must then be closed and opened again.
func (a *App) Serve(ctx context.Context, listener net.Listener, roles []Role) error {
	api := a.NewAPI(roles)
	a.Start(roles...)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(a.running, stop)()
	err := api.Serve(ctx, listener)
	if cause := context.Cause(a.running); !errors.Is(cause, context.Canceled) {
		err = errors.Join(err, cause)
	}
	return err
}

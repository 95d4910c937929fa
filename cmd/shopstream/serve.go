package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"shopstream/eventstore"
	"shopstream/internal/app"
	"shopstream/internal/web"
)

type serveCommand struct {
	Listen    string     `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen (default ${default})."`
	AdminKey  string     `placeholder:"KEY" help:"Use this admin key instead of the generated one."`
	ServerKey string     `placeholder:"KEY" help:"Use this server key instead of the generated one."`
	Roles     []app.Role `default:"api,project,schedule,kafka" enum:"api,project,schedule,kafka" help:"The work that this process takes on."`
}

func (c *serveCommand) Run(ctx context.Context, s *session) error {
	s.config.Create = true
	s.config.Keys = web.Keys{Admin: c.AdminKey, Server: c.ServerKey}
	for {
		err := c.serve(ctx, s)
		if !errors.Is(err, eventstore.ErrRewound) {
			return err
		}
		s.config.Log.Warn("the log was restored; starting again from it")
	}
}

func (c *serveCommand) serve(ctx context.Context, s *session) error {
	// Listening first means that a taken port creates no shop.
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	defer listener.Close()
	c.Listen = listener.Addr().String()
	return s.withShop(ctx, func(shop *app.App) error {
		shop.Log.Info("serving", "url", "http://"+c.Listen, "roles", c.Roles, "database", shop.LogDB.Dialect,
			"timeZone", shop.Shop().TimeZone, "currency", shop.Shop().Currency, "events", shop.KnownHead())
		if c.AdminKey == "" || c.ServerKey == "" {
			shop.Log.Info("shopstream keys prints the generated keys")
		}
		return shop.Serve(ctx, listener, c.Roles)
	})
}

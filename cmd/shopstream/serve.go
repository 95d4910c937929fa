package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
	"unicode"

	"shopstream/eventstore"
	"shopstream/internal/app"
	"shopstream/internal/wait"
	"shopstream/internal/web"
)

type serveCommand struct {
	Listen    string     `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen (default ${default})."`
	AdminKey  string     `placeholder:"KEY" help:"Use this admin key instead of the generated one."`
	ServerKey string     `placeholder:"KEY" help:"Use this server key instead of the generated one."`
	Roles     []app.Role `default:"api,project,schedule,kafka" enum:"api,project,schedule,kafka" help:"The work that this process takes on."`

	ReadDB    string `name:"read-db" placeholder:"URL" help:"A replica of --db, for reads while it is fresh enough."`
	ReadRedis string `placeholder:"URL" help:"A replica of --redis, for boards while it is fresh enough."`

	NoSignUp     bool        `help:"Close sign-up, for a shop whose users are all its own customers."`
	CORSOrigin   web.Origins `name:"cors-origin" placeholder:"ORIGIN" help:"Let pages on these origins call the API, such as https://shop.example. * is any origin, without cookies."`
	TrustedProxy []web.Proxy `placeholder:"CIDR" help:"Believe X-Forwarded-For from these addresses or ranges."`
}

func (c *serveCommand) Validate() error {
	if c.AdminKey != "" && c.AdminKey == c.ServerKey {
		return app.ErrSameKeys
	}
	return cmp.Or(checkKey("--admin-key", c.AdminKey), checkKey("--server-key", c.ServerKey))
}

// checkKey refuses what no Authorization header can carry, such as the line break that ends a file of secrets.
func checkKey(flag, key string) error {
	if key != strings.TrimSpace(key) || strings.ContainsFunc(key, unicode.IsControl) {
		return fmt.Errorf("%s must have no line break or other control character, and no space at either end", flag)
	}
	return nil
}

// configure sets what serve and demo share.
func (c *serveCommand) configure(config *app.Config) {
	config.Keys = web.Keys{Admin: c.AdminKey, Server: c.ServerKey}
	config.NoSignUp, config.CORSOrigins, config.TrustedProxies = c.NoSignUp, c.CORSOrigin, c.TrustedProxy
}

// listen comes before a shop is opened, so that a taken port creates none.
func (c *serveCommand) listen(ctx context.Context) (net.Listener, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	c.Listen = listener.Addr().String()
	return listener, nil
}

func (c *serveCommand) Run(ctx context.Context, s *session) error {
	s.config.Create, s.config.ReadDB, s.config.ReadRedis = true, c.ReadDB, c.ReadRedis
	c.configure(&s.config)
	for {
		switch err := c.serve(ctx, s); {
		case errors.Is(err, eventstore.ErrRewound):
			s.config.Log.Warn("the log was replaced; starting again once it holds a shop")
			// It may be empty only because a restore is under way, which a new shop would get in the way of.
			s.config.Create = false
		case s.config.Create || !errors.Is(err, app.ErrNoShop):
			return err
		case !wait.Sleep(ctx, 250*time.Millisecond):
			return nil
		}
	}
}

func (c *serveCommand) serve(ctx context.Context, s *session) error {
	listener, err := c.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	return s.withShop(ctx, func(shop *app.App) error {
		shop.Log.Info("serving", "url", "http://"+c.Listen, "roles", c.Roles, "database", shop.LogDB.Dialect,
			"timeZone", shop.Shop().TimeZone, "currency", shop.Shop().Currency, "events", shop.KnownHead())
		if c.AdminKey == "" || c.ServerKey == "" {
			shop.Log.Info("shopstream keys prints the generated keys")
		}
		return shop.Serve(ctx, listener, c.Roles)
	})
}

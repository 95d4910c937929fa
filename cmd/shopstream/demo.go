package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"shopstream/internal/app"
	"shopstream/internal/demo"
)

type demoCommand struct {
	Serve serveCommand `embed:""`
}

func (c *demoCommand) Run(ctx context.Context, s *session) error {
	listener, err := c.Serve.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	dir, err := os.MkdirTemp("", "shopstream-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// Only what is named here carries over, so no flag or variable can lead the demo to a real shop's servers.
	s.config = app.Config{DataDir: dir, TimeZone: s.config.TimeZone, Currency: s.config.Currency, Version: s.config.Version, Log: s.config.Log}
	c.Serve.configure(&s.config)

	fmt.Fprintf(s.stderr, "Making up a shop with %d days of history. It is embedded, and deleted when you stop it.\n", demo.HistoryDays)
	crowd, err := demo.MakeHistory(ctx, s.config, time.Now())
	if err != nil {
		return err
	}
	return s.withShop(ctx, func(shop *app.App) error {
		if err := crowd.Welcome(ctx, shop); err != nil {
			return err
		}
		ctx, stop := context.WithCancel(ctx)
		var browsing sync.WaitGroup
		browsing.Go(func() { crowd.Browse(ctx, shop) })
		defer browsing.Wait()
		defer stop()
		if err := c.announce(s, shop, listener.Addr().(*net.TCPAddr)); err != nil {
			return err
		}
		return shop.Serve(ctx, listener, c.Serve.Roles)
	})
}

// announce prints the keys that the demo made up, and never one that was given, which may be a real shop's.
func (c *demoCommand) announce(s *session, shop *app.App, address *net.TCPAddr) error {
	url, made := "http://"+address.String(), shop.Secrets()
	if address.IP.IsUnspecified() {
		url = fmt.Sprint("http://localhost:", address.Port)
	}
	console := url + "/#key=" + made.AdminKey
	if c.Serve.AdminKey != "" {
		console, made.AdminKey = url+"/", ""
	}
	if c.Serve.ServerKey != "" {
		made.ServerKey = ""
	}
	return s.printTable([][]string{
		{"Console", console},
		{"API docs", url + "/docs"},
		{"Ranking", url + "/api/v1/rankings"},
		{"Admin key", cmp.Or(made.AdminKey, "as given")},
		{"Server key", cmp.Or(made.ServerKey, "as given")},
	})
}

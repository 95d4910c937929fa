// Command baseline is the design that a good team would write first, for the benchmarks to measure shopstream against.
//
// It has the same Echo, MySQL and Redis, at the same durability: one transaction a request through watermill-sql, one
// Redis call an event, a conditional UPDATE for stock and coupons, and indexed queries behind Redis cache-aside.
// /bare answers with ready bytes, which is the most that Echo can do.
package main

import (
	"bytes"
	"context"
	"flag"
	"log"
	"net/http"

	"github.com/labstack/echo/v4"

	"shopstream/test/bench/conventional"
)

func main() {
	listen := flag.String("listen", "", "host:port")
	database := flag.String("db", "", "mysql:// URL")
	redisURL := flag.String("redis", "", "redis:// URL")
	flag.Parse()

	store, err := conventional.Open(*database, *redisURL)
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(store.Follow(context.Background(), "ranking", store.Score)) }()

	e := echo.New()
	e.HideBanner, e.HidePort = true, true
	writes{store}.routes(e)
	reads{store}.routes(e)

	page := append(append([]byte(`"`), bytes.Repeat([]byte("x"), 3<<10)...), '"')
	e.GET("/bare", func(c echo.Context) error {
		c.Response().Header().Set("Content-Length", "3074")
		return c.JSONBlob(http.StatusOK, page)
	})
	e.POST("/bare", func(c echo.Context) error { return c.JSONBlob(http.StatusAccepted, []byte("{}")) })
	log.Fatal(e.Start(*listen))
}

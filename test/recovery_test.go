package test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestKillUnderLoadThenRetryCountsExactly(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		const senders, each, products = 16, 60, 4
		shop := shoptest.New(t, setup)
		server := shop.Spawn()
		at := time.Now()
		var (
			acknowledged atomic.Int64
			sending      sync.WaitGroup
		)
		for sender := range senders {
			sending.Go(func() {
				for i := 0; i < each && t.Context().Err() == nil; {
					// Half are made safe to retry by their eventId, half by the request's key.
					id, client := fmt.Sprint(sender, "-", i), shop.Server
					event := object{"type": "order", "productId": 1 + i%products, "occurredAt": at.UnixMilli()}
					if sender%2 == 0 {
						event["eventId"] = id
					} else {
						client = client.With("Idempotency-Key", id)
					}
					if client.Post("events", batchOf(event)).Succeeded() {
						acknowledged.Add(1)
						i++
					} else {
						time.Sleep(5 * time.Millisecond)
					}
				}
			})
		}
		for _, killAt := range []int64{100, 400} {
			for acknowledged.Load() < killAt {
				time.Sleep(time.Millisecond)
			}
			server.Kill()
			server = shop.Spawn()
		}
		sending.Wait()

		seoul, _ := time.LoadLocation("Asia/Seoul")
		path := "rankings?date=" + at.In(seoul).Format(time.DateOnly)
		want := []string{"#1 168", "#2 168", "#3 168", "#4 168"}
		assert.Equal(t, want, scoresOn(shop.Admin, path))
		assert.Equal(t, want, scoresOn(shop.Public.After(shop.Server.Post("events", `{"events":[]}`)), path))
		assert.Zero(t, server.Stop())
	})
}

func TestBoardsSurviveWhateverRedisLoses(t *testing.T) {
	t.Parallel()
	shop := shoptest.New(t, shoptest.Full, atNoon()).Start()
	const key = "ranking:all:20260310"
	ctx, redis, views := t.Context(), shop.Redis, 0
	viewAndRead := func() {
		t.Helper()
		views++
		written := shop.Server.Post("events", batchOf(object{"type": "view", "productId": 7, "quantity": 10})).OK()
		require.Equal(t, []string{fmt.Sprint("#7 ", views)}, scoresOn(shop.Public.After(written), "rankings"))
	}
	awaitRedis := func() {
		t.Helper()
		shoptest.Eventually(t, "Redis holds the board", func() bool {
			return redis.Client.ZScore(ctx, key, "0000000000000007").Val() == -1e6*float64(views)
		})
	}
	viewAndRead()
	awaitRedis()
	assert.InDelta(t, 36*time.Hour, redis.Client.TTL(ctx, key).Val(), float64(time.Minute), "48 hours from midnight, at noon")
	redis.Save()

	for name, damage := range map[string]func(){
		"flushed":         func() { redis.Client.FlushAll(ctx) },
		"board lost":      func() { redis.Client.Del(ctx, key) },
		"checkpoint lost": func() { redis.Client.Del(ctx, "ranking:checkpoint") },
		"board replaced":  func() { redis.Client.Set(ctx, key, "text", 0) },
		"scripts flushed": func() { redis.Client.ScriptFlush(ctx) },
		"stopped, then started from an old dump": func() {
			redis.Stop()
			viewAndRead()
			assert.Equal(t, "degraded", shoptest.Data[app.Health](shop.Public.Get("/readyz")).Status)
			redis.Start()
		},
	} {
		t.Log(name)
		damage()
		// A size that was never asked for before is not in the reply cache.
		require.Equal(t, []string{fmt.Sprint("#7 ", views)}, scoresOn(shop.Public, fmt.Sprint("rankings?size=", views)))
		awaitRedis() // With no new event to prompt it.
		viewAndRead()
		awaitRedis()
	}
}

func TestAScoreTooLargeForRedisIsStillExact(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		huge := make([]object, 5000)
		for i := range huge {
			huge[i] = object{"type": "order", "productId": 1, "quantity": 1_000_000}
		}
		for _, kind := range []string{"order", "order", "order", "refund", "refund", "refund"} {
			for _, event := range huge {
				event["type"] = kind
			}
			shop.Server.Post("events", batchOf(huge...)).OK()
			shop.Server.Post("products/1/views", nil).OK()
			shop.CatchUp()
		}
		last := shop.Server.Post("products/1/views", nil)
		assert.Equal(t, []string{"#1 0.7"}, scoresOn(shop.Public.After(last), "rankings"))
	}, atNoon())
}

func TestRedisOfAnotherShopIsRefused(t *testing.T) {
	t.Parallel()
	first := shoptest.New(t, shoptest.Full).Start()
	second := shoptest.New(t, shoptest.Embedded)
	second.CLI("serve", "--listen", servers.FreeAddr(t), "--redis", first.Redis.URL).Fails(1, "belongs to another shop")
}

func TestWritesGet503WhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	database := servers.OwnMySQL(t)
	shop := shoptest.New(t, shoptest.Embedded, atNoon(), func(config *app.Config) { config.DB = database.URL }).Start()
	view := batchOf(object{"type": "view", "productId": 1})
	shop.Server.Post("events", view).OK()

	database.Kill()
	refused := shop.Server.Post("events", view).Refused(http.StatusServiceUnavailable, "database-unavailable")
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))
	shop.Public.Get("/readyz").Is(http.StatusServiceUnavailable)
	shop.Admin.Get("rankings").Is(http.StatusServiceUnavailable)
	shop.Public.Get("/healthz").OK()

	database.Start()
	shop.Server.Post("events", view).OK()
	shop.CatchUp()
	assert.EqualValues(t, 2, *shoptest.Data[readapi.Ranking](shop.Admin.Get("rankings")).Items[0].Views)
}

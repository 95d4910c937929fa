// Package cluster runs one shop as several processes, with replicas, and breaks them.
package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"shopstream/internal/app"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestMain(m *testing.M) { servers.Main(m) }

type object = shoptest.Object

// A fixed clock keeps a test that runs at midnight on one board.
const noon = "2026-03-01T12:00:00+09:00"

func addViews(shop *shoptest.Shop, product, count int) *shoptest.Reply {
	return shop.Server.Post("events", object{"events": []object{{"type": "view", "productId": product, "quantity": count}}}).OK()
}

// scores is today's board as "product:score", best first.
func scores(client shoptest.Client) (rows []string) {
	for _, item := range shoptest.Data[readapi.Ranking](client.Get("rankings")).Items {
		rows = append(rows, fmt.Sprint(item.ProductID, ":", item.Score))
	}
	return rows
}

func awaitHealth(t *testing.T, shop *shoptest.Shop, down ...string) {
	t.Helper()
	shoptest.Eventually(t, "readiness says what is down", func() bool {
		return slices.Equal(down, shoptest.Data[app.Health](shop.Public.Get("/readyz")).Down)
	})
}

// awaitBoards waits until a Redis shows a write.
func awaitBoards(t *testing.T, redis *servers.RedisServer, write *shoptest.Reply) {
	t.Helper()
	shoptest.Eventually(t, "Redis has the boards", func() bool {
		reached, _ := redis.Client.HGet(t.Context(), "ranking:checkpoint", "position").Int64()
		return reached >= positionOf(write)
	})
}

func positionOf(write *shoptest.Reply) int64 {
	position, _ := strconv.ParseInt(write.Header.Get("X-Position"), 10, 64)
	return position
}

package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/readapi"
	"shopstream/test/shoptest"
)

func batchOf(events ...object) object { return object{"events": events} }

// scoresOn reads a board as "sku score" or, for a product with no SKU, "#id score".
func scoresOn(client shoptest.Client, path string) []string {
	rows := []string{}
	for _, item := range shoptest.Data[readapi.Ranking](client.Get(path)).Items {
		if item.SKU == "" {
			item.SKU = fmt.Sprint("#", item.ProductID)
		}
		rows = append(rows, fmt.Sprint(item.SKU, " ", item.Score))
	}
	return rows
}

// atNoon keeps a test of today's board from running into midnight.
func atNoon() shoptest.Option { return shoptest.NewClock("2026-03-10T12:00:00+09:00").Option }

func TestActivityBecomesARanking(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		written := shop.Server.Post("events", batchOf(
			object{"type": "view", "sku": "mug", "name": "Mug"},
			object{"type": "like", "sku": "mug", "name": "Second name"},
			object{"type": "order", "sku": "hat", "quantity": 3, "unitPrice": 500},
			object{"type": "order", "sku": "hat", "quantity": -1, "unitPrice": 500},
			object{"type": "order", "sku": "pen"}, object{"type": "refund", "sku": "pen"},
			object{"type": "view", "productId": 900, "quantity": 3},
			object{"type": "view", "sku": "old", "occurredAt": "2026-03-09T23:59:59.999+09:00"},
		))
		require.Equal(t, 8, shoptest.Data[commands.ActivitySummary](written).Accepted)

		assert.Equal(t, []string{"hat 1.4", "mug 0.3", "#900 0.3"}, scoresOn(shop.Public.After(written), "rankings"))
		assert.Equal(t, []string{"old 0.1"}, scoresOn(shop.Public.After(written), "rankings?date=20260309"))
		assert.Empty(t, scoresOn(shop.Public, "rankings?date=1999-01-01"))
		assert.NotContains(t, string(shop.Public.After(written).Get("rankings").Body), "revenue")

		first := shoptest.Data[readapi.Ranking](shop.Admin.Get("rankings?size=2"))
		assert.Equal(t, readapi.Ranking{Date: "2026-03-10", Page: 1, Size: 2, TotalElements: 3, NextPage: 2, Items: first.Items}, first)
		assert.EqualValues(t, 1000, *first.Items[0].Revenue)
		assert.Equal(t, "Mug", first.Items[1].Name)
		assert.EqualValues(t, 1, first.Items[1].LikeCount)
		last := shoptest.Data[readapi.Ranking](shop.Admin.Get("rankings?size=2&page=2"))
		assert.Zero(t, last.NextPage)
		assert.Equal(t, 3, last.Items[0].Rank)

		viewed := shop.Public.Post("products/900/views", nil).Is(http.StatusAccepted)
		assert.Equal(t, []string{"hat 1.4", "#900 0.4", "mug 0.3"}, scoresOn(shop.Public.After(viewed), "rankings"))
		shop.Public.Post("products/901/views", nil).Refused(404, "product-not-found", "901")
	}, atNoon())
}

func TestSKUsAreComparedByteForByte(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		skus := []string{"cafe", "CAFE", "café", "cafe\u0301", "cafe ", "☕", "🍵", `a'b"c\`, "{products}", "?"}
		var events []object
		var want []string
		for _, sku := range skus {
			events, want = append(events, object{"type": "view", "sku": sku, "eventId": sku}), append(want, sku+" 0.1")
		}
		shop.Server.Post("events", batchOf(events...)).OK()
		shop.Restart()
		assert.Equal(t, len(skus), shoptest.Data[commands.ActivitySummary](shop.Server.Post("events", batchOf(events...))).Duplicates)
		assert.Equal(t, want, scoresOn(shop.Admin, "rankings"))
	}, atNoon())
}

func TestARetryHappensOnce(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		keyed := shop.Server.With("Idempotency-Key", "k1")
		view := object{"type": "view", "productId": 1}
		first := keyed.Post("events", batchOf(view)).OK()
		shop.Restart()
		again := keyed.Post("events", batchOf(view)).OK()
		assert.Equal(t, first.Body, again.Body)
		assert.Equal(t, first.Header.Get("X-Position"), again.Header.Get("X-Position"))
		keyed.Post("events", batchOf(view, view)).Refused(409, "idempotency-key-reused")
		keyed.Post("products/1/views", nil).Refused(409, "idempotency-key-reused")
		shop.Admin.With("Idempotency-Key", "k1").Post("products/1/views", nil).OK()

		// A refusal is not remembered.
		shop.Server.With("Idempotency-Key", "k2").Post("products/2/views", nil).Is(404)
		withID := object{"type": "like", "productId": 2, "eventId": "e1"}
		assert.Equal(t, commands.ActivitySummary{Accepted: 1, Duplicates: 1},
			shoptest.Data[commands.ActivitySummary](shop.Server.With("Idempotency-Key", "k3").Post("events", batchOf(withID, withID))))
		shop.Server.With("Idempotency-Key", "k2").Post("products/2/views", nil).OK()
		shop.Server.Post("events", batchOf(view, object{"type": "view", "productId": 2, "eventId": "e1"})).
			Refused(409, "event-id-reused", "events[1]")

		assert.Equal(t, []string{"#2 0.3", "#1 0.2"}, scoresOn(shop.Admin, "rankings"))
	}, atNoon())
}

func TestBadActivityIsNamedAndNothingIsStored(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		shop.Server.Post("events", batchOf(object{"type": "unlike", "productId": 5, "sku": "five"})).OK()
		head := shop.CatchUp()
		bad := map[string]string{
			`{"type":"cart","sku":"a"}`:                                             "type",
			`{"type":"view"}`:                                                       "productId or sku",
			`{"type":"view","productId":0}`:                                         "productId",
			`{"type":"view","productId":9007199254740992}`:                          "productId",
			`{"type":"view","productId":"7"}`:                                       "productId",
			`{"type":"view","productId":6,"sku":"five"}`:                            "sku",
			`{"type":"view","sku":"a\u0000"}`:                                       "sku",
			`{"type":"view","sku":"` + strings.Repeat("é", 65) + `"}`:               "sku",
			`{"type":"view","sku":"a","quantity":-1}`:                               "quantity",
			`{"type":"order","sku":"a","quantity":0}`:                               "quantity",
			`{"type":"order","sku":"a","quantity":1.5}`:                             "quantity",
			`{"type":"order","sku":"a","quantity":1000000,"unitPrice":10000000000}`: "unitPrice",
			`{"type":"view","sku":"a","occurredAt":1700000000}`:                     "occurredAt",
			`{"type":"view","sku":"a","occurredAt":"2026-03-10 12:00"}`:             "occurredAt",
			`{"type":"view","sku":"a","occurredAt":"2026-03-12T12:00:01+09:00"}`:    "occurredAt",
			`{"type":"view","sku":"a","eventId":{}}`:                                "eventId",
			`7`:                                                                     "object",
		}
		for event, field := range bad {
			shop.Server.Post("events", `{"events":[{"type":"view","sku":"good"},`+event+`]}`).Refused(400, "invalid-field", "events[1]", field)
		}
		for body, cause := range map[string]string{
			``: "required", `{}`: "events", `{"events":{}}`: "events", `{"events":[]} x`: "not valid JSON", "{\"events\":[\"\xff\"]}": "UTF-8",
			`{"events":[` + strings.Repeat(`{},`, 5000) + `{}]}`: "5000", `{"x":` + strings.Repeat("[", 20_000): "depth",
		} {
			assert.Contains(t, shop.Server.Post("events", body).Is(400).Message, cause)
		}
		require.Equal(t, head, shop.CatchUp())

		for event := range bad {
			reply := shop.Server.Post("events?partial=true", `{"events":[`+event+`,{"type":"view","sku":"good"}]}`)
			summary := shoptest.Data[commands.ActivitySummary](reply)
			require.Len(t, summary.Rejected, 1)
			assert.Zero(t, summary.Rejected[0].Index)
		}
		assert.Equal(t, []string{"good 1.7"}, scoresOn(shop.Admin, "rankings"))
	}, atNoon())
}

func TestViewsAreLimitedForEachVisitorAndProduct(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2026-03-10T12:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		shop.Server.Post("events", batchOf(object{"type": "view", "productId": 1}, object{"type": "view", "productId": 2})).OK()
		for range 60 {
			shop.Public.Post("products/1/views", nil).OK()
		}
		clock.Advance(15 * time.Second)
		refused := shop.Public.With("X-Forwarded-For", "192.0.2.1").Post("products/1/views", nil).Refused(429, "rate-limited")
		assert.Equal(t, "45", refused.Header.Get("Retry-After"))
		shop.Public.Post("products/2/views", nil).OK()
		shop.Server.Post("products/1/views", nil).OK()
		clock.Advance(45 * time.Second)
		shop.Public.Post("products/1/views", nil).OK()
		assert.Equal(t, []string{"#1 6.3", "#2 0.2"}, scoresOn(shop.Admin, "rankings"))
	})
}

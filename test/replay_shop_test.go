package test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/test/shoptest"
)

type replayID struct{ ID int64 }

// stockForReplay gives every projection something to hold.
func stockForReplay(shop *shoptest.Shop) {
	var products []object
	for i := range 6 {
		products = append(products, object{
			"sku": fmt.Sprint("sku-", i), "name": fmt.Sprint("Product ", i), "price": 100 * (i + 1), "stockQuantity": 1_000_000,
			"brand": fmt.Sprint("Brand ", i%2), "category": "mugs", "description": "Holds <tea> & 🙂", "hidden": i == 5,
		})
	}
	shop.Server.Put("catalog", object{"products": products}).OK()
	shop.Public.Post("users", object{"loginId": "ada", "password": "Secret-word1", "name": "Ada", "birthDate": "1990-01-02", "email": "ada@example.com"}).OK()
	shop.Admin.Post("/api-admin/v1/coupons", object{"name": "Launch", "type": "RATE", "value": 10, "totalQuantity": 100_000, "expiredAt": "2099-01-01T00:00:00Z"}).OK()
	for i, name := range []string{"ann", "bob", "cy"} {
		customer := shop.Customer(name)
		coupon := shoptest.Data[replayID](customer.Post("coupons/1/issue", nil))
		customer.Post(fmt.Sprintf("products/%d/likes", i+1), nil).OK()
		customer.Post("products/4/likes", nil).OK()
		customer.Post("orders", object{"items": []object{{"productId": 1, "quantity": 2}, {"productId": 3, "quantity": i + 1}}, "couponId": coupon.ID}).OK()
	}
	shop.Customer("bob").Post("orders/2/cancel", nil).OK()
	shop.Customer("bob").Delete("products/4/likes").OK()
	shop.Server.With("Idempotency-Key", "hello").Post("notifications", object{"customerIds": []string{"ann", "bob"}, "type": "HELLO", "title": "Hello"}).OK()
	shop.Customer("ann").Post("notifications/read", object{"all": true}).OK()
	shop.Server.Post("events", batchOf(
		object{"type": "view", "sku": "sku-1", "quantity": 7, "eventId": "first"},
		object{"type": "order", "sku": "sku-2", "occurredAt": "2020-05-01T10:00:00Z"},
		object{"type": "view", "sku": "unlisted", "occurredAt": "2020-05-01T11:00:00Z"},
	)).OK()
	shop.Admin.Post("/api-admin/v1/ranking-snapshots", object{"period": "weekly", "date": "2020-05-03"}).OK()
}

// padForReplay adds old views, so that a replay takes long enough to be caught in the act.
func padForReplay(shop *shoptest.Shop, thousands int) {
	events := make([]object, 1000)
	for i := range events {
		events[i] = object{"type": "view", "sku": fmt.Sprint("old-", i%50), "occurredAt": "2021-01-01T00:00:00Z"}
	}
	body, _ := json.Marshal(batchOf(events...))
	for range thousands {
		shop.Server.Post("events", string(body)).OK()
	}
}

// repliesAfterReplay reads from every projection. It retries a 503 and nothing else.
func repliesAfterReplay(t *testing.T, shop *shoptest.Shop, day string) map[string]string {
	replies := map[string]string{}
	read := func(who string, client shoptest.Client, paths ...string) {
		for _, path := range paths {
			var reply *shoptest.Reply
			shoptest.Eventually(t, path+" is answered", func() bool {
				reply = client.Get(path)
				return reply.Status != 503
			})
			replies[who+" "+path] = string(reply.OK().Body)
		}
	}
	head := shoptest.Data[app.Status](shop.Admin.Get("/api-admin/v1/status")).Head
	read("public", shop.Public.With("X-Position", head), "rankings?date="+day, "rankings?date=20200501", "rankings?date=20210101",
		"rankings/hourly?date=20200501&hour=19", "rankings/weekly?date=20200503", "products", "products?sort=likes_desc&brandId=1",
		"brands/1", "coupons/1")
	read("admin", shop.Admin, "rankings?date="+day, "/api-admin/v1/products", "/api-admin/v1/orders", "/api-admin/v1/coupons/1/issues",
		"/api-admin/v1/ranking-weights/history")
	read("ada", shop.Public.With("X-Loopers-LoginId", "ada").With("X-Loopers-LoginPw", "Secret-word1"), "users/me")
	for _, name := range []string{"ann", "bob"} {
		read(name, shop.Customer(name), "orders", "users/me/likes", "users/me/coupons", "notifications")
	}
	return replies
}

func replayToday(t *testing.T) string {
	seoul, err := time.LoadLocation("Asia/Seoul")
	require.NoError(t, err)
	return time.Now().In(seoul).Format("20060102")
}

// withoutSchedule keeps a snapshot from being published in the middle of a comparison.
func withoutSchedule(shop *shoptest.Shop) *shoptest.Shop {
	shop.Roles = []app.Role{app.RoleAPI, app.RoleProject}
	return shop
}

// tamper runs statements in which {table} is a live read table.
func tamper(t *testing.T, opened *app.App, db *sqldb.DB, statements ...string) {
	var names []string
	for _, model := range opened.Models.Models() {
		for _, table := range model.Tables {
			names = append(names, table.Ref(), fmt.Sprintf("%s_g%d", table.Name, opened.Models.Live(model).Generation))
		}
	}
	require.NoError(t, db.Write(t.Context(), func(tx sqldb.Tx) error {
		for _, statement := range statements {
			if err := tx.Naming(strings.NewReplacer(names...)).Exec(t.Context(), statement); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
		}
		return nil
	}))
}

// requireVerified requires that verify has compared everything, and found rows in each.
func requireVerified(t *testing.T, shop *shoptest.Shop) {
	t.Helper()
	output := shop.CLI("verify", "--json")
	require.Zero(t, output.Code, output.Stdout+output.Stderr)
	var found []projections.Findings
	require.NoError(t, json.Unmarshal([]byte(output.Stdout), &found))
	expected, compared := []string{projections.StateName}, []string{}
	for _, projection := range shoptest.Data[app.Status](shop.Admin.Get("/api-admin/v1/status")).Projections {
		expected = append(expected, projection.Name)
	}
	for _, f := range found {
		if !f.Skipped && f.Rows > 0 {
			compared = append(compared, f.Name)
		}
	}
	require.ElementsMatch(t, expected, compared, output.Stdout)
}

func awaitReplay(t *testing.T, admin shoptest.Client, phase projections.Phase) (progress projections.Progress) {
	shoptest.Eventually(t, "the rebuild is "+string(phase), func() bool {
		reply := admin.Get("/api-admin/v1/rebuild")
		if reply.Status != 404 {
			progress = shoptest.Data[projections.Progress](reply)
		}
		require.NotEqual(t, projections.Failed, progress.Phase, progress.Error)
		return progress.Phase == phase
	})
	return progress
}

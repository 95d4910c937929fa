package guards

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/test/shoptest"
)

// limit is a bound that docs/limits.md states. Its value is written out here, apart from the code's constant.
type limit struct {
	// field is what a refusal must name.
	field string
	most  int
	// send makes a request whose field has this size or value.
	send func(n int) *shoptest.Reply
	// farOver is by default a hundred times the limit.
	farOver int
}

// widest is n characters of four bytes each, the most that a column must hold.
func widest(n int) string { return strings.Repeat("🍵", n) }

// code is n bytes, which are fewer characters.
func code(n int) string { return strings.Repeat("é", n/2) + strings.Repeat("x", n%2) }

func address(n int) string  { return "/" + strings.Repeat("x", n-1) }
func jsonText(n int) string { return strings.Repeat("x", n-len(`""`)) }
func number(n int) int      { return n }

// fieldOf is the limit on one field of a body that is otherwise good.
func fieldOf[T any](send func(object) *shoptest.Reply, good object, field string, most int, value func(int) T) limit {
	return limit{field: field, most: most, send: func(n int) *shoptest.Reply {
		body := maps.Clone(good)
		body[field] = value(n)
		return send(body)
	}}
}

func posting(client shoptest.Client, path string) func(object) *shoptest.Reply {
	return func(body object) *shoptest.Reply { return client.Post(path, body) }
}

func catalogueLimits(shop *shoptest.Shop) []limit {
	products, product := posting(shop.Admin, "/api-admin/v1/products"), object{"name": "Mug", "price": 1, "stockQuantity": 1}
	brands, brand := posting(shop.Admin, "/api-admin/v1/brands"), object{"name": "Hearth"}
	catalog := func(body object) *shoptest.Reply { return shop.Server.Put("catalog", body) }
	return []limit{
		fieldOf(products, product, "id", 1<<53-1, number),
		fieldOf(products, product, "sku", 128, code),
		fieldOf(products, product, "name", 255, widest),
		fieldOf(products, product, "description", 10_000, widest),
		fieldOf(products, product, "category", 255, code),
		fieldOf(products, product, "imageUrl", 2048, address),
		fieldOf(products, product, "price", 1e13, number),
		fieldOf(products, product, "stockQuantity", 1e9, number),
		fieldOf(brands, brand, "name", 255, widest),
		fieldOf(brands, brand, "description", 10_000, widest),
		fieldOf(catalog, object{}, "products", 1000, func(n int) []object {
			return listOf(n, func(i int) object { return object{"sku": skuOf(i), "name": "Mug"} })
		}),
	}
}

func activityLimits(shop *shoptest.Shop) []limit {
	events := posting(shop.Server, "events")
	one, sale := func(event object) *shoptest.Reply { return events(object{"events": []object{event}}) }, object{"type": "order", "sku": "far"}
	batch := fieldOf(events, object{}, "events", 5000, func(n int) []object { return listOf(n, func(int) object { return sale }) })
	batch.farOver = 100_000
	return []limit{
		batch,
		fieldOf(one, sale, "quantity", 1e6, number),
		fieldOf(one, sale, "unitPrice", 1e13, number),
		fieldOf(one, sale, "eventId", 200, code),
		fieldOf(one, sale, "name", 255, widest),
		fieldOf(func(live object) *shoptest.Reply {
			return shop.Admin.Put("/api-admin/v1/ranking-weights", object{"live": live})
		}, object{}, "order", 1000, number),
	}
}

func orderLimits(shop *shoptest.Shop) []limit {
	ann := shop.Customer("ann")
	coupons := posting(shop.Admin, "/api-admin/v1/coupons")
	coupon := object{"name": "Launch", "type": "FIXED", "value": 1, "expiredAt": "2999-01-01T00:00:00Z"}
	coupons(coupon).OK()
	ann.Post("coupons/1/issue", nil).OK()
	return []limit{
		fieldOf(posting(ann, "orders"), object{}, "items", 100, func(n int) []object {
			return listOf(n, func(i int) object { return object{"sku": skuOf(i), "quantity": 1} })
		}),
		{field: "quantity", most: 1e6, send: func(n int) *shoptest.Reply { return ann.Post("orders", orderOf(skuOf(0), n)) }},
		fieldOf(coupons, coupon, "name", 255, widest),
		fieldOf(coupons, coupon, "value", 1e13, number),
		fieldOf(coupons, coupon, "totalQuantity", 1e8, number),
		fieldOf(posting(ann, "users/me/coupons/1/redeem"), object{"orderTotalPrice": 10}, "orderRef", 128, code),
	}
}

func notificationLimits(shop *shoptest.Shop) []limit {
	notify, notice := posting(shop.Server, "notifications"), object{"customerIds": []string{"ann"}, "type": "NEWS"}
	sent := shoptest.Data[struct{ ID int }](notify(notice)).ID
	return []limit{
		fieldOf(notify, notice, "customerIds", 1000, func(n int) []string {
			return listOf(n, func(i int) string { return fmt.Sprint("customer-", i) })
		}),
		fieldOf(notify, notice, "type", 64, code),
		fieldOf(notify, notice, "title", 255, widest),
		fieldOf(notify, notice, "body", 2000, widest),
		fieldOf(notify, notice, "imageUrl", 2048, address),
		fieldOf(notify, notice, "refId", 255, jsonText),
		fieldOf(notify, notice, "data", 4096, jsonText),
		fieldOf(posting(shop.Customer("ann"), "notifications/read"), object{}, "ids", 1000, func(n int) []int {
			return listOf(n, func(int) int { return sent })
		}),
	}
}

func userLimits(shop *shoptest.Shop) []limit {
	users := 0
	signUp := func(body object) *shoptest.Reply {
		if users++; body["loginId"] == nil {
			body["loginId"] = fmt.Sprint("kim", users)
		}
		return shop.Server.Post("users", body)
	}
	user := object{"password": "correct-horse", "name": "Kim", "birthDate": "1990-05-17", "email": "kim@example.com"}
	return []limit{
		fieldOf(signUp, user, "loginId", 64, func(n int) string { return strings.Repeat("k", n) }),
		fieldOf(signUp, user, "password", 16, widest),
		fieldOf(signUp, user, "name", 255, widest),
		fieldOf(signUp, user, "email", 254, func(n int) string { return strings.Repeat("k", n-len("@example.com")) + "@example.com" }),
		{field: "X-Customer-Id", most: 255, send: func(n int) *shoptest.Reply { return shop.Customer(code(n)).Get("users/me") }},
		{field: "Idempotency-Key", most: 200, send: func(n int) *shoptest.Reply {
			return shop.Customer("ann").With("Idempotency-Key", code(n)).Post("products/1/likes", nil)
		}},
	}
}

func readLimits(shop *shoptest.Shop) (limits []limit) {
	for path, most := range map[string]int{
		"products?size": 100, "products?page": 1e8, "rankings?size": 100, "rankings?page": 1e8, "rankings?hours": 48,
		"rankings/weekly?page": 1e8, "/api-admin/v1/orders?page": 1e8, "/api-admin/v1/events?size": 100,
		"/api-admin/v1/products/1/trend?count": 168,
	} {
		_, field, _ := strings.Cut(path, "?")
		limits = append(limits, limit{field: field, most: most, send: func(n int) *shoptest.Reply {
			return shop.Admin.Get(fmt.Sprint(path, "=", n))
		}})
	}
	return limits
}

func TestEachLimitTakesItsValueAndRefusesMore(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup)
		shop.Roles = []app.Role{app.RoleAPI, app.RoleProject} // No snapshot may move the head.
		stock(shop.Start(), 101)
		for _, limitsOf := range []func(*shoptest.Shop) []limit{
			catalogueLimits, activityLimits, orderLimits, notificationLimits, userLimits, readLimits,
		} {
			for _, l := range limitsOf(shop) {
				head := shop.App.KnownHead()
				assert.Contains(t, l.send(l.most+1).Is(http.StatusBadRequest).Message, l.field)
				farOver := l.send(cmp.Or(l.farOver, 100*l.most))
				assert.Contains(t, []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge}, farOver.Status, farOver)
				assert.Less(t, len(farOver.Body), 400, "a refusal does not repeat what was too long")
				require.Equal(t, head, shop.App.KnownHead(), "a refused %s stores nothing", l.field)
				l.send(l.most).OK()
			}
		}
		requireVerified(t, shop)
	})
}

func TestAnEventTooLargeForKafkaIsRefusedAndChangesNothing(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		// An order holds each line's product name and brand name. JSON needs six bytes for a control character.
		namedAll := func(name string) object {
			shop.Server.Put("catalog", object{"products": listOf(100, func(i int) object {
				return object{"sku": skuOf(i), "name": name, "brand": name, "price": 1, "stockQuantity": 5}
			})}).OK()
			return object{"items": listOf(100, func(i int) object { return object{"sku": skuOf(i), "quantity": 1} })}
		}
		ann := shop.Customer("ann")
		ann.Post("orders", namedAll(strings.Repeat("\x01", 255))).Refused(413, "event-too-large", "262144")
		assert.Equal(t, 5, stockOf(shop, 1))

		ann.Post("orders", namedAll(widest(255))).OK()
		assert.Equal(t, 4, stockOf(shop, 1))
	})
}

func TestLiveShelvesAreLimitedAndFreed(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		streams := listOf(200, func(i int) *shoptest.Stream { return shop.Public.Stream(fmt.Sprint("rankings/live?brandId=", i+1)) })
		shop.Public.Get("rankings/live?category=more").Refused(503, "too-many-shelves", "200")
		shop.Public.Stream("rankings/live").Expect("ranking")
		shop.Public.Stream("rankings/live?brandId=1").Expect("ranking")

		streams[198].Close()
		streams[199].Close()
		shoptest.Eventually(t, "another shelf is let in", func() bool {
			_, err := shop.Public.TryStream("rankings/live?category=more")
			return err == nil
		})
	})
}

package test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/reply"
	"shopstream/internal/web"
	"shopstream/test/shoptest"
)

// orderOfSKUs takes SKUs and quantities in turn.
func orderOfSKUs(pairs ...any) object {
	items := []object{}
	for i := 0; i < len(pairs); i += 2 {
		items = append(items, object{"sku": pairs[i], "quantity": pairs[i+1]})
	}
	return object{"items": items}
}

// orderTakers is the shop and, where there can be one, a second process.
func orderTakers(shop *shoptest.Shop) [2]*shoptest.Shop {
	if shop.Config.DB == "" {
		return [2]*shoptest.Shop{shop, shop}
	}
	return [2]*shoptest.Shop{shop, shop.Beside(app.RoleAPI).Start()}
}

func TestTwoThousandBuyersRaceForAHundredItems(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		putInCatalog(shop, catalogItem("hot", 1000, 100))
		var (
			takers       = orderTakers(shop)
			placed, read [2000]*shoptest.Reply
			buyers       sync.WaitGroup
		)
		for i := range placed {
			buyers.Go(func() {
				customer := fmt.Sprint("buyer-", i)
				if placed[i] = takers[i%2].Customer(customer).Post("orders", orderOfSKUs("hot", 1)); placed[i].Succeeded() {
					read[i] = takers[(i+1)%2].Customer(customer).Get("orders")
				}
			})
		}
		buyers.Wait()

		won := map[domain.OrderID]bool{}
		for i, answer := range placed {
			if !answer.Succeeded() {
				answer.Refused(http.StatusConflict, "out-of-stock")
				continue
			}
			order := shoptest.Data[reply.Order](answer)
			require.Equal(t, []reply.Order{order}, shoptest.Data[web.Page[reply.Order]](read[i]).Content)
			won[order.ID] = true
		}
		assert.Len(t, won, 100)
		assert.Equal(t, 100, shoptest.Data[web.Page[object]](shop.Admin.Get("/api-admin/v1/orders")).TotalElements)
		assert.Zero(t, catalogDetail(shop.Admin, "hot").StockQuantity)
	})
}

func TestOrdersThatNameTwoProductsInOppositeOrdersAllGoThrough(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		var (
			takers = orderTakers(shop)
			placed [400]*shoptest.Reply
			buyers sync.WaitGroup
		)
		putInCatalog(shop, catalogItem("a", 1, len(placed)), catalogItem("b", 1, len(placed)))
		orders := [2]object{orderOfSKUs("a", 1, "b", 1), orderOfSKUs("b", 1, "a", 1)}
		for i := range placed {
			buyers.Go(func() { placed[i] = takers[i%2].Customer(fmt.Sprint(i%10)).Post("orders", orders[i%2]) })
		}
		buyers.Wait()
		for _, answer := range placed {
			answer.Is(http.StatusCreated)
		}
		assert.Zero(t, catalogDetail(shop.Admin, "a").StockQuantity)
		assert.Zero(t, catalogDetail(shop.Admin, "b").StockQuantity)
	})
}

func TestARefusedOrderChangesNothing(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		dear := int(domain.MaxAmount)
		putInCatalog(shop, catalogItem("a", 10, 5), catalogItem("b", 10, 1), catalogItem("dear", dear, 9), object{"sku": "hidden", "hidden": true})
		shop.Server.Post("events", batchOf(object{"type": "view", "sku": "unlisted"})).OK()
		ann := shop.Customer("ann")
		ann.Post("products/1/likes", nil).OK()
		head := shop.App.KnownHead()

		ann.Post("orders", orderOfSKUs("a", 1, "b", 2)).Refused(409, "out-of-stock", "product 2 has 1")
		ann.Post("orders", object{"items": []object{{"sku": "a", "quantity": 9}, {"productId": 1, "quantity": 1}}}).Refused(400, "duplicate-item")
		ann.Post("orders", object{"items": []object{{"sku": "b", "productId": 1, "quantity": 1}}}).Refused(400, "invalid-field", "sku")
		ann.Post("orders", object{"items": []object{{"quantity": 1}}}).Refused(400, "invalid-field", "items[0]", "sku")
		ann.Post("orders", orderOfSKUs("a", 1, "b", 0)).Refused(400, "invalid-field", "items[1]", "quantity")
		ann.Post("orders", orderOfSKUs("a", -1)).Refused(400, "invalid-field", "quantity")
		ann.Post("orders", orderOfSKUs()).Refused(400, "invalid-field", "items")
		ann.Post("orders", orderOfSKUs("dear", 1_000_000)).Refused(400, "invalid-field", "must not exceed")
		ann.Post("orders", orderOfSKUs("dear", 1, "a", 1)).Refused(400, "invalid-field", "in all")
		ann.Post("orders", orderOfSKUs("a", 1, "hidden", 1)).Refused(404, "product-not-found")
		ann.Post("orders", orderOfSKUs("a", 1, "unlisted", 1)).Refused(409, "not-for-sale")

		assert.Equal(t, head, shop.App.KnownHead())
		assert.EqualValues(t, 1, shoptest.Data[reply.Order](ann.Post("orders", orderOfSKUs("a", 5))).ID)
	})
}

func TestACancellationComesOffTheDayOfTheOrder(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2026-03-10T23:30:00+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		putInCatalog(shop, object{"sku": "a", "name": "Mug", "price": 300, "stockQuantity": 5, "brand": "Hearth"}, catalogItem("b", 50, 5))
		ann, bob := shop.Customer("ann"), shop.Customer("bob")
		once := ann.With("Idempotency-Key", "checkout-1")
		placed := once.Post("orders", orderOfSKUs("a", 2, "b", 1)).Is(201)
		want := reply.Order{
			ID: 1, UserID: 1, Status: "PLACED", OrderTotalPrice: 650, PaymentAmount: 650, OrderedAt: "2026-03-10T23:30:00.000+09:00",
			Items: []reply.OrderLine{
				{BrandID: 1, BrandName: "Hearth", ProductID: 1, ProductName: "Mug", UnitPrice: 300, Quantity: 2, TotalPrice: 600},
				{ProductID: 2, ProductName: "The b", UnitPrice: 50, Quantity: 1, TotalPrice: 50},
			},
		}
		assert.Equal(t, want, shoptest.Data[reply.Order](placed))
		bob.Post("orders", orderOfSKUs("a", 1)).OK()
		assert.Equal(t, []string{"a 2.1", "b 0.7"}, scoresOn(shop.Admin, "rankings"))

		clock.Advance(time.Hour)
		putInCatalog(shop, object{"sku": "a", "name": "Cup", "price": 1})
		shop.Admin.Delete(catalogAdminProducts + "/2").OK()
		assert.Equal(t, placed.Body, once.Post("orders", orderOfSKUs("a", 2, "b", 1)).Is(201).Body)
		assert.Equal(t, want, shoptest.Data[reply.Order](ann.Get("orders/1")))
		bob.Get("orders/1").Refused(404, "order-not-found")
		bob.Post("orders/1/cancel", nil).Refused(404, "order-not-found")

		want.Status = "CANCELLED"
		for range 2 {
			assert.Equal(t, want, shoptest.Data[reply.Order](ann.Post("orders/1/cancel", nil)))
			assert.Equal(t, want, shoptest.Data[reply.Order](shop.Admin.Get("/api-admin/v1/orders/1")))
			assert.EqualValues(t, 4, catalogDetail(shop.Admin, "a").StockQuantity)
			assert.Equal(t, []string{"a 0.7"}, scoresOn(shop.Admin, "rankings?date=20260310"))
		}
		bob.Post("orders", orderOfSKUs("a", 4)).OK()
		assert.Equal(t, []string{"a 2.8"}, scoresOn(shop.Admin, "rankings"))
		shop.Admin.Post("/api-admin/v1/orders/2/cancel", nil).OK()
		assert.Empty(t, scoresOn(shop.Admin, "rankings?date=20260310"))
	})
}

func TestOrdersAreListedByUserStatusAndTime(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2026-03-10T00:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		putInCatalog(shop, catalogItem("a", 1, 99))
		list := func(client shoptest.Client, path string) string {
			page := shoptest.Data[web.Page[reply.Order]](client.Get(path))
			ids := []domain.OrderID{}
			for _, order := range page.Content {
				ids = append(ids, order.ID)
			}
			return fmt.Sprint(ids, " of ", page.TotalElements)
		}
		assert.Equal(t, "[] of 0", list(shop.Admin, "/api-admin/v1/orders"))
		// Two a day: Ann's at midnight and Bob's at noon.
		for i := range 6 {
			shop.Customer([]string{"ann", "bob"}[i%2]).Post("orders", orderOfSKUs("a", 1)).OK()
			clock.Advance(12 * time.Hour)
		}
		shop.Admin.Post("/api-admin/v1/orders/3/cancel", nil).OK()
		shop.Admin.Post("/api-admin/v1/orders/6/cancel", nil).OK()

		for query, want := range map[string]string{
			"": "[6 5 4 3 2 1] of 6", "size=4&page=1": "[2 1] of 6", "page=7": "[] of 6", "userId=2": "[6 4 2] of 3", "userId=9": "[] of 0",
			"status=CANCELLED": "[6 3] of 2", "status=PLACED&size=3&page=1": "[1] of 4", "userId=1&status=PLACED": "[5 1] of 2",
			"userId=2&status=CANCELLED": "[6] of 1", "startAt=20260311&endAt=2026-03-11": "[4 3] of 2", "endAt=20260311&status=PLACED": "[4 2 1] of 3",
			"startAt=20260313": "[] of 0", "endAt=20260309": "[] of 0", "startAt=2026-03-10T03:00:00Z&endAt=2026-03-11T00:00:00%2B09:00": "[3 2] of 2",
			"startAt=2026-03-10T04:00:00Z&endAt=2026-03-10T05:00:00Z": "[] of 0",
		} {
			assert.Equal(t, want, list(shop.Admin, "/api-admin/v1/orders?"+query), query)
		}
		ann := shop.Customer("ann")
		assert.Equal(t, "[5 3] of 2", list(ann, "orders?startAt=20260311&userId=2"))
		assert.Equal(t, "[1] of 3", list(ann, "orders?size=2&page=1"))
		ann.Get("orders?startAt=soon").Refused(400, "invalid-field", "startAt")
		ann.Get("orders?startAt=20260312&endAt=20260311").Refused(400, "invalid-field", "after endAt")
	})
}

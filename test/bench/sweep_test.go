package bench

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// timing is how long something took the first time, in the order in which it was tried.
type timing struct {
	what string
	took time.Duration
}

// BenchmarkSweep tries routes and commands once each, with cold caches, on a small shop and a large one. It shows what
// grows with the shop.
func BenchmarkSweep(b *testing.B) {
	database := databases(b)
	for _, setup := range []shoptest.Setup{shoptest.Full, shoptest.Embedded} {
		b.Run(string(setup), func(b *testing.B) {
			var sizes [2][]timing
			for i, products := range []int{1000, sized(1_000_000)} {
				shop := shoptest.New(b, shoptest.Embedded)
				if setup == shoptest.Full {
					shop.Redis = servers.OwnRedis(b)
					shop.Config.DB, shop.Config.Redis = database(), shop.Redis.URL
				}
				sizes[i] = sweep(b, shop, products)
			}
			fmt.Printf("\n| %s, ms | 1,000 products | %d products |\n|---|--:|--:|\n", setup, sized(1_000_000))
			for i, small := range sizes[0] {
				fmt.Printf("| %s | %.1f | %.1f |\n", small.what, small.took.Seconds()*1000, sizes[1][i].took.Seconds()*1000)
			}
		})
	}
}

func sweep(b *testing.B, shop *shoptest.Shop, products int) (timings []timing) {
	timed := func(what string, work func()) {
		started := time.Now()
		work()
		timings = append(timings, timing{what, time.Since(started)})
	}
	writeHistory(b, shop, products, 10*products)
	shoptest.Binary(b)
	timed("project the whole log", func() { shop.CLI("top").OK() })

	day := func(ago int) string { return time.Now().AddDate(0, 0, -ago).Format(time.DateOnly) }
	file := filepath.Join(b.TempDir(), "orders.csv")
	require.NoError(b, os.WriteFile(file, []byte("sku,quantity,date\nSKU-0000002,1,"+day(3)+"\n"), 0o600))
	for _, command := range []string{
		"status", "keys", "top", "top --period weekly", "snapshot --period weekly", "snapshot --period monthly",
		"events --from 9000 --to 9020", "import " + file, "dead-letters",
	} {
		timed("`"+strings.Replace(command, file, "one row", 1)+"`", func() { shop.CLI(strings.Fields(command)...).OK() })
	}

	if shop.Redis != nil {
		shop.Redis.Flush()
	}
	server := &ourServer{Shop: shop}
	timed("start", func() { server.process = shop.Spawn("--log-level", "warn") })
	timed("fill Redis", func() { server.settle(b) })
	defer server.process.Kill()

	// The first user's orders are read through the admin's route, since history has no accounts.
	lastPage, buyer := products/20-1, shop.Customer("buyer")
	shop.Admin.Get("/api-admin/v1/settings").OK() // The harness reads the OpenAPI document on its first call.
	server.addCoupon(b, 10)
	for _, route := range []struct {
		client shoptest.Client
		call   string
		body   string
	}{
		{shop.Public, "GET rankings", ""},
		{shop.Public, "GET rankings?date={old}", ""},
		{shop.Public, "GET rankings?date={old}&page=2000", ""},
		{shop.Public, "GET rankings?brandId=1", ""},
		{shop.Public, "GET rankings?category=category-7&inStock=true", ""},
		{shop.Public, "GET rankings?listed=true", ""},
		{shop.Public, "GET rankings?hours=48", ""},
		{shop.Public, "GET rankings/hourly", ""},
		{shop.Public, "GET rankings/weekly", ""},
		{shop.Public, "GET rankings/monthly?brandId=7", ""},
		{shop.Public, "GET products", ""},
		{shop.Public, "GET products?sort=price_asc&page={last}", ""},
		{shop.Public, "GET products?sort=likes_desc&brandId=1&category=category-7", ""},
		{shop.Public, "GET products/2", ""},
		{shop.Public, "GET products/by-sku/SKU-0000777", ""},
		{shop.Public, "GET brands/1", ""},
		{shop.Public, "GET coupons/1", ""},
		{buyer, "POST products/2/views", ""},
		{buyer, "POST products/2/likes", ""},
		{buyer, "POST coupons/1/issue", ""},
		{buyer, "POST orders", `{"items":[{"productId":2,"quantity":1}]}`},
		{buyer, "GET orders", ""},
		{buyer, "GET users/me/likes", ""},
		{buyer, "GET users/me/coupons", ""},
		{buyer, "GET notifications", ""},
		{shop.Admin, "GET /api-admin/v1/orders", ""},
		{shop.Admin, "GET /api-admin/v1/orders?userId=1&page=500", ""},
		{shop.Admin, "GET /api-admin/v1/products?q=number+777", ""},
		{shop.Admin, "GET /api-admin/v1/products/2/trend", ""},
		{shop.Admin, "GET /api-admin/v1/brands", ""},
		{shop.Admin, "GET /api-admin/v1/events", ""},
		{shop.Admin, "GET /api-admin/v1/status", ""},
		{shop.Admin, "PUT /api-admin/v1/products/2", `{"price":5}`},
		{shop.Admin, "PUT /api-admin/v1/ranking-weights", `{"live":{"view":0.3}}`},
		{shop.Admin, "DELETE /api-admin/v1/brands/1", ""},
		{shop.Public, "GET products?size=21", ""},
	} {
		method, path, _ := strings.Cut(strings.NewReplacer("{old}", day(20), "{last}", fmt.Sprint(lastPage)).Replace(route.call), " ")
		timed("`"+route.call+"`", func() {
			reply := route.client.Do(method, path, route.body)
			for tries := 0; tries < 60 && method == http.MethodGet && reply.Status == http.StatusServiceUnavailable; tries++ {
				reply = route.client.Get(path)
			}
			reply.OK()
		})
	}
	server.settle(b)
	return timings
}

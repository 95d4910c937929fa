// Package guards tries a running shop at its edges: each stated limit, clients that stall, secrets, and the odd cases
// that users of similar systems have met.
package guards

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestMain(m *testing.M) { servers.Main(m) }

type object = shoptest.Object

// listOf makes n items, from the index 0.
func listOf[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func skuOf(i int) string { return fmt.Sprint("sku-", i) }

// stock lists n products, which in a new shop get the ids 1 to n.
func stock(shop *shoptest.Shop, n int) {
	shop.Server.Put("catalog", object{"products": listOf(n, func(i int) object {
		return object{"sku": skuOf(i), "name": "Mug", "price": 100, "stockQuantity": domain.MaxStock}
	})}).OK()
}

func orderOf(sku string, quantity int) object {
	return object{"items": []object{{"sku": sku, "quantity": quantity}}}
}

func stockOf(shop *shoptest.Shop, productID int) int {
	return shoptest.Data[struct{ StockQuantity int }](shop.Admin.Get(fmt.Sprint("products/", productID))).StockQuantity
}

func tokenOf(user shoptest.Client, request object) string {
	return shoptest.Data[struct{ Token string }](user.Post("tokens", request)).Token
}

// requireVerified shows that every projection has taken what the writer accepted.
func requireVerified(t *testing.T, shop *shoptest.Shop) {
	shop.CatchUp()
	findings, err := shop.App.Verify(t.Context(), app.Replay{})
	require.NoError(t, err)
	for _, f := range findings {
		require.Empty(t, f.Error, f.Name)
		require.Empty(t, f.First, f.Name)
	}
}

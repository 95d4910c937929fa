// Package console drives the console, the storefront and client.js in headless Chromium.
package console

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/commands/kafkain"
	"shopstream/internal/app"
	"shopstream/internal/sqldb"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestMain(m *testing.M) { servers.Main(m) }

type object = shoptest.Object

const admin = "/api-admin/v1/"

// markup would load a missing picture and run a script if a page ever took it for HTML.
const markup = `<img src=x onerror=alert(1)><b>Mug</b>`

// inNewYork has cents, and a zone that is not the browser's. Its clock stands still, so no board empties mid-test.
func inNewYork(config *app.Config) {
	config.TimeZone, config.Currency = "America/New_York", "USD"
	shoptest.NewClock("2031-03-04T15:30:00-05:00").Option(config)
}

// stock lists three products, with ids from 1, and ranks them in that order with scores of 2, 1 and 0.5.
func stock(shop *shoptest.Shop) {
	shop.Server.Put("catalog", object{"products": []object{
		{"sku": "TEA", "name": "Teapot", "price": 3800, "stockQuantity": 10, "brand": "Hearth", "category": "kitchen"},
		{"sku": "CAP", "name": "Cap", "price": 2500, "stockQuantity": 10, "brand": markup, "category": "wardrobe"},
		{"sku": "MUG", "name": markup, "description": markup, "price": 1250, "stockQuantity": 10, "brand": "Hearth", "category": "kitchen"},
	}}).OK()
	shop.Server.Post("events", object{"events": []object{
		{"type": "view", "sku": "TEA", "quantity": 20}, {"type": "view", "sku": "CAP", "quantity": 10}, {"type": "view", "sku": "MUG", "quantity": 5},
	}}).OK()
}

// addDeadLetter stores what Kafka's consumer would, so that these tests need no broker.
func addDeadLetter(t *testing.T, shop *shoptest.Shop) {
	require.NoError(t, shop.App.LogDB.Write(t.Context(), func(tx sqldb.Tx) error {
		return tx.Exec(t.Context(), `INSERT INTO dead_letters
			(stream, topic, record_partition, record_offset, produced_at, record_key, record_value, reason, message, refused_at)
			VALUES (?, 'catalog-events', 0, 7, 0, ?, ?, 'invalid-json', 'not JSON', 0)`, kafkain.Catalog, []byte("key"), []byte(markup))
	}))
}

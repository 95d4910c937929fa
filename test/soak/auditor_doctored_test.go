//go:build linux

package soak

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAuditorCatchesADoctoredShop(t *testing.T) {
	buy := placeOrder{user: 1, Items: []orderItem{{1, 1}}}
	// sellTheLastMug is an honest shop's first two replies.
	sellTheLastMug := func() *auditor {
		a := newAuditor(0)
		require.NoError(t, a.succeeded(1, success{command: createProduct{listing{SKU: "mug", Price: 5, StockQuantity: 1}}, answer: answer{ID: 1}}))
		require.NoError(t, a.succeeded(2, success{command: buy, answer: answer{ID: 1, PaymentAmount: 5}}))
		return a
	}
	logOf := func(types ...string) (events []event) {
		for i, name := range types {
			events = append(events, event{Position: int64(i + 1), Type: name})
		}
		return events
	}
	honest, twice := logOf("ProductListed", "OrderPlaced"), logOf("ProductListed", "OrderPlaced", "OrderPlaced")
	require.NoError(t, sellTheLastMug().follow(honest))
	require.ErrorContains(t, sellTheLastMug().follow(honest[:1]), "acknowledged at position 2, but the log ends at 1")
	require.ErrorContains(t, sellTheLastMug().follow(twice), "nobody was told of")

	oversold := sellTheLastMug()
	require.NoError(t, oversold.succeeded(3, success{command: buy, answer: answer{ID: 2, PaymentAmount: 5}}))
	require.ErrorContains(t, oversold.follow(twice), "should have been refused as out-of-stock")

	readOfOneMug := func(from int64) error {
		a := sellTheLastMug()
		a.claim(claim{from: from, to: openEnded, check: func(m *model) error { return compare(m.products[1].StockQuantity, 1) }})
		return a.follow(honest)
	}
	require.NoError(t, readOfOneMug(1))
	require.ErrorContains(t, readOfOneMug(2), "was never right")
}

package commands_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"shopstream/commands"
	"shopstream/domain"
)

func report(activities ...commands.Activity) commands.RecordActivity {
	return commands.RecordActivity{Activities: activities}
}

func viewOf(sku, name string) commands.Activity {
	return commands.Activity{Kind: domain.View, Product: domain.ProductRef{SKU: sku}, Name: name}
}

func viewed(product domain.ProductID) domain.ActivityRecorded {
	return domain.ActivityRecorded{ProductID: product, Kind: domain.View, Quantity: 1}
}

func TestAnUnknownProductIsDiscoveredAndTakesTheFirstNameOffered(t *testing.T) {
	when(given(t), report(viewOf("POT", ""), viewOf("POT", "Pot"), viewOf("POT", "Kettle"))).then(
		domain.ProductDiscovered{ProductID: 1, SKU: "POT", NewID: true}, viewed(1),
		domain.ProductNamed{ProductID: 1, Name: "Pot"}, viewed(1),
		viewed(1),
	)
}

func TestARefundAlwaysSubtractsAndASaleTakesNoStock(t *testing.T) {
	shop := givenMugsAndTea(t)
	line := func(kind domain.ActivityKind, quantity int64, price *domain.Money) commands.Activity {
		return commands.Activity{Kind: kind, Product: domain.ProductRef{ID: 1}, Quantity: &quantity, UnitPrice: price}
	}
	refund := domain.ActivityRecorded{ProductID: 1, Kind: domain.Refund, Quantity: 2, Revenue: 2000}
	when(shop, report(
		line(domain.Purchase, 3, nil), line(domain.Purchase, -2, new(domain.Money(1000))), line(domain.Refund, -2, new(domain.Money(-1000))),
	)).then(domain.ActivityRecorded{ProductID: 1, Kind: domain.Purchase, Quantity: 3, Revenue: 3600}, refund, refund)
	when(shop, orderOf(mugs(3))).then(mugsOrdered(1, 3))
	when(shop, report(line(domain.View, -1, nil))).thenBadField("quantity")
}

func TestAnEventIDCountsOnceEvenAfterThePriceHasChanged(t *testing.T) {
	shop, sale := givenMugsAndTea(t), commands.Activity{Kind: domain.Purchase, Product: domain.ProductRef{SKU: "TEA"}, Key: "event/1"}
	when(shop, report(sale, sale)).then(domain.ActivityRecorded{ProductID: 2, Kind: domain.Purchase, Quantity: 1, Revenue: 650})
	dearer := tea
	dearer.Price = 700
	shop.and(domain.ProductChanged{Listing: dearer}).at(midnight)
	assert.Equal(t, 1, when(shop, report(sale)).thenNothingChanges().Duplicates)
	sale.Quantity = new(int64(2))
	when(shop, report(sale)).thenRefused("event-id-reused")
}

func TestOneBadFactRefusesTheBatchUnlessItIsPartial(t *testing.T) {
	shop, early, ahead := givenMugsAndTea(t), viewOf("POT", ""), viewOf("POT", "")
	early.OccurredAt, ahead.OccurredAt = new(noon/1000), new(noon.Add(domain.MaxActivityLead)+1)
	batch := report(viewOf("MUG", ""), early, ahead, commands.Activity{Kind: domain.View, Product: domain.ProductRef{ID: 1, SKU: "TEA"}})
	when(shop, batch).thenBadField("events[1]: occurredAt")
	batch.Partial = true
	assert.Len(t, when(shop, batch).then(viewed(1)).Rejected, 3)
}

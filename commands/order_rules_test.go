package commands_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"shopstream/commands"
	"shopstream/domain"
)

var (
	hearth = domain.BrandCreated{BrandID: 1, Name: "Hearth"}
	mug    = domain.Listing{ProductID: 1, SKU: "MUG", Name: "Mug", BrandID: 1, Price: 1200, Stock: 3}
	tea    = domain.Listing{ProductID: 2, SKU: "TEA", Name: "Tea", Price: 650, Stock: 1}
)

func listed(listing domain.Listing) domain.ProductListed {
	return domain.ProductListed{Listing: listing, NewID: true}
}

func givenMugsAndTea(t *testing.T, events ...domain.Event) *scenario {
	return given(t, hearth, listed(mug), listed(tea)).and(events...)
}

func orderOf(items ...commands.OrderItem) commands.PlaceOrder {
	return commands.PlaceOrder{UserID: ann, Items: items}
}

func mugs(quantity int64) commands.OrderItem {
	return commands.OrderItem{SKU: "MUG", Quantity: quantity}
}

func mugsOrdered(id domain.OrderID, quantity int64) domain.OrderPlaced {
	sale := domain.Sale{ProductID: 1, Quantity: quantity, Total: 1200 * domain.Money(quantity)}
	return domain.OrderPlaced{OrderID: id, UserID: ann, Total: sale.Total, Lines: []domain.OrderLine{
		{Sale: sale, ProductName: "Mug", BrandID: 1, BrandName: "Hearth", UnitPrice: 1200},
	}}
}

func TestAnOrderMayTakeTheLastOfTheStockAndNoMore(t *testing.T) {
	shop := givenMugsAndTea(t, mugsOrdered(1, 1))
	assert.Contains(t, when(shop, orderOf(mugs(3))).thenRefused("out-of-stock"), "has 2")
	when(shop, orderOf(mugs(2))).then(mugsOrdered(2, 2))
	when(shop, orderOf(mugs(1))).thenRefused("out-of-stock")
}

func TestARefusedOrderTakesNeitherStockNorCoupon(t *testing.T) {
	shop := givenMugsAndTea(t, created(spring), issued(1, ann))
	order := orderOf(mugs(3), commands.OrderItem{ProductID: 2, Quantity: 2})
	order.CouponID = 1
	when(shop, order).thenRefused("out-of-stock")

	order.Items = order.Items[:1]
	placed := mugsOrdered(1, 3)
	placed.UserCouponID, placed.Discount = 1, 360
	when(shop, order).then(redeemed(domain.Redemption{OrderID: 1, Total: 3600, Discount: 360}), placed)
}

func TestWhatCannotBeOrdered(t *testing.T) {
	hidden, unpriced := mug, mug
	hidden.Hidden, unpriced.Price, unpriced.Unpriced = true, 0, true
	for name, c := range map[string]struct {
		given  domain.Event
		reason string
	}{
		"hidden":             {domain.ProductChanged{Listing: hidden}, "product-not-found"},
		"deleted":            {domain.ProductDeleted{ProductID: 1}, "product-not-found"},
		"of a deleted brand": {domain.BrandDeleted{BrandID: 1}, "product-not-found"},
		"without a price":    {domain.ProductChanged{Listing: unpriced}, "not-for-sale"},
	} {
		t.Run(name, func(t *testing.T) { when(givenMugsAndTea(t, c.given), orderOf(mugs(1))).thenRefused(c.reason) })
	}
	when(given(t), orderOf(mugs(1))).thenRefused("product-not-found")
	when(given(t, domain.ProductDiscovered{ProductID: 1, SKU: "MUG"}), orderOf(mugs(1))).thenRefused("not-for-sale")
}

func TestAMalformedOrderIsToldBeforeAShortage(t *testing.T) {
	shop := givenMugsAndTea(t, listed(domain.Listing{ProductID: 3, Price: domain.MaxAmount, Stock: 1}))
	when(shop, orderOf()).thenBadField("items")
	when(shop, orderOf(mugs(0))).thenBadField("quantity")
	when(shop, orderOf(commands.OrderItem{ProductID: 2, SKU: "MUG", Quantity: 9})).thenBadField("sku")
	when(shop, orderOf(mugs(9), commands.OrderItem{ProductID: 1, Quantity: 1})).thenRefused("duplicate-item")
	when(shop, orderOf(mugs(9), commands.OrderItem{ProductID: 3, Quantity: 1})).thenBadField("in all")
}

func TestAnOrderSpendsOnlyACouponThatItMay(t *testing.T) {
	shop := givenMugsAndTea(t, created(spring), issued(1, ann), issued(2, bob))
	with := func(coupon domain.UserCouponID, quantity int64) commands.PlaceOrder {
		return commands.PlaceOrder{UserID: ann, Items: []commands.OrderItem{mugs(quantity)}, CouponID: coupon}
	}
	when(shop, with(3, 2)).thenRefused("coupon-not-found")
	when(shop, with(2, 2)).thenRefused("coupon-not-yours")
	when(shop, with(1, 1)).thenRefused("under-minimum")
	when(shop.at(midnight), with(1, 2)).thenRefused("coupon-expired")
	when(shop.at(noon).and(redeemed(atCheckout)), with(1, 2)).thenRefused("coupon-used")
}

func TestACancellationGivesBackStockAndCouponOnce(t *testing.T) {
	placed, spent := mugsOrdered(1, 3), redeemed(domain.Redemption{OrderID: 1, Total: 3600, Discount: 360})
	placed.UserCouponID, placed.Discount = 1, 360
	shop := givenMugsAndTea(t, created(spring), issued(1, ann), spent, placed).at(noon + 1)

	when(shop, commands.CancelOrder{OrderID: 2, UserID: ann}).thenRefused("order-not-found")
	when(shop, commands.CancelOrder{OrderID: 1, UserID: bob}).thenRefused("order-not-found")
	when(shop, commands.CancelOrder{OrderID: 1, UserID: ann}).then(
		domain.OrderCancelled{OrderID: 1, UserID: ann, OrderedAt: noon, Sales: []domain.Sale{{ProductID: 1, Quantity: 3, Total: 3600}}},
		domain.CouponReleased(spent),
	)
	assert.True(t, when(shop, commands.CancelOrder{OrderID: 1, ByAdmin: true}).thenNothingChanges().Cancelled)

	when(shop, orderOf(mugs(4))).thenRefused("out-of-stock")
	when(shop, orderOf(mugs(3))).then(mugsOrdered(2, 3))
	when(shop, commands.RedeemCoupon{CouponUse: useOn("A", 3000)}).then(redeemed(atCheckout))
}

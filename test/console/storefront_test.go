package console

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"shopstream/test/shoptest"
)

func TestAShopperLikesClaimsOrdersAndSeesTheRankMove(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		stock(shop)
		shop.Admin.Post(admin+"coupons", object{"name": markup, "type": "RATE", "value": 10, "totalQuantity": 5, "expiredAt": "2032-01-01T00:00:00Z"}).OK()
		b := signedIn(t, shop)
		assert.Equal(t, shop.URL+"/", call[string](b, "() => location.href"), "the key must leave the address")

		b.open("Storefront")
		b.sees(".trending", "Teapot", "Cap", markup)
		b.sees(".inbox", "Live", "Nothing yet")
		b.press(markup)
		b.sees(".about", markup, "$12.50", markup, "10 in stock", "Number 3 today")
		b.sees(".trending", markup, "0.6") // The view has been counted.
		b.press("Like " + markup)
		b.sees(".like[aria-pressed=true]", "1")

		b.sees(".inbox", "Live")
		b.getsToast(func() { b.press("Claim " + markup) }, "Coupon issued "+markup)
		b.sees(".offers", "4 left", "Claimed")
		b.fill("quantity", "4", "coupon", "1")
		b.getsToast(func() { b.press("Place order") }, "Order placed Order #1")
		b.sees(".about", "6 in stock", "Number 1 today", "2 since you came")
		b.sees(".trending", markup, "3.6", "Teapot", "Cap")
		b.sees(".inbox", "Order placed", "Mar 4, 2031, 15:30", "Coupon issued", "2 unread")
		b.press("Mark all read")
		b.seesNo("[data-unread]")

		b.expect("409")
		b.fill("quantity", "7")
		b.press("Place order")
		b.sees("form .notice", "6")

		b.open("Orders")
		b.sees("tbody tr", "#1", "Mar 4, 2031, 15:30", "4 × "+markup, "$45.00", "Placed")
		b.press("#1")
		b.sees("dialog", markup, "$50.00", "-$5.00", "$45.00")
		b.press("Cancel order")
		b.sees("dialog h2", "Cancel order #1?")
		b.submit("Cancel order")
		b.sees("tbody tr", "#1", "Cancelled")
	}, inNewYork)
}

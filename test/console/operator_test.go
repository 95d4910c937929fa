package console

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/readapi"
	"shopstream/test/shoptest"
)

// The parts share one browser, whose start costs more than they do, and each leaves the shop as the next needs it.
func TestAnOperatorRunsTheShop(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		b := newTab(t)
		// Drawing animations without a GPU would take most of the test's time.
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "reduce"}},
		})
		require.NoError(t, err)
		signsInToAnEmptyShop(b, shop)
		stock(shop)
		readsTheRankings(b, shop)
		keepsTheCatalogue(b, shop)
		runsADrop(b, shop)
		tendsTheSystem(b, shop)
		fitsAPhone(b)
		ridesOutARestart(b, shop)
	}, inNewYork)
}

func signsInToAnEmptyShop(b *tab, shop *shoptest.Shop) {
	b.do(chromedp.Navigate(shop.URL + "/#/coupons"))
	b.expect("403")
	b.fill("key", shoptest.ServerKey)
	b.press("Sign in")
	b.sees(".notice", "not this shop’s admin key")
	b.fill("key", shoptest.AdminKey)
	b.press("Sign in")
	b.sees(".empty", "No coupons found")
	b.open("Rankings")
	b.sees(".empty", "Nothing is ranked here")
}

func readsTheRankings(b *tab, shop *shoptest.Shop) {
	shop.Server.Post("events", object{"events": []object{
		{"type": "order", "sku": "CAP", "occurredAt": "2031-03-03T12:00:00-05:00"},
		{"type": "view", "sku": "TEA", "occurredAt": "2031-03-03T12:00:00-05:00"},
	}}).OK()
	b.press("Hour")
	b.sees("h2", "Mar 4, 2031, 15:00")
	b.press("Day")
	b.sees("tbody", "1 ▲ 1", "Teapot", "2 ▼ 1", "Cap", "3 new", markup)

	// The board moves by itself, and the focus stays on the row that moved.
	b.press(markup)
	b.sees(".why", markup, "Why it is number 3", "0.5 points behind Cap")
	shop.Server.Post("events", object{"events": []object{{"type": "order", "sku": "MUG", "quantity": 3}}}).OK()
	b.sees(".why", "Why it is number 1", "0.1 × 5 0.5", "0.7 × 3 2.1", "Score 2.6", "0.6 points ahead of Teapot")
	assert.Equal(b.t, markup, call[string](b, "() => document.activeElement.innerText"))
	b.press("Revenue")
	b.sees(`.chart[aria-label^="Revenue over 30 days: $37.50 at Mar 4"]`)
	b.fill("category", "kitchen")
	b.sees("tbody tr:last-child", "2", "Teapot")
	b.fill("category", "", "brand", markup)
	b.sees("tbody tr:only-child", "1", "Cap")

	b.open("Weights")
	b.fill("order", "0.001", "carryOver", "0.5")
	b.press("Save")
	b.sees("tbody tr:first-child", "order 0.001, carry-over 0.5")
	b.open("Rankings")
	b.sees(".why", "Teapot", "Why it is number 1", "Day before 0.5 × 0.1")

	b.open("Snapshots")
	b.press("Run a snapshot")
	b.fill("date", "2031-03-04")
	b.submit("Run")
	b.sees("tbody tr", "Weekly, Mar 4, 2031", "Manual rerun", "Completed")
	b.press("Weekly, Mar 4, 2031")
	b.sees(".why", "Cap", "0.7 × ln(1 + 2,500) 5.477", "Score 5.477")
}

func keepsTheCatalogue(b *tab, shop *shoptest.Shop) {
	b.open("Brands")
	b.press("New brand")
	b.fill("name", "Ridgeway")
	b.submit("Create")
	b.sees("tbody", "Ridgeway", "0 products", markup, "1 product")

	b.open("Products")
	b.press("New product")
	b.fill("name", "Tarp", "sku", "TARP", "price", "19.99", "stockQuantity", "8", "brand", "Ridge")
	b.press("Create")
	b.sees("dialog .notice", "No brand is named “Ridge”")
	b.fill("brand", "Ridgeway")
	b.submit("Create")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "tarp"))
	b.sees("tbody tr:only-child", "Tarp", "Ridgeway", "$19.99", "8", "On sale")

	// An order that comes while the form is open keeps the stock that it took.
	b.do(chromedp.Click(chromedp.CSS("tbody .badge")))
	b.sees("dialog h2", "Edit product")
	shop.Customer("ann").Post("orders", object{"items": []object{{"sku": "TARP", "quantity": 3}}}).OK()
	b.fill("price", "4.35")
	b.submit("Save")
	tarp := shoptest.Data[readapi.AdminProduct](shop.Admin.Get(admin + "products/4"))
	assert.EqualValues(b.t, 435, tarp.Price)
	assert.EqualValues(b.t, 5, tarp.Stock)

	b.open("Orders")
	b.press("New order")
	b.press("Add a product")
	b.fill("customer", "bob", "product0", "TARP", "quantity0", "2", "product1", "#1")
	// The order goes through but its reply is lost, and sending the form again must not place another.
	call[bool](b, `() => {
		const send = fetch;
		window.fetch = async (url, options) => {
			const reply = await send(url, options);
			if (options.method !== "POST") return reply;
			window.fetch = send;
			throw new TypeError("lost");
		};
		return true;
	}`)
	b.press("Place order")
	b.sees("dialog .notice", "The server did not answer")
	b.submit("Place order")
	shop.Admin.Get(admin + "orders/3").Is(404)
	b.fill("id", "2")
	b.sees("tbody tr:only-child", "2 × Tarp, 1 × Teapot", "$46.70")

	b.visit("products?page=7")
	b.sees(".pager", "Past the last page")
	b.press("Previous page")
	b.press("Tarp")
	b.sees("dialog h2", "Edit product")
	b.press("Delete")
	b.submit("Delete product")
	shop.Admin.Get(admin + "products/4").Is(404)
}

func runsADrop(b *tab, shop *shoptest.Shop) {
	shop.Admin.Post(admin+"coupons", object{"name": "Winter", "type": "RATE", "value": 5, "expiredAt": "2032-01-01T00:00:00Z"}).OK()
	b.open("Coupons")
	b.press("New coupon")
	// The shop's clocks go forward at 02:00 that night.
	b.fill("name", "Été "+markup, "type", "FIXED", "value", "2.5", "totalQuantity", "2", "expiredAt", "2031-03-09T03:30")
	b.submit("Create")
	b.sees(".heading", markup, "Open", "$2.50 off", "until Mar 9, 2031, 03:30")
	assert.Equal(b.t, "2031-03-09T03:30:00.000-04:00", shoptest.Data[readapi.CouponReport](shop.Admin.Get(admin+"coupons/2")).ExpiredAt)

	for _, customer := range []string{markup, "bob", "cy"} {
		shop.Customer(customer).Post("coupons/2/issue", nil)
	}
	b.sees("main", "Sold out", "Got one 2", "Too late: sold out 1", "1 "+markup, "2 bob")
	downloads := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	require.NoError(b.t, err)
	b.press("Download CSV")
	shoptest.Eventually(b.t, "the holders are downloaded", func() bool {
		holders, _ := os.ReadFile(filepath.Join(downloads, "coupon-2-holders.csv"))
		return bytes.Contains(holders, []byte("bob"))
	})

	b.press("Edit")
	b.fill("totalQuantity", "")
	b.submit("Save")
	b.sees("main", "Open", "$2.50 off", "No limit")
	b.press("Pause")
	b.sees(".heading", "Paused")

	b.open("Coupons")
	b.fill("q", "MUG éTÉ")
	b.sees("tbody tr:only-child", markup, "2, no limit", "Paused")
}

func tendsTheSystem(b *tab, shop *shoptest.Shop) {
	b.open("System")
	b.press("Rebuild…")
	b.fill("name", "orders")
	b.submit("Start rebuild")
	b.sees(".replay", "Done", "orders")
	b.sees(".chart:has(.line)")

	b.open("Event log")
	b.fill("type", "ProductViewed")
	b.sees(".empty", "No such events")
	shop.Public.Post("products/2/views", nil).OK()
	b.sees("tbody tr:only-child", "15:30:00", "ProductViewed", `"productId":2`)

	addDeadLetter(b.t, shop)
	b.open("Dead letters")
	b.press("Invalid json")
	b.sees("dialog", "offset 7", markup)
	b.getsToast(func() { b.submit("Retry") }, "0 recorded, 1 refused again")
	b.press("Drop all")
	b.submit("Drop")
	b.sees(".empty", "No dead letters")
}

func fitsAPhone(b *tab) {
	b.do(chromedp.EmulateViewport(360, 740))
	for _, screen := range screens {
		b.visit(screen)
		wide := call[[]string](b, `() => [document.documentElement, ...document.querySelectorAll(".table")]
			.filter(box => box.scrollWidth > box.clientWidth).map(box => box.tagName)`)
		assert.Empty(b.t, wide, "%s scrolls sideways", screen)
	}
}

func ridesOutARestart(b *tab, shop *shoptest.Shop) {
	b.visit("rankings")
	b.expect("Failed to load resource")
	shop.Stop()
	b.sees("main", "The server did not answer", "Teapot")
	shop.Start()
	b.seesNo(".notice")

	b.press("Sign out")
	b.sees("h1", "Sign in")
	assert.Zero(b.t, call[int](b, "() => sessionStorage.length"))
}

package console

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"shopstream/internal/demo"
	"shopstream/test/shoptest"
)

var screens = []string{
	"rankings", "rankings?period=week", "weights", "store", "store?product=3", "products", "brands", "orders", "coupons", "coupons?id=2",
	"system", "log", "snapshots", "dead-letters",
}

// visit opens a screen by its address, and waits until all of it has loaded without an error.
func (b *tab) visit(screen string) {
	b.t.Helper()
	call[bool](b, `screen => new Promise(resolve => {
		addEventListener("hashchange", () => resolve(true), {once: true});
		history.replaceState(null, "", "#");
		location.hash = "#/" + screen;
	})`, screen)
	b.seesNo(".skeleton, .notice")
}

// This saves every screen of the demo, wide and narrow, for looking at.
func TestScreenshots(t *testing.T) {
	dir := os.Getenv("SHOPSTREAM_TEST_SCREENSHOTS")
	if dir == "" {
		t.Skip("set SHOPSTREAM_TEST_SCREENSHOTS to a directory")
	}
	require.NoError(t, os.MkdirAll(dir, 0o750))
	shop := shoptest.New(t, shoptest.Embedded, inNewYork)
	shop.Config.Clock = nil
	crowd, err := demo.MakeHistory(t.Context(), shop.Config, time.Now())
	require.NoError(t, err)
	require.NoError(t, crowd.Welcome(t.Context(), shop.Start().App))
	ctx, stop := context.WithCancel(t.Context())
	var browsing sync.WaitGroup
	browsing.Go(func() { crowd.Browse(ctx, shop.App) })
	defer browsing.Wait()
	defer stop()

	b := signedIn(t, shop)
	save := func(name string, picture chromedp.Action[[]byte]) {
		b.until(`() => !document.getAnimations().some(moving => moving.id === "slide") && [...document.images].every(image => image.complete || image.y > innerHeight)`)
		png, err := chromedp.Run(b.ctx, picture)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, regexp.MustCompile(`\W`).ReplaceAllString(name, "-")+".png"), png, 0o600))
	}
	tour := func(size string) {
		for _, screen := range screens {
			b.visit(screen)
			save(size+" "+screen, chromedp.CaptureScreenshot())
		}
		for screen, opener := range map[string]string{"products": "New product", "coupons?id=2": "Edit", "orders?id=1": "#1"} {
			b.visit(screen)
			b.press(opener)
			b.sees("dialog")
			save(size+" "+screen+" dialog", chromedp.CaptureScreenshot())
			b.do(chromedp.KeyEvent(kb.Escape))
		}
	}

	addDeadLetter(t, shop)
	shop.Admin.Post(admin+"rebuild", nil).OK()
	shop.Customer("console-visitor").Post("coupons/1/issue", nil).OK()
	b.do(chromedp.EmulateViewport(390, 1500))
	tour("narrow")
	b.do(chromedp.EmulateViewport(1440, 900))
	tour("wide")
	b.press("Switch between light and dark")
	tour("dark")
	b.press("Switch between light and dark")
	b.visit("rankings")
	b.until(`() => document.querySelector(".sparkline .line")?.getAttribute("d").split("L").length > 20`)
	save("console", chromedp.CaptureScreenshot())
	for size, width := range map[string]int64{"narrow": 390, "wide": 1440} {
		b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate(shop.URL+"/docs"))
		b.sees(".opblock-tag")
		save(size+" docs", chromedp.CaptureScreenshot())
		b.do(chromedp.Navigate(shop.URL + "/#key=" + shoptest.AdminKey))
		b.fill("brand", "Nobody")
		b.sees(".notice")
		save(size+" error", chromedp.CaptureScreenshot())
		b.press("Sign out")
		save(size+" sign-in", chromedp.CaptureScreenshot())
	}
}

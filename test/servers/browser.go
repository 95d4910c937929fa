package servers

import (
	"context"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
)

var browsers = []string{"chromium", "chromium-browser", "google-chrome"}

// Browser starts headless Chromium with an empty profile and returns a chromedp
// context for its first tab. The context expires after three minutes, so a wait
// for an element that never comes fails the test instead of hanging it.
func Browser(t testing.TB) context.Context {
	t.Helper()
	found := slices.IndexFunc(browsers, onPath)
	if found < 0 {
		must(t, missingError("no browser: put chromium or google-chrome on PATH"))
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browsers[found]),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", isRoot()), // Chromium's sandbox refuses to run as root.
	)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	must(t, chromedp.Do(ctx))
	return ctx
}

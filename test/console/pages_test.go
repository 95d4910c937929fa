package console

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"shopstream/test/shoptest"
)

func TestPagesAreGuardedAndRevalidated(t *testing.T) {
	t.Parallel()
	shop := shoptest.New(t, shoptest.Embedded).Start()
	for _, path := range []string{"/", "/docs", "/docs/", "/client.js", "/console/main.js", "/console/samples.svg"} {
		reply := shop.Public.Get(path).Is(200)
		policy := reply.Header.Get("Content-Security-Policy")
		assert.Contains(t, policy, "default-src 'none'", path)
		assert.NotContains(t, policy, "unsafe", path)
		shop.Public.With("If-None-Match", reply.Header.Get("ETag")).Get(path).Is(304)
	}
	assert.Equal(t, "*", shop.Public.With("Origin", "https://shop.example").Get("/client.js").Header.Get("Access-Control-Allow-Origin"))
	shop.Public.Get("/console/nothing.js").Refused(404, "not-found")
}

// The page's policy allows no other host, so to work at all is to work offline.
func TestTheReferenceCallsARoute(t *testing.T) {
	t.Parallel()
	shop := shoptest.New(t, shoptest.Embedded).Start()
	b := newTab(t)
	b.do(chromedp.Navigate(shop.URL + "/docs#/Operations/check-that-the-process-is-alive"))
	b.press("Try it out")
	b.press("Execute")
	b.sees(".live-responses-table", "200", `"status": "ok"`)
}

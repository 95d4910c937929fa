package guards

import (
	"encoding/base64"
	"log/slog"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/test/shoptest"
)

// A cursor that parses goes on to the database, and so does an SSE id. Neither may fail there.
func FuzzCursorsOnARunningShop(f *testing.F) {
	for _, seed := range []string{
		"", "0", "3", "-1", "9223372036854775807", "9223372036854775808", "1e3", "\x00", "\xff", "' OR 1 --", "0-0", "1-3",
		"9223372036854775807-9223372036854775807", "9223372036854775807-1",
		"latest 3 1 1", "latest -9223372036854775808 9223372036854775807 9007199254740991",
	} {
		f.Add(seed)
	}
	shop := shoptest.New(f, shoptest.Embedded, quiet).Start()
	stock(shop, 3)
	shop.Customer("ann").Post("orders", orderOf(skuOf(0), 1)).OK()
	f.Fuzz(func(t *testing.T, text string) {
		ann, escaped := shop.Admin.With("X-Customer-Id", "ann").In(t), url.QueryEscape(text[:min(len(text), 1000)])
		for _, path := range []string{
			"products?cursor=" + escaped, "products?cursor=" + base64.RawURLEncoding.EncodeToString([]byte(text[:min(len(text), 1000)])),
			"notifications?cursor=" + escaped, "/api-admin/v1/events?cursor=" + escaped, "/api-admin/v1/events?order=oldest&cursor=" + escaped,
		} {
			if reply := ann.Get(path); !reply.Succeeded() {
				reply.Refused(http.StatusBadRequest, "invalid-field", "cursor")
			}
		}
		stream, err := ann.TryStream("notifications/subscribe?lastEventId=" + escaped)
		require.NoError(t, err)
		defer stream.Close()
		stream.Expect("connect")
	})
}

// quiet is for a fuzz target, whose own log may not be written while an input runs.
func quiet(config *app.Config) { config.Log = slog.New(slog.DiscardHandler) }

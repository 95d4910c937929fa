package test

import (
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/test/shoptest"
)

// It counts goroutines, so it runs beside no other test.
func TestShutdownWithAThousandStreamsIsQuickAndLeaksNothing(t *testing.T) {
	for _, setup := range []shoptest.Setup{shoptest.Embedded, shoptest.Full} {
		t.Run(string(setup), func(t *testing.T) {
			shop := shoptest.New(t, setup)
			before := runtime.NumGoroutine()
			customers := notifiedCustomers(1000)
			notifyCustomers(shop.Start(), "welcome", customers...)
			var streams []*shoptest.Stream
			for _, customer := range customers {
				streams = append(streams, subscribeAfter(shop.Customer(customer), ""))
			}

			started := time.Now()
			shop.Stop()
			require.Less(t, time.Since(started), 2*time.Second)
			for _, stream := range streams {
				stream.Ends()
			}
			var stacks strings.Builder
			defer func() {
				if t.Failed() {
					t.Log(stacks.String())
				}
			}()
			shoptest.Eventually(t, "every goroutine has ended", func() bool {
				runtime.GC() // A cache's own goroutine ends when the cache is collected.
				stacks.Reset()
				require.NoError(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
				return runtime.NumGoroutine() <= before && !strings.Contains(stacks.String(), "internal/sse") &&
					!strings.Contains(stacks.String(), "projections/inbox")
			})
		})
	}
}

package bench

import (
	"fmt"
	"testing"
	"time"
)

// arena is the three servers, each with the same catalogue. Those that are not being measured are idle.
type arena struct {
	database       func() string
	full, embedded *ourServer
	baseline       *baselineServer
}

// each measures the same work on the three servers, and then its limit.
func (a *arena) each(work func(contender) float64, limit func() float64) []float64 {
	on := func(c contender) func() float64 { return func() float64 { return work(c) } }
	return measure(on(a.full), on(a.embedded), on(a.baseline), limit)
}

// ours is each, without the baseline and the limit.
func (a *arena) ours(work func(*ourServer) float64) []float64 {
	return measure(func() float64 { return work(a.full) }, func() float64 { return work(a.embedded) })
}

func spell() time.Duration { return time.Duration(max(500, sized(2000))) * time.Millisecond }

// BenchmarkShop drives the real binary over loopback, beside the baseline, on 100,000 products.
func BenchmarkShop(b *testing.B) {
	a := &arena{database: databases(b)}
	a.full, a.embedded, a.baseline = startOurs(b, a.database(), products()), startOurs(b, "", products()), startBaseline(b, a.database())
	b.Run("lone", a.loneWrite)
	b.Run("appends", a.appends)
	b.Run("views", a.views)
	b.Run("batches", a.batches)
	b.Run("orders", a.orders)
	b.Run("coupons", a.coupons)
	b.Run("reads", a.reads)
	b.Run("freshness", a.freshness)
	b.Run("overload", a.overload)
	fmt.Printf("The baseline left %d of %d acknowledged events off its board.\n", a.baseline.skipped, a.baseline.sent)
}

package bench

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
)

var sorts = []string{"latest", "price_asc", "likes_desc"}

// shopping is eight views, a like and an order in every ten requests.
func shopping(n int, r *rand.Rand) request {
	switch n % 10 {
	case 0:
		return checkout(n, r)
	case 1:
		return post("/api/v1/products/"+strconv.Itoa(popularities[0].pick(r))+"/likes", asCustomer(r.IntN(customers())), "")
	}
	return viewsOf(popularities[1])(n, r)
}

func (a *arena) reads(b *testing.B) {
	a.signUp(b)
	// Every product is on today's board.
	for _, c := range []contender{a.full, a.embedded, a.baseline} {
		batches := batchesOf(products()/batchSize, popularities[0], eventIDs[0].next)
		load{connections: 4, count: len(batches), next: func(n int, _ *rand.Rand) request { return batches[n] }}.run(b, c.url()).allSucceeded(b)
		c.settle(b)
	}
	detail := func(p popularity) func(int, *rand.Rand) request {
		return func(_ int, r *rand.Rand) request { return get("/api/v1/products/" + strconv.Itoa(p.pick(r))) }
	}
	for _, read := range []struct {
		name string
		next func(int, *rand.Rand) request
	}{
		{"Ranking page", func(_ int, r *rand.Rand) request { return get("/api/v1/rankings?page=" + strconv.Itoa(1+r.IntN(3))) }},
		{"Product list, first pages", func(_ int, r *rand.Rand) request {
			return get("/api/v1/products?sort=" + sorts[r.IntN(len(sorts))] + "&page=" + strconv.Itoa(r.IntN(3)))
		}},
		// Neither tier holds a fourth page under a URL that is new.
		{"Product list, uncached", func(_ int, r *rand.Rand) request {
			return get(fmt.Sprintf("/api/v1/products?sort=%s&brandId=%d&page=3&once=%d", sorts[r.IntN(len(sorts))], 1+r.IntN(brands), r.Int64()))
		}},
		{"Product detail, skewed", detail(popularities[1])},
		{"Product detail, uniform", detail(popularities[0])},
	} {
		b.Run(read.name, func(b *testing.B) {
			report(b, read.name+", 300 connections under 1,000 writes a second", "/s", a.each(func(c contender) (rate float64) {
				defer c.settle(b)
				load{connections: 64, perSecond: 1000, next: shopping}.during(b, c.url(), func() {
					rate = load{connections: 300, duration: spell(), next: read.next}.run(b, c.url()).allSucceeded(b).perSecond()
				}).allSucceeded(b)
				return rate
			}, func() float64 {
				return load{connections: 300, duration: spell(), next: func(int, *rand.Rand) request { return get("/bare") }}.run(b, a.baseline.url()).perSecond()
			})...)
		})
	}
}

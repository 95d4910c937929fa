//go:build linux

package soak

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"shopstream/test/shoptest"
)

// outcome is a refusal's reason, or what a success or a read gave.
type outcome struct {
	refusal string
	number  int64
}

// counted is a read of a product's stock, or of how many of a coupon are left.
type counted struct{}

// restocked is the cancellation of an order that its caller placed, for this many units.
type restocked int64

// stockRules take an int64 as an order for that many units of one product.
func stockRules(stock int64) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return stock },
		Step: func(state, input, output any) (bool, any) {
			left, got := state.(int64), output.(outcome)
			switch input := input.(type) {
			case counted:
				return got == outcome{number: left}, left
			case restocked:
				return got.refusal == "", left + int64(input)
			default:
				if units := input.(int64); units <= left {
					return got.refusal == "", left - units
				}
				return got.refusal == "out-of-stock", left
			}
		},
	}
}

// raisedBy adds to a coupon's quantity.
type raisedBy int64

// couponRules take a caller as that user's request for one coupon.
func couponRules(quantity int64) porcupine.Model {
	type supply struct {
		left    int64
		holders [customers + 1]bool
	}
	return porcupine.Model{
		Init: func() any { return supply{left: quantity} },
		Step: func(state, input, output any) (bool, any) {
			s, got := state.(supply), output.(outcome)
			switch input := input.(type) {
			case counted:
				return got == outcome{number: s.left}, s
			case raisedBy:
				s.left += int64(input)
				return got.refusal == "", s
			default:
				user := input.(caller)
				if s.holders[user] {
					return got.refusal == "already-issued", s
				} else if s.left == 0 {
					return got.refusal == "sold-out", s
				}
				s.left, s.holders[user] = s.left-1, true
				return got.refusal == "", s
			}
		},
	}
}

// history is the calls on one product or coupon. A call lasts from its first attempt to its last.
type history struct {
	clock *atomic.Int64
	mu    sync.Mutex
	calls []porcupine.Operation
}

func (h *history) record(input any, call func() outcome) outcome {
	started := h.clock.Add(1)
	got := call()
	ended := h.clock.Add(1)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls = append(h.calls, porcupine.Operation{Input: input, Call: started, Output: got, Return: ended})
	return got
}

// racer is one caller in a sale.
type racer struct {
	dice
	front *front
}

func (r racer) send(c command) outcome {
	r.front.moveOn()
	reply, _ := r.front.send(fmt.Sprint(r.Uint64()), c)
	answered, err := dataOf[answer](reply)
	if err != nil && reply.Reason == "" {
		return outcome{refusal: err.Error()}
	}
	return outcome{reply.Reason, answered.ID}
}

func (r racer) count(kind string, id int64) outcome {
	r.front.moveOn()
	shown, err := dataOf[struct{ StockQuantity, Remaining int64 }](r.front.get(asAdmin, fmt.Sprint("/api-admin/v1/", kind, "/", id), 0))
	if err != nil {
		return outcome{refusal: err.Error()}
	}
	return outcome{number: shown.StockQuantity + shown.Remaining}
}

// sale is one product and one coupon, both with its id, for which there are more takers than there is supply.
type sale struct {
	id            int64
	stock, coupon history
}

const saleStock, saleCoupons, racers, racerTurns = 25, 3, 6, 12

func (s *sale) race(r racer, raises bool) {
	quantity := int64(saleCoupons)
	for range racerTurns {
		user, units := r.between(1, customers), r.between(1, 3)
		placed := s.stock.record(units, func() outcome { return r.send(placeOrder{user: user, Items: []orderItem{{s.id, units}}}) })
		s.coupon.record(caller(user), func() outcome { return r.send(issueCoupon{user: user, coupon: s.id, tracked: r.oneIn(2)}) })
		if placed.refusal == "" && r.oneIn(2) {
			s.stock.record(restocked(units), func() outcome { return r.send(cancelOrder{caller(user), placed.number}) })
		}
		if raises && quantity < 2*saleCoupons && r.oneIn(3) {
			quantity++
			s.coupon.record(raisedBy(1), func() outcome { return r.send(changeCoupon{id: s.id, TotalQuantity: &quantity}) })
		}
		if r.oneIn(3) {
			s.countBoth(r)
		}
	}
}

func (s *sale) countBoth(r racer) {
	s.stock.record(counted{}, func() outcome { return r.count("products", s.id) })
	s.coupon.record(counted{}, func() outcome { return r.count("coupons", s.id) })
}

func TestStockAndCouponsAreLinearizableAcrossThreeProcesses(t *testing.T) {
	t.Parallel()
	d, shop := newDice(seedOf(t)), (&rig{t: t}).serve(shoptest.New(t, shoptest.Full), 3)
	host := racer{d.fork(), shop.front(0)}
	sales := 3 + int64(soakLength(t)/(30*time.Second))
	for id := int64(1); id <= sales; id++ {
		require.Equal(t, outcome{number: id}, host.send(createProduct{listing{SKU: fmt.Sprint(id), Name: "Mug", Price: 100, StockQuantity: saleStock}}))
		require.Equal(t, outcome{number: id}, host.send(createCoupon{terms: terms{"Drop", "FIXED", 10, 0}, TotalQuantity: saleCoupons, ExpiredAt: never}))
		var (
			clock  atomic.Int64
			racing sync.WaitGroup
			s      = &sale{id, history{clock: &clock}, history{clock: &clock}}
		)
		t.Cleanup(racing.Wait)
		for i := range racers {
			r := racer{d.fork(), shop.front(i)}
			racing.Go(func() { s.race(r, i == 0) })
		}
		if id%2 == 0 {
			shoptest.Eventually(t, "the sale is under way", func() bool { return clock.Load() > 20 })
			victim := pick(d, shop.nodes...)
			victim.process.Kill()
			victim.spawn()
		}
		racing.Wait()
		s.countBoth(host)

		requireLinearizable(t, stockRules(saleStock), s.stock.calls, "out-of-stock")
		requireLinearizable(t, couponRules(saleCoupons), s.coupon.calls, "sold-out")
	}
}

// requireLinearizable also shows that the check can fail, on doctored copies of a history that ends with a count.
func requireLinearizable(t *testing.T, rules porcupine.Model, calls []porcupine.Operation, shortage string) {
	t.Helper()
	judge := func(calls []porcupine.Operation) porcupine.CheckResult {
		return porcupine.CheckOperationsTimeout(rules, calls, time.Minute)
	}
	require.Equal(t, porcupine.Ok, judge(calls), "%+v", calls)

	turnedAway := slices.IndexFunc(calls, func(call porcupine.Operation) bool { return call.Output.(outcome).refusal == shortage })
	require.NotEqual(t, -1, turnedAway, "nobody was told %s, so there was no race for the last one", shortage)
	last := len(calls) - 1
	for name, doctor := range map[string]func([]porcupine.Operation){
		"oversold": func(calls []porcupine.Operation) { calls[turnedAway].Output = outcome{} },
		"wrong count": func(calls []porcupine.Operation) {
			calls[last].Output = outcome{number: calls[last].Output.(outcome).number + 1}
		},
	} {
		doctored := slices.Clone(calls)
		doctor(doctored)
		require.Equal(t, porcupine.Illegal, judge(doctored), name)
	}
}

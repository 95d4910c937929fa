//go:build linux

package soak

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

// highest is a number that only rises.
type highest struct{ atomic.Int64 }

func (h *highest) raise(to int64) {
	for was := h.Load(); was < to && !h.CompareAndSwap(was, to); was = h.Load() {
	}
}

// latest is what the replies have told all callers so far.
type latest struct {
	brand, product, order, coupon highest
	// won and heard are each user's latest coupon and notification.
	won, heard [customers + 1]highest
}

func (l *latest) learn(c command, a answer) {
	switch c := c.(type) {
	case saveBrand:
		l.brand.raise(a.ID)
	case createProduct:
		l.product.raise(a.ID)
	case placeOrder:
		l.order.raise(a.ID)
	case createCoupon:
		l.coupon.raise(a.ID)
	case issueCoupon:
		l.won[c.user].raise(a.ID + a.UserCouponID)
	}
}

// drawer makes up commands. They crowd on the few latest products and coupons, so that callers contend.
type drawer struct {
	dice
	latest   *latest
	lastFact fact
	// sparesBoards leaves out the commands after which the boards are filled anew, which would mend them unseen.
	sparesBoards bool
}

var categories = []string{"kitchen", "Kitchen", "garden"}

// near gives one of the latest few ids, or one that may not exist yet.
func (d *drawer) near(id *highest, few int64) int64 { return max(1, id.Load()+1-d.between(0, few)) }

// known gives one of the latest few ids that have existed.
func (d *drawer) known(id *highest, few int64) int64 { return max(1, id.Load()-d.Int64N(few)) }

func (d *drawer) user() int64    { return d.between(1, customers) }
func (d *drawer) product() int64 { return d.near(&d.latest.product, 12) }
func (d *drawer) coupon() int64  { return d.near(&d.latest.coupon, 4) }
func (d *drawer) price() int64   { return d.between(1, 30) * 137 }
func (d *drawer) word() string   { return fmt.Sprintf("%x", d.Uint64()) }

func (d *drawer) sku() string {
	return fmt.Sprint(pick(d.dice, "sku-", "SKU-"), d.latest.product.Load()+d.between(0, 5))
}

// Kafka names only coupons that are never deleted, since a request for any other would be a dead letter.
func deletable(coupon int64) bool { return coupon%4 == 0 }

var repertoire = []struct {
	share int
	draw  func(*drawer) command
}{
	{4, func(d *drawer) command {
		return saveBrand{pick(d.dice, 0, d.near(&d.latest.brand, 4)), fmt.Sprint("Brand ", d.latest.brand.Load()+d.between(0, 4))}
	}},
	{1, func(d *drawer) command { return deleteBrand{d.near(&d.latest.brand, 6)} }},
	{12, (*drawer).createProduct},
	{20, func(d *drawer) command {
		return changeProduct{
			d.product(), maybe(d.dice, d.word()), maybe(d.dice, pick(d.dice, categories...)), maybe(d.dice, d.price()),
			maybe(d.dice, d.between(0, 20)), maybe(d.dice, d.oneIn(4)),
		}
	}},
	{3, func(d *drawer) command { return deleteProduct{d.product()} }},
	{60, func(d *drawer) command { return setLike{d.user(), d.product(), !d.oneIn(3)} }},
	{60, func(d *drawer) command { return viewProduct{d.product()} }},
	{40, (*drawer).reportFacts},
	{1, func(d *drawer) command {
		weight := func() float64 { return float64(d.between(0, 1000)) / 1000 }
		return changeWeights{Live: weights{weight(), weight(), weight(), pick(d.dice, 0, weight())}}
	}},
	{120, (*drawer).placeOrder},
	{25, func(d *drawer) command {
		return cancelOrder{pick(d.dice, asAdmin, asAdmin, caller(d.user())), d.near(&d.latest.order, 20)}
	}},
	{4, (*drawer).createCoupon},
	{8, func(d *drawer) command {
		return changeCoupon{d.coupon(), maybe(d.dice, d.between(1, 100)), maybe(d.dice, d.between(1, 10)), maybe(d.dice, d.oneIn(3))}
	}},
	{1, func(d *drawer) command { return deleteCoupon{max(4, d.coupon()/4*4)} }},
	{80, func(d *drawer) command { return issueCoupon{d.user(), d.coupon(), d.oneIn(2)} }},
	{20, func(d *drawer) command {
		sent := sendNotification{UserIDs: []int64{d.user(), d.user(), d.user()}, Type: d.word(), Silent: d.oneIn(4)}
		if !sent.Silent {
			sent.RefID = d.between(1, 1000)
		}
		return sent
	}},
	{15, func(d *drawer) command {
		user := d.user()
		if heard := d.latest.heard[user].Load(); heard > 0 && !d.oneIn(3) {
			return markRead{user: user, IDs: []int64{heard}}
		}
		return markRead{user: user, All: true}
	}},
}

var deck = func() (draws []func(*drawer) command) {
	for _, kind := range repertoire {
		draws = append(draws, slices.Repeat([]func(*drawer) command{kind.draw}, kind.share)...)
	}
	return draws
}()

func (d *drawer) drawCommand() command {
	for {
		if c := pick(d.dice, deck...)(d); !d.sparesBoards || !refillsBoards(c) {
			return c
		}
	}
}

func refillsBoards(c command) bool {
	switch c := c.(type) {
	case changeWeights, deleteBrand:
		return true
	case changeProduct:
		return c.Hidden != nil && !*c.Hidden
	}
	return false
}

func (d *drawer) createProduct() command {
	brand := pick(d.dice, 0, min(d.latest.brand.Load(), d.near(&d.latest.brand, 3)))
	return createProduct{listing{d.sku(), d.word(), pick(d.dice, categories...), brand, d.price(), d.between(0, 20), false}}
}

func (d *drawer) createCoupon() command {
	c := createCoupon{
		terms:         terms{d.word(), pick(d.dice, "FIXED", "RATE"), d.between(1, 100), pick(d.dice, 0, d.price())},
		TotalQuantity: d.between(1, 8), ExpiredAt: never,
	}
	if d.oneIn(12) {
		c.ExpiredAt = longAgo
	} else if d.oneIn(12) {
		c.StartsAt = farAhead
	}
	return c
}

func (d *drawer) placeOrder() command {
	c := placeOrder{user: d.user()}
	for range pick(d.dice, 1, 1, 2, 3) {
		c.Items = append(c.Items, orderItem{d.product(), d.between(1, 3)})
	}
	if d.oneIn(3) {
		c.CouponID = d.latest.won[pick(d.dice, c.user, c.user, c.user, d.user())].Load()
	}
	return c
}

// fact is from now, or from any time that is accepted wherever the clock has jumped to. It is on a whole second.
func (d *drawer) fact(types ...string) fact {
	at := present().add(pick(d.dice, 0, 6*time.Hour-d.upTo(72*time.Hour), -d.upTo(40*24*time.Hour)))
	f := fact{
		Type: pick(d.dice, types...), EventID: d.word(), ProductID: d.known(&d.latest.product, 12), Quantity: 1,
		OccurredAt: at / 1000 * 1000,
	}
	if f.Type == "order" || f.Type == "refund" {
		f.Quantity, f.UnitPrice = d.between(1, 4), d.price()
	}
	return f
}

func (d *drawer) reportFacts() command {
	var c reportFacts
	if d.lastFact.EventID != "" && d.oneIn(4) {
		c.Events = append(c.Events, d.lastFact)
	}
	for range d.between(1, 5) {
		if d.lastFact = d.fact("view", "view", "like", "unlike", "order", "refund"); d.oneIn(40) {
			d.lastFact.ProductID, d.lastFact.SKU = 0, d.sku()
		}
		c.Events = append(c.Events, d.lastFact)
	}
	return c
}

//go:build linux

package soak

import (
	"maps"
	"slices"
	"time"
)

// Customers have the user ids 1 to customers.
const customers = 12

// model is what the shop should hold. Ids count from 1, so the size of a map gives the next.
type model struct {
	brands   map[int64]*brand
	products map[int64]*product
	// skus leads to the latest product that had the SKU.
	skus   map[string]int64
	orders map[int64]*order
	offers map[int64]*offer
	wallet map[int64]*heldCoupon
	users  map[int64]*user

	days, hours map[int64]map[int64]tally
	weights     weights
	eventIDs    map[string]bool
}

type user struct {
	// likes has the position of each like.
	likes           map[int64]int64
	orders, coupons []int64
	entries         []entry
	// unread has the positions of entries.
	unread map[int64]bool
}

func newModel() *model {
	m := &model{
		brands: map[int64]*brand{}, products: map[int64]*product{}, skus: map[string]int64{}, orders: map[int64]*order{},
		offers: map[int64]*offer{}, wallet: map[int64]*heldCoupon{}, users: map[int64]*user{},
		days: map[int64]map[int64]tally{}, hours: map[int64]map[int64]tally{}, weights: defaultWeights, eventIDs: map[string]bool{},
	}
	for id := range int64(customers) {
		m.users[id+1] = &user{likes: map[int64]int64{}, unread: map[int64]bool{}}
	}
	return m
}

// command is one change, both as it is sent and as the model understands it. Its exported fields are its body.
type command interface {
	route() route
	// refusal is the reason that the shop must give, or empty. It changes nothing.
	refusal(*model) string
	apply(*model, moment) effect
}

type route struct {
	as           caller
	method, path string
}

// caller is a customer's user id, or one of the constants.
type caller int64

const (
	asPublic caller = -iota
	asAdmin
)

// moment is where and when the log has a command's last event.
type moment struct {
	position int64
	at       instant
}

// instant is in milliseconds since 1970.
type instant int64

func present() instant { return instant(time.Now().UnixMilli()) }

func (i instant) add(d time.Duration) instant { return i + instant(d.Milliseconds()) }

func (i *instant) UnmarshalText(text []byte) error {
	at, err := time.Parse(time.RFC3339, string(text))
	*i = instant(at.UnixMilli())
	return err
}

// effect is what a command must answer, and the types of the events that it must append.
type effect struct {
	answer answer
	events []string
}

// answer has the fields of any command's reply that reads cannot check later.
type answer struct{ ID, UserCouponID, DiscountAmount, PaymentAmount, Accepted, Duplicates int64 }

func appends(events ...string) effect { return effect{events: events} }

func (e effect) answering(a answer) effect { return effect{a, e.events} }

func appendsIf(changed bool, event string) effect {
	if changed {
		return appends(event)
	}
	return effect{}
}

func refuseIf(refused bool, reason string) string {
	if refused {
		return reason
	}
	return ""
}

// neverRefused is for a command that any state of the shop accepts.
type neverRefused struct{}

func (neverRefused) refusal(*model) string { return "" }

func setIfSent[T any](field, sent *T) {
	if sent != nil {
		*field = *sent
	}
}

func nextID[V any](all map[int64]V) int64 { return int64(len(all)) + 1 }

// idsWhere gives the highest first.
func idsWhere[V any](all map[int64]V, keep func(V) bool) []int64 {
	return reversed(slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(id int64) bool { return !keep(all[id]) }))
}

func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

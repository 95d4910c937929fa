//go:build linux

package soak

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"time"

	"shopstream/test/shoptest"
)

const pageSize = 100

// view is one read, and what the model says that it should give.
type view struct {
	as   caller
	path string
	// judge turns a reply into checks, each of which must hold at some position.
	judge func(*shoptest.Reply) ([]check, error)
}

// viewOf compares the fields that T has. Nil stands for a 404.
func viewOf[T any](as caller, path string, want func(*model) *T) view {
	return view{as, path, func(reply *shoptest.Reply) ([]check, error) {
		var got *T
		if reply.Status != http.StatusNotFound {
			data, err := dataOf[T](reply)
			if got = &data; err != nil {
				return nil, err
			}
		}
		return []check{func(m *model) error { return compare(want(m), got) }}, nil
	}}
}

func dataOf[T any](reply *shoptest.Reply) (T, error) {
	var body struct{ Data T }
	if !reply.Succeeded() {
		return body.Data, fmt.Errorf("unexpected reply to %s", reply)
	}
	err := json.Unmarshal(reply.Body, &body)
	return body.Data, err
}

// pageView takes a path that ends in ? or &, and the ids of the whole list in order. The shop counts a list and
// reads its rows in two queries, so the two may be of different positions.
func pageView[T any](as caller, path string, number int, show func(*model, int64) T, list func(*model) []int64) view {
	rows := func(m *model) []T {
		ids, shown := list(m), []T{}
		for _, id := range ids[min(number*pageSize, len(ids)):min((number+1)*pageSize, len(ids))] {
			shown = append(shown, show(m, id))
		}
		return shown
	}
	return view{as, fmt.Sprint(path, "page=", number, "&size=", pageSize), func(reply *shoptest.Reply) ([]check, error) {
		got, err := dataOf[struct {
			TotalElements int
			Content       []T
		}](reply)
		return []check{
			func(m *model) error { return compare(len(list(m)), got.TotalElements) },
			func(m *model) error { return compare(rows(m), got.Content) },
		}, err
	}}
}

// drawView gives a read that shows the shop as of one position, so it can be judged while commands go on.
func (d *drawer) drawView() view {
	now, as := present(), pick(d.dice, asPublic, asPublic, asAdmin)
	return pick(d.dice,
		productView(d.product()), productView(d.product()), couponView(d.coupon()), orderView(d.near(&d.latest.order, 8)),
		inboxView(d.user()), dayView(as, dayOf(now)-d.between(0, 1), everything), hourView(as, hourOf(now)),
		listView(pick(d.dice, "latest", "price_asc", "likes_desc"), everything), walletView(d.user()),
	)
}

// restingViews reach every read model. Some join two of them, and are exact only while the shop is at rest.
func restingViews(m *model, d dice) []view {
	now, user := present(), d.between(1, customers)
	today, hour := dayOf(now), hourOf(now)
	inStock := shelf{"inStock=true&", func(p *product) bool { return p.StockQuantity > 0 }}
	shelves := []shelf{everything, categoryShelf(pick(d, categories...)), brandShelf(max(1, int64(len(m.brands)-1)))}
	views := []view{
		stockView(0), brandsView(), allOrdersView(0), offersView(), likesView(user), ownOrdersView(user), walletView(user), inboxView(user),
		dayView(asPublic, today, inStock), dayView(asPublic, today, pick(d, shelves[1:]...)),
	}
	for sort := range productSorts {
		for _, on := range shelves {
			views = append(views, listView(sort, on))
		}
	}
	for _, as := range []caller{asPublic, asAdmin} {
		views = append(views, hourView(as, hour), hourView(as, hour-d.between(1, 60)))
		for day := today - 3; day <= today+1; day++ {
			views = append(views, dayView(as, day, everything))
		}
	}
	// A product's page has the rank of the server's today.
	awayFromMidnight := dayOf(now.add(-time.Minute)) == dayOf(now.add(5*time.Minute))
	for back := range int64(4) {
		product, coupon := int64(len(m.products))-back, int64(len(m.offers))-back
		if product > 0 && awayFromMidnight {
			views = append(views, rankView(product, today))
		}
		if m.offers[coupon].live() {
			views = append(views, holdersView(coupon))
		}
	}
	return views
}

// closingViews add what is too long to read after every round.
func closingViews(m *model) (views []view) {
	for number := range len(m.products)/pageSize + 1 {
		views = append(views, stockView(number))
	}
	for number := range len(m.orders)/pageSize + 1 {
		views = append(views, allOrdersView(number))
	}
	for user := range m.users {
		views = append(views, likesView(user), ownOrdersView(user), walletView(user), inboxView(user))
	}
	return views
}

func compare[T any](model, shop T) error {
	if reflect.DeepEqual(model, shop) {
		return nil
	}
	want, _ := json.Marshal(model)
	got, _ := json.Marshal(shop)
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	from := max(0, strings.LastIndex(string(want[:max(0, same-100)]), "{"))
	return fmt.Errorf("from byte %d\nthe model has %.600s\nthe shop has  %.600s", from, want[from:], got[from:])
}

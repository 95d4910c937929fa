//go:build linux

package soak

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"
)

// The shop is in Seoul, which has no summer time. Hours and days count from 1970 on its clocks.
const shopOffset = 9 * time.Hour

func hourOf(at instant) int64 { return int64(at.add(shopOffset)) / time.Hour.Milliseconds() }
func dayOf(at instant) int64  { return hourOf(at) / 24 }
func dateOf(day int64) string { return time.Unix(day*24*3600, 0).UTC().Format(time.DateOnly) }

type tally struct{ Views, Likes, Units, Revenue int64 }

func (t tally) plus(other tally) tally {
	return tally{t.Views + other.Views, t.Likes + other.Likes, t.Units + other.Units, t.Revenue + other.Revenue}
}

func (m *model) count(product int64, at instant, change tally) {
	add := func(buckets map[int64]map[int64]tally, bucket int64) {
		if buckets[bucket] == nil {
			buckets[bucket] = map[int64]tally{}
		}
		buckets[bucket][product] = buckets[bucket][product].plus(change)
	}
	add(m.hours, hourOf(at))
	add(m.days, dayOf(at))
	m.products[product].likes += change.Likes
}

type weights struct {
	View      float64 `json:"view"`
	Like      float64 `json:"like"`
	Order     float64 `json:"order"`
	CarryOver float64 `json:"carryOver"`
}

var defaultWeights = weights{View: 0.1, Like: 0.2, Order: 0.7}

func (w weights) points(t tally) float64 {
	return w.View*float64(t.Views) + w.Like*float64(t.Likes) + w.Order*float64(t.Units)
}

type changeWeights struct {
	neverRefused
	Live weights `json:"live"`
}

func (changeWeights) route() route {
	return route{asAdmin, http.MethodPut, "/api-admin/v1/ranking-weights"}
}

func (c changeWeights) apply(m *model, _ moment) effect {
	changed := m.weights != c.Live
	m.weights = c.Live
	return appendsIf(changed, "WeightsChanged")
}

type viewProduct struct{ id int64 }

func (c viewProduct) route() route {
	return route{asAdmin, http.MethodPost, fmt.Sprintf("products/%d/views", c.id)}
}

func (c viewProduct) refusal(m *model) string {
	return refuseIf(!m.products[c.id].visible(), "product-not-found")
}

func (c viewProduct) apply(m *model, now moment) effect {
	m.count(c.id, now.at, tally{Views: 1})
	return appends("ProductViewed")
}

// fact names a product that has existed, by its id, or any SKU.
type fact struct {
	Type       string  `json:"type"`
	EventID    string  `json:"eventId"`
	ProductID  int64   `json:"productId,omitempty"`
	SKU        string  `json:"sku,omitempty"`
	Quantity   int64   `json:"quantity"`
	UnitPrice  int64   `json:"unitPrice,omitempty"`
	OccurredAt instant `json:"occurredAt"`
}

type reportFacts struct {
	neverRefused
	Events []fact `json:"events"`
}

func (reportFacts) route() route { return route{asAdmin, http.MethodPost, "events"} }

func (c reportFacts) apply(m *model, _ moment) (done effect) {
	for _, f := range c.Events {
		if m.eventIDs[f.EventID] {
			done.answer.Duplicates++
			continue
		}
		m.eventIDs[f.EventID] = true
		id := cmp.Or(f.ProductID, m.skus[f.SKU])
		if id == 0 {
			id, done.events = m.addProduct(f.SKU), append(done.events, "ProductDiscovered")
		}
		m.count(id, f.OccurredAt, map[string]tally{
			"view": {Views: f.Quantity}, "like": {Likes: f.Quantity}, "unlike": {Likes: -f.Quantity},
			"order":  {Units: f.Quantity, Revenue: f.Quantity * f.UnitPrice},
			"refund": {Units: -f.Quantity, Revenue: -f.Quantity * f.UnitPrice},
		}[f.Type])
		done.answer.Accepted++
		done.events = append(done.events, "ActivityRecorded")
	}
	return done
}

type place struct {
	Rank, ProductID int64
	Score           float64
	tally
}

// board gives the points of each product, and the tallies that explain them.
type board func(*model) (points map[int64]float64, sums map[int64]tally)

func hourBoard(hour int64) board {
	return func(m *model) (map[int64]float64, map[int64]tally) {
		points := map[int64]float64{}
		for id, t := range m.hours[hour] {
			points[id] = m.weights.points(t)
		}
		return points, m.hours[hour]
	}
}

func dayBoard(day int64) board {
	return func(m *model) (map[int64]float64, map[int64]tally) {
		points := map[int64]float64{}
		for id, t := range m.days[day] {
			points[id] = m.weights.points(t)
		}
		for id, t := range m.days[day-1] {
			points[id] += m.weights.CarryOver * m.weights.points(t)
		}
		return points, m.days[day]
	}
}

func snapshotBoard(date, days int64) board {
	return func(m *model) (map[int64]float64, map[int64]tally) {
		points, sums := map[int64]float64{}, map[int64]tally{}
		for day := date - days; day < date; day++ {
			for id, t := range m.days[day] {
				sums[id] = sums[id].plus(t)
			}
		}
		ln := func(sum int64) float64 { return math.Log1p(float64(max(0, sum))) }
		for id, t := range sums {
			points[id] = 0.1*ln(t.Views) + 0.2*ln(t.Likes) + 0.7*ln(t.Revenue)
		}
		return points, sums
	}
}

func (m *model) places(of board, on shelf) []place {
	points, sums := of(m)
	places := []place{}
	for id, exact := range points {
		if score, p := math.Round(exact*1e6)/1e6, m.products[id]; score > 0 && p.visible() && on.holds(p) {
			places = append(places, place{ProductID: id, Score: score, tally: sums[id]})
		}
	}
	slices.SortFunc(places, func(a, b place) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ProductID, b.ProductID))
	})
	for i := range places {
		places[i].Rank = int64(i + 1)
	}
	return places
}

type ranking struct {
	TotalElements int
	Items         []place
}

// boardView reads Redis when the public asks. An admin's reply explains its scores, and comes from memory.
func boardView(as caller, path string, of board, on shelf) view {
	return viewOf(as, fmt.Sprint(path, "&", on.query, "size=", pageSize), func(m *model) *ranking {
		places := m.places(of, on)
		shown := &ranking{len(places), places[:min(pageSize, len(places))]}
		for i := range shown.Items {
			if as == asPublic {
				shown.Items[i].tally = tally{}
			}
		}
		return shown
	})
}

func dayView(as caller, day int64, on shelf) view {
	return boardView(as, "rankings?date="+dateOf(day), dayBoard(day), on)
}

func hourView(as caller, hour int64) view {
	return boardView(as, fmt.Sprint("rankings/hourly?date=", dateOf(hour/24), "&hour=", hour%24), hourBoard(hour), everything)
}

var snapshotDays = map[string]int64{"weekly": 7, "monthly": 30}

// snapshotView holds only for a snapshot that has just been run.
func snapshotView(period string, date int64) view {
	return viewOf(asAdmin, fmt.Sprint("rankings/", period, "?size=100&date=", dateOf(date)), func(m *model) *ranking {
		places := m.places(snapshotBoard(date, snapshotDays[period]), everything)
		places = places[:min(100, len(places))]
		return &ranking{len(places), places}
	})
}

func rankView(product, today int64) view {
	type ranked struct{ Rank int }
	return viewOf(asPublic, fmt.Sprint("products/", product), func(m *model) *ranked {
		if !m.products[product].visible() {
			return nil
		}
		return &ranked{1 + slices.IndexFunc(m.places(dayBoard(today), everything), func(p place) bool { return p.ProductID == product })}
	})
}

package test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/readapi"
	"shopstream/test/shoptest"
)

const (
	weightsPath   = "/api-admin/v1/ranking-weights"
	settingsPath  = "/api-admin/v1/settings"
	snapshotsPath = "/api-admin/v1/ranking-snapshots"
)

func boardsIn(zone string) shoptest.Option {
	return func(config *app.Config) { config.TimeZone = zone }
}

// viewsAt is one fact of many views. An empty time is now.
func viewsAt(at, sku string, count int) object {
	views := object{"type": "view", "sku": sku, "quantity": count}
	if at != "" {
		views["occurredAt"] = at
	}
	return views
}

func rankedSKUs(client shoptest.Client, path string) []string {
	rows := []string{}
	for _, item := range shoptest.Data[readapi.Ranking](client.Get(path)).Items {
		rows = append(rows, fmt.Sprint(item.Rank, " ", item.SKU))
	}
	return rows
}

func TestHourlyAndRollingBoardsAcrossMidnight(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2026-03-10T23:59:59.999+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		shop.Server.Post("events", batchOf(viewsAt("", "late", 30), viewsAt("2026-03-10T00:30:00+09:00", "early", 50))).OK()
		assert.Equal(t, []string{"late 3"}, scoresOn(shop.Admin, "rankings/hourly"))
		assert.Equal(t, []string{"early 5"}, scoresOn(shop.Admin, "rankings/hourly?hour=0"))
		assert.Equal(t, []string{"early 5", "late 3"}, scoresOn(shop.Admin, "rankings?hours=24"))

		clock.Advance(time.Millisecond)
		assert.Empty(t, scoresOn(shop.Admin, "rankings?size=5"))
		public := shop.Public.After(shop.Server.Post("events", batchOf(viewsAt("", "new", 10))).OK())
		assert.Equal(t, []string{"new 1"}, scoresOn(public, "rankings"))
		assert.Equal(t, []string{"new 1"}, scoresOn(public, "rankings/hourly"))
		assert.Equal(t, []string{"late 3"}, scoresOn(public, "rankings/hourly?date=20260310&hour=23"))
		assert.Equal(t, []string{"late 3", "new 1"}, scoresOn(public, "rankings?hours=24"))
		assert.Equal(t, []string{"early 5", "late 3", "new 1"}, scoresOn(public, "rankings?hours=25"))

		public = shop.Public.After(shop.Admin.Put(weightsPath, object{"live": object{"carryOver": 0.1}}).OK())
		assert.Equal(t, []string{"new 1", "early 0.5", "late 0.3"}, scoresOn(public, "rankings"))
		assert.Equal(t, []string{"new 1"}, scoresOn(public, "rankings?hours=1"))

		for path, field := range map[string]string{
			"rankings?hours=0": "hours", "rankings?hours=49": "hours", "rankings?hours=2&date=20260310": "date",
			"rankings/hourly?hour=24": "hour", "rankings/hourly?hour=-1": "hour", "rankings/weekly?date=20260230": "date",
			"rankings/monthly?page=0": "page", "rankings?brandId=0": "brandId", "rankings?inStock=perhaps": "inStock",
			"rankings/live?size=101": "size",
		} {
			assert.Contains(t, shop.Public.Get(path).Is(400).Message, field, path)
		}
	})
}

// Each case has one view every half hour of real time, through the whole of a local day and an hour on either side.
func TestBoardsFollowTheWallClock(t *testing.T) {
	for _, c := range []struct {
		name, zone, midnight string
		halfHours            int
		hours                map[int]int
	}{
		{"London skips an hour", "Europe/London", "2026-03-29T00:00:00Z", 46, map[int]int{1: 0}},
		{"London repeats an hour", "Europe/London", "2026-10-25T00:00:00+01:00", 50, map[int]int{1: 4}},
		{"New York skips an hour", "America/New_York", "2026-03-08T00:00:00-05:00", 46, map[int]int{2: 0}},
		{"New York repeats an hour", "America/New_York", "2026-11-01T00:00:00-04:00", 50, map[int]int{1: 4}},
		{"Kolkata is half an hour off", "Asia/Kolkata", "2026-06-01T00:00:00+05:30", 48, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
				clock, date := shoptest.NewClock(c.midnight), c.midnight[:10]
				clock.Advance(-time.Hour)
				shop := shoptest.New(t, setup, clock.Option, boardsIn(c.zone)).Start()
				views := func(client shoptest.Client, path string) int {
					for _, item := range shoptest.Data[readapi.Ranking](client.Get(path)).Items {
						return int(item.Score*10 + 0.5)
					}
					return 0
				}
				for step := -2; step < c.halfHours+2; step++ {
					shop.Server.Post("events", batchOf(viewsAt("", "mug", 1))).OK()
					if step == 9 {
						assert.Equal(t, 10, views(shop.Admin, "rankings?hours=5"), "hours that passed, over the change")
					}
					// An hour after midnight it is 01:00, or whatever the clocks have put in its place.
					if step == 2 || step == 3 {
						awaitSnapshotRuns(t, shop, step-1)
					}
					clock.Advance(30 * time.Minute)
				}
				public := shop.Public.With("X-Position", shop.CatchUp())
				for _, client := range []shoptest.Client{public, shop.Admin} {
					assert.Equal(t, c.halfHours, views(client, "rankings?date="+date))
					for hour := range 24 {
						want, odd := c.hours[hour]
						if !odd {
							want = 2
						}
						assert.Equal(t, want, views(client, fmt.Sprint("rankings/hourly?date=", date, "&hour=", hour)), "hour %d", hour)
					}
				}
				// The next day's 01:00 has come too, and its 01:30 has not.
				runs := awaitSnapshotRuns(t, shop, 3)
				start, _ := time.Parse(time.RFC3339, c.midnight)
				for i, after := range []time.Duration{time.Duration(c.halfHours+2) * 30 * time.Minute, 90 * time.Minute, time.Hour} {
					ranAt, _ := time.Parse(time.RFC3339, runs[i].RanAt)
					assert.Equal(t, after, ranAt.Sub(start), runs[i])
					assert.Equal(t, domain.Scheduled, runs[i].Trigger)
				}
				assert.EqualValues(t, c.halfHours+2, *shoptest.Data[readapi.Ranking](shop.Admin.Get("rankings/weekly")).Items[0].Views)
			})
		})
	}
}

func TestWeightsApplyToAllHistory(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		const before = "2026-03-05T10:00:00+09:00"
		shop.Server.Post("events", batchOf(
			viewsAt(before, "seen", 5), object{"type": "order", "sku": "sold", "unitPrice": 100, "occurredAt": before},
		)).OK()
		shop.Admin.Post(snapshotsPath, object{"period": "weekly"}).OK()
		assert.Equal(t, []string{"sold 0.7", "seen 0.5"}, scoresOn(shop.Public, "rankings?date=20260305"))
		assert.Equal(t, []string{"1 sold", "2 seen"}, rankedSKUs(shop.Public, "rankings/weekly"))

		change := object{"live": object{"view": 1.005}, "period": object{"view": 1000, "order": 0}}
		want := domain.Weights{Live: domain.Blend{View: 1005, Like: 200, Order: 700}, Period: domain.Blend{View: 1e6, Like: 200}}.Factors()
		assert.Equal(t, want, shoptest.Data[domain.RankingWeights](shop.Admin.Put(weightsPath, change)))
		assert.Equal(t, want, shoptest.Data[domain.RankingWeights](shop.Admin.Put(weightsPath, change)))
		assert.Equal(t, want, shoptest.Data[domain.RankingWeights](shop.Admin.Get(weightsPath)))
		assert.Equal(t, []string{"seen 5.025", "sold 0.7"}, scoresOn(shop.Public, "rankings?date=20260305"))
		assert.Equal(t, []string{"seen 5.025", "sold 0.7"}, scoresOn(shop.Public, "rankings/hourly?date=20260305&hour=10"))
		assert.Equal(t, []string{"seen 1791.759469"}, scoresOn(shop.Public, "rankings/weekly"))
		rerun := awaitSnapshotRuns(t, shop, 2)[0]
		assert.Equal(t, domain.WeightChange, rerun.Trigger)
		assert.Equal(t, want.Period, rerun.Weights)

		history := shoptest.Data[struct{ Content []readapi.WeightsVersion }](shop.Admin.Get(weightsPath + "/history")).Content
		require.Len(t, history, 2)
		assert.Equal(t, want, history[0].RankingWeights)
		assert.Equal(t, domain.DefaultWeights.Factors(), history[1].RankingWeights)

		for body, field := range map[string]string{
			`{"live":{"view":-0.1}}`: "live.view", `{"live":{"like":0.0001}}`: "live.like", `{"period":{"order":1000.001}}`: "period.order",
			`{"live":{"carryOver":1.001}}`: "live.carryOver", `{"live":{"order":1e300}}`: "live.order", `{"live":{"view":"1"}}`: "view",
			`{"view":1}`: "live or period",
		} {
			assert.Contains(t, shop.Admin.Put(weightsPath, body).Is(400).Message, field, body)
		}
		shop.Server.Put(weightsPath, change).Is(403)
	}, atNoon())
}

func TestNewTimeZoneMovesHistoryAndLeavesSnapshots(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2026-03-10T12:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		shop.Server.Post("events", batchOf(viewsAt("2026-03-09T12:00:00+09:00", "old", 10))).OK()
		shop.Admin.Post(snapshotsPath, object{"period": "weekly"}).OK()
		shop.Admin.Post(snapshotsPath, object{"period": "monthly"}).OK()
		shop.Server.Post("events", batchOf(viewsAt("2026-03-10T02:00:00+09:00", "night", 20))).OK()
		assert.Equal(t, []string{"night 2"}, scoresOn(shop.Admin, "rankings"))

		shop.Admin.Put(settingsPath, object{"timeZone": "Mars/Olympus"}).Refused(400, "invalid-field", "timeZone")
		shop.Admin.Put(settingsPath, object{"timeZone": "Europe/London", "currency": "GBP"}).OK()
		assert.Equal(t, domain.Settings{TimeZone: "Europe/London", Currency: "GBP"}, shoptest.Data[domain.Settings](shop.Admin.Get(settingsPath)))
		shoptest.Eventually(t, "the boards go by London", func() bool { return len(scoresOn(shop.Public, "rankings")) == 0 })
		assert.Equal(t, []string{"night 2", "old 1"}, scoresOn(shop.Public, "rankings?date=20260309"))
		assert.Equal(t, []string{"night 2"}, scoresOn(shop.Public, "rankings/hourly?date=20260309&hour=17"))

		// The import's rule for what is late is the scheduler's.
		require.NoError(t, shop.App.SnapshotImport(t.Context(), dayOf("2026-03-01"), dayOf("2026-03-09")))
		assert.Equal(t, []string{"1 old"}, rankedSKUs(shop.Admin, "rankings/weekly"))

		shop.Server.Post("events", batchOf(object{"type": "order", "sku": "old", "unitPrice": 5})).OK()
		shop.Admin.Put(settingsPath, object{"currency": "EUR"}).Refused(409, "currency-fixed", "GBP")
	})
}

func dayOf(date string) domain.Day {
	day, err := domain.ParseDay("date", date)
	if err != nil {
		panic(err)
	}
	return day
}

func TestShelvesRankFromAllProducts(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		const yesterday = "2026-03-09T15:00:00+09:00"
		shop.Server.Put("catalog", object{"products": []object{
			{"sku": "mug", "name": "Mug", "price": 5, "stockQuantity": 1, "brand": "Acme", "category": "kitchen"},
			{"sku": "pan", "name": "Pan", "price": 5, "stockQuantity": 0, "brand": "Acme", "category": "kitchen"},
			{"sku": "hat", "name": "Hat", "price": 5, "stockQuantity": 9, "brand": "Acme", "category": "Kitchen"},
			{"sku": "cup", "name": "Cup", "price": 5, "stockQuantity": 9, "brand": "Bolt", "category": "kitchen"},
		}}).OK()
		events := []object{viewsAt(yesterday, "pan", 40), viewsAt(yesterday, "cup", 30), viewsAt(yesterday, "mug", 20), viewsAt(yesterday, "hat", 20)}
		for i := range 120 {
			events = append(events, viewsAt(yesterday, fmt.Sprint("unlisted-", i), 1000+i))
		}
		shop.Server.Post("events", batchOf(events...)).OK()
		shop.Admin.Post(snapshotsPath, object{"period": "weekly"}).OK()
		shop.Admin.Post(snapshotsPath, object{"period": "monthly"}).OK()

		everywhere := func(shelf string, want ...string) {
			t.Helper()
			public := shop.Public.With("X-Position", shop.App.KnownHead())
			for _, board := range []string{"?date=20260309", "/hourly?date=20260309&hour=15", "?hours=48", "/weekly?size=20", "/monthly?date=20260310"} {
				assert.Equal(t, append([]string{}, want...), rankedSKUs(public, "rankings"+board+"&"+shelf), "%s&%s", board, shelf)
			}
		}
		everywhere("listed=true", "1 pan", "2 cup", "3 mug", "4 hat")
		everywhere("brandId=1", "1 pan", "2 mug", "3 hat")
		everywhere("category=kitchen&inStock=true", "1 cup", "2 mug")
		everywhere("brandId=99")
		second := shoptest.Data[readapi.Ranking](shop.Admin.Get("rankings/weekly?listed=true&size=3&page=2"))
		assert.Equal(t, []int{4, 4, 0}, []int{second.TotalElements, second.Items[0].Rank, second.NextPage})

		order := shoptest.Data[struct{ ID int }](shop.Customer("c").Post("orders", object{"items": []object{{"sku": "mug", "quantity": 1}}}))
		everywhere("category=kitchen&inStock=true", "1 cup")
		shop.Customer("c").Post(fmt.Sprint("orders/", order.ID, "/cancel"), nil).OK()
		shop.Server.Put("catalog", object{"products": []object{{"sku": "pan", "hidden": true}, {"sku": "hat", "category": "kitchen"}}}).OK()
		shop.Admin.Delete("/api-admin/v1/brands/2").OK()
		everywhere("category=kitchen&inStock=true", "1 mug", "2 hat")
		everywhere("listed=true", "1 mug", "2 hat")
		shop.Server.Post("events", batchOf(viewsAt(yesterday, "hat", 1))).OK()
		everywhere("listed=true", "1 hat", "2 mug")
	}, atNoon())
}

func TestProductTrend(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		shop.Server.Post("events", batchOf(
			viewsAt("", "mug", 10), viewsAt("", "hat", 3), viewsAt("2026-03-08T23:00:00+09:00", "mug", 20),
			object{"type": "refund", "sku": "mug", "unitPrice": 50, "occurredAt": "2026-03-10T11:00:00+09:00"},
		)).OK()
		trend := func(query string) []readapi.TrendPoint {
			return shoptest.Data[readapi.Trend](shop.Admin.Get("/api-admin/v1/products/1/trend?" + query)).Points
		}
		assert.Equal(t, []readapi.TrendPoint{
			{Date: "2026-03-08", Score: 2, Views: 20}, {Date: "2026-03-09"}, {Date: "2026-03-10", Score: 0.3, Views: 10, Units: -1, Revenue: -50},
		}, trend("count=3"))
		assert.Equal(t, []readapi.TrendPoint{
			{Date: "2026-03-10", Hour: new(11), Score: -0.7, Units: -1, Revenue: -50}, {Date: "2026-03-10", Hour: new(12), Score: 1, Views: 10},
		}, trend("by=hour&count=2"))
		assert.EqualValues(t, 20, trend("by=hour&count=1&date=20260308")[0].Views)
		shop.Admin.Get("/api-admin/v1/products/9/trend").Refused(404, "product-not-found")
		shop.Server.Get("/api-admin/v1/products/1/trend").Is(403)
	}, atNoon())
}

func TestLiveRankingIsSentOnChange(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2026-03-10T23:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		next := func(stream *shoptest.Stream) (rows []string) {
			var board readapi.Ranking
			data := stream.Expect("ranking").Data
			require.NoError(t, json.Unmarshal([]byte(data), &board))
			assert.NotContains(t, data, "revenue")
			for _, item := range board.Items {
				rows = append(rows, fmt.Sprint(item.SKU, " ", item.Score))
			}
			return append(rows, board.Date)
		}
		shop.Server.Put("catalog", object{"products": []object{{"sku": "hat", "name": "Hat\n\nevent: x", "price": 1, "category": "hats"}}}).OK()
		written := shop.Server.Post("events", batchOf(viewsAt("", "mug", 20), viewsAt("", "hat", 10))).OK()
		opened := time.Now()
		top, all, hats := shop.Public.After(written).Stream("rankings/live?size=1"), shop.Admin.Stream("rankings/live"), shop.Public.After(written).Stream("rankings/live?category=hats")
		assert.Equal(t, []string{"mug 2", "2026-03-10"}, next(top))
		assert.Equal(t, []string{"mug 2", "hat 1", "2026-03-10"}, next(all))
		assert.Equal(t, []string{"hat 1", "2026-03-10"}, next(hats))

		shop.Server.Post("events", batchOf(viewsAt("", "hat", 5))).OK()
		assert.Equal(t, []string{"mug 2", "hat 1.5", "2026-03-10"}, next(all))
		assert.GreaterOrEqual(t, time.Since(opened), time.Second)
		assert.Equal(t, []string{"hat 1.5", "2026-03-10"}, next(hats))

		clock.Advance(time.Hour)
		assert.Equal(t, []string{"2026-03-11"}, next(top), "second place was no news to this listener")
		shop.Stop()
		top.Ends()
	})
}

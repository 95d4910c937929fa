package test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/projections/ranking"
	"shopstream/readapi"
	"shopstream/test/shoptest"
)

// plainShop keeps every fact, and sums them anew for each question. It shares no rule code with the shop.
type plainShop struct {
	zone     *time.Location
	facts    []plainFact
	products map[int]*plainProduct
	// The weights are in thousandths.
	view, like, order, carryOver int64
}

type plainFact struct {
	product                      int
	at                           time.Time
	views, likes, units, revenue int64
}

type plainProduct struct {
	brand, stock    int
	hidden, deleted bool
}

type plainPlace struct {
	product int
	score   int64
}

func (p *plainShop) rank(scores map[int]int64, onShelf func(*plainProduct) bool) []plainPlace {
	places := []plainPlace{}
	for id, score := range scores {
		if product := p.products[id]; score > 0 && !product.hidden && !product.deleted && (onShelf == nil || onShelf(product)) {
			places = append(places, plainPlace{id, score})
		}
	}
	slices.SortFunc(places, func(a, b plainPlace) int { return cmp.Or(cmp.Compare(b.score, a.score), a.product-b.product) })
	return places
}

// scores takes the share, in thousandths, of each hour written as yyyyMMddHH.
func (p *plainShop) scores(share func(hour string) int64) map[int]int64 {
	scores := map[int]int64{}
	for _, f := range p.facts {
		scores[f.product] += share(f.at.In(p.zone).Format("2006010215")) * (f.views*p.view + f.likes*p.like + f.units*p.order)
	}
	return scores
}

func (p *plainShop) day(date time.Time) map[int]int64 {
	shares := map[string]int64{date.Format("20060102"): 1000, date.AddDate(0, 0, -1).Format("20060102"): p.carryOver}
	return p.scores(func(hour string) int64 { return shares[hour[:8]] })
}

func (p *plainShop) hours(first, last time.Time) map[int]int64 {
	return p.scores(func(hour string) int64 {
		if first.Format("2006010215") <= hour && hour <= last.Format("2006010215") {
			return 1000
		}
		return 0
	})
}

func (p *plainShop) week(date time.Time) map[int]int64 {
	sums, scores := map[int][3]int64{}, map[int]int64{}
	for _, f := range p.facts {
		if day := f.at.In(p.zone).Format("20060102"); date.AddDate(0, 0, -7).Format("20060102") <= day && day < date.Format("20060102") {
			s := sums[f.product]
			sums[f.product] = [3]int64{s[0] + f.views, s[1] + f.likes, s[2] + f.revenue}
		}
	}
	for product, s := range sums {
		ln := func(sum int64) float64 { return math.Log1p(float64(max(sum, 0))) }
		scores[product] = int64(math.Round(1e6 * (0.1*ln(s[0]) + 0.2*ln(s[1]) + 0.7*ln(s[2]))))
	}
	return scores
}

// boardsTrial does the same random things to a shop and to its plain model.
type boardsTrial struct {
	*testing.T
	plainShop
	shop   *shoptest.Shop
	clock  *shoptest.Clock
	random *rand.Rand
	orders map[int]plainFact
}

const trialProducts = 40

func (b *boardsTrial) now() time.Time { return b.clock.Now().In(b.zone) }

// id spreads the products over ids of different lengths, which Redis would order as text.
func (b *boardsTrial) id(n int) int { return []int{n + 1, 95 + n, 1<<53 - 1 - n}[n%3] }

func (b *boardsTrial) report() {
	var events []object
	for range 1 + b.random.IntN(25) {
		f, quantity := plainFact{product: b.id(b.random.IntN(trialProducts)), at: b.now()}, 1+b.random.Int64N(3)
		if b.random.IntN(2) == 0 {
			f.at = f.at.Add(time.Duration(b.random.IntN(100*60)-72*60) * time.Minute)
		}
		kind := []string{"view", "view", "like", "unlike", "order", "order", "refund"}[b.random.IntN(7)]
		f.views = map[string]int64{"view": quantity}[kind]
		f.likes = map[string]int64{"like": quantity, "unlike": -quantity}[kind]
		f.units = map[string]int64{"order": quantity, "refund": -quantity}[kind]
		f.revenue = 100 * f.units
		b.facts = append(b.facts, f)
		events = append(events, object{"type": kind, "productId": f.product, "quantity": quantity, "unitPrice": 100, "occurredAt": f.at.UnixMilli()})
	}
	b.shop.Server.Post("events", batchOf(events...)).OK()
}

func (b *boardsTrial) step() {
	id := b.id(b.random.IntN(trialProducts))
	product, path := b.products[id], fmt.Sprint("/api-admin/v1/products/", id)
	switch roll := b.random.IntN(100); {
	case roll < 45 || product.deleted:
		b.report()
	case roll < 60:
		product.hidden = !product.hidden && b.random.IntN(2) == 0
		product.brand = cmp.Or(b.random.IntN(3), product.brand)
		b.shop.Admin.Put(path, object{"hidden": product.hidden, "brandId": product.brand}).OK()
	case roll < 61:
		product.deleted = true
		b.shop.Admin.Delete(path).OK()
	case roll < 75 && !product.hidden && product.stock > 0:
		placed := b.shop.Customer("c").Post("orders", object{"items": []object{{"productId": id, "quantity": 1}}})
		sale := plainFact{product: id, at: b.now(), units: 1, revenue: 100}
		b.orders[shoptest.Data[struct{ ID int }](placed).ID], b.facts = sale, append(b.facts, sale)
		product.stock--
	case roll < 82:
		order := 1 + b.random.IntN(len(b.orders)+1)
		if sale := b.orders[order]; sale.units > 0 {
			b.shop.Customer("c").Post(fmt.Sprint("orders/", order, "/cancel"), nil).OK()
			sale.units, sale.revenue = -1, -100
			b.orders[order], b.facts = sale, append(b.facts, sale)
			b.products[sale.product].stock++
		}
	case roll < 88:
		pick := func(choices ...int64) int64 { return choices[b.random.IntN(len(choices))] }
		b.view, b.like, b.order, b.carryOver = pick(0, 1, 100, 333), pick(100, 200, 1e6), pick(100, 700, 999), pick(0, 1, 100, 500, 1000)
		b.shop.Admin.Put(weightsPath, object{"live": object{
			"view": float64(b.view) / 1000, "like": float64(b.like) / 1000, "order": float64(b.order) / 1000, "carryOver": float64(b.carryOver) / 1000,
		}}).OK()
	case roll < 90 && b.shop.Redis != nil:
		b.shop.Redis.Client.Del(b.Context(), "ranking:all:"+b.now().Format("20060102"))
	default:
		b.clock.Advance(time.Duration(b.random.IntN(7*60)) * time.Minute)
	}
}

func (b *boardsTrial) deleteBrand(brand int) {
	b.shop.Admin.Delete(fmt.Sprint("/api-admin/v1/brands/", brand)).OK()
	for _, product := range b.products {
		product.deleted = product.deleted || product.brand == brand
	}
}

// agree reads a board as an admin, whom memory serves, and as the public, whom Redis does if it can.
func (b *boardsTrial) agree(path string, want []plainPlace) {
	b.Helper()
	for _, client := range []shoptest.Client{b.shop.Admin, b.shop.Public.With("X-Position", b.shop.App.KnownHead())} {
		size, got := 7+b.random.IntN(30), []plainPlace{}
		for page := 1; page != 0; {
			board := shoptest.Data[readapi.Ranking](client.Get(fmt.Sprint(path, "&size=", size, "&page=", page, "&at=", b.now().Unix())))
			for _, item := range board.Items {
				got = append(got, plainPlace{int(item.ProductID), int64(math.Round(item.Score * 1e6))})
				require.Equal(b, len(got), item.Rank, path)
			}
			require.Equal(b, len(want), board.TotalElements, path)
			page = board.NextPage
		}
		require.Equal(b, want, got, path)
	}
}

// agreeInRedis reads the ZSET itself, so that memory cannot answer for it.
func (b *boardsTrial) agreeInRedis(key string, want []plainPlace) {
	b.Helper()
	if b.shop.Redis == nil {
		return
	}
	client, head := b.shop.Redis.Client, b.shop.App.KnownHead()
	shoptest.Eventually(b, "Redis holds "+key, func() bool {
		position, _ := client.HGet(b.Context(), "ranking:checkpoint", "position").Int64()
		size, err := client.HGet(b.Context(), "ranking:checkpoint", key).Int64()
		return err == nil && position >= int64(head) && size == client.ZCard(b.Context(), key).Val()
	})
	got := []plainPlace{}
	for _, member := range client.ZRangeWithScores(b.Context(), key, 0, -1).Val() {
		if id, _ := strconv.Atoi(member.Member.(string)); member.Score < 0 {
			got = append(got, plainPlace{id, int64(-member.Score)})
		}
	}
	require.Equal(b, want, got, key)
}

func (b *boardsTrial) check() {
	now := b.now()
	for days := -2; days <= 1; days++ {
		date := now.AddDate(0, 0, days)
		want := b.rank(b.day(date), nil)
		if days >= 0 {
			b.agreeInRedis("ranking:all:"+date.Format("20060102"), want)
		}
		b.agree("rankings?date="+date.Format("20060102"), want)
	}
	for _, hour := range []time.Time{now, now.Add(time.Duration(b.random.IntN(60)-40) * time.Hour)} {
		want := b.rank(b.hours(hour, hour), nil)
		b.agreeInRedis("ranking:hour:"+hour.Format("2006010215"), want)
		b.agree(fmt.Sprint("rankings/hourly?date=", hour.Format("20060102"), "&hour=", hour.Hour()), want)
	}
	b.agree("rankings?hours=48", b.rank(b.hours(now.Add(-47*time.Hour), now), nil))
	inStock := func(p *plainProduct) bool { return p.brand == 1 && p.stock > 0 }
	b.agree("rankings?brandId=1&inStock=true", b.rank(b.day(now), inStock))

	today := b.rank(b.day(now), nil)
	for id := range b.products {
		rank, err := b.shop.App.Rankings.Boards.Rank(b.Context(), ranking.Day(dayOf(now.Format(time.DateOnly))), domain.ProductID(id), b.shop.App.KnownHead())
		require.NoError(b, err)
		require.Equal(b, 1+slices.IndexFunc(today, func(p plainPlace) bool { return p.product == id }), rank, "the rank of product %d", id)
	}
	for i, place := range today[:min(3, len(today))] {
		detail := b.shop.Public.With("X-Position", b.shop.App.KnownHead()).Get(fmt.Sprint("products/", place.product, "?at=", now.Unix()))
		require.Equal(b, i+1, shoptest.Data[struct{ Rank int }](detail).Rank)
	}

	b.shop.Admin.Post(snapshotsPath, object{"period": "weekly"}).OK()
	b.agree("rankings/weekly?date="+now.Format("20060102"), b.rank(b.week(now), nil))
	b.agree("rankings/weekly?brandId=1&inStock=true&date="+now.Format("20060102"), b.rank(b.week(now), inStock))
}

func TestRedisMemoryAndAPlainSumAgree(t *testing.T) {
	// The first two run into a change of the clocks.
	for seed, start := range [][2]string{
		{"Europe/London", "2026-10-23T20:00:00Z"}, {"America/New_York", "2026-03-07T03:00:00Z"}, {"Asia/Kolkata", "2026-12-30T10:00:00Z"},
	} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
				zone, err := time.LoadLocation(start[0])
				require.NoError(t, err)
				b := &boardsTrial{
					T: t, clock: shoptest.NewClock(start[1]), random: rand.New(rand.NewPCG(uint64(seed), 6)), orders: map[int]plainFact{},
					plainShop: plainShop{zone: zone, products: map[int]*plainProduct{}, view: 100, like: 200, order: 700},
				}
				b.shop = shoptest.New(t, setup, b.clock.Option, boardsIn(start[0])).Start()
				for brand := range 3 {
					b.shop.Admin.Post("/api-admin/v1/brands", object{"name": fmt.Sprint("Brand ", brand)}).OK()
				}
				for n := range trialProducts {
					product := &plainProduct{brand: 1 + b.random.IntN(3), stock: b.random.IntN(3)}
					b.products[b.id(n)] = product
					b.shop.Admin.Post("/api-admin/v1/products", object{
						"id": b.id(n), "name": "Product", "price": 100, "brandId": product.brand, "stockQuantity": product.stock,
					}).OK()
				}
				for round := range 20 {
					for range 1 + b.random.IntN(16) {
						b.step()
					}
					if round == 14 {
						b.deleteBrand(3)
					}
					b.check()
				}
			})
		})
	}
}

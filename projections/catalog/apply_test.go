package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/test/servers"
	"shopstream/test/storetest"
)

func TestMain(m *testing.M) { servers.Main(m) }

// tables is the model with no log behind it.
type tables struct {
	t     *testing.T
	db    *sqldb.DB
	names *strings.Replacer
	head  domain.Position
}

func newTables(t *testing.T, db *sqldb.DB) *tables {
	var renames []string
	for _, table := range Model.Tables {
		require.NoError(t, db.Define(t.Context(), "DROP TABLE IF EXISTS "+table.Name))
		require.NoError(t, db.CreateTable(t.Context(), table.Name, table))
		renames = append(renames, table.Ref(), table.Name)
	}
	return &tables{t: t, db: db, names: strings.NewReplacer(renames...)}
}

func (s *tables) apply(events ...domain.Event) {
	var batch projections.Batch
	for _, event := range events {
		s.head++
		batch.Records = append(batch.Records, eventstore.Record{Mark: eventstore.Mark{Position: s.head}, Event: event})
	}
	require.NoError(s.t, s.db.Write(s.t.Context(), func(tx sqldb.Tx) error { return apply(s.t.Context(), tx.Naming(s.names), batch) }))
}

func (s *tables) read(read func(sqldb.Querier)) {
	require.NoError(s.t, s.db.Snapshot(s.t.Context(), func(q sqldb.Querier) error { read(q.Naming(s.names)); return nil }))
}

func (s *tables) dump() (rows []string) {
	for _, table := range Model.Tables {
		require.NoError(s.t, s.db.Each(s.t.Context(), func(row *sqlx.Rows) error {
			values, err := row.SliceScan()
			rows = append(rows, fmt.Sprint(table.Name, values))
			return err
		}, "SELECT * FROM "+table.Name+" ORDER BY 1"))
	}
	return rows
}

func walk(t *testing.T, q sqldb.Querier, query ListQuery) (cards []Card) {
	for {
		page, err := query.read(t.Context(), q)
		require.NoError(t, err)
		if cards = append(cards, page.Cards...); page.Next == nil {
			return cards
		}
		query.After = page.Next
	}
}

type plainProduct struct {
	domain.Listing
	listedAt int
	likes    int64
}

// randomHistory makes events that the writer could have recorded, and the products that they leave.
func randomHistory(random *rand.Rand) (events []domain.Event, live map[domain.ProductID]*plainProduct) {
	live = map[domain.ProductID]*plainProduct{}
	brands, lastBrand := []domain.BrandID{0}, domain.BrandID(0)
	unused := random.Perm(1000)
	var used []domain.ProductID
	listing := func(id domain.ProductID) domain.Listing {
		return domain.Listing{
			ProductID: id, SKU: fmt.Sprint("S", id), Name: fmt.Sprint("Name ", random.IntN(9)), BrandID: brands[random.IntN(len(brands))],
			Description: []string{"", "Long"}[random.IntN(2)], Category: []string{"", "a", "A", "a "}[random.IntN(4)],
			Price: domain.Money(random.IntN(3)), Stock: random.Int64N(9), Hidden: random.IntN(5) == 0,
		}
	}
	for len(events) < 600 {
		kind, amount := random.IntN(100), 1+random.Int64N(3)
		if len(used) == 0 || kind < 15 {
			id := domain.ProductID(1 + unused[len(used)])
			used = append(used, id)
			if kind < 4 {
				live[id] = &plainProduct{Listing: domain.Listing{ProductID: id, SKU: fmt.Sprint("S", id)}}
				events = append(events, domain.ProductDiscovered{ProductID: id, SKU: live[id].SKU})
			} else {
				live[id] = &plainProduct{Listing: listing(id), listedAt: len(events) + 1}
				events = append(events, domain.ProductListed{Listing: live[id].Listing})
			}
			continue
		}
		id := used[random.IntN(len(used))]
		p, exists := live[id]
		if !exists {
			p = &plainProduct{} // Likes and cancellations still come for it.
		}
		var event domain.Event
		switch {
		case kind < 17:
			lastBrand++
			brands, event = append(brands, lastBrand), domain.BrandCreated{BrandID: lastBrand, Name: fmt.Sprint("B", lastBrand)}
		case kind < 18 && len(brands) > 2:
			gone := brands[1]
			maps.DeleteFunc(live, func(_ domain.ProductID, p *plainProduct) bool { return p.BrandID == gone })
			brands, event = slices.Delete(brands, 1, 2), domain.BrandDeleted{BrandID: gone}
		case kind < 20 && exists:
			delete(live, id)
			event = domain.ProductDeleted{ProductID: id}
		case kind < 28 && exists && p.Name == "":
			p.Name, event = "Offered", domain.ProductNamed{ProductID: id, Name: "Offered"}
		case kind < 33 && exists && p.listedAt == 0:
			p.Listing, p.listedAt = listing(id), len(events)+1
			event = domain.ProductListed{Listing: p.Listing}
		case kind < 45 && exists:
			p.Listing = listing(id)
			event = domain.ProductChanged{Listing: p.Listing}
		case kind < 55 && exists:
			p.Stock, event = p.Stock-amount, domain.OrderPlaced{Lines: []domain.OrderLine{{Sale: domain.Sale{ProductID: id, Quantity: amount}}}}
		case kind < 62:
			p.Stock, event = p.Stock+amount, domain.OrderCancelled{Sales: []domain.Sale{{ProductID: id, Quantity: amount}}}
		case kind < 72:
			p.likes, event = p.likes-amount, domain.ActivityRecorded{ProductID: id, Kind: domain.Unlike, Quantity: amount}
		default:
			p.likes, event = p.likes+1, domain.ProductLiked{ProductID: id}
		}
		events = append(events, event)
	}
	return events, live
}

func TestAnyHistoryInAnyBatchesGivesTheListsOfAPlainModel(t *testing.T) {
	storetest.Each(t, func(t *testing.T, connect func() *sqldb.DB) {
		db := connect()
		for seed := range uint64(3) {
			t.Log("seed", seed)
			random := rand.New(rand.NewPCG(seed, 0))
			events, live := randomHistory(random)
			atOnce := newTables(t, db)
			atOnce.apply(events...)
			whole := atOnce.dump()

			shop := newTables(t, db)
			for batch := range slices.Chunk(events, 5+random.IntN(20)) {
				shop.apply(batch...)
			}
			require.Equal(t, whole, shop.dump())
			shop.read(func(q sqldb.Querier) {
				for _, brand := range []domain.BrandID{0, 1, 4, 7} {
					for _, category := range []string{"", "a", "a "} {
						requireLists(t, q, Filter{brand, category}, live)
					}
				}
			})
		}
	})
}

func requireLists(t *testing.T, q sqldb.Querier, filter Filter, live map[domain.ProductID]*plainProduct) {
	var matching []*plainProduct
	for _, id := range slices.Sorted(maps.Keys(live)) {
		if p := live[id]; cmp.Or(filter.BrandID, p.BrandID) == p.BrandID && cmp.Or(filter.Category, p.Category) == p.Category {
			matching = append(matching, p)
		}
	}
	found, total, err := Search(t.Context(), q, SearchQuery{Filter: filter, Limit: 100})
	require.NoError(t, err)
	require.Equal(t, len(matching), total)
	for i, got := range found {
		want := matching[len(matching)-1-i]
		require.Equal(t,
			[]any{want.ProductID, want.Name, want.Description, want.Stock, max(want.likes, 0), want.Hidden, want.listedAt != 0},
			[]any{got.ID, got.Name, got.Description, got.Stock, got.LikeCount, got.Hidden, got.Listed})
	}

	matching = slices.DeleteFunc(matching, func(p *plainProduct) bool { return p.Hidden || p.listedAt == 0 })
	for sort, key := range map[Sort]func(*plainProduct) int64{
		Latest:    func(p *plainProduct) int64 { return -int64(p.listedAt) },
		Cheapest:  func(p *plainProduct) int64 { return int64(p.Price) },
		MostLiked: func(p *plainProduct) int64 { return -max(p.likes, 0) },
	} {
		want := slices.SortedStableFunc(slices.Values(matching), func(a, b *plainProduct) int { return cmp.Compare(key(a), key(b)) })
		query := ListQuery{Filter: filter, Sort: sort, Limit: 7}
		byCursor := walk(t, q, query)
		require.True(t, slices.EqualFunc(want, byCursor, func(p *plainProduct, c Card) bool { return p.ProductID == c.ID }), "%v %s", filter, sort)

		var byNumber []Card
		for ; query.Offset < len(want)+query.Limit; query.Offset += query.Limit {
			page, err := query.read(t.Context(), q)
			require.NoError(t, err)
			require.Equal(t, len(want), page.Total)
			require.Equal(t, query.Offset+query.Limit < len(want), page.Next != nil)
			byNumber = append(byNumber, page.Cards...)
		}
		require.Equal(t, byCursor, byNumber)
	}
}

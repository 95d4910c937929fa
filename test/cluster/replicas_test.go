package cluster

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/sqldb"
	"shopstream/projections/catalog"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestASentinelFailoverThatLosesWritesGivesNoWrongAnswer(t *testing.T) {
	t.Parallel()
	sentinel := servers.Sentinel(t)
	shop := shoptest.New(t, shoptest.Full, shoptest.NewClock(noon).Option, func(c *app.Config) { c.Redis = sentinel.URL }).Start()
	awaitBoards(t, sentinel.Primary, addViews(shop, 1, 10))
	sentinel.Replica.CatchUp()
	sentinel.Replica.Pause()
	lost := addViews(shop, 2, 20)
	awaitBoards(t, sentinel.Primary, lost)

	// Writes and reads go on throughout.
	done, rounds := make(chan struct{}), 0
	go func() { defer close(done); sentinel.Failover() }()
	for over := false; !over; {
		select {
		case <-done:
			over = true
		default:
		}
		rounds++
		write := addViews(shop, 3, 30)
		require.Equal(t, []string{fmt.Sprint("3:", 3*rounds), "2:2", "1:1"}, scores(shop.Public.After(write)))
	}

	last := addViews(shop, 3, 30)
	awaitBoards(t, sentinel.Primary, last)
	var stored []float64
	for _, row := range sentinel.Primary.Client.ZRangeWithScores(t.Context(), "ranking:all:20260301", 0, -1).Val() {
		stored = append(stored, -row.Score/1e6)
	}
	require.Equal(t, []float64{float64(3*rounds + 3), 2, 1}, stored)
	awaitHealth(t, shop)
}

// readsFrom is the id of the server that answers a read.
func readsFrom(t *testing.T, shop *shoptest.Shop) (id int) {
	require.NoError(t, shop.App.Models.Read(t.Context(), catalog.Model, 0, func(q sqldb.Querier) error {
		return q.Get(t.Context(), &id, "SELECT @@server_id")
	}))
	return id
}

func TestAMySQLReplicaServesOnlyWhileItIsRight(t *testing.T) {
	t.Parallel()
	const primaryID = 1
	primary := servers.OwnMySQL(t)
	replica := primary.Replica()
	shop := shoptest.New(t, shoptest.Embedded, func(c *app.Config) { c.DB, c.ReadDB = primary.URL, replica.URL }).Start()
	awaitReplica := func() {
		shoptest.Eventually(t, "reads go to the replica", func() bool { return readsFrom(t, shop) != primaryID })
	}
	type product struct{ Price, StockQuantity int }
	setPrice := func(price int) *shoptest.Reply {
		return shop.Admin.Put("/api-admin/v1/products/1", object{"price": price}).OK()
	}
	shop.Admin.Post("/api-admin/v1/products", object{"name": "Mug", "price": 100, "stockQuantity": 5}).OK()
	awaitReplica()
	require.Equal(t, product{100, 5}, shoptest.Data[product](shop.Public.Get("products/1")))

	replica.Pause()
	setPrice(200)
	require.Equal(t, 200, shoptest.Data[product](shop.Public.Get("products/1")).Price)
	ann := shop.Customer("ann")
	placed := ann.Post("orders", object{"items": []object{{"productId": 1, "quantity": 2}}}).OK()
	ann.Get("orders/1").OK()
	require.Equal(t, product{200, 3}, shoptest.Data[product](shop.Public.After(placed).Get("products/1")))
	require.Equal(t, primaryID, readsFrom(t, shop))
	replica.Resume()
	awaitReplica()

	// Its positions are then as good as the primary's, but its tables are of the generation before.
	replica.Pause()
	generation := shop.App.Models.Live(catalog.Model).Generation
	shop.CLI("rebuild", "catalog").OK()
	shoptest.Eventually(t, "the server sees the rebuild", func() bool { return shop.App.Models.Live(catalog.Model).Generation > generation })
	require.Equal(t, primaryID, readsFrom(t, shop))
	replica.Resume()
	awaitReplica()

	replica.Kill()
	awaitHealth(t, shop, "read-db")
	require.Equal(t, product{200, 3}, shoptest.Data[product](shop.Admin.Get("/api-admin/v1/products/1")))
	shop.Restart()
	require.Equal(t, 300, shoptest.Data[product](shop.Public.After(setPrice(300)).Get("products/1")).Price)
}

func TestAnotherShopsDatabaseIsNotTakenForAReplica(t *testing.T) {
	t.Parallel()
	other := shoptest.New(t, shoptest.Full).Start()
	for range 5 {
		other.Admin.Post("/api-admin/v1/products", object{"name": "Theirs", "price": 1, "stockQuantity": 1}).OK()
	}
	other.CatchUp()
	shop := shoptest.New(t, shoptest.Full, func(c *app.Config) { c.ReadDB = other.Config.DB }).Start()
	shop.Admin.Post("/api-admin/v1/products", object{"name": "Ours", "price": 1, "stockQuantity": 1}).OK()
	require.Equal(t, "Ours", shoptest.Data[struct{ Name string }](shop.Admin.Get("/api-admin/v1/products/1")).Name)
}

func TestARedisReplicaServesBoardsOnlyWhileItIsFresh(t *testing.T) {
	t.Parallel()
	primary, replica := servers.ReplicatedRedis(t)
	clock := shoptest.NewClock(noon)
	shop := shoptest.New(t, shoptest.Full, clock.Option, func(c *app.Config) { c.Redis, c.ReadRedis = primary.URL, replica.URL }).Start()
	write := addViews(shop, 1, 10)
	awaitBoards(t, replica.RedisServer, write)
	require.Equal(t, []string{"1:1"}, scores(shop.Public.After(write)))
	require.Contains(t, replica.Client.Info(t.Context(), "commandstats").Val(), "cmdstat_zrange:")

	replica.Pause()
	require.Equal(t, []string{"2:2", "1:1"}, scores(shop.Public.After(addViews(shop, 2, 20))))
	clock.Advance(time.Second)
	require.Len(t, shoptest.Data[readapi.Ranking](shop.Public.Get("rankings?size=7")).Items, 2, "a read with no position is a second old at most")

	replica.Stop()
	awaitHealth(t, shop, "read-redis")
	require.Equal(t, []string{"3:3", "2:2", "1:1"}, scores(shop.Public.After(addViews(shop, 3, 30))))
}

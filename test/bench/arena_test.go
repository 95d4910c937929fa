package bench

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/sqldb"
	"shopstream/projections/metrics"
	"shopstream/test/bench/conventional"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// seed is fresh for each run, so nothing can be tuned to one.
var seed = rand.Uint64()

const (
	brands     = 200
	categories = 30
	hotProduct = 1
)

// sized is the full size of something, or a small one under -short.
func sized(full int) int {
	if testing.Short() {
		return max(1, full/10)
	}
	return full
}

func products() int { return sized(100_000) }

// popularity picks product ids.
type popularity struct {
	name string
	pick func(*rand.Rand) int
}

var popularities = []popularity{
	{"uniform", func(r *rand.Rand) int { return 1 + r.IntN(products()) }},
	{"skewed", func(r *rand.Rand) int { return 1 + int(rand.NewZipf(r, 1.2, 1, uint64(products()-1)).Uint64()) }},
}

// contender is a server in a process of its own.
type contender interface {
	url() string
	// settle returns once all that was acknowledged is projected.
	settle(*testing.B)
	// counted is how many views, likes and units the rankings hold.
	counted(*testing.B) int
	addCoupon(b *testing.B, quantity int) (id int)
}

type listedProduct struct {
	SKU      string `json:"sku"`
	Name     string `json:"name"`
	Brand    string `json:"brand"`
	Category string `json:"category"`
	Price    int    `json:"price"`
	Stock    int    `json:"stockQuantity"`
	brandID  int
}

func catalogue(size int) []listedProduct {
	random, all := rand.New(rand.NewPCG(seed, 0)), make([]listedProduct, size)
	for i := range all {
		brand := 1 + i%brands
		all[i] = listedProduct{
			fmt.Sprintf("SKU-%07d", i+1), fmt.Sprint("Product number ", i+1), fmt.Sprint("Brand ", brand),
			fmt.Sprint("category-", random.IntN(categories)), 100 * (1 + random.IntN(500)), 1_000_000_000, brand,
		}
	}
	return all
}

// ourServer is the real binary.
type ourServer struct {
	*shoptest.Shop
	process *shoptest.Process
}

// startOurs runs embedded if database is empty.
func startOurs(b *testing.B, database string, size int) *ourServer {
	shop := shoptest.New(b, shoptest.Embedded, func(config *app.Config) {
		if config.DB = database; database != "" {
			config.Redis = servers.OwnRedis(b).URL
		}
	})
	server := &ourServer{shop, shop.Spawn("--log-level", "warn")}
	for chunk := range slices.Chunk(catalogue(size), 1000) {
		shop.Server.Put("catalog", shoptest.Object{"products": chunk}).OK()
	}
	server.settle(b)
	return server
}

func (s *ourServer) url() string { return s.URL }

func (s *ourServer) settle(b *testing.B) {
	head := shoptest.Data[app.Status](s.Admin.Get("/api-admin/v1/status")).Head
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(5 * time.Millisecond) {
		status := shoptest.Data[app.Status](s.Admin.Get("/api-admin/v1/status"))
		if !slices.ContainsFunc(status.Projections, func(p app.ProjectionStatus) bool { return p.Position < head }) {
			return
		}
		require.True(b, time.Now().Before(deadline), "%+v", status)
	}
}

// open gives this process its own view of the shop, which takes on no role.
func (s *ourServer) open(b *testing.B, use func(*app.App)) {
	shop, err := app.Open(b.Context(), s.Config)
	require.NoError(b, err)
	defer shop.Close()
	use(shop)
}

func (s *ourServer) counted(b *testing.B) (total int) {
	s.open(b, func(shop *app.App) {
		today := shop.Calendar().Day(domain.InstantOf(time.Now()))
		require.NoError(b, shop.Models.Read(b.Context(), metrics.Model, 0, func(q sqldb.Querier) error {
			run, err := metrics.Sum(b.Context(), q, metrics.DayBucket(today-1), metrics.DayBucket(today))
			for _, entry := range run {
				total += int(entry.Views + entry.Likes + entry.Units)
			}
			return err
		}))
	})
	return total
}

func (s *ourServer) addCoupon(_ *testing.B, quantity int) int {
	return shoptest.Data[struct{ ID int }](s.Admin.Post("/api-admin/v1/coupons", shoptest.Object{
		"name": "Drop", "type": "FIXED", "value": 100, "totalQuantity": quantity, "expiredAt": time.Now().Add(time.Hour).Format(time.RFC3339),
	})).ID
}

// baselineServer is the conventional design.
type baselineServer struct {
	*conventional.Store
	address string
	coupons int
	// Of the events sent, skipped never reached its board.
	sent, skipped int
}

func openConventional(b *testing.B, database, redisURL string) *conventional.Store {
	store, err := conventional.Open(database, redisURL)
	require.NoError(b, err)
	b.Cleanup(func() { _, _ = store.DB.Close(), store.Redis.Close() })
	return store
}

func startBaseline(b *testing.B, database string) *baselineServer {
	redisURL, binary := servers.OwnRedis(b).URL, filepath.Join(b.TempDir(), "baseline")
	server := &baselineServer{Store: openConventional(b, database, redisURL), address: servers.FreeAddr(b)}
	for brand := 1; brand <= brands; brand++ {
		server.DB.MustExec("INSERT INTO brands VALUES (?, ?)", brand, fmt.Sprint("Brand ", brand))
	}
	var rows []map[string]any
	for i, p := range catalogue(products()) {
		rows = append(rows, map[string]any{"id": i + 1, "sku": p.SKU, "name": p.Name, "brand": p.brandID, "category": p.Category, "price": p.Price, "stock": p.Stock})
	}
	for chunk := range slices.Chunk(rows, 2000) {
		_, err := server.DB.NamedExec("INSERT INTO products (id, sku, name, brand_id, category, price, stock) VALUES (:id, :sku, :name, :brand, :category, :price, :stock)", chunk)
		require.NoError(b, err)
	}
	server.DB.MustExec("ANALYZE TABLE products")

	output, err := exec.Command("go", "build", "-o", binary, "./baseline").CombinedOutput()
	require.NoError(b, err, "%s", output)
	command := exec.Command(binary, "-listen", server.address, "-db", database, "-redis", redisURL)
	command.Stderr = b.Output()
	exited, err := servers.Spawn(command)
	require.NoError(b, err)
	b.Cleanup(func() { _ = command.Process.Kill(); <-exited })
	shoptest.Eventually(b, "the baseline follows its log", func() bool { _, err := server.Behind("ranking"); return err == nil })
	return server
}

func (s *baselineServer) url() string { return "http://" + s.address }

func (s *baselineServer) settle(b *testing.B) {
	shoptest.Eventually(b, "the baseline has caught up", func() bool {
		behind, err := s.Behind("ranking")
		return err == nil && !behind
	})
}

func (s *baselineServer) counted(b *testing.B) (total int) {
	board, err := s.Redis.ZRangeWithScores(b.Context(), conventional.BoardKey, 0, -1).Result()
	require.NoError(b, err)
	for _, row := range board {
		total += int(row.Score)
	}
	return total
}

func (s *baselineServer) addCoupon(_ *testing.B, quantity int) int {
	s.coupons++
	s.DB.MustExec("INSERT INTO coupons (id, quantity) VALUES (?, ?)", s.coupons, quantity)
	return s.coupons
}

// databases makes empty databases on one durable MySQL of the benchmark's own.
func databases(b *testing.B) func() string {
	mysql, made := servers.OwnMySQL(b, "--innodb-buffer-pool-size=2G", "--innodb-redo-log-capacity=2G", "--max-connections=1000"), 0
	admin := servers.OpenMySQL(b, mysql.URL)
	return func() string {
		made++
		name := fmt.Sprint("bench", made)
		_, err := admin.Exec("CREATE DATABASE " + name)
		require.NoError(b, err)
		return mysql.URL[:len(mysql.URL)-len(filepath.Base(mysql.URL))] + name
	}
}

package bench

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/sqldb"
	"shopstream/projections/metrics"
)

const (
	exportProducts = 4000
	exportDays     = 365
)

var exportStart = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// BenchmarkImport runs `shopstream import` at two sizes, one ten times the other, beside a server that is taking
// orders. SHOPSTREAM_BENCH_IMPORT_ROWS sets the larger size. Each figure is from one run.
func BenchmarkImport(b *testing.B) {
	largest := sized(5_000_000)
	if text := os.Getenv("SHOPSTREAM_BENCH_IMPORT_ROWS"); text != "" {
		var err error
		largest, err = strconv.Atoi(text)
		require.NoError(b, err)
	}
	newDatabase := databases(b)
	for _, rows := range []int{largest / 10, largest} {
		path, units := writeExport(b, rows)
		full, embedded := importBesideOrders(b, newDatabase(), path, units), importBesideOrders(b, "", path, units)
		work := fmt.Sprintf("Import of %d unsorted rows, until they can be read", rows)
		report(b, work, "µs/row", full.seconds*1e6/float64(rows), embedded.seconds*1e6/float64(rows))
		report(b, "… its peak memory", "MB", full.peakMB, embedded.peakMB)
		report(b, "… orders meanwhile, median", "ms", full.orders.milliseconds(50), embedded.orders.milliseconds(50))
		report(b, "… orders meanwhile, 99th percentile", "ms", full.orders.milliseconds(99), embedded.orders.milliseconds(99))
		report(b, "… orders meanwhile, slowest", "ms", full.orders.milliseconds(100), embedded.orders.milliseconds(100))
	}
}

// writeExport writes a year of invoice lines in no order, and returns the units sold.
func writeExport(b *testing.B, rows int) (path string, units int64) {
	path = filepath.Join(b.TempDir(), "export.csv")
	file, err := os.Create(path)
	require.NoError(b, err)
	w, random := bufio.NewWriter(file), rand.New(rand.NewPCG(seed, 1))
	fmt.Fprintln(w, "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country")
	for i := range rows {
		product, quantity := 1+random.IntN(exportProducts), 1+random.Int64N(12)
		at := exportStart.Add(time.Duration(random.IntN(exportDays*24*60)) * time.Minute)
		fmt.Fprintf(w, "%d,SKU-%07d,Product number %[2]d,%d,%s,%d,%d,South Korea\n",
			i, product, quantity, at.Format(time.DateTime), 100*product, random.IntN(50_000))
		units += quantity
	}
	require.NoError(b, w.Flush())
	require.NoError(b, file.Close())
	return path, units
}

type importCost struct {
	seconds, peakMB float64
	orders          outcome
}

func importBesideOrders(b *testing.B, database, path string, units int64) (cost importCost) {
	server := startOurs(b, database, exportProducts/2)
	defer server.process.Stop()
	cost.orders = load{connections: 16, perSecond: 50, next: checkout}.during(b, server.url(), func() {
		var elapsed time.Duration
		elapsed, cost.peakMB = runWatched(b, server.Command("import", path))
		cost.seconds = elapsed.Seconds()
	}).allSucceeded(b)

	server.open(b, func(shop *app.App) {
		first, counted := domain.Day(exportStart.Unix()/86400), int64(0)
		require.NoError(b, shop.Models.Read(b.Context(), metrics.Model, 0, func(q sqldb.Querier) error {
			run, err := metrics.SumDays(b.Context(), q, first, first+exportDays)
			for _, entry := range run {
				counted += entry.Units
			}
			return err
		}))
		require.Equal(b, units, counted)
	})
	return cost
}

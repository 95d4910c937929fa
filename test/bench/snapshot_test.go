package bench

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/app"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/metrics"
	"shopstream/projections/ranking"
	"shopstream/projections/shelves"
	"shopstream/projections/snapshots"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// hourlyRow is all that happened to one product in one hour, as one event.
type hourlyRow struct {
	domain.ProductViewed
	tally domain.Tally
}

func (r hourlyRow) Tallies(at domain.Instant, count func(domain.ProductID, domain.Instant, domain.Tally)) {
	count(r.ProductID, at, r.tally)
}

// hourlyRowOf and hourlyRowSQL say the same.
func hourlyRowOf(product, hour int64) hourlyRow {
	units := (product*3 + hour) % 4 / 3
	return hourlyRow{domain.ProductViewed{ProductID: domain.ProductID(product)}, domain.Tally{
		Views: 1 + (product*7+hour*13)%20, Likes: (product + hour) % 5 / 4, Units: units, Revenue: domain.Money(units * (100 + product*7919%50000)),
	}}
}

const hourlyRowSQL = `SELECT h, id, 1 + (id*7 + h*13) % 20, (id + h) % 5 DIV 4, (id*3 + h) % 4 DIV 3, (id*3 + h) % 4 DIV 3 * (100 + id*7919 % 50000)
	FROM ids, (SELECT ? AS h) AS this_hour ORDER BY id`

// applyDirectly hands a batch to a model's own Apply. Going by way of the log would add only minutes of set-up.
func applyDirectly(b *testing.B, shop *app.App, model *projections.Model, records []eventstore.Record) {
	var names []string
	live := shop.Models.Live(model)
	for _, table := range model.Tables {
		names = append(names, table.Ref(), fmt.Sprint(table.Name, "_g", live.Generation))
	}
	require.NoError(b, shop.ModelDB.Write(b.Context(), func(tx sqldb.Tx) error {
		return model.Apply(b.Context(), tx.Naming(strings.NewReplacer(names...)), projections.Batch{Records: records, Basis: live.Basis})
	}))
}

// fillHours gives each step-th product a row in each of some hours of one day, in segments of the usual size.
// Positions only have to rise within the day, and so stay below the head.
func fillHours(b *testing.B, shop *app.App, hours []domain.Hour, size, step int) {
	position, records := domain.Position(1), make([]eventstore.Record, 0, eventstore.MaxSegment)
	for _, hour := range hours {
		at := shop.Calendar().Start(hour)
		for product := 1 + int(hour)/24%step; product <= size; product += step {
			record := eventstore.Record{Mark: eventstore.Mark{Position: position}, OccurredAt: at, Event: hourlyRowOf(int64(product), int64(hour))}
			if records = append(records, record); len(records) == cap(records) || product+step > size {
				applyDirectly(b, shop, metrics.Model, records)
				position, records = position+1, records[:0]
			}
		}
	}
}

// hourlyTable is the conventional design: a row for each product and hour.
type hourlyTable struct {
	session *sql.Conn
	hours   []domain.Hour
}

// fillHourlyTable takes as many of the week's hours as MySQL can store in the time allowed.
func fillHourlyTable(b *testing.B, database string, week domain.Day) hourlyTable {
	session, err := servers.OpenMySQL(b, database).Conn(b.Context())
	require.NoError(b, err)
	b.Cleanup(func() { session.Close() })
	exec := func(statement string, args ...any) {
		_, err := session.ExecContext(b.Context(), statement, args...)
		require.NoError(b, err)
	}
	// With room for the groups to stay in memory.
	exec("SET sql_log_bin = 0, cte_max_recursion_depth = 1000000, tmp_table_size = 1 << 30")
	exec("CREATE TABLE ids (id BIGINT PRIMARY KEY)")
	exec("INSERT INTO ids WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < ?) SELECT id FROM n", products())
	exec(`CREATE TABLE product_metrics (hour INT, product_id BIGINT, views INT NOT NULL, likes INT NOT NULL, units INT NOT NULL,
		revenue BIGINT NOT NULL, PRIMARY KEY (hour, product_id))`)
	table, deadline := hourlyTable{session: session}, time.Now().Add(time.Duration(sized(80))*time.Second)
	for hour := week.Hour(0); hour < (week+7).Hour(0) && time.Now().Before(deadline); hour++ {
		exec("INSERT INTO product_metrics "+hourlyRowSQL, int64(hour))
		table.hours = append(table.hours, hour)
	}
	return table
}

// topScores is the one GROUP BY. It stores nothing, and no writes compete with it.
func (t hourlyTable) topScores(b *testing.B) (scores []float64) {
	rows, err := t.session.QueryContext(b.Context(), `
		SELECT product_id, 0.1*LN(1+GREATEST(SUM(views), 0)) + 0.2*LN(1+GREATEST(SUM(likes), 0)) + 0.7*LN(1+GREATEST(SUM(revenue), 0)) AS score
		FROM product_metrics WHERE hour BETWEEN ? AND ? GROUP BY product_id ORDER BY score DESC, product_id LIMIT 100`,
		int64(t.hours[0]), int64(t.hours[len(t.hours)-1]))
	require.NoError(b, err)
	defer rows.Close()
	for rows.Next() {
		var (
			product int64
			score   float64
		)
		require.NoError(b, rows.Scan(&product, &score))
		scores = append(scores, score)
	}
	require.NoError(b, rows.Err())
	return scores
}

func millisecondsOf(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds() * 1000
}

// BenchmarkSnapshot runs snapshots and changes a weight over HTTP, while views arrive. Every product is active in
// every hour of the last week, in three hours of each earlier day of the month, and today.
func BenchmarkSnapshot(b *testing.B) {
	calendar, err := domain.CalendarOf(domain.DefaultTimeZone)
	require.NoError(b, err)
	database, today := databases(b), calendar.Day(domain.InstantOf(time.Now()))
	baseline := fillHourlyTable(b, database(), today-7)
	full, embedded := startOurs(b, database(), products()), startOurs(b, "", products())
	for _, s := range []*ourServer{full, embedded} {
		// Without the scheduler, which would compute the same snapshots at a time of its own.
		s.process.Stop()
		s.open(b, func(shop *app.App) {
			for day := today - 30; day < today-7; day++ {
				fillHours(b, shop, []domain.Hour{day.Hour(4), day.Hour(12), day.Hour(20)}, products(), 1)
			}
			for hours := range slices.Chunk(baseline.hours, 24) {
				fillHours(b, shop, hours, products(), 1)
			}
			fillHours(b, shop, []domain.Hour{today.Hour(0)}, products(), 1)
		})
		s.process = s.Spawn("--log-level", "warn", "--roles", "api,project")
		s.settle(b)
	}

	var (
		slowest [2]float64
		wanted  []float64
	)
	underLoad := func(work func(*ourServer), groupBy func() float64) []float64 {
		on := func(i int, s *ourServer) func() float64 {
			return func() (ms float64) {
				views := load{connections: 8, perSecond: 500, next: func(_ int, r *rand.Rand) request {
					return post(fmt.Sprint("/api/v1/products/", 1+r.IntN(products()), "/views"), asServer, "")
				}}.during(b, s.url(), func() { ms = millisecondsOf(func() { work(s) }) }).allSucceeded(b)
				require.NotZero(b, views.succeeded())
				slowest[i] = max(slowest[i], views.milliseconds(100))
				return ms
			}
		}
		return measure(on(0, full), on(1, embedded), groupBy)
	}
	snapshot := func(period domain.SnapshotPeriod) func(*ourServer) {
		return func(s *ourServer) {
			run := s.Admin.Post("/api-admin/v1/ranking-snapshots", shoptest.Object{"period": period, "date": today})
			require.Equal(b, domain.SnapshotSize, shoptest.Data[readapi.SnapshotRun](run).RowCount)
		}
	}

	rows := len(baseline.hours) * products()
	weekly := underLoad(snapshot(domain.Weekly), func() float64 { return millisecondsOf(func() { wanted = baseline.topScores(b) }) })
	for _, s := range []*ourServer{full, embedded} {
		var scores []float64
		for _, item := range shoptest.Data[readapi.Ranking](s.Admin.Get("rankings/weekly?size=100")).Items {
			scores = append(scores, item.Score)
		}
		require.Len(b, wanted, domain.SnapshotSize)
		require.InDeltaSlice(b, wanted, scores, 1e-6)
	}
	report(b, fmt.Sprintf("Weekly snapshot, %d products, %d hourly rows", products(), rows), "ms", weekly...)
	b.ReportMetric(float64(rows), "hourly-rows")
	b.ReportMetric(weekly[2]/weekly[0], "times-faster-full")
	b.ReportMetric(weekly[2]/weekly[1], "times-faster-embedded")
	report(b, "Monthly snapshot", "ms", underLoad(snapshot(domain.Monthly), nil)...)

	weight := 100.0
	report(b, "New weights, until today's board shows them", "ms", underLoad(func(s *ourServer) {
		weight++
		changed := s.Admin.Put("/api-admin/v1/ranking-weights", shoptest.Object{"live": shoptest.Object{"view": 0, "like": 0, "order": weight}}).OK()
		require.Equal(b, weight, shoptest.Data[readapi.Ranking](s.Public.After(changed).Get("rankings?date=" + today.String())).Items[0].Score)
	}, nil)...)
	report(b, "The slowest view during any of these", "ms", slowest[:]...)
}

// BenchmarkShelves ranks shelves of a million products, of which a different fifth is active on each day of a month.
// A cold read is a process's first, with nothing in memory.
func BenchmarkShelves(b *testing.B) {
	size, database := sized(1_000_000), databases(b)
	open := func(database string) (*app.App, domain.Day) {
		shop := shoptest.New(b, shoptest.Embedded, func(config *app.Config) { config.DB = database })
		shop.Roles = []app.Role{app.RoleAPI, app.RoleProject}
		today := shop.Start().App.Snapshotter.Today()
		for range 20 { // The head must be past the positions that fillHours uses.
			shop.Admin.Post("/api-admin/v1/ranking-snapshots", shoptest.Object{"period": domain.Monthly}).OK()
		}
		var listings []eventstore.Record
		for n := range size {
			listings = append(listings, eventstore.Record{Mark: eventstore.Mark{Position: 1}, Event: domain.ProductListed{Listing: domain.Listing{
				ProductID: domain.ProductID(n + 1), BrandID: domain.BrandID(1 + n/5%brands), Category: fmt.Sprint(n % 31), Stock: int64(n / 5 % 10),
			}}})
		}
		for chunk := range slices.Chunk(listings, eventstore.MaxSegment) {
			applyDirectly(b, shop.App, shelves.Model, chunk)
		}
		for day := today - 30; day <= today; day++ {
			fillHours(b, shop.App, []domain.Hour{day.Hour(0)}, size, 5)
		}
		shop.CatchUp()
		return shop.App, today
	}
	full, today := open(database())
	embedded, _ := open("")

	for _, c := range []struct {
		name  string
		shelf shelves.Shelf
		today int
	}{{"a brand", shelves.Shelf{BrandID: 2}, size / 5 / brands}, {"in stock", shelves.Shelf{InStock: true}, size / 5 * 9 / 10}} {
		for _, period := range []string{"daily", "monthly"} {
			var warm [2]float64
			cold := func(i int, shop *app.App) func() float64 {
				return func() float64 {
					index, boards, reader := shelves.NewIndex(shop.Models), ranking.NewBoards(shop.Models, shop.Tail, nil), snapshots.NewReader(shop.Models, shop.Cache)
					read := func() {
						shelf, err := index.View(b.Context(), c.shelf, 0)
						require.NoError(b, err)
						if period == "daily" {
							page, err := boards.Page(b.Context(), ranking.Query{Period: ranking.Day(today), Limit: 20, Shelf: shelf})
							require.NoError(b, err)
							require.Equal(b, c.today, page.Total)
						} else {
							_, places, err := reader.Read(b.Context(), snapshots.Query{Period: domain.Monthly, Date: &today, Shelf: shelf})
							require.NoError(b, err)
							require.Len(b, places, domain.SnapshotSize)
						}
					}
					first := millisecondsOf(read)
					warm[i] = millisecondsOf(read)
					return first
				}
			}
			work := fmt.Sprintf("Shelf of %d products, %s, %s", size, period, c.name)
			report(b, work+", cold", "ms", measure(cold(0, full), cold(1, embedded))...)
			report(b, work+", warm", "ms", warm[:]...)
		}
	}
}

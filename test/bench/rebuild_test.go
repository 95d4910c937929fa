package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/app"
	"shopstream/test/bench/conventional"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// BenchmarkRebuild times `shopstream rebuild` of everything, beside watermill-sql's subscriber with one write an event.
func BenchmarkRebuild(b *testing.B) {
	database, redisURL := databases(b), servers.OwnRedis(b).URL
	theirs := openConventional(b, database(), redisURL)
	const baselineEvents = 10_000
	events := make([]conventional.Event, baselineEvents)
	for i := range events {
		events[i] = conventional.Event{Type: "view", ProductID: 1 + rand.Int64N(int64(products()))}
	}
	require.NoError(b, theirs.Publish(theirs.DB, events...))
	replay := func(write func(context.Context, conventional.Event) error) func() float64 {
		return func() float64 {
			ctx, stop := context.WithCancel(b.Context())
			defer stop()
			var started time.Time
			left := sized(baselineEvents)
			err := theirs.Follow(ctx, fmt.Sprint("replay-", rand.Int64()), func(_ context.Context, event conventional.Event) error {
				if started.IsZero() {
					started = time.Now()
				}
				if left--; left == 0 {
					stop()
				}
				return write(b.Context(), event)
			})
			require.ErrorIs(b, err, context.Canceled)
			return float64(sized(baselineEvents)) / time.Since(started).Seconds()
		}
	}

	for _, total := range []int{sized(500_000), sized(5_000_000)} {
		b.Run(fmt.Sprint(total), func(b *testing.B) {
			full := shoptest.New(b, shoptest.Embedded, func(config *app.Config) { config.DB, config.Redis = database(), servers.OwnRedis(b).URL })
			embedded := shoptest.New(b, shoptest.Embedded)
			var memory [2]float64
			rebuild := func(shop *shoptest.Shop, peakMB *float64) func() float64 {
				writeHistory(b, shop, total/50, total)
				return func() float64 {
					elapsed, megabytes := runWatched(b, shop.Command("rebuild"))
					*peakMB = max(*peakMB, megabytes)
					return float64(total) / elapsed.Seconds()
				}
			}
			figures := measure(rebuild(full, &memory[0]), rebuild(embedded, &memory[1]), replay(theirs.Count),
				func() float64 { return decodedScan(b, full, total) }, replay(theirs.Score))
			disk := []float64{mysqlBytes(b, full) / float64(total), sqliteBytes(b, embedded) / float64(total)}
			full.CLI("verify").OK()

			work := fmt.Sprintf("Rebuild of everything, %.1f million events", float64(total)/1e6)
			report(b, work+", beside one SQL write an event", "/s", figures[:4]...)
			report(b, work+", beside one ZINCRBY an event", "/s", figures[0], figures[1], figures[4])
			report(b, work+": peak memory", "MB", memory[:]...)
			report(b, work+": disk for the log and all read models", "bytes/event", disk...)
		})
	}
}

// mysqlBytes leaves out the server's own logs.
func mysqlBytes(b *testing.B, shop *shoptest.Shop) (size float64) {
	const tablespaces = "SELECT SUM(file_size) FROM information_schema.innodb_tablespaces WHERE name LIKE CONCAT(DATABASE(), '/%')"
	require.NoError(b, servers.OpenMySQL(b, shop.Config.DB).QueryRow(tablespaces).Scan(&size))
	return size
}

// sqliteBytes includes the room that a rebuild has needed, since SQLite's files do not shrink.
func sqliteBytes(b *testing.B, shop *shoptest.Shop) (size float64) {
	files, err := os.ReadDir(shop.Config.DataDir)
	require.NoError(b, err)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(b, err)
		size += float64(info.Size())
	}
	return size
}

func decodedScan(b *testing.B, shop *shoptest.Shop, total int) float64 {
	log, db, err := app.OpenLog(b.Context(), shop.Config)
	require.NoError(b, err)
	defer db.Close()
	started := time.Now()
	for read := 0; read < total; {
		records, err := log.Read(b.Context(), domain.Position(read), eventstore.MaxSegment)
		require.NoError(b, err)
		require.NotEmpty(b, records)
		read += len(records)
	}
	return float64(total) / time.Since(started).Seconds()
}

package test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"shopstream/internal/app"
	"shopstream/internal/wait"
	"shopstream/projections"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// replayTraffic writes and reads until it is stopped, and fails if a request fails or an answer goes backwards.
type replayTraffic struct {
	group  *errgroup.Group
	stop   context.CancelFunc
	rounds atomic.Int64
	heard  chan []int
}

func startReplayTraffic(t *testing.T, shop *shoptest.Shop) *replayTraffic {
	ctx, stop := context.WithCancel(t.Context())
	traffic := &replayTraffic{stop: stop, heard: make(chan []int, 1)}
	traffic.group, ctx = errgroup.WithContext(ctx)
	t.Cleanup(func() { stop(); _ = traffic.group.Wait() })

	stream := shop.Customer("listener").Stream("notifications/subscribe")
	stream.Expect("connect")
	go func() {
		var heard []int
		defer func() { traffic.heard <- heard }()
		for frame, err := stream.Read(); err == nil; frame, err = stream.Read() {
			var entry struct{ Title string }
			_ = json.Unmarshal([]byte(frame.Data), &entry)
			if entry.Title == "end" {
				return
			}
			round, _ := strconv.Atoi(entry.Title)
			heard = append(heard, round)
		}
	}()

	traffic.group.Go(func() error {
		for round := 1; wait.Sleep(ctx, 20*time.Millisecond); round++ {
			customer := shop.Customer(fmt.Sprint("buyer-", round))
			for _, reply := range []*shoptest.Reply{
				customer.Post("orders", object{"items": []object{{"productId": 1, "quantity": 1}}}),
				customer.Post("products/1/likes", nil),
				customer.Post("coupons/1/issue", nil),
				shop.Server.Post("notifications", object{"customerIds": []string{"listener"}, "type": "ROUND", "title": fmt.Sprint(round)}),
			} {
				if !reply.Succeeded() {
					return fmt.Errorf("a write failed: %s", reply)
				}
			}
			traffic.rounds.Store(int64(round))
		}
		return nil
	})
	// Each of these numbers only grows, and is the first of its name in the reply.
	watch := func(client shoptest.Client, path, field string, seesEveryWrite bool) {
		pattern := regexp.MustCompile(`"` + field + `":([\d.]+)`)
		traffic.group.Go(func() error {
			for last := 0.0; wait.Sleep(ctx, 30*time.Millisecond); {
				if seesEveryWrite {
					last = max(last, float64(traffic.rounds.Load()))
				}
				reply, now := client.Get(path), -1.0
				if match := pattern.FindSubmatch(reply.Body); match != nil {
					now, _ = strconv.ParseFloat(string(match[1]), 64)
				}
				if !reply.Succeeded() || now < last {
					return fmt.Errorf("%s was at least %v, and then: %s", field, last, reply)
				}
				last = now
			}
			return nil
		})
	}
	watch(shop.Public, "rankings?size=1&date="+replayToday(t), "score", false)
	watch(shop.Public, "products/1", "likeCount", false)
	watch(shop.Admin, "/api-admin/v1/orders?size=1", "totalElements", true)
	watch(shop.Admin, "/api-admin/v1/coupons/1", "issuedCount", true)
	watch(shop.Customer("listener"), "notifications?size=1", "unreadCount", true)
	shoptest.Eventually(t, "there are writes", func() bool { return traffic.rounds.Load() > 0 || ctx.Err() != nil })
	return traffic
}

// end requires that all went well, and that the stream had each notification once and in order.
func (r *replayTraffic) end(t *testing.T, shop *shoptest.Shop) {
	r.stop()
	require.NoError(t, r.group.Wait())
	shop.Server.Post("notifications", object{"customerIds": []string{"listener"}, "type": "ROUND", "title": "end"}).OK()
	var sent []int
	for round := range int(r.rounds.Load()) {
		sent = append(sent, round+1)
	}
	require.NotEmpty(t, sent)
	require.Equal(t, sent, <-r.heard)
}

func generationsOf(shop *shoptest.Shop) (generations []int64) {
	for _, projection := range shoptest.Data[app.Status](shop.Admin.Get("/api-admin/v1/status")).Projections {
		if projection.Generation != 0 {
			generations = append(generations, projection.Generation)
		}
	}
	return generations
}

// requireOneGeneration requires that nothing is left of the others.
func requireOneGeneration(t *testing.T, shop *shoptest.Shop, generation int64) {
	require.Equal(t, []int64{generation}, slices.Compact(generationsOf(shop)))
	tables, err := shop.App.ModelDB.TableNames(t.Context())
	require.NoError(t, err)
	for _, table := range tables {
		if suffix := regexp.MustCompile(`_g\d+$`).FindString(table); suffix != "" {
			assert.Equal(t, fmt.Sprint("_g", generation), suffix, table)
		}
	}
	var states int
	require.NoError(t, shop.App.LogDB.Get(t.Context(), &states, "SELECT COUNT(DISTINCT generation) FROM decision_state"))
	assert.Equal(t, 1, states)
}

func TestARebuildUnderWritesGoesUnnoticed(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		stockForReplay(shop)
		padForReplay(shop, 10)
		shop.CatchUp()
		other := shop.Beside(app.RoleAPI).Start()
		traffic := startReplayTraffic(t, shop)

		shop.Admin.Get("/api-admin/v1/rebuild").Refused(404, "no-rebuild")
		shop.Server.Post("/api-admin/v1/rebuild", nil).Is(403)
		shop.Admin.Post("/api-admin/v1/rebuild", object{"names": []string{"metrix"}}).Refused(400, "unknown-projection", "metrics")
		require.NoError(t, other.App.ModelDB.WithLease(t.Context(), "replay", func(context.Context) error {
			shop.Admin.Post("/api-admin/v1/rebuild", nil).Refused(409, "rebuild-running")
			return nil
		}))
		shoptest.Eventually(t, "the lease is free", func() bool { held, _ := shop.App.Models.Replaying(t.Context()); return !held })
		started := shoptest.Data[projections.Progress](other.Admin.Post("/api-admin/v1/rebuild", nil).Is(202))
		for _, projection := range shoptest.Data[app.Status](shop.Admin.Get("/api-admin/v1/status")).Projections {
			assert.Contains(t, started.Names, projection.Name)
		}
		done := awaitReplay(t, shop.Admin, projections.Done)
		assert.GreaterOrEqual(t, done.Position, started.Head)
		requireOneGeneration(t, shop, 2)

		requireVerified(t, shop)
		traffic.end(t, shop)
		requireOneGeneration(t, shop, 2)
		var ranked int64
		require.NoError(t, shop.App.ModelDB.Get(t.Context(), &ranked, "SELECT COUNT(*) FROM mv_product_rank_weekly"))
		assert.EqualValues(t, 2, ranked)
	})
}

func TestARebuildKilledHalfWayGoesUnnoticedAndCanBeRunAgain(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		stockForReplay(shop)
		padForReplay(shop, 70)
		shop.CatchUp()
		traffic := startReplayTraffic(t, shop)

		command := shop.Command("rebuild")
		exited, err := servers.Spawn(command)
		require.NoError(t, err)
		shoptest.Eventually(t, "some of the new generation is stored", func() bool {
			var stored int
			require.NoError(t, shop.App.ModelDB.Get(t.Context(), &stored, "SELECT COUNT(*) FROM checkpoints WHERE live = 0 AND position > 0"))
			return stored > 0
		})
		require.NoError(t, command.Process.Kill())
		<-exited
		awaitReplay(t, shop.Admin, projections.Interrupted)
		assert.Contains(t, generationsOf(shop), int64(1))
		assert.Contains(t, shop.CLI("status").OK().Stdout, "interrupted")

		assert.Contains(t, shop.CLI("rebuild").OK().Stdout, "Rebuilt state, metrics")
		assert.NotContains(t, generationsOf(shop), int64(1))
		requireVerified(t, shop)
		traffic.end(t, shop)
	})
}

func TestVerifyNamesWhatWasPlantedAndRebuildMendsIt(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop, today := withoutSchedule(shoptest.New(t, setup)).Start(), replayToday(t)
		stockForReplay(shop)
		shop.CatchUp()
		before := repliesAfterReplay(t, shop, today)

		tamper(t, shop.App, shop.App.ModelDB,
			"UPDATE {products} SET price = 1 WHERE id = 2",
			"DELETE FROM {orders} WHERE id = 3",
			"INSERT INTO {likes} VALUES (77, 1, 5)",
			"DELETE FROM {metrics_runs} WHERE bucket = 2020050119",
			"UPDATE {metrics_runs} SET tallies = x'0602000000' WHERE bucket = 20200501",
			"UPDATE {metrics_runs} SET tallies = x'ff' WHERE bucket = 2020050120")
		tamper(t, shop.App, shop.App.LogDB, "UPDATE decision_state SET value = '9' WHERE name = 'last-id/order'")
		planted := []string{
			"products, id=2: has price=1; the log gives price=200",
			"orders, id=3: missing; the log gives user_id=",
			"likes, user_id=77 product_id=1: extra, with position=5",
			"metrics_runs, bucket 2020050119 product 3: missing; the log gives views=0 likes=0 units=1 revenue=300",
			"metrics_runs, bucket 20200501 product 3: has views=1 likes=0 units=0 revenue=0; the log gives views=0",
			"metrics_runs, bucket 2020050120: has unreadable tallies",
			`decision_state, name="last-id/order": has value="9"; the log gives value="3"`,
		}
		if client := shop.App.Redis; client != nil {
			ctx := t.Context()
			require.NoError(t, client.ZAddXX(ctx, "ranking:all:"+today, redis.Z{Score: -9e6, Member: "0000000000000001"}).Err())
			// Sizes stay as they were, or the projections would notice by themselves.
			_, err := client.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
				pipe.SRem(ctx, "coupon:holders:1", 2)
				pipe.SAdd(ctx, "coupon:holders:1", 99)
				return nil
			})
			require.NoError(t, err)
			second := client.XRange(ctx, "sse:events:2", "-", "+").Val()[1].ID
			require.NoError(t, client.XDel(ctx, "sse:events:2", second).Err())
			planted = append(planted, "ranking:all:"+today+", product 1: has score=9; the log gives score=3",
				"coupon:holders:1, user 2: missing", "coupon:holders:1, user 99: extra", "sse:events:2, entry "+second+": missing")
		}

		found := shop.CLI("verify").Fails(1, "shopstream rebuild metrics catalog")
		for _, line := range planted {
			assert.Contains(t, found.Stdout, line)
		}
		assert.Regexp(t, `inbox +\d+ +\d+ +ok`, found.Stdout)
		shop.CLI("verify", "inbox").OK()
		shop.CLI("verify", "nothing").Fails(2, "metrics")

		// No server is needed.
		shop.Stop()
		shop.CLI("rebuild").OK()
		assert.NotContains(t, shop.CLI("verify").OK().Stdout, "skipped")
		assert.Equal(t, before, repliesAfterReplay(t, shop.Start(), today))
		requireVerified(t, shop)
	})
}

func TestAWrongScoreInRedisIsMendedByRebuildingTheBoardsAlone(t *testing.T) {
	t.Parallel()
	shop, key := shoptest.New(t, shoptest.Full).Start(), "ranking:all:"+replayToday(t)
	shop.Server.Post("events", batchOf(object{"type": "view", "productId": 7})).OK()
	shop.CatchUp()
	shoptest.Eventually(t, "Redis has the view", func() bool { return shop.App.Redis.ZCard(t.Context(), key).Val() == 1 })
	require.NoError(t, shop.App.Redis.ZIncrBy(t.Context(), key, -1, "0000000000000007").Err())
	assert.Contains(t, shop.CLI("verify", "boards").Fails(1, "rebuild boards").Stdout, "has score=0.100001; the log gives score=0.1")
	shop.CLI("rebuild", "boards").OK()
	assert.Regexp(t, `boards +\d+ +2 +ok`, shop.CLI("verify", "boards").OK().Stdout)
	assert.Equal(t, []int64{1}, slices.Compact(generationsOf(shop)))
}

func TestRepliesAreTheSameAfterEveryReadTableAndRedisAreLost(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop, today := withoutSchedule(shoptest.New(t, setup)).Start(), replayToday(t)
		stream := shop.Customer("early").Stream("notifications/subscribe")
		start := stream.Expect("connect").ID
		shop.Server.Post("notifications", object{"customerIds": []string{"early"}, "type": "HELLO", "title": "Early"}).OK()
		notification := stream.Next()
		stockForReplay(shop)
		padForReplay(shop, 20)
		before := repliesAfterReplay(t, shop, today)
		lastPad := string(shop.Public.Get("rankings?date=20210101").OK().Body)
		shop.Stop()

		opened, err := app.Open(t.Context(), shop.Config)
		require.NoError(t, err)
		drops := []string{"DROP TABLE checkpoints", "DROP TABLE read_tables", "DROP TABLE projection_troubles", "DROP TABLE replays"}
		for _, model := range opened.Models.Models() {
			for _, table := range model.Tables {
				drops = append(drops, "DROP TABLE "+table.Ref())
			}
		}
		tamper(t, opened, opened.ModelDB, drops...)
		if opened.Redis != nil {
			require.NoError(t, opened.Redis.FlushAll(t.Context()).Err())
		}
		require.NoError(t, opened.Close())

		// With nobody projecting yet, a read is refused. From then on it is refused or right.
		shop.Roles = []app.Role{app.RoleAPI}
		shop.Start().Public.Get("products/1").Refused(503, "projection-behind")
		shop.App.Start(app.RoleProject)
		shoptest.Eventually(t, "the ranking is back", func() bool {
			reply := shop.Public.Get("rankings?date=20210101")
			require.True(t, reply.Status == 503 || string(reply.Body) == lastPad, reply)
			return reply.Succeeded()
		})
		assert.Equal(t, before, repliesAfterReplay(t, shop, today))
		stream = shop.Customer("early").With("Last-Event-ID", start).Stream("notifications/subscribe")
		stream.Expect("connect")
		assert.Equal(t, notification, stream.Next())
		requireVerified(t, shop)
	})
}

func TestLostDecisionStateIsRebuilt(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup).Start()
		stockForReplay(shop)
		tamper(t, shop.App, shop.App.LogDB, "DELETE FROM decision_state")
		shop.Stop()
		assert.True(t, strings.HasPrefix(shop.CLI("rebuild").OK().Stdout, "Rebuilt state"))
		requireVerified(t, shop.Start())
		shop.Customer("ann").Post("coupons/1/issue", nil).Refused(409, "already-issued")
	})
}

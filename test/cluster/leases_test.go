//go:build unix

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/projections/metrics"
	"shopstream/readapi"
	"shopstream/test/shoptest"
)

func TestProcessesThatStartTogetherMakeOneShop(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup, func(c *app.Config) { c.Keys = web.Keys{} })
		shoptest.Binary(t)
		all := []*shoptest.Shop{shop, shop.Beside(), shop.Beside(), shop.Beside()}
		var starting sync.WaitGroup
		for _, process := range all {
			starting.Go(func() { process.Spawn() })
		}
		starting.Wait()

		// The generated key, and a token from one process, open all of them.
		server := strings.TrimSpace(shop.CLI("keys", "server").OK().Stdout)
		token := shoptest.Data[struct{ Token string }](shop.Public.Bearer(server).With("X-Customer-Id", "ann").Post("tokens", object{})).Token
		for _, process := range all {
			process.Public.Bearer(token).Get("orders").OK()
		}

		_, db, err := app.OpenLog(t.Context(), shop.Config)
		require.NoError(t, err)
		defer db.Close()
		var versions []int
		require.NoError(t, db.Select(t.Context(), &versions, "SELECT version_id FROM schema_versions ORDER BY version_id"))
		require.NotEmpty(t, versions)
		require.Equal(t, slices.Compact(slices.Clone(versions)), versions, "each migration ran once")
		require.Equal(t, 1, strings.Count(shop.CLI("events").OK().Stdout, "ShopOpened"))
	})
}

func TestASurvivorTakesOverFromAKilledAndFromAFrozenWorker(t *testing.T) {
	t.Parallel()
	api := shoptest.New(t, shoptest.Full)
	api.Roles = []app.Role{app.RoleAPI}
	api.Start()
	views := 0
	// The API process projects nothing, so progress shows that a worker holds each lease.
	awaitProjected := func() {
		views += 10
		write := addViews(api, 1, 10)
		awaitBoards(t, api.Redis, write)
		shoptest.Eventually(t, "the metrics are projected", func() bool {
			return int64(api.App.Models.Live(metrics.Model).Position) >= positionOf(write)
		})
	}
	worker := func() *shoptest.Process { return api.Beside().Spawn("--roles", "project,schedule") }

	first := worker()
	awaitProjected()
	second := worker()
	first.Kill()
	awaitProjected()

	third := worker()
	require.NoError(t, second.Signal(syscall.SIGSTOP))
	awaitProjected()
	require.NoError(t, second.Signal(syscall.SIGCONT))
	awaitProjected()

	// The one that lost its leases asks for them again.
	third.Kill()
	awaitProjected()
	var counted int64
	day := api.App.Calendar().Day(domain.InstantOf(time.Now()))
	for _, date := range []domain.Day{day - 1, day} {
		for _, item := range shoptest.Data[readapi.Ranking](api.Admin.Get(fmt.Sprint("rankings?date=", date))).Items {
			counted += *item.Views
		}
	}
	require.EqualValues(t, views, counted)
	api.CLI("verify").OK()
}

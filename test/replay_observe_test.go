package test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/app"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestStatusAndMetricsShowLagFromAnyProcess(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2026-03-10T12:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option)
		shop.Roles = []app.Role{app.RoleProject}
		shop.Start().CatchUp()
		assert.Contains(t, string(shop.Admin.Get("/metrics").OK().Body), `shopstream_projection_lag_events{projection="metrics"} 0`)

		shop.Roles = []app.Role{app.RoleAPI}
		shop.Restart()
		shop.Public.Stream("rankings/live")
		shop.Server.Post("events", batchOf(object{"type": "view", "sku": "mug"}, object{"type": "view", "sku": "mug"})).OK()
		clock.Advance(90 * time.Second)
		status := shoptest.Data[app.Status](shop.Admin.Get("/api-admin/v1/status"))
		assert.Equal(t, app.ProjectionStatus{Name: "metrics", Position: 2, Lag: 2, LagSeconds: 90, Version: 1, Generation: 1}, status.Projections[0])

		scraped := string(shop.Admin.Get("/metrics").OK().Body)
		for _, line := range []string{
			`shopstream_projection_lag_events\{projection="metrics"\} 2`, `shopstream_projection_lag_seconds\{projection="metrics"\} 90`,
			`shopstream_head_position 4`, `shopstream_database_up 1`, `shopstream_batch_events_count [1-9]`, `shopstream_commit_seconds_count [1-9]`,
			`shopstream_queue_events\{lane=`, `shopstream_shed_total\{lane=`, `shopstream_cache_lookups_total\{`, `shopstream_streams [1-9]`,
			`shopstream_request_seconds_count\{route="POST /api/v1/events"\} [1-9]`, `go_goroutines`,
		} {
			assert.Regexp(t, "(?m)^"+line, scraped)
		}

		for _, path := range []string{"/metrics", "/debug/pprof/heap", "/api-admin/v1/status", "/api-admin/v1/events"} {
			shop.Public.Get(path).Is(401)
			shop.Server.Get(path).Is(403)
		}
		assert.Contains(t, string(shop.Admin.Get("/debug/pprof/goroutine?debug=1").OK().Body), "goroutine profile")
		assert.Equal(t, []byte{0x1f, 0x8b}, shop.Admin.Get("/debug/pprof/heap").OK().Body[:2])
		shop.Admin.Get("/debug/pprof/cmdline").Is(400)
	})
}

func TestEventsAreFoundByPositionTypeTimeAndEntity(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2026-03-10T12:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option)
		shop.Roles = []app.Role{app.RoleAPI}
		shop.Start()
		// 2 and 3 at 13:00, 4 and 5 at 14:00, 6 at 15:00 and 7 at 16:00.
		for _, product := range []int{7, 8, 7, 7} {
			clock.Advance(time.Hour)
			shop.Server.Post("events", batchOf(object{"type": "view", "productId": product})).OK()
		}
		for query, expected := range map[string][]domain.Position{
			"":                       {1, 2, 3, 4, 5, 6, 7},
			"from=3 to=5":            {3, 4, 5},
			"from=9":                 nil,
			"type=ProductDiscovered": {2, 4},
			"entity=product/7":       {2, 3, 6, 7},
			"entity=product/7 type=ActivityRecorded,ShopOpened":               {3, 6, 7},
			"since=2026-03-10T14:00:00+09:00 until=2026-03-10T16:00:00+09:00": {4, 5, 6},
			"since=2026-03-10T07:00:00.001Z":                                  nil,
			"until=2026-03-10T03:00:00Z":                                      nil,
		} {
			args, parameters := []string{"events"}, url.Values{"size": {"2"}}
			for _, pair := range strings.Fields(query) {
				name, value, _ := strings.Cut(pair, "=")
				args, parameters[name] = append(args, "--"+pair), []string{value}
			}
			var printed []domain.Position
			for line := range strings.Lines(shop.CLI(args...).OK().Stdout) {
				var event eventstore.Published
				require.NoError(t, json.Unmarshal([]byte(line), &event))
				printed = append(printed, event.Position)
			}
			assert.Equal(t, expected, printed, query)

			for _, order := range []string{"oldest", "newest"} {
				var paged []domain.Position
				for page := (app.EventPage{}); page.Items == nil || page.NextCursor != 0; {
					page = shoptest.Data[app.EventPage](shop.Admin.Get(fmt.Sprintf("/api-admin/v1/events?%s&order=%s&cursor=%d", parameters.Encode(), order, page.NextCursor)))
					for _, event := range page.Items {
						paged = append(paged, event.Position)
					}
				}
				if order == "newest" {
					slices.Reverse(paged)
				}
				assert.Equal(t, expected, paged, "%s, %s first", query, order)
			}
		}
		shop.CLI("events", "--type", "Viewed").Fails(2, "ProductViewed")
		shop.CLI("events", "--since", "yesterday").Fails(2, "--since")
		shop.Admin.Get("/api-admin/v1/events?type=Viewed").Refused(400, "invalid-field", "ProductViewed")

		follow := shop.Command("events", "--follow", "--entity", "product/8", "--type", "ActivityRecorded")
		out, err := follow.StdoutPipe()
		require.NoError(t, err)
		exited, err := servers.Spawn(follow)
		require.NoError(t, err)
		defer func() { _ = follow.Process.Kill(); <-exited }()
		lines := bufio.NewScanner(out)
		require.True(t, lines.Scan())
		assert.Contains(t, lines.Text(), `"position":5,`)
		shop.Server.Post("events", batchOf(object{"type": "view", "productId": 7}, object{"type": "like", "productId": 8})).OK()
		require.True(t, lines.Scan())
		assert.Contains(t, lines.Text(), `"position":9,`)
	})
}

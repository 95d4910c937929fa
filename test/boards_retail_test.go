package test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestRetailBoardsFromTheCommandLineAndOverHTTP(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(servers.SharedData(t, "online-retail"), "*.csv"))
	require.NoError(t, err)
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup, boardsIn("Europe/London"), func(config *app.Config) { config.Currency = "GBP" })
		shop.CLI(append([]string{"import"}, files...)...).OK()
		assert.Contains(t, shop.CLI("top", "--period", "monthly").OK().Stdout, "30 days before 2011-02-01 in Europe/London: 100 ranked")
		shop.CLI("snapshot", "--period", "weekly", "--from", "2010-12-07", "--to", "2010-12-08").OK()
		shop.Start().Admin.Post(snapshotsPath, object{"period": "weekly", "date": "20110119"}).OK()

		for _, c := range []struct {
			flags, path    string
			ranked         int
			top            []string
			units, revenue int64
		}{
			{"--period hourly --date 2010-12-01 --hour 12", "hourly?date=20101201&hour=12", 313, []string{"17021 420.0000", "21137 336.0000", "21154 140.0000"}, 600, 14400},
			{"--period weekly --date 2010-12-08", "weekly?date=20101208", 100, []string{"22423 9.7726", "DOT 9.6057", "21623 9.3832"}, 904, 1156463},
			{"--period weekly --date 2011-01-19", "weekly?date=20110119", 100, []string{"DOT 9.2128", "22423 9.0266", "POST 8.3358"}, 0, 0},
			{"--period monthly", "monthly?date=2011-02-01", 100, []string{"85123A 9.9636", "DOT 9.9023", "22423 9.7833"}, 5522, 1519196},
		} {
			board := shoptest.Data[readapi.Ranking](shop.Admin.Get("rankings/" + c.path + "&size=3"))
			var printed readapi.Ranking
			require.NoError(t, json.Unmarshal([]byte(shop.CLI(strings.Fields("top --json --size 3 "+c.flags)...).OK().Stdout), &printed))
			assert.Equal(t, board, printed)
			assert.Equal(t, c.ranked, board.TotalElements, c.path)
			var top []string
			for _, item := range board.Items {
				top = append(top, fmt.Sprintf("%s %.4f", item.SKU, item.Score))
			}
			require.Equal(t, c.top, top, c.path)
			if c.units != 0 {
				assert.Equal(t, []int64{c.units, c.revenue}, []int64{*board.Items[0].Units, int64(*board.Items[0].Revenue)})
			}
		}
	})
}

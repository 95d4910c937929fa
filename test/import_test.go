package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/projections"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func britishShop(config *app.Config) { config.TimeZone, config.Currency = "Europe/London", "GBP" }

func exportFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "export.csv")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// importSummary is the labelled lines that an import prints.
type importSummary map[string]string

func summaryOf(output shoptest.Output) importSummary {
	summary := importSummary{}
	for _, match := range regexp.MustCompile(`(?m)^ *(\S.*?)  +(.*)$`).FindAllStringSubmatch(output.OK().Stdout, -1) {
		summary[match[1]] = match[2]
	}
	return summary
}

func runImport(shop *shoptest.Shop, args ...string) importSummary {
	return summaryOf(shop.CLI(append([]string{"import"}, args...)...))
}

func (s importSummary) counts() string {
	return fmt.Sprintf("%s recorded, %s known, %s not scored, %s priced by default",
		s["Rows recorded"], s["Already known"], s["Not scored"], s["Priced by default"])
}

type importedBoard struct {
	TotalElements int
	Items         []struct {
		SKU, Name                        string
		Score                            float64
		LikeCount, Views, Units, Revenue int64
	}
}

func boardOn(shop *shoptest.Shop, date string) importedBoard {
	return shoptest.Data[importedBoard](shop.Admin.Get("rankings?size=100&date=" + date))
}

func topOn(t *testing.T, shop *shoptest.Shop, date string) (board importedBoard) {
	require.NoError(t, json.Unmarshal([]byte(shop.CLI("top", "--json", "--size", "100", "--date", date).OK().Stdout), &board))
	return board
}

func (b importedBoard) first(n int) (rows []string) {
	for _, item := range b.Items[:min(n, len(b.Items))] {
		rows = append(rows, fmt.Sprintf("%s %.1f (%d, %d)", item.SKU, item.Score, item.Units, item.Revenue))
	}
	return rows
}

func TestImportOfOnlineRetailGivesItsBoardsOnce(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(servers.SharedData(t, "online-retail"), "*.csv"))
	require.NoError(t, err)
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup, britishShop)
		first := runImport(shop, paths...)
		assert.Equal(t, "77628 recorded, 0 known, 0 not scored, 0 priced by default", first.counts())
		december, january := topOn(t, shop, "2010-12-01"), topOn(t, shop, "2011-01-18")
		assert.Equal(t, 1343, december.TotalElements)
		assert.Equal(t, []string{"17021 420.0 (600, 14400)", "85099B 389.2 (556, 93872)", "84029E 385.7 (551, 167055)"}, december.first(3))
		assert.Equal(t, 886, january.TotalElements)
		assert.Regexp(t, `^\[17003 504.0 \(.*?\) 71459 151.2 `, fmt.Sprint(january.first(2)))
		assert.ElementsMatch(t, []string{"84755", "84992"}, []string{january.Items[2].SKU, january.Items[3].SKU})

		monthly := shop.CLI("top", "--period", "monthly").OK().Stdout
		assert.Contains(t, monthly, "2011-02-01")
		assert.Regexp(t, `(?m)^1 +9\.9636 +\d+ +85123A `, monthly)

		head := shop.CLI("events").OK().Stdout
		again := runImport(shop, paths...)
		assert.Equal(t, "0 recorded, 77628 known, 0 not scored, 0 priced by default", again.counts())
		assert.Equal(t, first["Import id"], again["Import id"])
		assert.True(t, head == shop.CLI("events").OK().Stdout, "the second import appended events")

		shop.Start()
		assert.Equal(t, december, boardOn(shop, "2010-12-01"))
		assert.Equal(t, january, boardOn(shop, "2011-01-18"))
	})
}

func TestImportOfOTTONeedsOnlyItsSKUColumn(t *testing.T) {
	path := servers.SharedData(t, "otto/events.jsonl")
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup)
		assert.Equal(t, "810 recorded, 0 known, 52 not scored, 10 priced by default", runImport(shop, path, "--map", "sku=aid").counts())
		assert.Regexp(t, `^\[1343406 1.2 \(.*?\) 1425967 1.0 \(.*?\) 357461 0.9 `, fmt.Sprint(topOn(t, shop, "2022-08-02").first(3)))
	})
}

const januaryExport = `Order,Date,SKU,Name,Type,Qty,Price
1,2024-01-02 09:00,mug,Mug,order,2,3.50
1,2024-01-02 09:00,mug,Mug,order,2,3.50
2,2024-01-02 10:00,pen,Pen,order,5,1
3,2024-01-02 11:00,pen,Pen,refund,1,1
,2024-01-02 12:00,mug,Mug,like,,
,2024-01-02 12:00,cap,Cap,view,,
`

func TestImportUndoAndImportAgainGiveTheBoardsOfOneImport(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		board := func() importedBoard { return topOn(t, shop, "2024-01-02") }
		rebuild := func() {
			require.NoError(t, shop.App.Models.Rebuild(t.Context(), projections.Job{State: true, Models: shop.App.Models.Models()}))
		}
		shop.Server.Post("events", batchOf(object{"type": "view", "sku": "hat", "occurredAt": "2024-01-02T08:00:00Z"})).OK()
		before, path := board(), exportFile(t, januaryExport)
		id := runImport(shop, path)["Import id"]
		once := board()
		require.Equal(t, []string{"mug 3.0 (4, 1400)", "pen 2.8 (4, 400)"}, once.first(2))

		for range 2 {
			assert.Equal(t, "6", runImport(shop, "--undo", id)["Rows taken back"])
			assert.Equal(t, "0", runImport(shop, "--undo", id)["Rows taken back"])
			assert.Equal(t, before, board())
			rebuild()
			assert.Equal(t, "6 recorded, 0 known, 0 not scored, 0 priced by default", runImport(shop, path).counts())
			assert.Equal(t, "0 recorded, 6 known, 0 not scored, 0 priced by default", runImport(shop, path).counts())
			assert.Equal(t, once, board())
		}
		rebuild()
		assert.Equal(t, once, board())
		shop.CLI("import", "--undo", "0123").Fails(1, `no import with the id "0123"`)
	}, britishShop)
}

func TestImportOfACorrectedFileReplacesEventsAndNames(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		const header = "event_id,date,sku,name,qty,price\n"
		shop.Server.Post("events", batchOf(
			object{"eventId": "e0", "type": "order", "sku": "pen", "name": "Pen", "unitPrice": 100, "occurredAt": "2024-01-02T00:00:00Z"},
		)).OK()
		wrong := runImport(shop, exportFile(t, header+"e0,2024-01-02,pen,,1,1.00\ne1,2024-01-02,mug,Mgu,20,3.50\ne2,2024-01-02,pen,Biro,1,1\n"))
		assert.Equal(t, "2 recorded, 1 known, 0 not scored, 0 priced by default", wrong.counts())

		corrected := exportFile(t, header+"e1,2024-01-02,mug,Mug,3,3.50\ne2,2024-01-02,pen,Biro,1,1\ne3,2024-01-02,mug,Cup,1,3.50\n")
		head := shop.CatchUp()
		shop.CLI("import", corrected).Fails(1, `line 2: event "e1"`, "different content", "nothing was stored")
		assert.Equal(t, head, shop.CatchUp())

		runImport(shop, "--undo", wrong["Import id"])
		runImport(shop, corrected)
		board := topOn(t, shop, "2024-01-02")
		require.Equal(t, []string{"mug 2.8 (4, 1400)", "pen 1.4 (2, 200)"}, board.first(9))
		assert.Equal(t, []string{"Mug", "Pen"}, []string{board.Items[0].Name, board.Items[1].Name})
	}, britishShop)
}

func TestImportRefusesAFileThatWouldCountTwiceUnderAnotherReading(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop, path := shoptest.New(t, setup), exportFile(t, "sku,qty,date\nmug,1,01/02/2024\n")
		id := runImport(shop, path, "--date-order", "month-first")["Import id"]
		shop.CLI("import", path, "--date-order", "day-first").Fails(1, "would count twice", "--undo "+id)
		runImport(shop, "--undo", id)
		runImport(shop, path, "--date-order", "day-first")
		assert.Empty(t, topOn(t, shop, "2024-01-02").Items)
		assert.Len(t, topOn(t, shop, "2024-02-01").Items, 1)
	})
}

func TestImportAndUndoGoOnAfterBeingKilled(t *testing.T) {
	const rows = 30_000
	var text strings.Builder
	text.WriteString("sku,qty,price,time\n")
	for i := range rows {
		fmt.Fprintf(&text, "S%d,1,0.50,%d\n", i%3, 1704153600+i*7919%5000)
	}
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		killPartWay := func(args ...string) {
			start, command := shop.CatchUp(), shop.Command(args...)
			exited, err := servers.Spawn(command)
			require.NoError(t, err)
			shoptest.Eventually(t, "a batch is stored", func() bool {
				head, err := shop.App.LatestHead(t.Context())
				return err == nil && head > start
			})
			require.NoError(t, command.Process.Kill())
			<-exited
			require.Less(t, shop.CatchUp(), start+domain.Position(rows))
		}
		path := exportFile(t, text.String())
		whole := []string{"S0 7000.0 (10000, 500000)", "S1 7000.0 (10000, 500000)", "S2 7000.0 (10000, 500000)"}

		killPartWay("import", path)
		rest := runImport(shop, path)
		recorded, _ := strconv.Atoi(rest["Rows recorded"])
		assert.Less(t, recorded, rows)
		assert.Equal(t, strconv.Itoa(rows-recorded), rest["Already known"])
		assert.ElementsMatch(t, whole, topOn(t, shop, "2024-01-02").first(9))

		killPartWay("import", "--undo", rest["Import id"])
		runImport(shop, path)
		assert.ElementsMatch(t, whole, topOn(t, shop, "2024-01-02").first(9))

		killPartWay("import", "--undo", rest["Import id"])
		runImport(shop, "--undo", rest["Import id"])
		assert.Empty(t, topOn(t, shop, "2024-01-02").Items)
	}, britishShop)
}

func TestImportOfOverlappingExportsCanBeReadAsSoonAsItReturns(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		row := fmt.Sprintf("mug,1,%d\n", time.Now().UnixMilli())
		first := shop.CLIWithInput(strings.NewReader("sku,qty,ts\n"+row+row), "import", "-")
		assert.Contains(t, first.Stderr, "recording")
		assert.Equal(t, "2 recorded, 0 known, 0 not scored, 2 priced by default", summaryOf(first).counts())
		second := runImport(shop, exportFile(t, "SKU,Qty,TS\n"+row+row+row))
		assert.Equal(t, "1 recorded, 2 known, 0 not scored, 1 priced by default", second.counts())
		assert.Equal(t, []string{"mug 2.1 (3, 0)"}, boardOn(shop, second["Dates"][:10]).first(9))
	})
}

func TestImportCreatesNoShopUntilItsFilesAreGood(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup)
		good, bad := exportFile(t, januaryExport), exportFile(t, "sku,qty,date\nhat,1,2024-01-03\nhat,many,2024-01-03\n")
		shop.CLI("import", good).Fails(1, "line 2, column Price", "--currency")
		shop.CLI("import", good, bad, "--currency", "GBP").Fails(1, `line 3, column qty: "many" is not a number`, "--skip-bad")
		dry := shop.CLI("import", good, "--currency", "GBP", "--dry-run")
		assert.Equal(t, "2024-01-02 09:00 to 2024-01-02 12:00 in Asia/Seoul", summaryOf(dry)["Dates"])
		assert.Contains(t, dry.Stdout, "sku=SKU, name=Name, price=Price")
		assert.Regexp(t, `2024-01-02 09:00:00 +order +mug +2 +7.00 +Mug`, dry.Stdout)
		for _, call := range [][]string{{}, {good, "--undo", "1"}, {good, "--map", "colour=1"}, {good, "--type", "gift"}, {good, "--decimal", "dot"}} {
			shop.CLI(append([]string{"import"}, call...)...).Fails(2)
		}
		shop.CLI("top").Fails(1, "no shop")

		rejects := filepath.Join(t.TempDir(), "rejects.csv")
		summary := runImport(shop, good, bad, "--currency", "GBP", "--skip-bad", "--rejects", rejects)
		assert.Equal(t, []string{"7", "1"}, []string{summary["Rows recorded"], summary["Skipped as bad"]})
		written, err := os.ReadFile(rejects)
		require.NoError(t, err)
		assert.Contains(t, string(written), "hat,many,2024-01-03")

		fixed := exportFile(t, "sku,qty,date\nhat,1,2024-01-03\nhat,4,2024-01-03\n")
		for _, args := range [][]string{{fixed, "--dry-run"}, {fixed}} {
			assert.Equal(t, "1 recorded, 1 known, 0 not scored, 1 priced by default", runImport(shop, args...).counts())
		}
	})
}

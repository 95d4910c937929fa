package kafka

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"

	"shopstream/commands/kafkain"
	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// retail is the invoices as lines for the console producer, and what they add up to.
type retail struct {
	lines     []string
	rows, bad int
	// units are by date and SKU.
	units map[string]map[string]int64
}

func readRetail(t *testing.T) *retail {
	files, err := filepath.Glob(filepath.Join(servers.SharedData(t, "online-retail"), "*.csv"))
	require.NoError(t, err)
	r := &retail{units: map[string]map[string]int64{}}
	for _, name := range files {
		file, err := os.Open(name)
		require.NoError(t, err)
		rows, err := csv.NewReader(file).ReadAll()
		require.NoError(t, errors.Join(err, file.Close()))
		var lines []object
		for i, row := range rows[1:] {
			invoice, sku, at := row[0], row[1], row[4]
			quantity, _ := strconv.ParseInt(row[3], 10, 64)
			price, _ := strconv.ParseFloat(row[5], 64)
			if r.units[at[:10]] == nil {
				r.units[at[:10]] = map[string]int64{}
			}
			r.units[at[:10]][sku] += quantity
			r.rows++
			lines = append(lines, object{"sku": sku, "quantity": quantity, "unitPrice": int64(math.Round(price * 100))})
			if i+2 == len(rows) || rows[i+2][0] != invoice {
				r.addOrder(t, invoice, at, lines)
				lines = nil
			}
		}
	}
	return r
}

// addOrder mixes in repeats, other shapes, and bad records of which some lines are good.
func (r *retail) addOrder(t *testing.T, invoice, at string, lines []object) {
	add := func(value any) {
		data, err := json.Marshal(value)
		require.NoError(t, err)
		r.lines = append(r.lines, fmt.Sprintf("%s\t%s\n", invoice, data))
	}
	// London keeps UTC in winter.
	placed, err := time.Parse(time.DateTime, at)
	require.NoError(t, err)
	n := len(r.lines)
	record := object{"eventId": fmt.Sprint(invoice, "-", n), "eventType": "ORDER_PLACED", "occurredAt": placed, "lines": lines}
	switch n % 10 {
	case 0:
		add(record)
	case 3:
		record["occurredAt"], record["payload"], record["lines"] = placed.UnixMilli(), object{"lines": lines}, nil
	case 4:
		add(object{"eventType": "ORDER_PLACED", "occurredAt": placed, "lines": append(slices.Clone(lines), object{"quantity": 1})})
		r.lines = append(r.lines, invoice+"\t{\"eventId\":\n")
		r.bad += 2
	}
	add(record)
}

func TestRetailBoardsSurviveARebalanceAKillAndABrokerRestart(t *testing.T) {
	data, o := readRetail(t), newOutside(t)
	o.Partitions = 4
	shop := shoptest.New(t, shoptest.Full, o.option, func(c *app.Config) { c.TimeZone, c.Currency = "Europe/London", "GBP" })
	shop.Roles = []app.Role{app.RoleAPI, app.RoleProject}
	shop.Start()
	o.create(o.OrderTopic, nil)
	consumer := append(o.flags(), "--roles", "kafka")
	first := shop.Beside().Spawn(consumer...)

	input, feed := io.Pipe()
	var producing sync.WaitGroup
	defer producing.Wait()
	defer feed.Close()
	producing.Go(func() {
		defer input.Close()
		o.ConsoleProduce(o.OrderTopic, input, "parse.key=true")
	})
	quarters := slices.Collect(slices.Chunk(data.lines, len(data.lines)/4+1))
	// Each fault strikes once a quarter has begun to reach the log.
	during := func(quarter int, fault func()) {
		before := shop.App.KnownHead()
		var feeding sync.WaitGroup
		defer feeding.Wait()
		feeding.Go(func() { _, _ = io.WriteString(feed, strings.Join(quarters[quarter], "")) })
		shoptest.Eventually(t, "the quarter is being read", func() bool { return shop.App.KnownHead() > before+1000 })
		fault()
	}
	during(0, func() { shop.Beside().Spawn(consumer...) })
	o.with(func(_ sarama.Client, admin sarama.ClusterAdmin) {
		shoptest.Eventually(t, "the group has two members", func() bool {
			groups, err := admin.DescribeConsumerGroups([]string{o.Group})
			return err == nil && groups[0].State == "Stable" && len(groups[0].Members) == 2
		})
	})
	o.awaitRead(o.OrderTopic)
	during(1, first.Kill)
	o.awaitRead(o.OrderTopic)
	during(2, func() {
		o.Stop()
		awaitHealth(t, shop, "kafka")
		recordViews(shop, 100)
		o.Start()
	})
	during(3, func() {})
	require.NoError(t, feed.Close())
	producing.Wait()
	o.awaitRead(o.OrderTopic)
	awaitHealth(t, shop)

	ranking := func(date string) readapi.Ranking {
		return shoptest.Data[readapi.Ranking](shop.Admin.Get("rankings?size=100&date=" + date))
	}
	top := func(date string, count int) (rows []string) {
		for _, item := range ranking(date).Items[:count] {
			rows = append(rows, fmt.Sprint(item.SKU, " ", item.Score))
		}
		return rows
	}
	require.Equal(t, []string{"17021 420", "85099B 389.2", "84029E 385.7"}, top("2010-12-01", 3))
	require.Equal(t, "0 0 556 93872", board(shop, "2010-12-01")["85099B"])
	// Ties go by product id, and ids by the order in which the partitions were read.
	require.Equal(t, []string{"17003 504", "71459 151.2"}, top("2011-01-18", 2))
	require.Subset(t, top("2011-01-18", 10), []string{"84755 100.8", "84992 100.8"})
	require.Equal(t, []int{1343, 886}, []int{ranking("2010-12-01").TotalElements, ranking("2011-01-18").TotalElements})
	for date, units := range data.units {
		maps.DeleteFunc(units, func(_ string, sold int64) bool { return sold <= 0 })
		day := ranking(date)
		require.Equal(t, len(units), day.TotalElements, date)
		for _, item := range day.Items {
			require.Equal(t, units[item.SKU], *item.Units, "%s on %s", item.SKU, date)
		}
	}
	var facts int
	require.NoError(t, shop.App.LogDB.Get(t.Context(), &facts, "SELECT COUNT(*) FROM events WHERE type = 'ActivityRecorded'"))
	require.Equal(t, data.rows+100, facts)
	require.Equal(t, data.bad, shoptest.Data[web.Page[kafkain.DeadLetter]](shop.Admin.Get(lettersPath)).TotalElements)

	// The relay went through the same kill and restart.
	o.requireRelayed(shop)
}

package files

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"shopstream/commands/files/spool"
)

func TestWhichRowsOfTwoFilesAreTheSame(t *testing.T) {
	for name, c := range map[string]struct {
		header, first, second string
		want                  int
	}{
		"equal rows of one file all count": {"sku,qty,date", "A,1,2024-01-02\nA,1,2024-01-02", "A,1,2024-01-02", 2},
		"a longer export adds the rest":    {"sku,qty,date", "A,1,2024-01-02", "A,1,2024-01-02\nB,1,2024-01-03\nA,1,2024-01-02", 3},
		"two invoices":                     {"invoice,sku,qty,date", "1,A,1,2024-01-02", "2,A,1,2024-01-02", 2},
		"two sessions":                     {"session,sku,type,date", "1,A,view,2024-01-02", "2,A,view,2024-01-02", 2},
		"two stores":                       {"store,invoice,sku,qty,date", "N,1,A,1,2024-01-02", "S,1,A,1,2024-01-02", 2},
		"two prices":                       {"sku,qty,date,price", "A,1,2024-01-02,1", "A,1,2024-01-02,2", 2},
		"a customer filled in later":       {"invoice,customer,sku,qty,date", "1,,A,1,2024-01-02", "1,7,A,1,2024-01-02", 1},
		"a product renamed":                {"sku,name,qty,date", "A,Mug,1,2024-01-02", "A,Cup,1,2024-01-02", 1},
		"one event id":                     {"eventId,sku,qty", "e,A,1\ne,A,1", "e,A,1", 1},
		"two event ids":                    {"eventId,sku,qty,date", "e,A,1,2024-01-02", "f,A,1,2024-01-02", 2},
		"no dates, other rows":             {"sku,qty", "A,1", "A,1\nB,1", 3},
		"no dates, the same rows":          {"sku,qty", "A,1\nB,1\nA,1", "B,1\nA,1\nA,1", 3},
		"no dates, but order numbers":      {"order,sku,qty", "1,A,1", "1,A,1\n2,A,1", 2},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := c.header+"\n"+c.first, c.header+"\n"+c.second
			_, together := read(t, london(), first, second)
			assert.Len(t, together, c.want)

			_, firstKeys := read(t, london(), first)
			_, secondKeys := read(t, london(), second)
			assert.ElementsMatch(t, together, slices.Compact(slices.Sorted(slices.Values(append(firstKeys, secondKeys...)))))
		})
	}
}

// Logs hold these keys. If this test has to change, every file imported so far would count again.
func TestKeysNeverChange(t *testing.T) {
	_, keys := read(t, london(), sales+"1001,007,,3,2024-01-02 09:30:00,2.55\n", "sku,qty\nA,1\n")
	assert.Equal(t, []string{
		"5a5d9fe2ce69bcc73b455a7a9d4002a0B9EPVOMED6UCEEQ5B9T0",
		"066CJ0H9O1KJQTFMTCGE97PNL7EJU", "066CJ0H9O1KJQTFMTCGE97PNL7EJU.2", "066G7UO902J4A4SHVSBAQNARLVETU",
	}, keys)
}

func TestEachRowCountsAsOftenAsInTheFileThatHasItMost(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var contents []string
		most := map[string]int{}
		for _, skus := range rapid.SliceOfN(rapid.SliceOf(rapid.IntRange(1, 6)), 1, 4).Draw(rt, "files") {
			var text strings.Builder
			counts := map[string]int{}
			for _, sku := range skus {
				fmt.Fprintf(&text, "%d,1,2024-01-0%d\n", sku, 1+sku%2)
				counts[fmt.Sprint(sku)]++
			}
			for sku, n := range counts {
				most[sku] = max(most[sku], n)
			}
			contents = append(contents, "sku,qty,date\n"+text.String())
		}
		a := &Activity{options: london(), spool: spool.New(300)}
		defer func() { require.NoError(rt, a.Close()) }()
		require.NoError(rt, a.check(t.Context(), write(t, contents...)))
		got, keys := map[string]int{}, map[string]bool{}
		for row, err := range a.facts() {
			require.NoError(rt, err)
			require.Equal(rt, row.repeat, keys[row.rowKey])
			if keys[row.rowKey] = true; !row.repeat {
				got[row.SKU]++
			}
		}
		require.Equal(rt, most, got)
	})
}

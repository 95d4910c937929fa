package files

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFileIsReadToItsLimitsAndNoFurther(t *testing.T) {
	keys := func(n int) string {
		var object strings.Builder
		for i := range n - 2 {
			fmt.Fprintf(&object, `,"k%d":1`, i)
		}
		return `{"sku":"A","qty":1` + object.String() + "}\n"
	}
	wide := func(start, end string) func(int) string {
		return func(n int) string { return start + strings.Repeat("x", n-len(start)-len(end)) + end }
	}
	for name, limit := range map[string]struct {
		file          func(n int) string
		most, farOver int
		refusal       string
	}{
		"a CSV row":   {wide("sku,qty,note\nA,1,", "\n"), 1 << 20, 32 << 20, "line 2: the row is longer than 1 MiB"},
		"a JSON line": {wide(`{"sku":"A","qty":1,"note":"`, "\"}\n"), 1 << 20, 32 << 20, "longer than 1 MiB"},
		"a JSON item": {wide(`[{"sku":"A","qty":1,"note":"`, `"}]`), 1 << 20, 32 << 20, "longer than 1 MiB"},
		"JSON keys":   {keys, 2000, 50_000, "more than 2000 different keys"},
		"title rows":  {func(n int) string { return strings.Repeat("Report\n", n) + "sku,qty\nA,1\n" }, 49, 1e6, "no column holds the SKU"},
	} {
		t.Run(name, func(t *testing.T) {
			rows, _ := read(t, london(), limit.file(limit.most))
			assert.Equal(t, []string{"now order A 1 -"}, rows)

			// Zipped, the file is small however far over it is.
			zipped := gzipped(limit.file(limit.farOver))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := check(t, london(), zipped)
			runtime.ReadMemStats(&after)
			assert.ErrorContains(t, err, limit.refusal)
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<20))
		})
	}
}

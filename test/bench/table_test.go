package bench

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// result is one row of the table. A figure that was not measured is zero.
type result struct {
	work, unit                      string
	full, embedded, baseline, limit float64
}

// results are printed as one table when the benchmarks end.
var results []result

// measure gives the median of three runs of each. The runs take turns, so that a slow spell falls on all alike.
// A nil run gives zero.
func measure(runs ...func() float64) []float64 {
	rounds := 3
	if testing.Short() {
		rounds = 1
	}
	figures := make([][]float64, len(runs))
	for range rounds {
		for i, run := range runs {
			figure := 0.0
			if run != nil {
				figure = run()
			}
			figures[i] = append(figures[i], figure)
		}
	}
	medians := make([]float64, len(runs))
	for i := range figures {
		slices.Sort(figures[i])
		medians[i] = figures[i][rounds/2]
	}
	return medians
}

// report takes the figures of the full set-up, the embedded one, the baseline and the limit, as far as there are any.
func report(b *testing.B, work, unit string, figures ...float64) {
	figures = append(figures, 0, 0, 0)
	r := result{work, unit, figures[0], figures[1], figures[2], figures[3]}
	results = append(results, r)
	b.ReportMetric(0, "ns/op")
	fmt.Println(r)
}

func (r result) String() string {
	number := func(figure float64) string {
		switch {
		case figure == 0:
			return ""
		case figure < 100:
			return fmt.Sprintf("%.2f", figure)
		}
		return message.NewPrinter(language.English).Sprintf("%.0f", figure)
	}
	var times, share string
	if r.baseline != 0 {
		ratio := r.full / r.baseline
		if r.unit == "ms" {
			ratio = 1 / ratio
		}
		times = fmt.Sprintf("%.1f×", ratio)
	}
	if r.limit != 0 {
		share = fmt.Sprintf("%.0f%%", 100*r.full/r.limit)
	}
	cells := []string{r.work, r.unit, number(r.full), number(r.embedded), number(r.baseline), number(r.limit), times, share}
	return "| " + strings.Join(cells, " | ") + " |"
}

func printTable() {
	if len(results) == 0 {
		return
	}
	fmt.Printf("\n%d cores, %s, seed %d\n\n", runtime.NumCPU(), runtime.Version(), seed)
	fmt.Println("| Work | Unit | Full | Embedded | Baseline | Limit | Against the baseline | Of the limit |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|")
	for _, r := range results {
		fmt.Println(r)
	}
}

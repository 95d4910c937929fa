// Package bench measures shopstream beside the conventional design and beside the bare operation, in one run.
// `make bench` runs it all. Each figure is a median of three, and each run checks its totals.
package bench

import (
	"testing"

	"shopstream/test/servers"
)

func TestMain(m *testing.M) { servers.Main(tabled{m}) }

// tabled prints the table once all benchmarks have run.
type tabled struct{ *testing.M }

func (m tabled) Run() int {
	defer printTable()
	return m.M.Run()
}

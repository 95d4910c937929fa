package bench

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/readapi"
	"shopstream/test/shoptest"
)

func peakViews(b *testing.B, s *ourServer) float64 {
	defer s.settle(b)
	return load{connections: 256, duration: spell(), next: viewsOf(popularities[0])}.run(b, s.url()).allSucceeded(b).perSecond()
}

// probePoints is a little less than one probe adds, and far more than any other product gains meanwhile.
const probePoints = 650_000

func probe(s *ourServer) {
	s.Server.Post("events", shoptest.Object{"events": []shoptest.Object{{"type": "order", "productId": 2, "quantity": 1_000_000}}}).OK()
}

// topScore asks under a new URL, so it misses the reply cache, which can add half a second for a reader with no X-Position.
func topScore(client shoptest.Client) float64 {
	return shoptest.Data[readapi.Ranking](client.Get(fmt.Sprint("rankings?size=1&once=", rand.Int64()))).Items[0].Score
}

// freshness is from the acknowledgement of a write to a public reader seeing it, at half of peak load.
func (a *arena) freshness(b *testing.B) {
	report(b, "Commit to board, p99 at half of peak", "ms", a.ours(func(s *ourServer) float64 {
		defer s.settle(b)
		var waits []time.Duration
		probe(s) // From here on, the probe's product leads the board.
		background := load{connections: 256, perSecond: peakViews(b, s) / 2, next: viewsOf(popularities[0])}
		background.during(b, s.url(), func() {
			for started := time.Now(); time.Since(started) < 2*spell(); time.Sleep(rand.N(20 * time.Millisecond)) {
				before := topScore(s.Public)
				probe(s)
				acknowledged := time.Now()
				for topScore(s.Public) < before+probePoints {
					time.Sleep(2 * time.Millisecond)
				}
				waits = append(waits, time.Since(acknowledged))
			}
		}).allSucceeded(b)
		return percentileMs(waits, 99)
	})...)
}

// overload offers more views and batches than the server can take, and orders all the while.
func (a *arena) overload(b *testing.B) {
	a.signUp(b)
	var shed, memory, latency []float64
	for _, s := range []*ourServer{a.full, a.embedded} {
		var flood outcome
		offered := 2 * peakViews(b, s)
		orders := load{connections: 64, perSecond: 100, next: checkout}.during(b, s.url(), func() {
			flood = load{connections: sized(9000), perSecond: offered, duration: 3 * spell(), next: viewsOf(popularities[0])}.run(b, s.url())
		}).allSucceeded(b)
		require.Equal(b, len(flood.latencies), flood.succeeded()+flood.statuses[http.StatusServiceUnavailable], flood.statuses)
		shed = append(shed, 100*float64(flood.statuses[http.StatusServiceUnavailable])/float64(len(flood.latencies)))
		memory, latency = append(memory, memoryMB(s.process.Pid, "VmRSS")), append(latency, orders.milliseconds(99))
		s.settle(b)
	}
	report(b, "At twice peak, on 9,000 connections: views shed", "%", shed...)
	report(b, "At twice peak: resident memory", "MB", memory...)
	report(b, "At twice peak: checkout p99, with none refused", "ms", latency...)
}

// BenchmarkIdle is a server that nobody calls.
func BenchmarkIdle(b *testing.B) {
	idle := []*ourServer{startOurs(b, databases(b)(), 100), startOurs(b, "", 100)}
	time.Sleep(2 * time.Second)
	var cpu, memory []float64
	for _, s := range idle {
		cpu = append(cpu, -cpuSeconds(s.process.Pid))
	}
	span := 10 * spell()
	time.Sleep(span)
	for i, s := range idle {
		cpu[i] = 100 * (cpu[i] + cpuSeconds(s.process.Pid)) / span.Seconds()
		memory = append(memory, memoryMB(s.process.Pid, "VmRSS"))
	}
	report(b, "Idle: share of a core", "%", cpu...)
	report(b, "Idle: resident memory", "MB", memory...)
}

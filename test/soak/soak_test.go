//go:build linux

package soak

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
)

// faultsAMinute is the least that a long run has. A slow machine runs on until it has had them.
const faultsAMinute = 10

func TestFullShopMatchesItsModelThroughFaults(t *testing.T) {
	t.Parallel()
	// Apache Kafka takes longer to start twice than the short run has.
	kafka := servers.FakeKafka
	if soakLength(t) > 0 {
		kafka = servers.Kafka
	}
	soak(t, seedOf(t), fullRig(t, kafka(t)), fullFaults, soakLength(t))
}

func TestEmbeddedShopMatchesItsModelThroughFaults(t *testing.T) {
	t.Parallel()
	soak(t, seedOf(t), embeddedRig(t), embeddedFaults, soakLength(t)/4)
}

func soak(t *testing.T, seed uint64, shop *rig, faults [][]fault, length time.Duration) {
	d, started := newDice(seed), time.Now()
	r := startRun(shop, d.fork())
	byKind, injected := map[string]int{}, 0
	for more := true; more; {
		// Faults that come together can hide each other's damage, so a long run often spreads them out.
		spread := 0
		if length > 0 {
			spread = d.IntN(8)
		}
		if injected > 0 {
			// In this order, so that the rebuild mends nothing unseen.
			r.verify()
			r.startRebuild()
		}
		for _, round := range deal(d, faults, spread) {
			hold := 300 * time.Millisecond
			if length > 0 {
				// The longest outlasts a lease, the head's lock and a Kafka session.
				hold = d.upTo(pick(d, time.Second, 2*time.Second, 9*time.Second))
			}
			r.round(round, hold)
			for _, f := range round {
				byKind[f.name]++
				injected++
			}
		}
		more = time.Since(started) < length || injected < int(length.Minutes()*faultsAMinute)
	}
	r.finish()

	setbacks := 0
	for _, s := range r.shoppers {
		setbacks += s.front.setbacks
	}
	t.Logf("%s: %d commands (%d accepted, %d refused), %d sent again, %d records through Kafka, %d reads compared",
		time.Since(started).Round(time.Second), r.accepted.Load()+r.refused.Load(), r.accepted.Load(), r.refused.Load(),
		r.repeated.Load(), r.fromKafka(), r.reads.Load())
	t.Logf("%d acknowledged events, none lost or doubled, in a log of %d", r.auditor.acknowledged, r.auditor.position)
	t.Logf("%d faults, which cost %d attempts their answer", injected, setbacks)
	for _, name := range slices.Sorted(maps.Keys(byKind)) {
		t.Logf("%5d %s", byKind[name], name)
	}
	require.Positive(t, setbacks, "the faults must have been felt")
	require.NotEmpty(t, r.auditor.model.orders, "the run must have sold something")
	require.NotEmpty(t, r.auditor.model.wallet, "the run must have issued a coupon")
}

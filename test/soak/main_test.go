//go:build linux

// Package soak sends random commands to the real binary while it breaks everything around it, and holds each reply,
// each read and each event in the log against a model of the shop.
//
// The model, in the files model_*, imports nothing of the shop's. It takes two things from the log: the order of the
// commands, and the time of each.
package soak

import (
	"flag"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so even on two cores the longest need not queue behind the others.
	_ = flag.Set("test.parallel", "4")
	servers.Main(m)
}

// soakLength is zero for the short run, which has each fault once.
func soakLength(t *testing.T) time.Duration {
	given := os.Getenv("SHOPSTREAM_SOAK")
	if given == "" {
		return 0
	}
	length, err := time.ParseDuration(given)
	require.NoError(t, err, "SHOPSTREAM_SOAK is a length of time, such as 20m")
	return length
}

// seedOf is fixed for the short run and new for each long one, unless it is given. A failure prints it.
func seedOf(t *testing.T) uint64 {
	seed := uint64(1)
	if given := os.Getenv("SHOPSTREAM_SOAK_SEED"); given != "" {
		var err error
		seed, err = strconv.ParseUint(given, 10, 64)
		require.NoError(t, err, "SHOPSTREAM_SOAK_SEED is a whole number")
	} else if soakLength(t) > 0 {
		seed = rand.Uint64N(1e9)
	}
	t.Cleanup(func() { t.Logf("SHOPSTREAM_SOAK_SEED=%d", seed) })
	return seed
}

// dice belong to one goroutine.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) fork() dice       { return newDice(d.Uint64()) }
func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// between includes both ends.
func (d dice) between(low, high int64) int64 { return low + d.Int64N(high-low+1) }

func (d dice) upTo(most time.Duration) time.Duration { return time.Duration(d.Int64N(int64(most))) }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// maybe is nil, as for a field that is left out, two times in three.
func maybe[T any](d dice, value T) *T {
	if d.oneIn(3) {
		return &value
	}
	return nil
}

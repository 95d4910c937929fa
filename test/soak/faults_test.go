//go:build linux

package soak

import (
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// fault breaks one part of a rig while commands are under way, until it is healed.
type fault struct {
	name   string
	inject func(*rig, dice) (heal func())
}

// A round has at most one fault from each list. It injects them in this order, since some need the later parts to work.
var (
	embeddedFaults = [][]fault{append([]fault{{"full disk", fillOwnDisk}}, processFaults...)}
	fullFaults     = [][]fault{processFaults, redisLosses, redisOutages, kafkaFaults, mysqlFaults}
)

var processFaults = []fault{
	{"kill -9", func(r *rig, d dice) func() {
		n := pick(d, r.nodes...)
		n.process.Kill()
		return n.spawn
	}},
	{"SIGSTOP", func(r *rig, d dice) func() {
		process := pick(d, r.nodes...).process
		require.NoError(r.t, process.Signal(syscall.SIGSTOP))
		return func() { require.NoError(r.t, process.Signal(syscall.SIGCONT)) }
	}},
	{"clock jump", jumpClocks},
}

func fillOwnDisk(r *rig, _ dice) func() { return servers.FillDisk(r.t, r.nodes[0].process.Pid) }

// maxJump keeps every fact within the 48 hours ahead that the shop accepts.
const maxJump = 36 * time.Hour

// jumpClocks serves from inside the test for a while, since the binary has only the machine's clock. Each process gets
// its own, which stands for the database's too, and which jumps forwards and back several times a second.
func jumpClocks(r *rig, d dice) func() {
	for _, n := range r.nodes {
		require.Zero(r.t, n.process.Stop())
		seed := d.Uint64()
		n.Config.Clock = func() time.Time {
			now := time.Now()
			return now.Add(newDice(seed+uint64(now.UnixMilli()/300)).upTo(2*maxJump) - maxJump)
		}
		n.Start()
	}
	return func() {
		for _, n := range r.nodes {
			n.Stop()
			n.spawn()
		}
	}
}

// instantly is a fault that is over once it has struck.
func instantly(strike func(*rig, dice)) func(*rig, dice) func() {
	return func(r *rig, d dice) func() {
		strike(r, d)
		return func() {}
	}
}

var redisLosses = []fault{
	{"FLUSHALL", instantly(func(r *rig, _ dice) { r.tellRedis("FLUSHALL") })},
	{"SCRIPT FLUSH", instantly(func(r *rig, _ dice) { r.tellRedis("SCRIPT", "FLUSH") })},
	{"lost Redis key", instantly(loseKey)},
	{"lost reply to a script", instantly(func(r *rig, d dice) {
		r.toRedis.LoseReplyTo(`(?is)\beval(sha)?\b.*` + pick(d, "ranking:checkpoint", "sse:checkpoint", "coupon:checkpoint"))
	})},
}

var redisOutages = []fault{
	{"Redis restart", func(r *rig, _ dice) func() { r.redis.Stop(); return r.redis.Start }},
	{"old Redis dump", func(r *rig, _ dice) func() {
		r.redis.Save()
		// No connection drops, so only the checkpoints can tell. A restart loads this dump too.
		return func() { r.tellRedis("DEBUG", "RELOAD", "NOSAVE") }
	}},
	{"Redis out of memory", func(r *rig, d dice) func() {
		r.tellRedis("CONFIG", "SET", "maxmemory-policy", pick(d, "noeviction", "noeviction", "volatile-random", "allkeys-random"), "maxmemory", "1")
		return func() { r.tellRedis("CONFIG", "SET", "maxmemory", "0") }
	}},
	{"Redis delay", func(r *rig, d dice) func() {
		r.toRedis.Delay(pick(d, 20*time.Millisecond, 300*time.Millisecond, 1500*time.Millisecond))
		return r.toRedis.Restore
	}},
	{"Redis resets", func(r *rig, _ dice) func() { r.toRedis.Reset(); return r.toRedis.Restore }},
}

func (r *rig) tellRedis(command ...any) {
	require.NoError(r.t, r.redis.Client.Do(r.t.Context(), command...).Err())
}

// loseKey draws a kind of key first, or it would nearly always take a board or a cached page.
func loseKey(r *rig, d dice) {
	today := strings.ReplaceAll(dateOf(dayOf(present())), "-", "")
	shoptest.Eventually(r.t, "Redis has a key to lose", func() bool {
		kind := pick(d, "ranking:all:"+today, "ranking:hour:"+today+"*", "*:checkpoint", "sse:events:*", "coupon:holders:*", "*")
		keys := r.redis.Client.Keys(r.t.Context(), kind).Val()
		return len(keys) > 0 && r.redis.Client.Del(r.t.Context(), pick(d, keys...)).Val() == 1
	})
}

var kafkaFaults = []fault{{"Kafka restart", func(r *rig, _ dice) func() { r.kafka.Stop(); return r.kafka.Start }}}

var mysqlFaults = []fault{
	{"MySQL restart", func(r *rig, d dice) func() {
		pick(d, r.mysql.Kill, r.mysql.Kill, r.mysql.Stop)()
		return r.mysql.Start
	}},
	{"full disk", func(r *rig, _ dice) func() {
		r.mysql.FillDisk()
		return func() { r.mysql.Kill(); r.mysql.Start() }
	}},
	{"MySQL delay", func(r *rig, d dice) func() {
		r.toMySQL.Delay(pick(d, 5*time.Millisecond, 100*time.Millisecond, time.Second))
		return r.toMySQL.Restore
	}},
	{"MySQL resets", func(r *rig, _ dice) func() { r.toMySQL.Reset(); return r.toMySQL.Restore }},
	{"lost reply to the log's COMMIT", instantly(func(r *rig, _ dice) { r.toMySQL.LoseReplyTo(`UPDATE head SET .*COMMIT$`) })},
	// The writer sends its COMMIT after other statements. A projection's follows the command byte of its packet.
	{"lost reply to a projection's COMMIT", instantly(func(r *rig, _ dice) { r.toMySQL.LoseReplyTo(`\x03COMMIT$`) })},
}

// deal gives every fault once, over as few rounds as will hold them and some more.
func deal(d dice, lists [][]fault, more int) [][]fault {
	longest := slices.MaxFunc(lists, func(a, b []fault) int { return len(a) - len(b) })
	rounds := make([][]fault, len(longest)+more)
	for _, list := range lists {
		for i, round := range d.Perm(len(rounds))[:len(list)] {
			rounds[round] = append(rounds[round], list[i])
		}
	}
	return slices.DeleteFunc(rounds, func(round []fault) bool { return len(round) == 0 })
}

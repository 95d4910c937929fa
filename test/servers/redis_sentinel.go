package servers

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/redis/go-redis/v9"
)

// A RedisSentinel watches a primary and its replica.
type RedisSentinel struct {
	URL        string // In the form that redis.ParseFailoverURL reads.
	Addr       string
	MasterName string
	// Failover swaps the servers behind these two.
	Primary *RedisServer
	Replica *RedisReplica

	t      testing.TB
	client *redis.SentinelClient
}

// The long wait keeps a busy machine from causing a failover nobody asked for.
const sentinelConfig = `bind %[1]s
port %[2]d
sentinel monitor %[3]s %[1]s %[4]s 1
sentinel down-after-milliseconds %[3]s 600000
`

// Sentinel starts a primary, a replica and one sentinel.
func Sentinel(t testing.TB) *RedisSentinel {
	t.Helper()
	s := &RedisSentinel{MasterName: "shopstream", t: t}
	s.Primary, s.Replica = ReplicatedRedis(t)
	_, primaryPort, err := net.SplitHostPort(s.Primary.Addr)
	must(t, err)
	p, err := reservePort(t.Cleanup)
	must(t, err)

	dir := t.TempDir()
	config := filepath.Join(dir, "sentinel.conf")
	must(t, os.WriteFile(config, fmt.Appendf(nil, sentinelConfig, loopback, p, s.MasterName, primaryPort), 0o600))
	_, err = startProcess(t.Cleanup, dir, redisAnswersOn(p), "redis-server", config, "--sentinel")
	must(t, err)

	s.Addr, s.URL = p.addr(), "redis://"+p.addr()+"/0?master_name="+s.MasterName
	s.client = redis.NewSentinelClient(&redis.Options{Addr: s.Addr})
	t.Cleanup(func() { s.client.Close() })
	return s
}

// Failover crashes the primary, has the sentinel promote the replica, and brings
// the old primary back as the replica. Pause the replica first to lose writes.
func (s *RedisSentinel) Failover() {
	s.t.Helper()
	old, promoted := s.Primary, s.Replica.RedisServer
	s.awaitReplica()
	old.Stop()
	must(s.t, await(func(ctx context.Context) error { return s.client.Failover(ctx, s.MasterName).Err() }, nil))
	must(s.t, await(func(ctx context.Context) error {
		master, err := s.client.Master(ctx, s.MasterName).Result()
		if addr := net.JoinHostPort(master["ip"], master["port"]); err == nil && addr != promoted.Addr {
			return fmt.Errorf("the sentinel still names %s", addr)
		}
		return err
	}, nil))
	old.Start()
	s.Primary, s.Replica = promoted, follow(old, promoted)
}

// awaitReplica matters because a sentinel learns of replicas from the primary.
func (s *RedisSentinel) awaitReplica() {
	s.t.Helper()
	must(s.t, await(func(ctx context.Context) error {
		replicas, err := s.client.Replicas(ctx, s.MasterName).Result()
		if err == nil && (len(replicas) != 1 || replicas[0]["flags"] != "slave" || replicas[0]["master-port"] == "0") {
			return fmt.Errorf("the sentinel has no healthy replica: %v", replicas)
		}
		return err
	}, nil))
}

package servers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"testing"
)

// A RedisReplica is a read-only server that follows another.
type RedisReplica struct {
	*RedisServer
	primary *RedisServer
}

// ReplicatedRedis starts a primary and a replica that is in step with it.
func ReplicatedRedis(t testing.TB) (*RedisServer, *RedisReplica) {
	t.Helper()
	needProgram(t, "redis-server")
	noPause := []string{"--repl-diskless-sync-delay", "0"}
	primary := OwnRedis(t, noPause...)
	return primary, follow(OwnRedis(t, noPause...), primary)
}

func follow(server, primary *RedisServer) *RedisReplica {
	server.t.Helper()
	host, primaryPort, err := net.SplitHostPort(primary.Addr)
	must(server.t, err)
	must(server.t, server.Client.Do(context.Background(), "REPLICAOF", host, primaryPort).Err())
	r := &RedisReplica{RedisServer: server, primary: primary}
	r.Resume()
	return r
}

// Pause cuts the replica off from its primary. It still answers reads.
func (r *RedisReplica) Pause() {
	r.t.Helper()
	// With a password that the primary refuses, it cannot connect again.
	ctx := context.Background()
	must(r.t, r.Client.ConfigSet(ctx, "masterauth", "paused").Err())
	must(r.t, r.Client.ClientKillByFilter(ctx, "TYPE", "master").Err())
}

// Resume lets the replica connect again, and returns once it has caught up.
func (r *RedisReplica) Resume() {
	r.t.Helper()
	must(r.t, r.Client.ConfigSet(context.Background(), "masterauth", "").Err())
	r.CatchUp()
}

// CatchUp waits until the replica has all that the primary holds now.
func (r *RedisReplica) CatchUp() {
	r.t.Helper()
	want, err := r.primary.replicationOffset(context.Background())
	must(r.t, err)
	must(r.t, await(func(ctx context.Context) error {
		got, err := r.replicationOffset(ctx)
		if err == nil && got < want {
			return fmt.Errorf("the replica is at offset %d of %d", got, want)
		}
		return err
	}, nil))
}

func (s *RedisServer) replicationOffset(ctx context.Context) (int64, error) {
	info := s.Client.InfoMap(ctx, "replication")
	if err := info.Err(); err != nil {
		return 0, err
	}
	if info.Item("Replication", "master_link_status") == "down" {
		return 0, errors.New("the replica is not connected to its primary")
	}
	return strconv.ParseInt(info.Item("Replication", "master_repl_offset"), 10, 64)
}

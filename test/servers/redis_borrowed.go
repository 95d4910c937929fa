package servers

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	redisDatabases = 16 // Redis's default.
	redisLockLife  = 90 * time.Minute
)

// A borrowedRedis is one database of a server that is not ours to stop. A proxy
// stands in for the outage, and a copy of the keys for the dump.
type borrowedRedis struct {
	direct *redis.Client
	proxy  *TCPProxy
	dump   []dumpedKey
	down   bool
}

type dumpedKey struct {
	name, value string
	ttl         time.Duration
}

func borrowRedis(t testing.TB, given string) *RedisServer {
	t.Helper()
	options, err := redis.ParseURL(given)
	if err != nil || options.Network != "tcp" || options.TLSConfig != nil {
		t.Fatal("SHOPSTREAM_TEST_REDIS must look like redis://:password@host:6379/0")
	}
	b := &borrowedRedis{direct: claimRedisDatabase(t, *options), proxy: Proxy(t, options.Addr)}

	options.Addr, options.DB = b.proxy.Addr, b.direct.Options().DB
	address := url.URL{Scheme: "redis", Host: options.Addr, Path: "/" + strconv.Itoa(options.DB)}
	if options.Password != "" {
		address.User = url.UserPassword(options.Username, options.Password)
	}
	client := redis.NewClient(options)
	t.Cleanup(func() { client.Close() })
	return &RedisServer{URL: address.String(), Addr: options.Addr, Client: client, t: t, instance: b, save: b.save}
}

// claimRedisDatabase waits for a database that is unlocked and empty: keys in
// one belong to somebody else. The locks live in the database that was given.
func claimRedisDatabase(t testing.TB, given redis.Options) *redis.Client {
	t.Helper()
	connect := func(db int) *redis.Client {
		options := given
		options.DB = db
		client := redis.NewClient(&options)
		t.Cleanup(func() { client.Close() })
		return client
	}
	locks := connect(given.DB)
	must(t, locks.Ping(context.Background()).Err())

	var claimed *redis.Client
	must(t, await(func(ctx context.Context) error {
		for db := range redisDatabases {
			lock := fmt.Sprintf("shopstream-test:database:%d", db)
			if db == given.DB || !locks.SetNX(ctx, lock, t.Name(), redisLockLife).Val() {
				continue
			}
			client := connect(db)
			if keys, err := client.DBSize(ctx).Result(); err != nil || keys > 0 {
				client.Close()
				locks.Del(ctx, lock)
				continue
			}
			t.Cleanup(func() {
				ctx := context.Background()
				must(t, errors.Join(client.FlushDB(ctx).Err(), locks.Del(ctx, lock).Err()))
			})
			claimed = client
			return nil
		}
		return errors.New("SHOPSTREAM_TEST_REDIS has no empty database to spare")
	}, nil))
	return claimed
}

func (b *borrowedRedis) save(ctx context.Context) error {
	names, err := b.direct.Keys(ctx, "*").Result()
	if err != nil {
		return err
	}
	values, ttls := make([]*redis.StringCmd, len(names)), make([]*redis.DurationCmd, len(names))
	pipe := b.direct.TxPipeline()
	for i, name := range names {
		values[i], ttls[i] = pipe.Dump(ctx, name), pipe.PTTL(ctx, name)
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return err
	}
	b.dump = nil
	for i, name := range names {
		if values[i].Err() == nil { // Else it was deleted meanwhile.
			b.dump = append(b.dump, dumpedKey{name, values[i].Val(), max(0, ttls[i].Val())})
		}
	}
	return nil
}

func (b *borrowedRedis) start() error {
	if !b.down {
		return nil
	}
	ctx := context.Background()
	pipe := b.direct.TxPipeline()
	pipe.FlushDB(ctx)
	for _, key := range b.dump {
		pipe.Restore(ctx, key.name, key.ttl, key.value)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	b.proxy.Restore()
	b.down = false
	return nil
}

func (b *borrowedRedis) stop() error { return b.kill() }

func (b *borrowedRedis) kill() error {
	b.proxy.Cut()
	b.down = true
	return nil
}

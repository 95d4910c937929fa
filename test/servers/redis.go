package servers

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/ory/dockertest/v3"
	"github.com/redis/go-redis/v9"
)

// A RedisServer is an empty Redis database that one test has to itself.
type RedisServer struct {
	URL    string
	Addr   string
	Client *redis.Client

	t        testing.TB
	instance instance
	save     func(context.Context) error
}

// Redis gives the test a Redis database. Its server may be shared, when
// SHOPSTREAM_TEST_REDIS names one: use Flush and never FLUSHALL, and use
// OwnRedis for commands that reach the whole server. Flags imply OwnRedis.
func Redis(t testing.TB, extraFlags ...string) *RedisServer {
	t.Helper()
	switch given := os.Getenv("SHOPSTREAM_TEST_REDIS"); {
	case len(extraFlags) > 0:
	case given != "":
		return borrowRedis(t, given)
	case dockerEngine() != nil:
		return newRedisServer(t, startRedisContainer, nil)
	case !onPath("redis-server"):
		must(t, missingError("no Redis: set SHOPSTREAM_TEST_REDIS=redis://host:6379/0, start Docker, or put redis-server on PATH"))
	}
	return OwnRedis(t, extraFlags...)
}

// OwnRedis starts a server for this test alone. Flags are one word each, as in
// "--maxmemory", "1mb". It prefers redis-server from PATH to Docker.
func OwnRedis(t testing.TB, extraFlags ...string) *RedisServer {
	t.Helper()
	if useContainer(t, "redis-server", extraFlags) {
		return newRedisServer(t, startRedisContainer, extraFlags)
	}
	return newRedisServer(t, startRedisProcess, extraFlags)
}

func newRedisServer(t testing.TB, start func(lifetime, port, []string) (instance, error), flags []string) *RedisServer {
	t.Helper()
	p, err := reservePort(t.Cleanup)
	must(t, err)
	started, err := start(t.Cleanup, p, append([]string{"--save", ""}, flags...))
	must(t, err)
	client := redis.NewClient(&redis.Options{Addr: p.addr()})
	t.Cleanup(func() { client.Close() })
	return &RedisServer{
		URL: "redis://" + p.addr() + "/0", Addr: p.addr(), Client: client, t: t, instance: started,
		save: func(ctx context.Context) error { return client.Save(ctx).Err() },
	}
}

// Stop ends the server without saving.
func (s *RedisServer) Stop() { s.t.Helper(); must(s.t, s.instance.kill()) }

// Start brings the server back on the same port, with the keys of the last
// Save, or with none.
func (s *RedisServer) Start() {
	s.t.Helper()
	must(s.t, s.instance.start())
	must(s.t, await(redisAnswers(s.Client), nil)) // Drops the client's dead connections.
}

// Save writes the dump that every later Start loads.
func (s *RedisServer) Save() { s.t.Helper(); must(s.t, s.save(context.Background())) }

// Flush deletes every key. It leaves a saved dump alone.
func (s *RedisServer) Flush() { s.t.Helper(); must(s.t, s.Client.FlushDB(context.Background()).Err()) }

func startRedisProcess(life lifetime, p port, flags []string) (instance, error) {
	dir, err := tempDir(life, "redis")
	if err != nil {
		return nil, err
	}
	argv := slices.Concat([]string{"redis-server", "--bind", loopback, "--port", p.String()}, flags)
	return startProcess(life, dir, redisAnswersOn(p), argv...)
}

func startRedisContainer(life lifetime, p port, flags []string) (instance, error) {
	options := dockertest.RunOptions{Repository: "redis", Tag: "8", Cmd: append([]string{"redis-server"}, flags...)}
	return startContainer(life, options, "6379/tcp", p, redisAnswersOn(p))
}

// redisAnswers takes a demand for a password as an answer.
func redisAnswers(client *redis.Client) probe {
	return func(ctx context.Context) error {
		if err := client.Ping(ctx).Err(); !redis.IsAuthError(err) {
			return err
		}
		return nil
	}
}

func redisAnswersOn(p port) probe {
	return func(ctx context.Context) error {
		// go-redis logs a refused connection and pauses, so knock first.
		if err := p.accepts(ctx); err != nil {
			return err
		}
		client := redis.NewClient(&redis.Options{Addr: p.addr(), MaxRetries: -1})
		defer client.Close()
		return redisAnswers(client)(ctx)
	}
}

package servers

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

func TestRedisRestartsEmptyOrFromItsDump(t *testing.T) {
	t.Parallel()
	checkRestarts(t, Redis(t))
}

func TestBorrowedRedisLeavesOtherKeysAlone(t *testing.T) {
	host := OwnRedis(t)
	stranger := redis.NewClient(&redis.Options{Addr: host.Addr, DB: 1})
	defer stranger.Close()
	require.NoError(t, stranger.Set(t.Context(), "theirs", 1, 0).Err())
	t.Setenv("SHOPSTREAM_TEST_REDIS", host.URL)

	t.Run("two borrowers", func(t *testing.T) {
		first, second := Redis(t), Redis(t)
		require.NoError(t, second.Client.Set(t.Context(), "second", 1, 0).Err())
		checkRestarts(t, first)
		require.Equal(t, []string{"second"}, keys(t, second.Client))
	})
	require.Equal(t, []string{"theirs"}, keys(t, stranger))
	require.Empty(t, keys(t, host.Client), "locks are released")
}

func checkRestarts(t *testing.T, s *RedisServer) {
	t.Helper()
	set := func(key string) { require.NoError(t, s.Client.Set(t.Context(), key, 1, 0).Err()) }
	set("unsaved")
	s.Stop()
	require.Error(t, s.Client.Ping(t.Context()).Err())
	s.Start()
	require.Empty(t, keys(t, s.Client))

	set("old")
	s.Save()
	s.Flush()
	require.Empty(t, keys(t, s.Client))
	set("new")
	s.Stop()
	s.Start()
	require.Equal(t, []string{"old"}, keys(t, s.Client))
}

func keys(t *testing.T, client *redis.Client) []string {
	t.Helper()
	names, err := client.Keys(t.Context(), "*").Result()
	require.NoError(t, err)
	return names
}

func TestRedisServesTLS(t *testing.T) {
	t.Parallel()
	certificates, addr := TLS(t), FreeAddr(t)
	OwnRedis(t, append(certificates.RedisFlags(addr), "--requirepass", "secret")...)
	client := redis.NewClient(&redis.Options{Addr: addr, Password: "secret", TLSConfig: certificates.ClientConfig()})
	defer client.Close()
	require.NoError(t, client.Ping(t.Context()).Err())
}

func TestSentinelFailoverLosesWhatAPausedReplicaMissed(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a sentinel")
	}
	t.Parallel()
	s := Sentinel(t)
	options, err := redis.ParseFailoverURL(s.URL)
	require.NoError(t, err)
	client := redis.NewFailoverClient(options)
	defer client.Close()

	require.NoError(t, client.Set(t.Context(), "replicated", 1, 0).Err())
	s.Replica.CatchUp()
	s.Replica.Pause()
	require.NoError(t, client.Set(t.Context(), "lost", 1, 0).Err())
	s.Failover()
	require.Equal(t, []string{"replicated"}, keys(t, client))

	require.NoError(t, client.Set(t.Context(), "later", 1, 0).Err())
	s.Replica.CatchUp()
	s.Failover()
	require.ElementsMatch(t, []string{"replicated", "later"}, keys(t, client))
}

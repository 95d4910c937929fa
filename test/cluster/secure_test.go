package cluster

import (
	"net"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestMySQLAndRedisOverTLS(t *testing.T) {
	t.Parallel()
	certificates, redisAddr := servers.TLS(t), servers.FreeAddr(t)
	db, redis := servers.OwnMySQL(t, certificates.MySQLFlags()...), servers.OwnRedis(t, certificates.RedisFlags(redisAddr)...)
	trusted, stranger := "?tls-ca="+url.QueryEscape(certificates.CAFile), "?tls-ca="+url.QueryEscape(servers.TLS(t).CAFile)
	shop := shoptest.New(t, shoptest.Embedded, func(c *app.Config) { c.DB, c.Redis = db.URL+trusted, "rediss://"+redisAddr+trusted }).Start()
	awaitBoards(t, redis, addViews(shop, 1, 10))
	awaitHealth(t, shop)

	shop.CLI("status", "--db", db.URL+stranger).Fails(1, "unknown authority")
	shop.CLI("status", "--db", db.URL+"?tls=true").Fails(1, "unknown authority")
	require.Contains(t, shop.CLI("status", "--redis", "rediss://"+redisAddr+stranger).Stdout, "unknown authority")
	shop.CLI("status", "--redis", redis.URL+trusted).Fails(1, "rediss://")
}

func TestNoPartOfAPasswordIsRepeated(t *testing.T) {
	t.Parallel()
	shop, closed := shoptest.New(t, shoptest.Embedded), servers.FreeAddr(t)
	_, port, _ := net.SplitHostPort(closed)
	guarded := servers.OwnRedis(t)
	require.NoError(t, guarded.Client.ConfigSet(t.Context(), "requirepass", "another").Err())
	db, err := url.Parse(servers.MySQL(t))
	require.NoError(t, err)
	db.User = url.UserPassword("nobody", "hunter2")

	calls := [][]string{
		{"--db", db.String()},
		{"--db", "mysql://root:hunter2@" + closed + "/shop"},
		{"--db", "root:hunter2@tcp(" + closed + ")/shop"},
		{"--db", "mysql://" + closed + "/shop?password=hunter2"},
		{"--redis", "redis://:hunter2@" + guarded.Addr},
		{"--redis", "redis://" + closed + "?master_name=m&password=a&hunter2=b"},
		{"--db", db.String(), "--read-db", "mysql://root:%hunter2@" + closed + "/shop"},
		{"--redis", guarded.URL, "--read-redis", "redis://:%hunter2@" + closed},
	}
	// Each of these ends the host early, and leaves an address that would parse.
	for _, bare := range []string{"/", "?", "#"} {
		rest := "127.0.0.1:" + port + bare + "hunter2@" + closed
		calls = append(calls, []string{"--db", "mysql://" + rest + "/shop"}, []string{"--redis", "redis://" + rest + "/0"})
	}
	for _, flags := range calls {
		output := shop.CLI(append([]string{"serve", "--listen", servers.FreeAddr(t), "--log-level", "debug"}, flags...)...).Fails(1)
		require.NotContains(t, output.Stdout+output.Stderr, "hunter2")
	}
}

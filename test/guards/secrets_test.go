package guards

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/eventstore"
	"shopstream/internal/app"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// Every secret that a person chose in this test starts with these letters, so a part of one is found too.
const hush = "hush"

// secretKeeper collects what a shop says, and what it must never say.
type secretKeeper struct {
	said    strings.Builder
	secrets []string
}

func (k *secretKeeper) hear(replies ...*shoptest.Reply) {
	for _, reply := range replies {
		_ = reply.Header.Write(&k.said)
		k.said.Write(reply.Body)
	}
}

// useSecrets sends each kind of secret where it belongs, and wherever a mistake might put it.
func (k *secretKeeper) useSecrets(shop *shoptest.Shop, token string) {
	kim := shop.Public.With("X-Loopers-LoginId", "kim01")
	for _, client := range []shoptest.Client{
		kim.With("X-Loopers-LoginPw", hush+"-first"), kim.With("X-Loopers-LoginPw", hush+"-wrong"),
		shop.Public.With("X-Loopers-LoginId", hush+"-first").With("X-Loopers-LoginPw", "kim01"),
		shop.Public.Bearer(token), shop.Public.Bearer(token + "x"), shop.Public.Bearer(hush + "-no-key"),
		shop.Public.With("Authorization", hush+"-no-scheme"), shop.Customer("ann"),
	} {
		k.hear(client.Get("users/me"), client.Get("/api-admin/v1/status"))
	}
	k.hear(
		shop.Public.Get("notifications/subscribe?access_token="+token),
		shop.Public.With("Cookie", "access_token="+hush+"-cookie").Get("notifications/subscribe"),
		shop.Public.Get("nowhere?access_token="+token),
		shop.Public.Get("rankings?size=0&key="+shoptest.AdminKey),
		shop.Server.Post("users", signUpWith(hush+"-far-too-long-a-password")),
		shop.Server.Post("users", signUpWith([]string{hush + "-in-a-list"})),
		shop.Server.Post("users", `{"password":"`+hush+`-cut-off`),
		shop.Public.Bearer(token).Put("users/me/password", object{"currentPassword": hush + "-wrong", "newPassword": hush + "-second"}),
		shop.Public.Bearer(token).Put("users/me/password", object{"currentPassword": hush + "-first", "newPassword": hush + "-far-too-long-a-password"}),
		shop.Server.Post("products/1/views", nil),
		shop.Public.Get("/readyz"), shop.Admin.Get("/api-admin/v1/status"), shop.Admin.Get("/api-admin/v1/events?size=100"),
		shop.Admin.Get("/metrics").OK(), shop.Admin.Get("/debug/pprof/goroutine?debug=2").OK(),
		shop.Admin.Get("/debug/pprof/cmdline").Is(http.StatusBadRequest),
	)
}

func signUpWith[T any](password T) object {
	return object{"loginId": "kim01", "password": password, "name": "Kim", "birthDate": "1990-05-17", "email": "kim@example.com"}
}

// guardedServers gives the shop a MySQL and a Redis that ask for passwords, and returns a way to take both away.
func guardedServers(t *testing.T, config *app.Config) (outage func()) {
	database, cache := servers.OwnMySQL(t), servers.OwnRedis(t, "--requirepass", hush+"-redis")
	for _, statement := range []string{"CREATE USER shop IDENTIFIED BY '" + hush + "-mysql'", "GRANT ALL ON shopstream.* TO shop"} {
		_, err := servers.OpenMySQL(t, database.URL).ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
	address, err := url.Parse(database.URL)
	require.NoError(t, err)
	address.User = url.UserPassword("shop", hush+"-mysql")
	config.DB, config.Redis = address.String(), "redis://:"+hush+"-redis@"+cache.Addr
	return func() {
		cache.Stop()
		database.Kill()
	}
}

func TestNoSecretIsInALogLineAnErrorOrAMetric(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop, outage := shoptest.New(t, shoptest.Embedded), func() {}
		if setup == shoptest.Full {
			outage = guardedServers(t, &shop.Config)
		}
		// The real binary, since drivers write to standard error by themselves.
		var printed bytes.Buffer
		server := shop.Command("serve", "--listen", strings.TrimPrefix(shop.URL, "http://"), "--log-level", "debug")
		server.Stdout, server.Stderr = &printed, &printed
		exited, err := servers.Spawn(server)
		require.NoError(t, err)
		t.Cleanup(func() { _ = server.Process.Kill(); <-exited })
		shoptest.Eventually(t, "the server answers", func() bool { return shop.Public.Get("/healthz").Succeeded() })

		stock(shop, 1)
		shop.Server.With("Idempotency-Key", "k").Post("users", signUpWith(hush+"-first")).OK()
		token := tokenOf(shop.Public.With("X-Loopers-LoginId", "kim01").With("X-Loopers-LoginPw", hush+"-first"), object{})
		stored := storedSecrets(t, shop.Config)
		keeper := secretKeeper{secrets: []string{
			hush, shoptest.AdminKey, shoptest.ServerKey, token[strings.LastIndexByte(token, '.'):], "$2a$",
			stored.AdminKey, stored.ServerKey, stored.Signing, stored.Hashing,
		}}
		keeper.useSecrets(shop, token)
		if outage(); setup == shoptest.Full {
			keeper.hear(shop.Public.Get("/readyz").Is(http.StatusServiceUnavailable))
			keeper.useSecrets(shop, token)
		}
		for _, command := range [][]string{{"--help"}, {"serve", "--help"}, {"status"}, {"serve", "--roles", "none"}} {
			output := shop.CLI(command...)
			keeper.said.WriteString(output.Stdout + output.Stderr)
		}
		_ = server.Process.Signal(syscall.SIGTERM)
		<-exited

		require.Contains(t, printed.String(), "serving")
		for line := range strings.Lines(printed.String() + keeper.said.String()) {
			for _, secret := range keeper.secrets {
				assert.NotContains(t, line, secret)
			}
		}
	})
}

func storedSecrets(t *testing.T, config app.Config) eventstore.Secrets {
	events, db, err := app.OpenLog(t.Context(), config)
	require.NoError(t, err)
	defer db.Close()
	secrets, err := events.Secrets(t.Context())
	require.NoError(t, err)
	return secrets
}

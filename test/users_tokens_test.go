package test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/eventstore"
	"shopstream/test/shoptest"
)

func userToken(user shoptest.Client, body any) string {
	return shoptest.Data[struct{ Token string }](user.Post("tokens", body)).Token
}

func userIDOf(user shoptest.Client) int64 {
	return shoptest.Data[struct{ ID int64 }](user.Get("users/me")).ID
}

var notificationsOnly = shoptest.Object{"scope": "notifications"}

func TestTokenStandsForItsUserForAnHour(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2027-01-02T12:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		ann := shop.Customer("ann")
		issued := shoptest.Data[struct{ Token, ExpiresAt string }](ann.Post("tokens", nil))
		require.Equal(t, "2027-01-02T13:00:00.000+09:00", issued.ExpiresAt)
		holder := shop.Public.Bearer(issued.Token)
		require.Equal(t, userIDOf(ann), userIDOf(holder))
		holder.Post("tokens", nil).Refused(403, "token-from-token")
		ann.Post("tokens", shoptest.Object{"scope": "admin"}).Refused(400, "invalid-field", "scope")
		shop.Public.Bearer(userToken(ann, notificationsOnly)).Get("users/me").Refused(403, "token-scope")
		require.NotEmpty(t, userToken(ann, `{"scope":null}`))

		mine, other := strings.Split(issued.Token, "."), strings.Split(userToken(shop.Customer("bob"), nil), ".")
		unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"JWT"}`))
		for _, forged := range []string{mine[0] + "." + other[1] + "." + mine[2], unsigned + "." + mine[1] + ".", "a.b.c"} {
			shop.Public.Bearer(forged).Get("users/me").Refused(401, "bad-credentials")
		}

		shop.Restart()
		clock.Advance(time.Hour - time.Millisecond)
		holder.Get("users/me").OK()
		clock.Advance(time.Millisecond)
		holder.Get("users/me").Refused(401, "token-expired")

		holder = shop.Public.Bearer(userToken(ann, nil))
		holder.Get("users/me").OK()
		require.NoError(t, shop.App.Events.Rotate(t.Context(), eventstore.SigningKey))
		require.NoError(t, shop.App.RefreshSettings(t.Context()))
		holder.Get("users/me").Refused(401, "bad-credentials")
	})
}

func TestTokenDoesNotOpenAnotherAccountWithTheSameID(t *testing.T) {
	t.Parallel()
	first, second := shoptest.New(t, shoptest.Embedded).Start(), shoptest.New(t, shoptest.Embedded).Start()
	// As after a restore: the same secret, and user 1 is somebody else.
	_, err := second.App.LogDB.Pool().Exec("UPDATE secrets SET value = ? WHERE name = 'token'", first.App.Secrets().Signing)
	require.NoError(t, err)
	require.NoError(t, second.App.RefreshSettings(t.Context()))
	require.Equal(t, userIDOf(first.Customer("ann")), userIDOf(second.Customer("bob")))
	second.Public.Bearer(userToken(first.Customer("ann"), nil)).Get("users/me").Refused(401, "bad-credentials", "sign in again")
}

package test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/test/shoptest"
)

const subscribeRoute = "notifications/subscribe"

func TestOnlySubscribeTakesATokenOutsideTheHeader(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		full, scoped := userToken(shop.Customer("ann"), nil), userToken(shop.Customer("ann"), notificationsOnly)
		for _, c := range []struct {
			name, path, query, cookie string
			turnedAway                int
		}{
			{"a scoped token in the query", subscribeRoute, scoped, "", 0},
			{"a scoped token in a cookie", subscribeRoute, "", scoped, 0},
			{"a full token in a cookie", subscribeRoute, "", full, 0},
			{"the query before a stale cookie", subscribeRoute, scoped, "stale", 0},
			{"a full token in the query", subscribeRoute, full, "", 401},
			{"a key in the query", subscribeRoute, shoptest.AdminKey, "", 401},
			{"a key in a cookie", subscribeRoute, "", shoptest.AdminKey, 401},
			{"another notification route", "notifications", scoped, scoped, 401},
			{"another route", "users/me", full, full, 401},
		} {
			client := shop.Public.With("Cookie", "access_token="+c.cookie)
			require.Equal(t, c.turnedAway, turnedAway(t, client, http.MethodGet, c.path+"?access_token="+c.query, nil), c.name)
		}
	})
}

func TestErasureEndsOnlyThatUsersStreams(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		other := shop.Beside(app.RoleAPI).Start()
		streams := map[string]io.Reader{}
		for _, customer := range []string{"ann", "bob"} {
			response, err := other.Public.Bearer(userToken(shop.Customer(customer), nil)).Open(http.MethodGet, subscribeRoute, nil)
			require.NoError(t, err)
			defer response.Body.Close()
			require.Equal(t, http.StatusOK, response.StatusCode)
			streams[customer] = response.Body
		}
		shop.Customer("ann").Delete("users/me").OK()
		_, err := io.ReadAll(streams["ann"])
		require.NoError(t, err)

		shop.Server.Post("notifications", `{"customerIds":["bob"],"type":"STILL_OPEN","title":"Hello"}`).OK()
		for lines := bufio.NewScanner(streams["bob"]); !strings.Contains(lines.Text(), "STILL_OPEN"); {
			require.True(t, lines.Scan(), "the other user's stream ended")
		}
	})
}

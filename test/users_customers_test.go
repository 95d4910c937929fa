package test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/test/shoptest"
)

func TestCustomerIsRegisteredOnFirstUse(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		before := shop.App.KnownHead()
		for _, id := range []string{"ann", "Ann", "ann"} {
			shop.Customer(id).Get("rankings").OK()
		}
		shop.Restart()
		shop.Customer("ann").Get("rankings").OK()
		require.Equal(t, before+2, shop.App.KnownHead())

		customerIDs, err := commands.CustomerIDs(shop.App.Events.State(t.Context()), []domain.UserID{1, 2, 3})
		require.NoError(t, err)
		require.Equal(t, map[domain.UserID]string{1: "ann", 2: "Ann"}, customerIDs)

		shop.Public.With("X-Customer-Id", "ann").Get("rankings").Refused(401, "bad-credentials", "server key")
		shop.Customer(fmt.Sprintf("%0256d", 1)).Get("rankings").Refused(400, "invalid-field", "X-Customer-Id")
		shop.Customer("").Get("rankings").OK()
	})
}

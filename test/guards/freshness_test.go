package guards

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"shopstream/internal/app"
	"shopstream/test/shoptest"
)

func TestAReadThatMustBeCurrentIsRightOrRefused(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		projector := shoptest.New(t, setup).Start()
		stock(projector, 1)
		before := stockOf(projector, 1)
		writer, reader := projector.Beside(app.RoleAPI).Start(), projector.Beside(app.RoleAPI).Start()
		projector.Stop()

		placed := writer.Customer("ann").Post("orders", oneMug)
		order := fmt.Sprint("orders/", shoptest.Data[struct{ ID int }](placed).ID)
		reads := []func() *shoptest.Reply{
			func() *shoptest.Reply { return reader.Customer("ann").Get(order) },
			func() *shoptest.Reply { return reader.Admin.Get("/api-admin/v1/" + order) },
			func() *shoptest.Reply { return reader.Public.After(placed).Get("products/1") },
		}
		replies := make(chan *shoptest.Reply, len(reads))
		for _, read := range reads {
			go func() { replies <- read() }()
		}
		for range reads {
			(<-replies).Refused(http.StatusServiceUnavailable, "projection-behind")
		}

		projector.Start().CatchUp()
		for _, read := range reads {
			shoptest.Eventually(t, "the read is no longer refused", func() bool { return read().Status != http.StatusServiceUnavailable })
			read().OK()
		}
		assert.Equal(t, before-1, stockOf(reader, 1))
	})
}

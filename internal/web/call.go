package web

import (
	"context"
	"net/http"
	"net/netip"
	"strconv"

	"github.com/labstack/echo/v4"

	"shopstream/domain"
)

const maxIdempotencyKeyBytes = 200

// Call is one request that has been admitted. It is also the request's context.
type Call struct {
	context.Context
	Route  *Route
	Caller Caller
	// AtLeast is the position that a read must see. For an admin, and for a user's own data, it is the head of the log.
	AtLeast domain.Position
	// IdempotencyKey is a write's key with its caller's scope, or empty.
	IdempotencyKey string

	api  *API
	echo echo.Context
}

// within is the same call under another context. A call that has served as a context must not change.
func (c Call) within(ctx context.Context) *Call {
	c.Context = ctx
	return &c
}

// Request is for headers and cookies that a route's input cannot name.
func (c *Call) Request() *http.Request { return c.echo.Request() }

// Header holds the reply's headers.
func (c *Call) Header() http.Header { return c.echo.Response().Header() }

// Calendar is the shop's.
func (c *Call) Calendar() domain.Calendar { return c.api.Shop.Calendar() }

// Now is this process's clock.
func (c *Call) Now() domain.Instant { return domain.InstantOf(c.api.Shop.Now()) }

// Wrote tells the caller the position that shows its write.
func (c *Call) Wrote(position domain.Position) {
	if position > 0 {
		c.Header()["X-Position"] = []string{strconv.FormatInt(int64(position), 10)}
	}
}

// Visitor is what a rate limit counts by: a user or, failing that, an address.
type Visitor struct {
	user    domain.UserID
	address netip.Addr
}

// Visitor is who the caller is, as far as can be told.
func (c *Call) Visitor() Visitor {
	if c.Caller.Is&User != 0 {
		return Visitor{user: c.Caller.UserID}
	}
	return c.Address()
}

// Address is where the request comes from, whoever sent it.
func (c *Call) Address() Visitor {
	address, _ := netip.ParseAddr(c.echo.RealIP())
	// One IPv6 subscriber has a whole /64.
	if address = address.Unmap(); address.Is6() {
		address = netip.PrefixFrom(address.WithZone(""), 64).Masked().Addr()
	}
	return Visitor{address: address}
}

func (c *Call) readIdempotencyKey() error {
	key := c.Request().Header.Get("Idempotency-Key")
	if key != "" {
		c.IdempotencyKey = c.Caller.scope() + key
	}
	return domain.CheckCode("Idempotency-Key", key, maxIdempotencyKeyBytes)
}

// settleFreshness works out AtLeast.
func (c *Call) settleFreshness() error {
	var asked domain.Position
	if header := c.Request().Header.Get("X-Position"); header != "" {
		number, err := strconv.ParseUint(header, 10, 63)
		if err != nil {
			return domain.BadField("X-Position", "must be a position that a write returned")
		}
		asked = domain.Position(number)
	}
	c.AtLeast = max(asked, domain.Position(c.api.floor.Load()))
	current := c.Caller.Is&Admin != 0 || c.Route.Callers&anonymous == 0
	if !current && asked <= c.api.Shop.KnownHead() {
		return nil
	}
	head, err := c.api.Shop.LatestHead(c)
	if err == nil && asked > head {
		return domain.BadField("X-Position", "is %d, but the log ends at %d", asked, head)
	}
	if current {
		c.AtLeast = head
	}
	return err
}

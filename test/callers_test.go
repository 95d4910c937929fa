package test

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/test/shoptest"
)

// Who may call what is written out here, apart from what the routes declare. A route that is not listed is for users,
// or for the admin if it is under /api-admin.
var (
	routesForAnyone = []string{
		"GET /healthz", "GET /readyz",
		"GET /api/v1/rankings", "GET /api/v1/rankings/hourly", "GET /api/v1/rankings/weekly", "GET /api/v1/rankings/monthly",
		"GET /api/v1/rankings/live",
		"GET /api/v1/products", "GET /api/v1/products/{id}", "GET /api/v1/products/by-sku/{sku}", "GET /api/v1/brands/{id}",
		"POST /api/v1/products/{id}/views", "GET /api/v1/coupons/{id}", "POST /api/v1/users",
	}
	routesForTheServer = []string{"POST /api/v1/events", "PUT /api/v1/catalog", "POST /api/v1/notifications"}
	// These need the server key and a customer.
	routesForTheCheckout = []string{
		"POST /api/v1/users/me/coupons/{id}/quote", "POST /api/v1/users/me/coupons/{id}/redeem", "POST /api/v1/users/me/coupons/{id}/release",
	}
	routesForTheAdmin = []string{"GET /metrics", "GET /debug/pprof/{profile}"}
)

type callerKind struct {
	name                             string
	client                           shoptest.Client
	user, server, admin              bool
	token, onlyNotifications, forged bool
}

// wantedStatus is 401, 403, or 0 for a caller who gets as far as the route's own work.
func (k callerKind) wantedStatus(route web.Route) int {
	name := route.Method + " " + route.Path
	var allowed bool
	switch {
	case route.Path == "/healthz" || route.Path == "/readyz":
		return 0
	case k.forged:
		return http.StatusUnauthorized
	case strings.HasPrefix(route.Path, "/api-admin/") || slices.Contains(routesForTheAdmin, name):
		allowed = k.admin
	case slices.Contains(routesForTheServer, name):
		allowed = k.server
	case slices.Contains(routesForTheCheckout, name):
		allowed = k.server && k.user
	case k.onlyNotifications:
		allowed = strings.HasPrefix(route.Path, "/api/v1/notifications")
	case name == "POST /api/v1/tokens":
		allowed = k.user && !k.token
	default:
		allowed = k.user || slices.Contains(routesForAnyone, name)
	}
	switch {
	case allowed:
		return 0
	case k.server || k.user && !route.Probe: // A probe does not look users up.
		return http.StatusForbidden
	}
	return http.StatusUnauthorized
}

func everyKindOfCaller(shop *shoptest.Shop) []callerKind {
	return []callerKind{
		{name: "nobody", client: shop.Public},
		{name: "a wrong key", client: shop.Public.Bearer("wrong"), forged: true},
		{name: "a customer id with no key", client: shop.Public.With("X-Customer-Id", "ann"), forged: true},
		{name: "a wrong password", client: withPassword(shop.Public, "not a login id", firstPassword), forged: true},
		{name: "a password", client: signedUpUser(shop, "kim01"), user: true},
		{name: "a token", client: shop.Public.Bearer(userToken(shop.Customer("bob"), nil)), user: true, token: true},
		{
			name: "a notifications token", client: shop.Public.Bearer(userToken(shop.Customer("cy"), notificationsOnly)),
			user: true, token: true, onlyNotifications: true,
		},
		{name: "the server", client: shop.Server, server: true},
		{name: "the server for a customer", client: shop.Customer("ann"), server: true, user: true},
		{name: "the admin", client: shop.Admin, server: true, admin: true},
		{name: "the admin for a customer", client: shop.Admin.With("X-Customer-Id", "di"), server: true, admin: true, user: true},
	}
}

var pathParameters = regexp.MustCompile(`\{\w+\}`)

// bodyPastTheSchema is for routes that look at their caller again once the body is read.
func bodyPastTheSchema(route web.Route) any {
	if slices.Contains(routesForTheCheckout, route.Method+" "+route.Path) {
		return `{"orderRef":"a","orderTotalPrice":1}`
	}
	return nil
}

// turnedAway returns 401 or 403 if that is the answer, and otherwise 0. It does not wait for a stream to end.
func turnedAway(t *testing.T, client shoptest.Client, method, path string, body any) int {
	response, err := client.Open(method, path, body)
	require.NoError(t, err)
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return 0
	}
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	var failure web.Failure
	require.NoError(t, json.Unmarshal(text, &failure))
	require.NotContains(t, failure.Meta.Message, "no route takes", "%s %s", method, path)
	require.NotEqual(t, http.StatusInternalServerError, response.StatusCode, "%s %s", method, path)
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		return response.StatusCode
	}
	return 0
}

func TestEveryRouteAsEveryCaller(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		kinds := everyKindOfCaller(shop)
		routes := shop.App.NewAPI(app.AllRoles).Routes()
		// Erasure goes last, since it ends each caller.
		erasure := slices.IndexFunc(routes, func(r web.Route) bool { return r.Method+" "+r.Path == "DELETE /api/v1/users/me" })
		for _, route := range slices.Concat(routes[:erasure], routes[erasure+1:], routes[erasure:erasure+1]) {
			path := pathParameters.ReplaceAllString(strings.Replace(route.Path, "/users/{id}", "/users/me", 1), "1")
			for _, kind := range kinds {
				assert.Equal(t, kind.wantedStatus(route), turnedAway(t, kind.client, route.Method, path, bodyPastTheSchema(route)),
					"%s %s as %s; a route that is not for users belongs in a list in this file", route.Method, route.Path, kind.name)
			}
		}
	})
}

func TestNoAPIPathEscapesTheCallerCheck(t *testing.T) {
	t.Parallel()
	api := shoptest.New(t, shoptest.Embedded).Start().App.NewAPI(app.AllRoles)
	var declared []string
	for _, route := range api.Routes() {
		declared = append(declared, route.Method+" "+pathParameters.ReplaceAllString(route.Path, "{}"))
	}
	for _, served := range api.Echo.Routes() {
		if strings.HasPrefix(served.Path, "/api") {
			assert.Contains(t, declared, served.Method+" "+regexp.MustCompile(`:\w+`).ReplaceAllString(served.Path, "{}"))
		}
	}
}

func TestRefusedKeyRegistersNoCustomer(t *testing.T) {
	t.Parallel()
	shop := shoptest.New(t, shoptest.Embedded).Start()
	before := shop.App.KnownHead()
	shop.Customer("ann").Post("/api-admin/v1/products", nil).Refused(403, "forbidden")
	shop.Customer("ann").Get("/healthz").OK()
	require.Equal(t, before, shop.App.KnownHead())
}
